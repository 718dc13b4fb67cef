#include "lib/frame.glsl"
#include "lib/lights.glsl"
#include "lib/parts.glsl"

uniform int u_shader;
uniform int u_first_part;   // of the batch, in the table of parts
uniform int u_rank;         // of the material
uniform vec2 u_alpha_range; // parts whose opacity is outside it are left to another pass

in vec3 in_position;
in vec3 in_normal;
out vec3 v_position; // in view space
out vec3 v_normal;
out vec3 v_place;    // as the part is turned, but not moved
out vec4 v_gouraud;  // Phong's sums for the side that v_normal is on, and for the other
flat out vec4 v_part_color;
flat out int v_part;

#ifdef MERGED
in int in_part;      // the first instance of this vertex's mesh, counted from u_first_part
#else
const int in_part = 0;
#endif
#ifdef TEXTURED
uniform vec2 u_uv_scale;
in vec2 in_uv;
out vec2 v_uv;
#endif
#ifdef COLORED
in vec4 in_color;
out vec4 v_color;
#endif

void main() {
    v_part = u_first_part + in_part + gl_InstanceID;
    v_part_color = part_color(v_part);
    mat3x4 matrix = part_matrix(v_part);
    vec4 position = u_view * vec4(vec4(in_position, 1.0) * matrix, 1.0);
    bool drawn = v_part_color.a >= u_alpha_range.x && v_part_color.a <= u_alpha_range.y;
    gl_Position = drawn ? u_projection * position : vec4(2.0, 2.0, 2.0, 1.0);
    // Faces of two parts or materials that lie in one plane would fight. The later is a hair nearer.
    float hair = 2e-6 * u_sphere.w * floor(mod(float(v_part + u_rank) + 0.5, float(RANKS)));
    gl_Position.z += hair * (u_projection[2].z - u_projection[2].w * gl_Position.z / gl_Position.w);
    v_position = position.xyz;
    v_normal = mat3(u_view) * place_normal(matrix, in_normal);
    v_place = mat3(u_view) * (vec4(in_position, 0.0) * matrix) * u_place_axes;
    v_gouraud = vec4(0.0);
    if (u_shader == MODEL_GOURAUD) {
        vec3 v = toward_eye(v_position);
        v_gouraud = vec4(phong_sums(v_normal, v, u_phong_shininess), phong_sums(-v_normal, v, u_phong_shininess));
    }
#ifdef TEXTURED
    v_uv = in_uv * u_uv_scale;
#endif
#ifdef COLORED
    v_color = in_color;
#endif
}
