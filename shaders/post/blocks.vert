// A square point over each block that is to be filtered.
uniform vec2 u_blocks; // how many the viewport holds
in ivec2 in_block;

void main() {
    gl_Position = vec4((vec2(in_block) + 0.5) / u_blocks * 2.0 - 1.0, 0.0, 1.0);
    gl_PointSize = float(BLOCK);
}
