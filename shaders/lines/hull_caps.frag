// Half a capsule outside each contour edge. It closes the cracks that open between inflated faces at a
// crease, keeps the ring's width even, anti-aliases it, and tapers a line where its contour ends.
// The drop is the depth from the contour to the surface behind it. Drops that a scan's noise can make are
// not counted.
#include "lib/depth_cue.glsl"
#include "lines/hull.glsl"
#include "lines/priority.glsl"
#include "lines/spine.glsl"

uniform float u_hull_step; // drops are measured in this many samples
flat in float v_roughness;
flat in float v_width; // the most that this cap gets

const float LEAST_DROP = 1.5; // from this drop behind its contour to FULL_DROP, a line swells to its width
// A cap's depth grows away from its edge by this slope, and past the edge's ends by more. That keeps it
// from covering the surface at a concave corner.
const float LEAN = 1.0, END_LEAN = 3.0;

// Seen at a slant, as a road is, a groove narrower than a sample is many samples deep. Only some samples hit it,
// so its line would be dashed. Where the edge's own plane goes on just past it, the drop is therefore measured
// from that plane, at one distance all along the edge. The line then fades as the groove closes.
float drop_into_groove(Crossing at) {
    const float OUT = 1.5, PAST = 6.0; // in samples from the edge
    float fall = -flank(at.first - at.stride, -at.stride, 1.0 - at.gap, at.depth).slope;
    float beyond = sample_depth(u_depth, at.first + PAST * at.stride) - at.depth;
    vec2 near = at.first + floor(OUT - at.gap) * at.stride;
    float inside = mix(sample_depth(u_depth, near), sample_depth(u_depth, near + at.stride), fract(OUT - at.gap));
    return beyond < 1.5 * (PAST + 1.0) * fall ? inside - at.depth - OUT * fall : NOTHING;
}

#ifdef GRADED
flat in float v_fine_drop;

// Fine lines draw every contour already, so the hull adds weight only as a thing stands clear of what is behind
// it. Each doubling of the drop adds as much. Small and far things have small drops, and so stay finely drawn.
float swell_over(float drop) {
    return clamp(log(max(drop / v_fine_drop, 1.0)) / log(BOLD_DROP / v_fine_drop), 0.0, 1.0);
}
#else
float swell_over(float drop) {
    return clamp((drop - LEAST_DROP) / (FULL_DROP - LEAST_DROP), 0.0, 1.0);
}
#endif

// The share of its width that the line has, and the surface `behind` it. `own_drop` is to this fragment's surface.
// Near the end of a rounded form's contour that surface is a narrow, steep valley, which only some rows of samples hit.
// Their drops differ widely, and would give the line barbs, so there it takes the mean of several rows.
float swell_at(float t, float own_drop, out Flank behind) {
    const float ENDING_DROP = 12.0, ENDING_ROWS = 7.0;
    float row = 0.0, rows = 1.0, sum = 0.0;
    // All rows share one loop, as a software driver would pay for a second one at every fragment.
    do {
        Crossing at = crossing_at(t + ceil(0.5 * row) * (1.0 - 2.0 * mod(row, 2.0)));
        // The drop is measured at least half a sample out, past a gap between two parts that touch.
        float skipped = step(at.gap, 0.5);
        Flank found = flank(at.first + skipped * at.stride, at.stride, at.gap + skipped, at.depth);
        float drop = (u_free_eye ? min(found.at_spine, drop_into_groove(at)) : found.at_spine) - v_roughness;
        sum += swell_over(drop / u_hull_step);
        if (row == 0.0) {
            behind = found;
#ifdef ROUNDED
            if (drop < ENDING_DROP * u_hull_step && own_drop > LEAST_DROP * u_hull_step) rows = ENDING_ROWS;
#endif
        }
    } while (++row < rows);
    return sum / rows;
}

void main() {
    vec2 at = gl_FragCoord.xy, along = v_line.zw, outward = right_of(along);
    float t = clamp(dot(at - v_line.xy, along), 0.0, v_span.x);
    vec3 edge = spine_at(t);
    float outside = dot(at - edge.xy, outward), past = abs(dot(at - edge.xy, along)), away = distance(at, edge.xy);
    float edge_depth = depth_in_samples(edge.z), here = sample_depth(u_depth, at);

    Flank behind;
    float swell = swell_at(t, here - edge_depth, behind);
    // Over the background every cap has its whole width, so the ring closes a gap too narrow to measure.
    bool filling = here >= NOTHING && swell < 1.0;
    float cue = depth_cue(view_depth(edge.z)), whole = u_line_width * thickness(cue);
#ifdef GRADED
    // Things crowd as soon as they leave the foreground, so a line over another surface thins sooner than the ring.
    if (here < NOTHING) swell *= thickness(sqrt(cue)) / max(thickness(cue), 1e-6);
#endif
    float width = min(filling ? whole : whole * swell, v_width);
    float clearance = here - edge_depth - LEAN * away - END_LEAN * past;
    if (!u_smooth) {
        write_with_priority(inked(color_at(at), clearness(cue)), float(outside > -0.25 && clearance > 0.0 && away < width));
        return;
    }
    float ink = clamp(min(width + 0.5 - (past > 1e-4 ? away : outside), width), 0.0, 1.0);
    ink *= smoothstep(0.05, 0.3, width / whole); // a very thin line would break up into specks

    // A sample that the edge crosses holds surface, ink and perhaps what is behind. Its own colour is
    // aliased, or has the background mixed in already, so those colours are taken from beside it.
    float parting = edge_depth + 0.5 * min(behind.at_spine, FULL_DROP * u_hull_step);
    bool is_behind = here > parting;
    vec2 across = at + round(1.3 * outward) * (is_behind ? -1.0 : 1.0);
    float beside = sample_depth(u_depth, across);
    float bulge = 8.0 + 1.7 * sqrt(u_sphere.w * u_scale); // how far a ball of the model's size rises in a sample
    bool at_edge = !filling && (beside > parting) != is_behind && min(here, beside) > edge_depth - bulge;
    if (at_edge && past <= 1.0 && abs(outside) < 0.5) {
        vec2 inner = edge.xy - outward, nearest_inner = is_behind ? across : at;
        vec4 surface = color_at(sample_depth(u_depth, inner) < parting ? inner : nearest_inner), back = color_at(edge.xy + outward);
        ink = min(ink, outside + 0.5);
        vec4 color = inked(back, ink * clearness(cue)) + (0.5 - outside) * (surface - back);
        write_with_priority(color, is_behind ? ink : 0.45 * ink);
        return;
    }
    ink *= clamp(clearance / (LEAN + abs(behind.slope)), 0.0, 1.0) * step(-0.1, outside);
    bool sure = ink >= 1.0 && !filling && !(at_edge && past > 1.0); // else another edge may cross this sample
    write_with_priority(inked(color_at(at), ink * clearness(cue)), sure ? 1.0 : 0.45 * ink);
}
