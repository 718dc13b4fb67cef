// The structure tensor, from Sobel's differences. w is the contrast that they find.
uniform sampler2D u_source;
in vec2 v_uv;
out vec4 o_tensor;

vec3 beside(float x, float y) {
    return texture(u_source, v_uv + vec2(x, y) / vec2(textureSize(u_source, 0))).rgb;
}

void main() {
    vec3 falling = beside(1.0, 1.0) - beside(-1.0, -1.0), rising = beside(1.0, -1.0) - beside(-1.0, 1.0);
    vec3 dx = (falling + rising + 2.0 * (beside(1.0, 0.0) - beside(-1.0, 0.0))) / 4.0;
    vec3 dy = (falling - rising + 2.0 * (beside(0.0, 1.0) - beside(0.0, -1.0))) / 4.0;
    o_tensor = vec4(dot(dx, dx), dot(dx, dy), dot(dy, dy), sqrt((dot(dx, dx) + dot(dy, dy)) / 3.0));
}
