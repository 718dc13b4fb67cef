"""Which parts are the same part, and what to call them."""

import os
import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from npr_viewer.assembly.bodies import bodies_of
from npr_viewer.errors import printable
from npr_viewer.scene.scene import Scene

ALIKE = 1e-3  # between signatures
INSTANCE_PATH = re.compile(r"#\d+(:\d+)+$")
COPY_NUMBER = re.compile(r"(\s*[ ._:#-]\d+|\s*<\d+>|\s*\(\d+\))$")


@dataclass(frozen=True)
class Kind:
    name: str
    parts: tuple[int, ...]


def find_kinds(scene: Scene) -> list[Kind]:
    """Parts of one shape and colour, whether or not the file shares their mesh. A mirror image is another."""
    bodies = bodies_of(scene)
    signatures = np.array([shape.signature for shape in bodies.shapes])
    signatures[:, -1] *= np.linalg.det(bodies.turns)
    groups: list[list[int]] = []
    similar: dict[object, list[list[int]]] = {}
    for index, part in enumerate(scene.parts):
        others = similar.setdefault((len(part.mesh.faces), frozenset(part.mesh.materials)), [])
        gaps = np.abs(signatures[[group[0] for group in others]] - signatures[index]).max(axis=1)
        if len(gaps) and gaps.min() < ALIKE:
            others[gaps.argmin()].append(index)
        else:
            others.append([index])
            groups.append(others[-1])

    names = [printable(" ".join(INSTANCE_PATH.sub("", part.name).split())) or "part" for part in scene.parts]
    shared = [_shared_name([names[index] for index in group]) for group in groups]
    uses = Counter(shared)
    return [
        Kind(name if uses[name] == 1 else names[group[0]], tuple(group))
        for name, group in zip(shared, groups, strict=True)
    ]


def _shared_name(names: list[str]) -> str:
    """`bolt` for bolt.001 and bolt.002, `leg` for leg-left and leg-right, and otherwise every name."""
    if len(set(names)) == 1:
        return names[0]
    stems = list(dict.fromkeys(COPY_NUMBER.sub("", name) or name for name in names))
    prefix = re.match(r"(.{3,})[ ._-]", os.path.commonprefix(stems))
    return prefix[1] if prefix and len(stems) > 1 else ", ".join(stems)
