float luminance(vec3 color) {
    return dot(color, vec3(0.299, 0.587, 0.114));
}

vec3 saturated(vec3 color, float amount) {
    return clamp(mix(vec3(luminance(color)), color, amount), 0.0, 1.0);
}

// The paper's colour, as it shows through pigment. A dark background is taken for paint on white paper.
vec3 paper_tint() {
    vec3 paper = mix(vec3(1.0), u_background_color.rgb, u_background_color.a);
    return mix(vec3(1.0), paper, smoothstep(0.45, 0.7, min(paper.r, min(paper.g, paper.b))));
}
