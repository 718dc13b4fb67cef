// A rectangle around a segment, with room for its round ends.
#include "lines/segment.glsl"

layout(points) in;
layout(triangle_strip, max_vertices = 4) out;

uniform float u_reach; // how far from the segment ink can lie, in samples

in vec4 v_ends[];
in vec2 v_arc[];
flat out vec4 g_line; // the start, and the unit vector toward the end
flat out vec3 g_span; // the length, the stroke's length before the start, and its whole length

void main() {
    vec2 start = v_ends[0].xy, span = v_ends[0].zw - start;
    float reach = u_reach + 0.75, whole = length(span);
    vec2 kept = near_tile(start, span, reach), along = whole > 1e-6 ? span / whole : vec2(1.0, 0.0);
    if (kept.x > kept.y) return;
    start += kept.x * span;
    float size = (kept.y - kept.x) * whole;
    for (int corner = 0; corner < 4; ++corner) {
        vec2 across = vec2(-along.y, along.x) * ((corner & 1) == 0 ? -reach : reach);
        gl_Position = tile_to_clip(start + along * (corner < 2 ? -reach : size + reach) + across);
        g_line = vec4(start, along);
        g_span = vec3(size, v_arc[0].x + kept.x * whole, v_arc[0].y);
        EmitVertex();
    }
}
