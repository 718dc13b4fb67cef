// Shrinks by FACTOR along one axis, through the cubic of Mitchell and Netravali 1988 (B = C = 1/3).
uniform sampler2D u_source;
uniform ivec2 u_axis;
out vec4 o_color;

float mitchell(float x) {
    return (x < 1.0 ? (7.0 * x - 12.0) * x * x + 16.0 / 3.0 : ((-7.0 / 3.0 * x + 12.0) * x - 20.0) * x + 32.0 / 3.0) / 6.0;
}

void main() {
    ivec2 at = ivec2(gl_FragCoord.xy), last = textureSize(u_source, 0) - 1;
    ivec2 middle = at + u_axis * (at * (FACTOR - 1) + FACTOR / 2); // FACTOR is odd
    vec4 sum = vec4(0.0);
    for (int i = 1 - 2 * FACTOR; i < 2 * FACTOR; ++i)
        sum += mitchell(abs(float(i)) / float(FACTOR)) * texelFetch(u_source, clamp(middle + i * u_axis, ivec2(0), last), 0);
    sum = max(sum / max(sum.a, float(FACTOR)), 0.0); // an overshoot in alpha must not change the hue
    o_color = vec4(min(sum.rgb, sum.a), sum.a);
}
