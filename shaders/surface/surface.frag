#include "lib/parts.glsl"
#include "surface/material.glsl"
#include "surface/models.glsl"

uniform sampler2D u_planes; // the batch's faces, in the order in which they are drawn
uniform int u_first_face;
uniform float u_opacity;    // of every surface
uniform bool u_blended;     // whether the material's alpha counts

#ifdef PEELED
uniform sampler2D u_depth;  // of the opaque surfaces
uniform sampler2D u_peeled; // the depth of the layer before this one
#endif

in vec3 v_position;
in vec3 v_normal;
in vec4 v_gouraud;
flat in int v_part;
layout(location = 0) out vec4 o_color;
#ifdef FACTS
layout(location = 1) out vec4 o_facts; // the normal, and the part's row in the table of parts
#endif

void find_plane(inout Surface s) {
#ifdef PLANES
    vec4 plane = table(u_planes, u_first_face + gl_PrimitiveID);
    mat3x4 matrix = part_matrix(v_part);
    vec3 on_plane = (u_view * vec4(vec4(-plane.w * plane.xyz, 1.0) * matrix, 1.0)).xyz;
    vec3 n = mat3(u_view) * place_normal(matrix, plane.xyz);
    s.face = dot(n, toward_eye(on_plane)) < 0.0 ? -n : n;
    s.anchor = u_sphere.xyz + n * dot(n, on_plane - u_sphere.xyz);
#endif
}

void main() {
    // The side that is seen comes from the triangle as drawn, so winding and mirroring cannot mislead.
    vec3 seen = cross(dFdy(v_position), dFdx(v_position));
    bool front = dot(seen, v_normal) >= 0.0;
    vec3 n = normalize(front ? v_normal : -v_normal);
    vec4 color = material();
    vec3 paint = mix(color.rgb, vec3(1.0), u_shading_wash);
    Surface s = Surface(v_position, n, toward_eye(v_position), paint, front ? v_gouraud.xy : v_gouraud.zw, n, v_position);
    find_plane(s);

    vec3 shaded = clamp(shade(s), 0.0, 1.0);
#ifdef NORMAL_OUTLINE
    float ink = 1.0 - soft_step(u_outline_threshold, dot(s.n, s.v));
    shaded = mix(shaded, u_outline_color.rgb, ink * u_outline_color.a);
#endif
    o_color = vec4(shaded, 1.0);
#ifdef FACTS
    o_facts = vec4(n * 0.5 + 0.5, float(v_part % 65535) / 65535.0);
#endif
#ifdef PEELED
    ivec2 at = ivec2(gl_FragCoord.xy);
    float alpha = u_opacity * v_part_color.a * (u_blended ? color.a : 1.0);
    alpha *= 1.0 - u_shading_sheerness * sqrt(abs(dot(s.n, s.v)));
    float slack = 3e-7; // a few steps of the depth buffer
    if (gl_FragCoord.z <= texelFetch(u_peeled, at, 0).r + slack || alpha < 0.002) discard;
    if (gl_FragCoord.z > texelFetch(u_depth, at, 0).r + slack) discard;
    o_color *= alpha;
#endif
}
