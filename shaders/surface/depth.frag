// Depth alone.
#include "surface/material.glsl"

void main() {
    material();
}
