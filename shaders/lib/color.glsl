float luminance(vec3 color) {
    return dot(color, vec3(0.299, 0.587, 0.114));
}

vec3 saturated(vec3 color, float amount) {
    return clamp(mix(vec3(luminance(color)), color, amount), 0.0, 1.0);
}
