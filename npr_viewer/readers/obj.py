"""Wavefront OBJ."""

import os
from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from npr_viewer.errors import ModelError
from npr_viewer.readers import limits
from npr_viewer.readers.materials import rgba
from npr_viewer.readers.mtl import Library
from npr_viewer.readers.parts import Indexed, Surface, groups, join, named, no_surface
from npr_viewer.readers.polygons import Triangulation
from npr_viewer.readers.source import Source
from npr_viewer.readers.text import Lines, open_text, parsed
from npr_viewer.scene.arrays import Array
from npr_viewer.scene.scene import Scene


class _Block:
    """The statements of one block, as far as they can be read without those before."""

    def __init__(self, lines: Lines) -> None:
        self.lines = lines
        self.v, self.vt, self.vn, self.f = map(lines.starting, (b"v", b"vt", b"vn", b"f"))
        self.sizes = lines.counts[self.f].astype(np.int32)
        self.indices = [*lines.index_groups(self.f).T, None, None]
        self.vertices = lines.table(self.v, 3, 7, np.nan)
        self.normals = lines.table(self.vn, 3, 3).astype(np.float32)
        uvs = lines.table(self.vt, 1, 2)
        self.uvs = np.pad(uvs, [(0, 0), (0, 2 - uvs.shape[1])]).astype(np.float32)


@dataclass
class _Attribute:
    """The `v`, `vt` or `vn` rows so far, and each corner's choice of them: −1 for none."""

    rows: list[Array] = field(default_factory=list)
    count: int = 0
    indices: list[Array] = field(default_factory=list)

    def add(self, rows: Array, lines: Array, indices: Array | None, faces: Array, sizes: Array) -> None:
        if indices is None:
            self.indices.append(np.broadcast_to(np.int32(-1), sizes.sum()))
        else:
            if len(indices) and indices.min() < 0:  # counted back from the face's own line
                before = np.repeat(self.count + np.searchsorted(lines, faces), sizes)
                indices = np.where(indices < 0, indices + before + 1, indices)
            self.indices.append(np.clip(indices - 1, -1, 2**31 - 1).astype(np.int32))
        self.rows.append(rows)
        self.count += len(rows)

    def chosen(self, cuts: Triangulation) -> Indexed | None:
        """Row 0 is zero, for corners that choose none. Tools often strip rows and leave the choices."""
        if not self.count:
            return None
        values = np.concatenate([np.zeros((1, self.rows[0].shape[1])), *self.rows], dtype=np.float32)
        indices = np.concatenate(self.indices) + 1
        indices[(indices > self.count) | (indices < 0)] = 0
        return Indexed(values, cuts.corners(indices)) if indices.any() else None


class _Contents:
    """What the statements of a file add up to."""

    def __init__(self, source: Source) -> None:
        self.positions, self.uvs, self.normals = _Attribute(), _Attribute(), _Attribute()
        self.colors: list[tuple[int, Array]] = []  # from this vertex on
        self.sizes: list[Array] = []
        self.library = Library(source)
        self.objects = [""]
        self.styles: dict[tuple[int, str, str], int] = {}  # object, group and material, numbered
        self.face_styles: list[Array] = []
        self.free_form = False
        self._group = self._material = ""

    def add(self, block: _Block) -> None:
        lines, faces, sizes, indices = block.lines, block.f, block.sizes, block.indices
        if block.vertices.shape[1] >= 6:
            self.colors.append((self.positions.count, block.vertices[:, 3:6].astype(np.float32)))
        self.positions.add(np.ascontiguousarray(block.vertices[:, :3]), block.v, indices[0], faces, sizes)
        self.uvs.add(block.uvs, block.vt, indices[1], faces, sizes)
        self.normals.add(block.normals, block.vn, indices[2], faces, sizes)
        self.sizes.append(sizes)
        self.free_form |= len(lines.starting(b"surf")) > 0
        for line in lines.starting(b"mtllib"):
            self.library.add(lines.rest(line))
        self._follow_names(lines, faces)

    def _follow_names(self, lines: Lines, faces: Array) -> None:
        changes = sorted((line, key) for key in (b"o", b"g", b"usemtl") for line in lines.starting(key))
        runs = np.diff(np.searchsorted(faces, [line for line, _ in changes]), prepend=0, append=len(faces))
        styles = [self._style() if runs[0] else 0]
        for (line, key), run in zip(changes, runs[1:], strict=True):
            if key == b"o":
                self.objects.append(lines.rest(line))
                self._group = ""
            elif key == b"g":
                self._group = lines.rest(line)
            else:
                self._material = lines.rest(line)
            styles.append(self._style() if run else 0)
        limits.PARTS.check(len(self.objects) - 1)
        limits.NODES.check(len(self.styles))
        self.face_styles.append(np.repeat(np.array(styles, np.int32), runs))

    def _style(self) -> int:
        return self.styles.setdefault((len(self.objects) - 1, self._group, self._material), len(self.styles))

    def vertex_colors(self) -> Array | None:
        if not self.colors:
            return None
        channels = np.full((self.positions.count, 3), np.nan, np.float32)
        for start, rows in self.colors:
            channels[start : start + len(rows)] = rows
        colors = rgba(channels)
        colors[np.isnan(channels[:, 2])] = 255
        return colors


def read(source: Source) -> Scene:
    contents = _Contents(source)
    with open_text(source.path) as file:
        for block in parsed(file, _Block):
            contents.add(block)
    if _ends_inside_a_line(source):
        _check_ending(source, contents)
    if not any((sizes >= 3).any() for sizes in contents.sizes):
        if contents.free_form:
            raise ModelError("it holds only free-form (NURBS) surfaces; export it as polygons")
        raise no_surface(contents.positions.count)
    if contents.free_form:
        source.note("its free-form (NURBS) surfaces are left out")

    limits.PARTS.check(len({style[:2] for style in contents.styles}))
    parts: dict[tuple[int, str], list[Surface]] = {}
    for (number, group, _), each in zip(contents.styles, _surfaces(contents), strict=True):
        if each is not None:
            parts.setdefault((number, group), []).append(each)
    shares = Counter(number for number, _ in parts)

    def name(number: int, group: str) -> str:
        own = contents.objects[number]
        return (own or group if shares[number] == 1 else group or own) or source.path.stem

    return Scene(named((name(*key), join(surfaces)) for key, surfaces in parts.items()))


def _ends_inside_a_line(source: Source) -> bool:
    with source.path.open("rb") as file:
        file.seek(-1, os.SEEK_END)
        return file.read() in b"0123456789/ f"


def _check_ending(source: Source, contents: _Contents) -> None:
    """Nothing marks the end of an OBJ file, but a cut leaves a short face or vertices with no face."""
    sizes, corners = np.concatenate(contents.sizes), np.concatenate(contents.positions.indices)
    if len(sizes) == 0:
        return
    if sizes[-1] < 3:
        raise ModelError("the file is cut off inside a face")
    count = contents.positions.count
    unused = count - np.count_nonzero(np.bincount(corners.clip(0, count)))
    if unused > 50 + count // 50:
        source.note(f"it may be cut off: it ends inside a line, and {unused:,} vertices have no face")


def _surfaces(contents: _Contents) -> list[Surface | None]:
    """One for each style."""
    positions, corners = _drained(contents.positions.rows), _drained(contents.positions.indices)
    cuts = Triangulation(positions, corners, _drained(contents.sizes))
    faces, colors = cuts.corners(corners), contents.vertex_colors()
    looks = [contents.library.look(material) for _, _, material in contents.styles]
    normals = contents.normals.chosen(cuts)
    uvs = contents.uvs.chosen(cuts) if any(look.material.texture for look in looks) else None
    surfaces: list[Surface | None] = [None] * len(looks)
    for style, rows in groups(cuts.faces(_drained(contents.face_styles))):
        mapped = uvs if uvs and uvs.indices[rows].any() else None
        surfaces[style] = looks[style].surface(positions, faces, rows, mapped, normals, colors)
    return surfaces


def _drained(pieces: list[Array]) -> Array:
    whole = np.concatenate(pieces)
    pieces.clear()
    return whole
