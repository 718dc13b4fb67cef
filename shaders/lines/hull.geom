// A rectangle along the outer side of a contour edge, with room for its round ends.
#include "lines/segment.glsl"

layout(points) in;
layout(triangle_strip, max_vertices = 4) out;

uniform float u_width; // in samples

in vec3 v_start[];
in vec3 v_end[];
in float v_masked[];
flat out vec4 g_line;  // the start, and the unit vector toward the end
flat out vec4 g_span;  // the length, the depths at the start and the end, and whether it is masked

void main() {
    vec3 start = v_start[0], span = v_end[0] - start;
    float reach = u_width + 0.5;
    if (dot(span.xy, span.xy) < 1e-8) return;
    vec2 along = normalize(span.xy), outward = vec2(-along.y, along.x);
    vec2 kept = near_tile(start.xy, span.xy, reach);
    if (kept.x > kept.y) return;
    start += kept.x * span;
    span *= kept.y - kept.x;

    float size = length(span.xy);
    for (int corner = 0; corner < 4; ++corner) {
        vec2 offset = along * (corner < 2 ? -reach : size + reach) + outward * ((corner & 1) == 0 ? -0.5 : reach);
        gl_Position = tile_to_clip(start.xy + offset);
        g_line = vec4(start.xy, along);
        g_span = vec4(size, start.z, start.z + span.z, v_masked[0]);
        EmitVertex();
    }
}
