"""One reader per format, each giving a Scene. No OpenGL."""
