"""A model: named parts, each a placed mesh."""

from dataclasses import field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import numpy as np

from npr_viewer.geometry.arrays import Array, bounds
from npr_viewer.geometry.cache import CacheOwner
from npr_viewer.geometry.mesh import Mesh
from npr_viewer.records import record
from npr_viewer.scene.batch import Batch, make_batches
from npr_viewer.scene.instances import Instances, assembled, instances_at

if TYPE_CHECKING:
    import trimesh

    from npr_viewer.scene.animation.rig import Rig
    from npr_viewer.scene.viewing.file_cameras import FileCamera


@record
class Group:
    """A node of the file's hierarchy that has children. Each instance of a shared node is a group."""

    name: str
    parent: "Group | None" = field(default=None, repr=False)


@record
class Part:
    """One instance of a mesh. Matrices act on column vectors, and may mirror or shear."""

    name: str
    mesh: Mesh
    transform: Array = field(default_factory=lambda: np.eye(4))  # from the mesh as the file has it
    parent: Group | None = None
    node: int | None = None  # of the scene's rig, which carries the part unless its mesh has a binding

    @cached_property
    def matrix(self) -> Array:
        """From `mesh.positions` to the file's coordinates."""
        return self.transform @ self.mesh.frame

    @cached_property
    def box(self) -> Array:
        """(2, 3): its lowest and highest coordinates in the file."""
        return bounds(self.mesh.positions @ self.matrix[:3, :3].T) + self.matrix[:3, 3]


@record
class Scene(CacheOwner):
    """What was read from a file, in the file's own axes and units."""

    parts: tuple[Part, ...]
    up: Literal["y", "z"] = "y"
    units: str | None = None  # "um", "mm", "cm", "m", "in" or "ft"
    name: str = "model"
    sources: tuple[Path, ...] = ()  # every file that was read for it
    from_file: Array | None = field(default=None, repr=False)  # where it shares another scene's world space
    rig: "Rig | None" = field(default=None, repr=False)  # None where nothing can move
    cameras: "tuple[FileCamera, ...]" = field(default=(), repr=False)
    format: str = ""  # the reader's name, such as "step", whatever archive the file came in
    is_inch_design: bool = False  # whether the file is in inches, though its reader has made them millimetres

    @cached_property
    def batches(self) -> list[Batch]:
        """The parts' meshes, merged. Welding, adjacency and normals hang on these."""
        return make_batches([part.mesh for part in self.parts])

    @cached_property
    def instances(self) -> Instances:
        """The parts where the file puts them."""
        matrices = np.array([part.matrix for part in self.parts])
        if self.from_file is None:
            return assembled(self.batches, matrices)
        return instances_at(self.batches, matrices, self.from_file)

    def to_trimesh(self) -> "trimesh.Scene":
        """A copy with a node for each part. Instances share a geometry, as they do here."""
        from npr_viewer.scene.to_trimesh import to_trimesh

        return to_trimesh(self)

    def __repr__(self) -> str:
        triangles = sum(len(part.mesh.faces) for part in self.parts)
        return f"<Scene {self.name!r}: {len(self.parts)} parts, {triangles} triangles>"
