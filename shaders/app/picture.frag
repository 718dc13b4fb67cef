// The picture in the window, over a chequerboard where it is transparent.
uniform sampler2D u_picture; // row 0 is its top
uniform bool u_straight;     // false if its alpha is premultiplied
uniform float u_square;      // in pixels
uniform vec2 u_spread;       // the viewport's size over the picture's: more than 1 around a page
in vec2 v_uv;
out vec4 o_color;

void main() {
    vec2 uv = (v_uv - 0.5) * vec2(1.0, -1.0) * u_spread;
    vec4 color = texture(u_picture, uv + 0.5);
    vec2 square = floor(gl_FragCoord.xy / u_square);
    float board = mod(square.x + square.y, 2.0) * 0.12 + 0.82;
    vec3 shown = color.rgb * (u_straight ? color.a : 1.0) + board * (1.0 - color.a);
    o_color = vec4(max(abs(uv.x), abs(uv.y)) > 0.5 ? vec3(0.3) : shown, 1.0);
}
