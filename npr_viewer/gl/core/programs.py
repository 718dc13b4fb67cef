"""Compiled programs, and the values that they are drawn with."""

from collections import OrderedDict
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property, partial
from typing import Any, TypeVar

import moderngl
import numpy as np

from npr_viewer.errors import GraphicsError
from npr_viewer.geometry.arrays import Array
from npr_viewer.gl.core import memory
from npr_viewer.gl.core.custom import compile_error, without_clashes
from npr_viewer.gl.core.driver import QUAD, QUADS_PER_BLOCK, Driver
from npr_viewer.gl.core.hoisting import hoisted
from npr_viewer.gl.core.sources import identifiers, source

MOST_PROGRAMS = 120  # each takes a software driver about 2 MB
FEW_QUADS = 100  # with fewer quads than this, culling them takes longer than drawing them all
SAMPLER_TYPES = {0x8B5E, 0x8B5F, 0x8B62, 0x8DCA}  # sampler2D, sampler3D, sampler2DShadow and isampler2D

T = TypeVar("T")
UserCode = tuple[Any, str]  # a file's name, and the text that follows the fragment shader


class Constants:
    """The values of the uniforms that are compiled in."""

    def __init__(self, values: Mapping[str, Any]) -> None:
        self._values, self._used = values, dict[tuple[str, ...], frozenset[tuple[str, Any]]]()

    def among(self, *files: str) -> frozenset[tuple[str, Any]]:
        """Those that these shaders might read."""
        if files not in self._used:
            self._used[files] = frozenset(
                item for item in self._values.items() if item[0] in identifiers(*files)
            )
        return self._used[files]


NO_CONSTANTS = Constants({})


class Program:
    """A program that looks its own uniforms up, so one that the compiler dropped is never set."""

    def __init__(self, driver: Driver, gl: moderngl.Program, units: dict[str, int]) -> None:
        """`units` gives each sampler's name one texture unit for all programs. New names are added to it."""
        self.driver, self.gl = driver, gl
        members = ((name, gl[name]) for name in gl)
        self.uniforms = {name: member for name, member in members if isinstance(member, moderngl.Uniform)}
        self._named = [name for name in self.uniforms if name != "u_quads"]  # which the draw itself sets
        self._units, self._values = {}, dict[str, Any]()
        for name, uniform in self.uniforms.items():
            if uniform.gl_type in SAMPLER_TYPES:  # type: ignore[attr-defined]
                self._units[name] = uniform.value = units.setdefault(name, len(units))

    @cached_property
    def defaults(self) -> dict[str, tuple[moderngl.Uniform, Any]]:
        """The values that the source gives. A user's shader is asked for them before any is set."""
        return {name: (uniform, uniform.value) for name, uniform in self.uniforms.items()}

    def bind(self, values: Mapping[str, Any]) -> "Program":
        """Set every uniform. `values` may hold others too."""
        known = self._values
        for name in self._named:
            if (value := values[name]) is not known.get(name, self):
                self._set(name, value)
        return self

    def update(self, values: Mapping[str, Any]) -> "Program":
        """Set those of `values` that the program has."""
        known = self._values
        for name, value in values.items():
            if value is not known.get(name, self) and name in self.uniforms:
                self._set(name, value)
        return self

    def draw(self, vertices: int = 3, mode: int = moderngl.TRIANGLE_STRIP) -> None:
        """Draw vertices that have no attributes."""
        self._bare.render(mode, vertices)

    def draw_quads(self, rows: int, instances: int = 1, picked: Array | None = None) -> None:
        """Draw a quad for each row and instance, or those that are `picked`. See shaders/lib/quads.glsl."""
        if picked is not None:
            if len(picked):
                context, corners = self.driver.context, 4 * picked.astype(np.uint32)[:, None] + QUAD
                self._set("u_quads", (rows, 0, 2, 0))
                context.vertex_array(self.gl, [], context.buffer(corners)).render(
                    moderngl.TRIANGLES, corners.size
                )
            return
        blocks, rest = divmod(rows * instances, QUADS_PER_BLOCK)
        for count, repeats, first in (QUADS_PER_BLOCK, blocks, 0), (rest, 1, blocks * QUADS_PER_BLOCK):
            if count and repeats:
                self._set("u_quads", (rows, count, 2, first))
                self._quads.render(moderngl.TRIANGLES, 6 * count, instances=repeats)

    def draw_points(self, rows: int) -> None:
        """Draw a point where `draw_quads` would draw a quad."""
        if rows:
            self._set("u_quads", (rows, 0, 0, 0))
            self._bare.render(moderngl.POINTS, rows)

    def pick_quads(self, rows: int, instances: int) -> Array | None:
        """On a software driver, the quads that the vertex shader does not drop; None stands for all.

        Transform feedback runs the shader once for each quad, where drawing runs it for all four corners.
        The caller has settled the targets that it reads, so earlier draws are rasterised meanwhile.
        """
        if not self.driver.culls_on_cpu or rows * instances < FEW_QUADS:
            return None
        corners = self.driver.context.buffer(reserve=16 * rows * instances)
        self._set("u_quads", (rows, 0, 0, 0))
        self._bare.transform(corners, moderngl.POINTS, rows * instances)
        return np.flatnonzero(np.frombuffer(corners.read(), np.float32)[2::4] == 0)

    @cached_property
    def _bare(self) -> moderngl.VertexArray:
        return self.driver.context.vertex_array(self.gl, [])

    @cached_property
    def _quads(self) -> moderngl.VertexArray:
        return self.driver.context.vertex_array(self.gl, [], self.driver.quad_indices, 2)

    def _set(self, name: str, value: Any) -> None:
        """An array is uploaded as float32. A sampler that is not read may be None."""
        if name in self._units:
            if value is not None:
                value.use(self._units[name])
            return
        uniform, known = self.uniforms[name], self._values.get(name)
        if isinstance(value, np.ndarray):
            uniform.write(_floats(value, uniform.array_length * uniform.dimension))
        elif type(known) is not type(value) or known != value:
            uniform.value = value
        self._values[name] = value


class Programs:
    """A least-recently-used cache of compiled variants. It also keeps generated and loaded textures."""

    def __init__(self, driver: Driver) -> None:
        self._driver = driver
        self._compiled: OrderedDict[object, tuple[UserCode | None, Program]] = OrderedDict()
        self._kept: dict[object, tuple[object, Any]] = {}
        self._loaded: dict[object, tuple[str, Any]] = {}
        self._units: dict[str, int] = {}

    def get(
        self,
        vertex: str,
        fragment: str,
        user: UserCode | None = None,
        constants: Constants = NO_CONSTANTS,
        **defines: Any,
    ) -> Program:
        """A define that is False is left out. Uniforms that are among the `constants` are compiled in."""
        used, fixed = identifiers(vertex, fragment), constants.among(vertex, fragment)
        defines = {name: value for name, value in defines.items() if value is not False and name in used}
        key = vertex, fragment, user and user[0], fixed, frozenset(defines.items())
        known = self._compiled.get(key)
        if known is None or known[0] != user:
            texts = source(vertex, defines, dict(fixed)), source(fragment, defines, dict(fixed))
            known = self._compiled[key] = user, self._compile(*texts, fragment, user)
        self._compiled.move_to_end(key)
        if len(self._compiled) > MOST_PROGRAMS:
            self._compiled.popitem(last=False)
        return known[1]

    def latest_user(self) -> tuple[UserCode, Program] | None:
        """The user's shader that was last drawn with, and its program."""
        return next(((user, program) for user, program in reversed(self._compiled.values()) if user), None)

    def kept(self, name: object, key: object, make: Callable[[], T]) -> T:
        """What `make` gives, kept under a name for as long as `key` stays the same."""
        if name not in self._kept or self._kept[name][0] != key:
            self._kept[name] = key, make()
        return self._kept[name][1]

    def generated(self, name: str, make: Callable[..., Array], *arguments: float) -> moderngl.Texture:
        """A texture that tiles, kept until its arguments change."""

        def upload() -> moderngl.Texture:
            pixels = make(*arguments)
            height, width, components = pixels.shape
            memory.note(self._driver.context, pixels.nbytes)
            return self._driver.context.texture(
                (width, height), components, pixels, dtype=f"f{pixels.itemsize}"
            )

        return self.kept(name, arguments, upload)

    def loaded(self, read: Callable[..., T], path: str, *arguments: Any) -> T:
        """What `read` makes of a file, kept until it is asked for another or `forget_files` is called."""
        if read not in self._loaded or self._loaded[read][0] != path:
            self._loaded[read] = path, read(path, *arguments)
        return self._loaded[read][1]

    def forget_textures(self) -> None:
        self._kept.clear()
        self.forget_files()

    def forget_files(self) -> None:
        self._loaded.clear()

    def _compile(self, vertex: str, fragment: str, name: str, user: UserCode | None) -> Program:
        captured = ("gl_Position",) if self._driver.culls_on_cpu and "emit_quad" in vertex else ()
        link = partial(self._driver.context.program, varyings=captured)
        if self._driver.hoists_uniforms and not user and "in_position" not in vertex:
            with suppress(moderngl.Error):  # there may be more uniforms than the driver has varyings
                return Program(self._driver, link(*hoisted(vertex, fragment)), self._units)
        try:
            gl = link(vertex, fragment + (user[1] if user else ""))
        except moderngl.Error as error:
            # Names are changed only now, as a user's function may overload one of ours and call it.
            if user and (renamed := without_clashes(fragment, user[1])) != fragment:
                return self._compile(vertex, renamed, name, user)
            if user:
                raise compile_error(user[0], str(error)) from None
            raise GraphicsError(f"the driver cannot compile {name}: {' '.join(str(error).split())}") from None
        return Program(self._driver, gl, self._units)


def _floats(values: Array, count: int) -> bytes:
    """Cut or padded to the length that the compiler has left the uniform."""
    return values.astype(np.float32).tobytes()[: 4 * count].ljust(4 * count, b"\0")
