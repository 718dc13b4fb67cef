"""Turn any 3D model into an illustration."""

__version__ = "0.1.0"
