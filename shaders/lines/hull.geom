// A rectangle along the outer side of a contour edge, with room for its round ends.
#include "lines/segment.glsl"

layout(points) in;
layout(triangle_strip, max_vertices = 4) out;

uniform sampler2D u_depth;
uniform float u_width; // in samples

const float BURIED = 12.0;

in vec3 v_start[];
in vec3 v_end[];
in float v_masked[];
flat out vec4 g_line;  // the start, and the unit vector toward the end
flat out vec4 g_span;  // the length, the depths at the start and the end, and whether it is masked

#ifdef FLUSH
// Whether no surface goes on from the edge at its own depth, as one does past a slit.
bool is_idle(vec3 start, vec3 span, vec2 outward) {
    float least = NOTHING;
    for (int i = 1; i < 8; i += 2) {
        vec3 at = start + span * float(i) / 8.0;
        least = min(least, abs(sample_depth(u_depth, at.xy + 1.7 * outward) - depth_in_samples(at.z)));
    }
    return least > FLUSH;
}
#else
// Whether a short edge lies well behind a surface all along. Most edges of a crowded model do.
bool is_idle(vec3 start, vec3 span, vec2 outward) {
    float nearest = depth_in_samples(min(start.z, start.z + span.z)) - BURIED, farthest = -NOTHING;
    for (int i = 0; i < 6; ++i) {
        vec2 at = start.xy + span.xy * float(i / 2) / 2.0 + outward * (i % 2 == 0 ? 2.0 : -1.0);
        farthest = max(farthest, sample_depth(u_depth, at));
    }
    return length(span.xy) < 12.0 && farthest < nearest;
}
#endif

void main() {
    vec3 start = v_start[0], span = v_end[0] - start;
    float reach = u_width + 0.5;
    if (dot(span.xy, span.xy) < 1e-8) return;
    vec2 along = normalize(span.xy), outward = vec2(-along.y, along.x);
    vec2 kept = near_tile(start.xy, span.xy, reach);
    if (kept.x > kept.y) return;
    start += kept.x * span;
    span *= kept.y - kept.x;

    if (is_idle(start, span, outward)) return;

    float size = length(span.xy);
    for (int corner = 0; corner < 4; ++corner) {
        vec2 offset = along * (corner < 2 ? -reach : size + reach) + outward * ((corner & 1) == 0 ? -0.5 : reach);
        gl_Position = tile_to_clip(start.xy + offset);
        g_line = vec4(start.xy, along);
        g_span = vec4(size, start.z, start.z + span.z, v_masked[0]);
        EmitVertex();
    }
}
