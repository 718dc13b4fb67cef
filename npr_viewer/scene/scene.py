"""A model: named parts, each a placed mesh."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from npr_viewer.scene.arrays import Array
from npr_viewer.scene.mesh import Mesh


@dataclass(frozen=True, eq=False)
class Part:
    """One instance of a mesh. Matrices act on column vectors, and may mirror or shear."""

    name: str
    mesh: Mesh
    transform: Array = field(default_factory=lambda: np.eye(4))  # from the mesh as the file has it

    @property
    def matrix(self) -> Array:
        """From `mesh.positions` to the file's coordinates."""
        return self.transform @ self.mesh.frame


@dataclass(frozen=True, eq=False)
class Scene:
    """What was read from a file, in the file's own axes and units."""

    parts: tuple[Part, ...]
    up: Literal["y", "z"] = "y"
    units: str | None = None  # "um", "mm", "cm", "m", "in" or "ft"
    name: str = "model"
