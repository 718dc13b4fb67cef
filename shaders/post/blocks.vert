// One point for each block in a rectangle of blocks.
uniform sampler2D u_marked;
uniform ivec4 u_blocks;
out ivec3 v_block;

void main() {
    ivec2 block = u_blocks.xy + ivec2(gl_VertexID % u_blocks.z, gl_VertexID / u_blocks.z);
    v_block = ivec3(block, texelFetch(u_marked, block, 0).r);
}
