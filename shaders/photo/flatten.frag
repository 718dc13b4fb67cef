// The anisotropic Kuwahara filter (Kyprianidis, Kang and Döllner 2009): of eight sectors of an ellipse
// that lies along the flow, those whose colour varies least decide. Each is sampled at seven points.
#include "photo/flow.glsl"

uniform float u_radius;
out vec4 o_color;

const vec2 SECTOR[7] = vec2[](vec2(0.12, 0.0), vec2(0.35, 0.1), vec2(0.42, -0.14), vec2(0.62, 0.22),
                              vec2(0.68, -0.03), vec2(0.85, -0.3), vec2(0.92, 0.2));

void main() {
    vec3 flow = flow_at(v_uv);
    mat2 ellipse = u_radius * mat2(flow.xy * (1.0 + flow.z), vec2(-flow.y, flow.x) / (1.0 + flow.z));
    vec4 sum = vec4(0.0);
    for (int sector = 0; sector < 8; ++sector) {
        vec3 mean = vec3(0.0), squares = vec3(0.0);
        for (int i = 0; i < 7; ++i) {
            vec3 color = texture(u_source, v_uv + ellipse * SECTOR[i] * texel()).rgb;
            mean += color / 7.0;
            squares += color * color / 7.0;
        }
        float spread = 1.0 + 1500.0 * dot(abs(squares - mean * mean), vec3(1.0));
        sum += vec4(mean, 1.0) / (spread * spread * spread);
        ellipse *= mat2(0.70711, 0.70711, -0.70711, 0.70711);
    }
    o_color = sum / sum.a;
}
