// The soft shadow. It fades out toward the picture's edge, so that it is never cut off.
#include "lib/frame.glsl"

uniform sampler2D u_darkness;
uniform vec3 u_picture; // its width and height, and how far in the fade reaches
in vec2 v_uv;
out vec4 o_color;

void main() {
    vec2 at = in_picture(gl_FragCoord.xy) / u_placement.z;
    vec2 fade = smoothstep(0.1, 1.0, min(at, u_picture.xy - at) / u_picture.z);
    o_color = premultiplied(u_shadow_color) * texture(u_darkness, v_uv).r * fade.x * fade.y;
}
