// A Gaussian along the flow's curves, which joins specks into lines and patches.
#include "photo/flow.glsl"

uniform float u_deviation;
out vec4 o_color;

void main() {
    vec4 sum = texture(u_source, v_uv);
    float total = 1.0;
    for (int side = -1; side <= 1; side += 2) {
        vec2 at = v_uv, heading = flow_at(at).xy * float(side);
        for (int i = 1; i <= 5; ++i) {
            at += heading * 0.4 * u_deviation * texel();
            float weight = exp(-0.08 * float(i * i));
            sum += weight * texture(u_source, at);
            total += weight;
            vec2 next = flow_at(at).xy;
            heading = dot(next, heading) < 0.0 ? -next : next;
        }
    }
    o_color = sum / total;
}
