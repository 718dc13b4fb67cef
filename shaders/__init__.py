"""GLSL sources, installed as `npr_viewer.shaders`."""
