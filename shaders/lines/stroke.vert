// One point for each segment of a stroke, in the picture's pixels.
uniform vec3 u_placement; // the tile's corner in the picture, and its samples to a pixel

in vec4 in_ends;
in float in_arc; // how far along its stroke the segment starts
out vec4 v_ends;
out float v_arc;

void main() {
    v_ends = (in_ends - u_placement.xyxy) * u_placement.z;
    v_arc = in_arc * u_placement.z;
}
