// Dear ImGui's triangles, in pixels from the window's top left corner.
uniform vec2 u_size;
in vec2 in_position;
in vec2 in_uv;
in vec4 in_color;
out vec2 v_uv;
out vec4 v_color;

void main() {
    v_uv = in_uv;
    v_color = in_color;
    gl_Position = vec4((in_position / u_size * 2.0 - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
}
