// What later passes may need to know about the surface at each sample.
#include "lib/frame.glsl"

#ifdef FACTS
layout(location = 1) out vec4 o_facts;
#endif
#ifdef PLACES
layout(location = 2) out vec4 o_places;
#endif

vec3 place_on_page() {
    return vec3(in_picture(gl_FragCoord.xy), 0.0) * vec3(1.0, -1.0, 0.0) / u_scale;
}

// `part` is a row in the table of parts. `place` stays with the surface as the view or the part moves.
void record(vec3 n, int part, vec3 place, float darkness) {
#ifdef FACTS
    o_facts = vec4(n * 0.5 + 0.5, float(part % 65535 + 1) / 65535.0);
#endif
#ifdef PLACES
    o_places = vec4(place, darkness);
#endif
}
