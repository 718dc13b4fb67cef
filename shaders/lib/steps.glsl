// Steps that are filtered over one sample. For fragment shaders.
#include "lib/frame.glsl"

// The reciprocal of how much x changes from one sample to the next.
float sharpness(float x) {
    return inversesqrt(dFdx(x) * dFdx(x) + dFdy(x) * dFdy(x) + 1e-10);
}

// The bias keeps a flat face that lies exactly on a break from flickering between two tones.
float soft_step(float edge, float x, float x_sharpness) {
    return coverage((x - edge + 2e-5) * x_sharpness);
}

float soft_step(float edge, float x) {
    return soft_step(edge, x, sharpness(x));
}
