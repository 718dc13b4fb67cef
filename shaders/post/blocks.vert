// One point for each block that is to be filtered.
in ivec2 in_block;
out ivec2 v_block;

void main() {
    v_block = in_block;
}
