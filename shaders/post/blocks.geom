// A square over each block.
#include "lib/frame.glsl"

layout(points) in;
layout(triangle_strip, max_vertices = 4) out;
in ivec2 v_block[];

void main() {
    for (int corner = 0; corner < 4; ++corner) {
        gl_Position = tile_to_clip(vec2((v_block[0] + ivec2(corner & 1, corner >> 1)) * BLOCK));
        EmitVertex();
    }
}
