uniform sampler2D u_source;
uniform sampler2D u_flow; // the smoothed structure tensor
in vec2 v_uv;

// xy: the unit vector along which the picture changes least. z: how marked that is, from 0 to 1.
vec3 flow_at(vec2 uv) {
    vec3 t = texture(u_flow, uv).xyz;
    float spread = length(vec2(t.x - t.z, 2.0 * t.y)), most = 0.5 * (t.x + t.z + spread);
    vec2 along = t.x > t.z ? vec2(-t.y, most - t.z) : vec2(most - t.x, -t.y);
    return vec3(dot(along, along) > 1e-20 ? normalize(along) : vec2(0.0, 1.0), spread / (t.x + t.z + 1e-8));
}

vec2 texel() {
    return 1.0 / vec2(textureSize(u_source, 0));
}
