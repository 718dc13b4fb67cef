"""Parts, materials, the camera and edge topology. No OpenGL."""
