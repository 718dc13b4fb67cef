"""Vector drawings: edges, then visibility, chains and paths. No OpenGL."""
