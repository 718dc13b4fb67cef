// A long list of vec4, folded into a texture's rows.
vec4 table(sampler2D rows, int index) {
    return texelFetch(rows, ivec2(index % TABLE_WIDTH, index / TABLE_WIDTH), 0);
}
