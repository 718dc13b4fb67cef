// The cast shadow: the model, flattened onto the ground, in one colour.
#include "lib/frame.glsl"
#include "surface/facts.glsl"
#include "surface/material.glsl"

uniform vec4 u_shade;
in vec3 v_position;
layout(location = 0) out vec4 o_color;

void main() {
    material();
    o_color = u_shade;
    record(u_place_axes[1], 0, (v_position - u_sphere.xyz) * u_place_axes, 1.8 * u_shadow_color.a);
}
