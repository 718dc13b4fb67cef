// For geometry shaders that draw along a segment.
#include "lib/frame.glsl"

// The part of start + t·span, for t in 0..1, that is within `reach` of the tile: far outside it,
// floats are too coarse. There is none if x > y.
vec2 near_tile(vec2 start, vec2 span, float reach) {
    vec2 rate = 1.0 / (span + vec2(equal(span, vec2(0.0))) * 1e-12);
    vec2 t0 = (-reach - start) * rate, t1 = (u_tile_size + reach - start) * rate;
    vec2 enter = min(t0, t1), leave = max(t0, t1);
    return vec2(max(max(enter.x, enter.y), 0.0), min(min(leave.x, leave.y), 1.0));
}
