"""The settings tree and its presets. No OpenGL, and no numpy."""
