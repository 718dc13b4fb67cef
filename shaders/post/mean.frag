// Layers of glass that were added up by their optical depths, as one: its opacity is exact, its colour their mean.
uniform sampler2D u_source;
out vec4 o_color;

void main() {
    vec4 sum = texelFetch(u_source, ivec2(gl_FragCoord.xy), 0);
    o_color = sum / max(sum.a, 1e-6) * (1.0 - exp(-sum.a));
}
