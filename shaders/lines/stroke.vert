// One point for each segment of a stroke, in the picture's pixels.
#include "lib/frame.glsl"

in vec4 in_ends;
in vec2 in_arc; // how far along its stroke the segment starts, and the stroke's length: negative for a loop
out vec4 v_ends;
out vec2 v_arc;

void main() {
    v_ends = (in_ends - u_placement.xyxy) * u_placement.z;
    v_arc = in_arc * u_placement.z;
}
