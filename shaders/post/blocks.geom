// A square over each block that is marked.
#include "lib/frame.glsl"

layout(points) in;
layout(triangle_strip, max_vertices = 4) out;
in ivec3 v_block[];

void main() {
    if (v_block[0].z == 0) return;
    for (int corner = 0; corner < 4; ++corner) {
        gl_Position = tile_to_clip(vec2((v_block[0].xy + ivec2(corner & 1, corner >> 1)) * BLOCK));
        EmitVertex();
    }
}
