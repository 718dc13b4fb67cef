// The end of a fragment shader that draws a line over the colour u_color.
uniform sampler2D u_color;
out vec4 o_color;

void lay_ink(vec4 color, float cover) {
    if (cover <= 0.0) discard;
    o_color = mix(texelFetch(u_color, ivec2(gl_FragCoord.xy), 0), vec4(color.rgb, 1.0), cover * color.a);
    gl_FragDepth = 1.0 - cover; // where pieces overlap, the depth test keeps the one with the most ink
}
