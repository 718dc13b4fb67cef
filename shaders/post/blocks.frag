// Marks each block of samples that has a step in it or along its edge. Every second sample is enough.
#include "post/contrast.glsl"

out float o_marked;

void main() {
    ivec2 corner = ivec2(gl_FragCoord.xy) * BLOCK - 1;
    float most = 0.0;
    vec4 above = color_at(corner);
    for (int y = 0; y <= BLOCK + 2; y += 2) {
        vec4 left = color_at(corner + ivec2(0, y));
        most = max(most, contrast(left, above));
        above = left;
        for (int x = 2; x <= BLOCK + 2; x += 2) {
            vec4 here = color_at(corner + ivec2(x, y));
            most = max(most, contrast(here, left));
            left = here;
        }
    }
    o_marked = step(VISIBLE_STEP, most);
}
