// Morphological anti-aliasing (Reshetov 2009): follow a hard step to its two ends, take the straight
// line that the staircase stands for, and blend by the area that the line cuts from this sample.
// A step that fades out and does not end, as a filtered band or a texture does, is left alone.
#include "post/contrast.glsl"

uniform int u_reach; // not a constant, as unrolled loops are slow to compile
out vec4 o_color;

// Where the step ends in one direction. x: how far away. y: +1 if the other colour comes over to this
// side there, -1 if this one crosses to the other side, and 0 if it does neither or turns a real corner.
vec2 find_end(ivec2 at, ivec2 along, ivec2 across, vec4 own, vec4 other) {
    vec4 a, b;
    float height = contrast(own, other);
    int steps = 0;
    bool goes_on;
    do {
        ++steps;
        a = color_at(at + steps * along);
        b = color_at(at + steps * along + across);
        goes_on = max(contrast(a, own), contrast(b, other)) <= 0.4 * height;
        if (goes_on) own = a, other = b;
    } while (goes_on && steps < u_reach);
    steps += int(goes_on);
    bool lost = contrast(a, other) < 0.25 * height, won = contrast(b, own) < 0.25 * height;
    vec4 beyond = color_at(at + steps * along + (lost ? -across : 2 * across));
    bool corner = contrast(beyond, lost ? other : own) < 0.25 * height && steps > 2;
    return vec2(float(steps) - 0.5, corner ? 0.0 : float(lost) - float(won));
}

// How many samples in a row, up to two, have this same step along a diagonal.
float repeats(ivec2 at, ivec2 diagonal, ivec2 across, vec4 own, vec4 other) {
    float count = 0.0, going = 1.0, limit = 0.4 * contrast(own, other);
    for (int i = 1; i <= 2; ++i) {
        going *= step(max(contrast(color_at(at + i * diagonal), own), contrast(color_at(at + i * diagonal + across), other)), limit);
        count += going;
    }
    return count;
}

void main() {
    ivec2 at = ivec2(gl_FragCoord.xy);
    vec4 own = color_at(at);
    vec4 n = color_at(at + ivec2(0, -1)), s = color_at(at + ivec2(0, 1));
    vec4 w = color_at(at + ivec2(-1, 0)), e = color_at(at + ivec2(1, 0));
    vec4 falling = color_at(at + ivec2(1, 1)) - color_at(at + ivec2(-1, -1));
    vec4 rising = color_at(at + ivec2(1, -1)) - color_at(at + ivec2(-1, 1));
    bool level = contrast(s + falling, n + rising) >= contrast(e + falling, w - rising);

    ivec2 across = level ? ivec2(0, 1) : ivec2(1, 0), along = across.yx;
    vec4 before = level ? n : w, other = level ? s : e;
    if (contrast(own, before) > contrast(own, other)) {
        across = -across;
        other = before;
    }
    float height = contrast(own, other);
    bool stepped = height >= VISIBLE_STEP && abs(depth_at(at + across) - depth_at(at)) < u_inked_jump;
    // An edge near 45 degrees has only short steps, so it is followed along the diagonal, where they are long.
    ivec2 diagonal = ivec2(1, dot(falling, falling) < dot(rising, rising) ? 1 : -1);
    bool slanted = repeats(at, diagonal, across, own, other) + repeats(at, -diagonal, across, own, other) > 1.5;
    along = slanted ? diagonal : along;
    // Without a step, ask for an impossible match: both searches then end at once.
    vec4 sought = stepped ? own : vec4(-9.0), beside = stepped ? other : vec4(-9.0);
    vec2 one = find_end(at, along, across, sought, beside), two = find_end(at, -along, across, sought, beside);

    vec2 near = one.x < two.x ? one : two, far = one.x < two.x ? two : one;
    float share = near.x / (near.x + far.x);
    float lean = 0.5 * (near.y == far.y ? near.y * (1.0 - 2.0 * share) : mix(near.y, far.y, share));
    float cut = lean;
    if (near.x + far.x < 2.5 && max(near.y, far.y) > 0.0) cut = near.x + far.x < 1.5 ? 0.17 : near.y > 0.0 ? 0.3 : 0.03; // steps 1 or 2 samples long
    if (slanted) cut = 0.5 * (0.5 + lean) * (0.5 + lean);
    o_color = mix(own, other, stepped ? max(cut, 0.0) : 0.0);
}
