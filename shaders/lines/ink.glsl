// For fragment shaders that draw a line over the colour u_color.
#include "lib/frame.glsl"

uniform sampler2D u_color;
out vec4 o_color;

vec4 color_at(vec2 at) {
    return texelFetch(u_color, ivec2(clamp(at, vec2(0.5), u_tile_size - 0.5)), 0);
}

// Where pieces of a line overlap, the depth test keeps the one of highest rank, from 0 to 1.
void lay(vec4 color, float rank) {
    if (rank <= 0.0) discard;
    o_color = color;
    gl_FragDepth = 1.0 - rank;
}
