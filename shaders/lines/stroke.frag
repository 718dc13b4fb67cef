// A stroke with round caps and joins, as SVG draws one, or as a brush does.
#include "lib/frame.glsl"
#include "lines/ink.glsl"
#ifdef BRUSHED
#include "lines/brush.glsl"
#endif

uniform float u_width;
uniform vec4 u_ink;
uniform vec2 u_dash; // on and off, in samples; off is 0 for a solid line

flat in vec4 g_line;
flat in vec3 g_span;

void main() {
    vec2 offset = gl_FragCoord.xy - g_line.xy;
#ifdef BRUSHED
    offset -= stray(gl_FragCoord.xy, u_width);
#endif
    float t = dot(offset, g_line.zw);
    vec2 inked = vec2(0.0, g_span.x);
    if (u_dash.y > 0.0) { // narrow that to the nearest dash
        float period = u_dash.x + u_dash.y, arc = g_span.y + clamp(t, 0.0, g_span.x);
        float dash = round((arc - 0.5 * u_dash.x) / period) * period - g_span.y;
        inked = vec2(max(dash, 0.0), min(dash + u_dash.x, g_span.x));
    }
    t = min(max(t, inked.x), inked.y);
    offset -= t * g_line.zw;
    float width = u_width, cover = float(inked.x <= inked.y);
    vec4 ink = u_ink;
#ifdef BRUSHED
    vec2 spine = g_line.xy + t * g_line.zw;
    float arc = g_span.y + t, whole = abs(g_span.z);
    width *= pressure(spine, g_span.z < 0.0 ? NOTHING : min(arc, whole - arc), whole, u_width);
    cover *= wetness(spine, offset, 0.5 * width);
    if (u_brush_tint > 0.0) ink.rgb = tinted(ink.rgb, u_color, spine, vec2(-g_line.w, g_line.z) * (2.0 + 1.5 * u_unit));
#endif
    cover *= line_coverage(length(offset), width);
    lay(mix(color_at(gl_FragCoord.xy), vec4(ink.rgb, 1.0), cover * ink.a), cover);
}
