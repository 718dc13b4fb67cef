// The cast shadow: the model, flattened onto the ground, in one colour.
#include "surface/material.glsl"

uniform vec4 u_shade;
out vec4 o_color;

void main() {
    material();
    o_color = u_shade;
}
