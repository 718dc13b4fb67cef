// A stroke with round caps and joins, as SVG draws one.
#include "lib/frame.glsl"
#include "lines/ink.glsl"

uniform float u_width;
uniform vec4 u_ink;
uniform vec2 u_dash; // on and off, in samples; off is 0 for a solid line

flat in vec4 g_line;
flat in vec2 g_span;

void main() {
    vec2 offset = gl_FragCoord.xy - g_line.xy;
    float t = dot(offset, g_line.zw);
    vec2 inked = vec2(0.0, g_span.x);
    if (u_dash.y > 0.0) { // narrow that to the nearest dash
        float period = u_dash.x + u_dash.y, arc = g_span.y + clamp(t, 0.0, g_span.x);
        float dash = round((arc - 0.5 * u_dash.x) / period) * period - g_span.y;
        inked = vec2(max(dash, 0.0), min(dash + u_dash.x, g_span.x));
    }
    float away = distance(offset, min(max(t, inked.x), inked.y) * g_line.zw), half_width = 0.5 * u_width;
    float cover = u_smooth ? min(away + 0.5, half_width) - max(away - 0.5, -half_width) : float(away < max(half_width, 0.5));
    lay_ink(u_ink, inked.x <= inked.y ? cover : 0.0);
}
