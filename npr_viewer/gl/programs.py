"""Compiled programs, and the values that they are drawn with."""

from collections.abc import Callable, Mapping
from typing import Any

import moderngl
import numpy as np

from npr_viewer.errors import GraphicsError
from npr_viewer.gl.sources import source
from npr_viewer.scene.arrays import Array

STAGES = {"vert": "vertex_shader", "geom": "geometry_shader", "frag": "fragment_shader"}


class Program:
    """A program that looks its own uniforms up, so one that the compiler dropped is never set."""

    def __init__(self, context: moderngl.Context, files: tuple[str, ...], defines: Mapping[str, int]) -> None:
        stages: dict[str, Any] = {STAGES[name.rpartition(".")[2]]: source(name, defines) for name in files}
        try:
            self.gl = context.program(**stages)
        except moderngl.Error as error:
            raise GraphicsError(
                f"the driver cannot compile {files[-1]}: {' '.join(str(error).split())}"
            ) from None
        members = ((name, self.gl[name]) for name in self.gl)
        self._uniforms = {name: member for name, member in members if isinstance(member, moderngl.Uniform)}
        self._bare = context.vertex_array(self.gl, [])

    def bind(self, value_of: Callable[[str], Any]) -> None:
        """Set each uniform. An array is uploaded as float32, and a texture is given a unit."""
        unit = 0
        for name, uniform in self._uniforms.items():
            value = value_of(name)
            if isinstance(value, moderngl.Texture | moderngl.Sampler):
                if isinstance(value, moderngl.Texture):
                    self.gl.ctx.clear_samplers(unit, unit + 1)
                value.use(unit)
                uniform.value = unit
                unit += 1
            elif isinstance(value, np.ndarray):
                uniform.write(_floats(value, uniform.array_length * uniform.dimension))
            else:
                uniform.value = value

    def draw(self, vertices: int = 3) -> None:
        """Draw a strip of triangles that has no attributes."""
        self._bare.render(moderngl.TRIANGLE_STRIP, vertices)

    def draw_points(self, rows: Array, layout: str, *names: str) -> None:
        """Draw one point for each row, for a geometry shader to make something of."""
        if len(rows) == 0:
            return
        buffer = self.gl.ctx.buffer(np.ascontiguousarray(rows))
        points = self.gl.ctx.vertex_array(self.gl, [(buffer, layout, *names)])
        points.render(moderngl.POINTS)


class Programs:
    """Each variant is compiled when it is first used, and kept."""

    def __init__(self, context: moderngl.Context) -> None:
        self._context = context
        self._compiled: dict[object, Program] = {}

    def get(self, *files: str, **defines: int) -> Program:
        key = (files, tuple((name, repr(value)) for name, value in defines.items()))  # as 0 == False
        if key not in self._compiled:
            self._compiled[key] = Program(self._context, files, defines)
        return self._compiled[key]


def _floats(values: Array, count: int) -> bytes:
    """Cut or padded to the length that the compiler has left the uniform."""
    return values.astype(np.float32).tobytes()[: 4 * count].ljust(4 * count, b"\0")
