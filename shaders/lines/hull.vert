// One point for each contour edge.
#include "lib/frame.glsl"
#include "lib/parts.glsl"

in vec3 in_start;
in vec3 in_end;
in vec2 in_part; // x: its row in the table of parts. y: 1 if an alpha mask may have cut its face away
out vec3 v_start;
out vec3 v_end;
out float v_masked;

void main() {
    mat3x4 matrix = part_matrix(int(in_part.x));
    v_start = to_tile(vec4(in_start, 1.0) * matrix);
    v_end = to_tile(vec4(in_end, 1.0) * matrix);
    v_masked = in_part.y;
}
