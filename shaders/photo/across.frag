// A difference of Gaussians across the flow (Winnemöller, Kyprianidis and Olsen 2012). It is positive
// on the dark side of an edge.
#include "lib/color.glsl"
#include "photo/flow.glsl"

uniform float u_deviation;
out vec4 o_response;

void main() {
    vec2 across = flow_at(v_uv).yx * vec2(-1.0, 1.0) * texel() * u_deviation;
    vec2 sums = vec2(0.0), totals = vec2(0.0);
    for (int i = -7; i <= 7; ++i) {
        float x = 0.55 * float(i);
        vec2 weights = exp(-0.5 * x * x / vec2(1.0, 1.6 * 1.6));
        sums += weights * luminance(texture(u_source, v_uv + x * across).rgb);
        totals += weights;
    }
    o_response = vec4(sums.y / totals.y - sums.x / totals.x);
}
