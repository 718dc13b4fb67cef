// A software driver runs every branch of a switch, so there the choice is made when compiling.
#ifdef SHADER
const int u_shader = SHADER;
#else
uniform int u_shader;
#endif
