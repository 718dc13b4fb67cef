// The sheet shows through everything that is drawn on it.
#include "post/sheet.glsl"

out vec4 o_color;

void main() {
    vec4 color = texelFetch(u_color, ivec2(gl_FragCoord.xy), 0), paper = sheet();
    vec3 pigment = denser(to_pigment(color), exp(0.75 * u_paper_grain * paper.x));
    float light = u_paper_relief * (0.03 * paper.y + 0.012 * paper.w) + u_paper_fibres * 0.022 * paper.z;
    o_color = from_pigment(pigment * (1.0 + light * color.a), color.a);
}
