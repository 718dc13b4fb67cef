// The back faces, inflated on screen. All of them but a strip outside each contour edge is hidden
// behind the front faces, so only that strip is drawn.
#include "lib/frame.glsl"
#include "lines/ink.glsl"

uniform sampler2D u_depth;
uniform float u_width;
uniform float u_step; // drops are measured in this
uniform float u_bump; // a drop that is only a scan's noise

flat in vec4 g_line;
flat in vec4 g_span;

const float STEEPEST = 40.0; // a greater change of depth from one sample to the next is a jump, not a slope
const float LEAN = 1.0;     // the strip leans back from its edge by this slope
const float END_LEAN = 3.0; // and its round ends by this, so that at an inner corner they stay off the surface
const float LEAST_GAP = 1.5; // in steps: from this drop to FULL_GAP, a line swells to its width

float depth_at(vec2 at) {
    return sample_depth(u_depth, at);
}

// The rise over one sample. Of two steps the lesser counts, as the other may be a jump to another surface.
float rise_toward(vec2 at, float here, vec2 way) {
    float next = depth_at(at + way), first = next - here, second = depth_at(at + 2.0 * way) - next;
    return first * second <= 0.0 ? 0.0 : abs(first) < 2.0 * abs(second) && abs(first) < STEEPEST ? first : second;
}

// x: the depth that the surface beside an edge would have if it went on to the edge. On a slope that is
// the edge's own depth, however steep the slope, so a seam or a small bump draws no line. y: the slope.
vec2 surface_behind(vec2 edge, vec2 outward) {
    vec2 at = floor(edge + outward) + 0.5, way = step(0.0, outward) * 2.0 - 1.0;
    float here = depth_at(at);
    vec2 rise = vec2(rise_toward(at, here, vec2(way.x, 0.0)), rise_toward(at, here, vec2(0.0, way.y)));
    rise = clamp(rise, -STEEPEST, STEEPEST);
    return vec2(here - max(dot(rise * way, at - edge), -4.0), length(rise));
}

void main() {
    vec2 at = gl_FragCoord.xy, along = g_line.zw, outward = vec2(-along.y, along.x);
    float t = clamp(dot(at - g_line.xy, along), 0.0, g_span.x);
    vec2 edge = g_line.xy + t * along;
    float edge_depth = depth_in_samples(mix(g_span.y, g_span.z, t / max(g_span.x, 1e-6)));
    float side = dot(at - edge, outward), away = distance(at, edge), past = abs(dot(at - edge, along));

    vec2 behind = surface_behind(edge, outward);
    float gap = behind.x - edge_depth, here = depth_at(at);
    float width = u_width * clamp(((gap - u_bump) / u_step - LEAST_GAP) / (float(FULL_GAP) - LEAST_GAP), 0.0, 1.0);
    // Over the background every strip counts, so the ring closes a slit too narrow to measure a drop in.
    bool filling = here >= NOTHING && width < u_width;
    width = filling ? u_width : width;
    float clear = here - edge_depth - LEAN * away - END_LEAN * past;
#ifdef MASKED
    if (g_span.w > 0.0) {
        float inside = min(depth_at(edge - outward), depth_at(edge - 2.0 * outward));
        if (inside > edge_depth + 0.5 * max(gap, u_width) || inside >= NOTHING) discard;
    }
#endif
    vec4 own = color_at(at), ink_color = vec4(u_outline_color.rgb, 1.0);
    if (!u_smooth) {
        lay(mix(own, ink_color, u_outline_color.a), float(side > -0.25 && clear > 0.0 && away < width));
        return;
    }

    // A sample that the edge crosses holds some surface, some ink and perhaps some of what is behind.
    // It has the colour of one side, and the sample across the edge has the other's.
    float parting = edge_depth + 0.5 * min(gap, u_step * float(FULL_GAP));
    bool outside = here > parting;
    vec2 across = at + round(outward * 1.3) * (outside ? -1.0 : 1.0);
    float beside = depth_at(across), bulge = 8.0 + 1.7 * sqrt(u_sphere.w * u_scale); // of a ball, in one sample
    bool crossed = !filling && (beside > parting) != outside && min(here, beside) > edge_depth - bulge;
    bool deferring = filling || (crossed && past > 1.0); // to another edge that crosses this sample
    crossed = crossed && !deferring && abs(side) < 0.5;
    float surface = crossed ? 0.5 - side : 0.0;
    float ink = clamp(min(width + 0.5 - (past > 0.0001 ? away : side), width), 0.0, 1.0);
    ink = crossed ? min(ink, side + 0.5) : ink * clamp(clear / (LEAN + behind.y), 0.0, 1.0) * step(-0.1, side);
    ink *= smoothstep(0.05, 0.3, width / u_width); // a hair of a line would be a speck
    vec4 other = color_at(across), back = crossed && !outside ? other : own;
    vec4 color = back + surface * ((outside ? other : own) - back) + ink * u_outline_color.a * (ink_color - back);
    bool sure = !deferring && (ink >= 1.0 || (crossed && outside)); // these outrank a mere part of a strip
    lay(color, sure ? ink : 0.45 * ink);
}
