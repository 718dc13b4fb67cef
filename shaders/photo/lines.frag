// Ink where the response to contrast passes a threshold. That is decided at full size, so it is crisp.
#include "lib/steps.glsl"

uniform sampler2D u_color;
uniform sampler2D u_source;
uniform vec2 u_picture_size;
out vec4 o_color;

void main() {
    vec4 found = texture(u_source, (gl_FragCoord.xy / u_placement.z + u_placement.xy) / u_picture_size);
#ifdef SOBEL
    float ink = clamp((found.a - 0.01) * mix(1.0, 9.0, u_photo_detail), 0.0, 1.0);
#else
    float least = mix(0.03, 0.002, u_photo_detail);
    float ink = soft_step(least, found.a) * mix(1.0, smoothstep(0.0, 2.0 * least, found.a), u_brush_dry);
#endif
    o_color = mix(texelFetch(u_color, ivec2(gl_FragCoord.xy), 0), vec4(u_outline_color.rgb, 1.0), ink * u_outline_color.a);
}
