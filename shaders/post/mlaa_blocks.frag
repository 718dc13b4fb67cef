// Whether a jagged edge crosses each block's top row, and its left column. Every second sample is enough.
#include "post/contrast.glsl"

uniform bool u_flush_colors; // whether two colours can meet with no bend or jump between them
uniform int u_steps;         // not a constant, as unrolled loops are slow to compile
out vec2 o_crossed;

const float BEND = 0.5; // about 14 degrees: the change in the rise over two samples, where the surface faces the eye

// A bit for each stride along a line of samples. x: where the surface bends or jumps. y: where the hull does not cover it.
ivec2 bends_along(ivec2 at, ivec2 stride) {
    float depth = depth_at(at), rise = depth - depth_at(at - stride);
    ivec2 bits = ivec2(0);
    int number = 0;
    do { // llvmpipe would run a `for` loop's body once more
        at += stride;
        float next_depth = depth_at(at), next_rise = next_depth - depth, change = abs(next_rise - rise);
        bool bends = change > BEND * (1.0 + 0.25 * abs(rise * next_rise)) && change < u_inked_jump;
        bits |= ivec2(bends, abs(next_rise) < u_inked_jump) << number;
        depth = next_depth, rise = next_rise;
    } while (++number < u_steps);
    return bits;
}

// Whether the line crosses a step that no other pass filters. Colours are read only at a bend, and just before one.
bool crosses_jaggies(ivec2 start, ivec2 stride) {
    ivec2 bits = bends_along(start, stride);
    int suspects = (u_flush_colors ? -1 : bits.x | bits.x >> 1) & bits.y;
    int number = int(log2(float(max(suspects & -suspects, 1))) + 0.5);
    ivec2 at = suspects == 0 ? ivec2(0) : start + number * stride; // an idle lane stays in the cache
    vec4 color = color_at(at);
    bool found;
    do {
        vec4 next_color = color_at(at += stride);
        found = (suspects >> number & 1) != 0 && contrast(color, next_color) >= VISIBLE_STEP;
        color = next_color;
    } while (!found && suspects >> ++number != 0);
    return found;
}

void main() {
    ivec2 corner = ivec2(gl_FragCoord.xy) * BLOCK;
    o_crossed = vec2(crosses_jaggies(corner - ivec2(1, 0), ivec2(2, 0)), crosses_jaggies(corner - ivec2(0, 1), ivec2(0, 2)));
}
