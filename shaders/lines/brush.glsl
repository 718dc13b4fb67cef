// A brush in place of an even pen. Its unevenness depends on where a line is, and not on where the line
// starts or which way it runs, so nothing jumps when lines join or part as the view turns.
#include "lib/color.glsl"
#include "lib/frame.glsl"
#include "lib/noise.glsl"

uniform sampler2D u_depth;
uniform int u_repeat;

// How far this repeat of the line is from the true one.
vec2 stray(vec2 at, float line_width) {
    vec2 page = on_page(at) / 110.0;
    vec2 off = vec2(noise(page, 2 * u_repeat), noise(page, 2 * u_repeat + 1)) * 2.0 - 1.0;
    return off * u_brush_search * line_width * (u_repeat == 0 ? 0.25 : 1.0);
}

// The share of the pen's width. `room` is the distance to the line's nearer end, and `whole` its length.
float pressure(vec2 spine, float room, float whole, float width) {
    float taper = u_brush_taper * width;
    float ends = taper > 0.0 ? sin(1.5708 * clamp(room / min(taper, 0.5 * whole + 0.2 * taper), 0.0, 1.0)) : 1.0;
    vec2 page = on_page(spine);
    float swell = 0.75 * noise(page / 120.0, 20 + u_repeat) + 0.25 * noise(page / 37.0, 30);
    return mix(0.12, 1.0, ends) * (1.0 + u_brush_swell * (1.8 * smoothstep(0.2, 0.8, swell) - 0.85));
}

// How much ink the bristle at `offset` from the spine still holds.
float wetness(vec2 spine, vec2 offset, float half_width) {
    vec2 page = on_page(spine);
    float run_out = u_brush_dry * (smoothstep(0.3, 0.85, noise(page / 150.0, 40)) + 0.35 * length(offset) / max(half_width, 0.5));
    float bristle = 0.7 * noise(page / 70.0 + offset / u_unit / 1.5, 41) + 0.3 * noise(on_page(spine + offset) / 2.2, 42);
    float held = u_brush_dry > 0.0 ? smoothstep(-0.09, 0.09, bristle - 0.72 * run_out) : 1.0;
    return u_repeat == 0 ? held : held * 0.55 * smoothstep(0.25, 0.6, noise(page / 90.0, 50 + u_repeat));
}

// A deep shade of the nearer of the two surfaces that a line parts.
vec3 tinted(vec3 ink, sampler2D colors, vec2 spine, vec2 across) {
    ivec2 last = ivec2(u_tile_size) - 1;
    ivec2 a = clamp(ivec2(spine + across), ivec2(0), last), b = clamp(ivec2(spine - across), ivec2(0), last);
    float to_b = smoothstep(-8.0, 8.0, (sample_depth(u_depth, spine + across) - sample_depth(u_depth, spine - across)) / length(across));
    vec3 surface = mix(texelFetch(colors, a, 0).rgb, texelFetch(colors, b, 0).rgb, to_b);
    return mix(ink, pow(surface / max(max(surface.r, surface.g), max(surface.b, 0.01)), vec3(3.0)) * luminance(surface) * 0.5, u_brush_tint);
}
