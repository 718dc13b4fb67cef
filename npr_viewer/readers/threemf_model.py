"""One model file of a 3MF package, parsed as a stream."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from npr_viewer.errors import ModelError
from npr_viewer.readers import limits, markup
from npr_viewer.scene.arrays import Array

_METRES = {"micron": 1e-6, "millimeter": 1e-3, "centimeter": 0.01, "inch": 0.0254, "foot": 0.3048, "meter": 1}
_UNDERSTOOD = re.compile(r"/(core|material|production|trianglesets|slice)/")
_GROUPS = {"basematerials", "colorgroup", "texture2dgroup", "compositematerials", "multiproperties"}
_RUN = re.compile(
    rb'<vertex (?:x="[^"]++" y="[^"]++" z="[^"]++" ?/>\s*+<vertex )++'
    rb'|<triangle (?:v1="\d++" v2="\d++" v3="\d++" ?/>\s*+<triangle )++'
)
_ENTRIES = {"base", "color", "tex2coord", "composite", "multi"}


@dataclass(frozen=True)
class Reference:
    """A build item or a component."""

    id: int
    path: str  # empty for the same file
    matrix: Array


@dataclass
class Resource:
    """An object, a texture or a group of properties."""

    kind: str
    attributes: dict[str, str]
    entries: list[dict[str, str]] = field(default_factory=list)
    components: list[Reference] = field(default_factory=list)
    vertices: list[Array] = field(default_factory=list)
    triangles: list[Array] = field(default_factory=list)

    def arrays(self) -> tuple[Array, Array]:
        """Positions, and rows of v1, v2 and v3. If any triangle has them, pid, p1, p2 and p3 follow."""
        width = max((rows.shape[1] for rows in self.triangles), default=3)
        padded = [
            np.pad(rows, [(0, 0), (0, width - rows.shape[1])], constant_values=-1) for rows in self.triangles
        ]
        return np.concatenate([np.empty((0, 3)), *self.vertices]), np.concatenate(
            [np.empty((0, width), "i4"), *padded]
        )

    @cached_property
    def colors(self) -> Array:
        codes = [each.get("displaycolor") or each.get("color", "#FFFFFF") for each in self.entries]
        digits = "".join((code.strip().lstrip("#") + "FF")[:8] for code in codes)
        colors = np.array(bytearray.fromhex(digits), np.uint8).reshape(len(codes), 4)
        colors[colors[:, 3] == 0, 3] = 255  # nobody prints in an invisible material
        return colors

    @cached_property
    def uvs(self) -> Array:
        return markup.values(" ".join(f"{each['u']} {each['v']}" for each in self.entries)).reshape(-1, 2)


class Model:
    def __init__(self, chunks: Iterable[bytes]) -> None:
        self.metres = _METRES["millimeter"]
        self.resources: dict[int, Resource] = {}
        self.build: list[Reference] = []
        self.has_beams = False
        self._current = Resource("", {})
        self._references = 0
        self._vertices: list[dict[str, str]] = []
        self._triangles: list[dict[str, str]] = []
        markup.parse(self._flushing(chunks), self._start)
        self._flush()

    def resource(self, number: int) -> Resource:
        if number not in self.resources:
            raise ModelError(f"it refers to resource {number}, which does not exist")
        return self.resources[number]

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        if name == "triangle":
            self._triangles.append(attributes)
        elif name == "vertex":
            self._vertices.append(attributes)
        elif name == "run-of-rows":
            self._flush()
            self._add(attributes["of"], attributes["values"], 3)
        elif ":" in name:
            self._start(markup.local(name), attributes)
        elif name in _ENTRIES:
            self._current.entries.append(attributes)
        elif name in _GROUPS or name in ("object", "texture2d"):
            self._flush()
            self._current = self.resources[int(attributes["id"])] = Resource(name, attributes)
            limits.NODES.check(len(self.resources))
        elif name in ("item", "component"):
            self._references += 1
            limits.NODES.check(self._references)
            (self.build if name == "item" else self._current.components).append(_reference(attributes))
            limits.PARTS.check(len(self.build))
        elif name == "beamlattice":
            self.has_beams = True
        elif name == "model":
            self.metres = _METRES[attributes.get("unit", "millimeter").lower()]
            for prefix in attributes.get("requiredextensions", "").split():
                space = attributes.get(f"xmlns:{prefix}", prefix)
                if not _UNDERSTOOD.search(space):
                    raise ModelError(f"it needs the 3MF extension {space}, which cannot be read")

    def _flushing(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        for chunk in chunks:
            yield _RUN.sub(_as_one_element, chunk)
            self._flush()

    def _flush(self) -> None:
        """Turn the elements so far into arrays, which take a thirtieth of the room."""
        if self._vertices:
            text = " ".join([f"{v['x']} {v['y']} {v['z']}" for v in self._vertices])
            self._add("vertex", text, 3)
        if self._triangles:
            keys = ["v1", "v2", "v3"]
            if any("p1" in each for each in self._triangles):
                keys += ["pid", "p1", "p2", "p3"]
            text = " ".join([each.get(key, "-1") for each in self._triangles for key in keys])
            self._add("triangle", text, len(keys))
        self._vertices.clear()
        self._triangles.clear()

    def _add(self, kind: str, text: str, width: int) -> None:
        rows = markup.values(text).reshape(-1, width)
        if kind == "vertex":
            self._current.vertices.append(rows)
        else:
            self._current.triangles.append(rows.clip(-1, 2**31 - 1).astype(np.int32))


def _as_one_element(run: re.Match[bytes]) -> bytes:
    """The parser's cost is for each element, and nearly all of them come in runs of one plain form."""
    pieces = run[0].split(b'"')
    name = pieces[0][1:].split()[0]
    return b'<run-of-rows of="%s" values="%s"/><%s ' % (name, b" ".join(pieces[1::2]), name)


def _reference(attributes: dict[str, str]) -> Reference:
    matrix = np.eye(4)
    if attributes.get("transform", "").strip():
        matrix[:3] = markup.values(attributes["transform"]).reshape(4, 3).T
    path = next((value for key, value in attributes.items() if markup.local(key) == "path"), "")
    return Reference(int(attributes["objectid"]), path, matrix)
