// What every pass knows about the tile that it draws. Row 0 of a target is the picture's top.
uniform mat4 u_view;        // from the stage to view space
uniform mat4 u_projection;  // from view space to this tile's clip space
uniform vec2 u_tile_size;   // in samples
uniform vec2 u_depth_range; // the distances of the near and far planes
uniform vec4 u_sphere;      // the model's centre in view space, and its radius
uniform float u_scale;      // samples to one stage unit, at the depth of the centre
uniform bool u_perspective;
uniform bool u_smooth;      // false under --aa off

vec3 toward_eye(vec3 position) {
    return u_perspective ? normalize(-position) : vec3(0.0, 0.0, 1.0);
}

// A stage point as sample x, sample y and the depth buffer's value.
vec3 to_tile(vec3 point) {
    vec4 clip = u_projection * (u_view * vec4(point, 1.0));
    return (clip.xyz / clip.w * 0.5 + 0.5) * vec3(u_tile_size, 1.0);
}

vec4 tile_to_clip(vec2 at) {
    return vec4(at / u_tile_size * 2.0 - 1.0, 0.0, 1.0);
}

// A depth buffer's value as a distance behind the model's centre, in samples.
float depth_in_samples(float depth) {
    float near = u_depth_range.x, far = u_depth_range.y;
    float from_eye = u_perspective ? near * far / (far - depth * (far - near)) : mix(near, far, depth);
    return (from_eye + u_sphere.z) * u_scale;
}

// How much of a sample lies inside an edge that is `inside` samples away from its middle.
float coverage(float inside) {
    return u_smooth ? clamp(inside + 0.5, 0.0, 1.0) : step(0.0, inside);
}

vec4 premultiplied(vec4 color) {
    return vec4(color.rgb * color.a, color.a);
}
