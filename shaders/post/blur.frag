// A Gaussian along one axis. Source and target may differ in size.
uniform sampler2D u_source;
uniform vec2 u_deviation; // in the source's texels, along the axis
uniform vec2 u_shrink;    // source texels to one of the target's
out vec4 o_color;

void main() {
    vec2 size = vec2(textureSize(u_source, 0));
    vec4 sum = vec4(0.0);
    float total = 0.0;
    for (int i = -TAPS; i <= TAPS; ++i) {
        float x = 2.5 * float(i) / float(TAPS), weight = exp(-0.5 * x * x);
        sum += weight * texture(u_source, (gl_FragCoord.xy * u_shrink + x * u_deviation) / size);
        total += weight;
    }
    o_color = sum / total;
}
