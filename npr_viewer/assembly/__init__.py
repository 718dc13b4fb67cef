"""How an assembly comes apart: contacts, blocking, the plan and the exploded view. No OpenGL."""
