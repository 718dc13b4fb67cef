// Depth alone, as the first light sees it.
#include "surface/material.glsl"

void main() {
    cut_out(material().a);
}
