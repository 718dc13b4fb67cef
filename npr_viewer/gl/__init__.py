"""The OpenGL renderer: a context, its programs, and one file per pass."""
