// The table of parts: for each, three rows of its matrix and its palette colour.
#include "lib/table.glsl"

uniform sampler2D u_parts;

// Use as vec4(position, 1.0) * matrix.
mat3x4 part_matrix(int part) {
    return mat3x4(table(u_parts, 4 * part), table(u_parts, 4 * part + 1), table(u_parts, 4 * part + 2));
}

vec4 part_color(int part) {
    return table(u_parts, 4 * part + 3);
}

// The cofactor matrix serves where the inverse transpose would, also for a part that is flattened.
vec3 place_normal(mat3x4 matrix, vec3 normal) {
    vec3 x = matrix[0].xyz, y = matrix[1].xyz, z = matrix[2].xyz;
    vec3 placed = vec3(dot(cross(y, z), normal), dot(cross(z, x), normal), dot(cross(x, y), normal));
    return normalize(placed / max(length(x) + length(y) + length(z), 1e-15) + 1e-18);
}
