"""Where each part stands in world space: the file's axes, centred, and scaled to about ±1."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from npr_viewer.errors import ModelError
from npr_viewer.geometry.arrays import Array, adjugates
from npr_viewer.geometry.cache import CacheOwner
from npr_viewer.geometry.extremes import Bound
from npr_viewer.records import record
from npr_viewer.scene.batch import Batch
from npr_viewer.scene.viewing.point_cloud import PointCloud

BUMP = 5  # in edges: seen at a grazing angle, a bump of noise hides about this much of the surface


@record
class Instances(CacheOwner):
    """Moving parts means making another Instances; the meshes stay as they are."""

    batches: Sequence[Batch]
    matrices: Array  # float64 (parts, 4, 4): from Mesh.positions to world space
    from_file: Array  # float64 (4, 4): from the file's coordinates to world space
    offsets: Array  # (parts, 3): how far in world space each part is from where the file puts it
    opacity: Array  # (parts,): 1 is solid, 0 hidden, and between them a ghost
    cloud: PointCloud  # shared by all that `moved` and `showing` make

    @property
    def file_unit(self) -> float:
        """The length in world space of one of the file's units. As a float64, it widens what it scales."""
        return np.float64(self.from_file[0, 0])

    def in_file(self, points: Array) -> Array:
        """From world space to the file's coordinates."""
        return (points - self.from_file[:3, 3]) / self.file_unit

    def moved(self, offsets: Array) -> "Instances":
        """With other `offsets`."""
        matrices = self.matrices.copy()
        matrices[:, :3, 3] += offsets - self.offsets
        return replace(self, matrices=matrices, offsets=offsets)

    def with_matrices(self, matrices: Array) -> "Instances":
        """In another pose, which `cloud` holds too. So the bounds stay, and are not searched for again."""
        posed = replace(self, matrices=matrices)
        vars(posed).update(box=self.box, centre=self.centre, radius=self.radius)
        return posed

    def showing(self, opacity: Array) -> "Instances":
        return replace(self, opacity=opacity)

    @property
    def points(self) -> Array:
        """float32 (3, n): vertices in world space, enough to frame the parts that show from any side."""
        return self.cloud.placed(*self._selection) if self.opacity.any() else np.zeros((3, 1), np.float32)

    def maxima(self, bound: Bound) -> Array:
        """The greatest value of each of several functions over `points`, in nearly constant time."""
        found = (
            self.cloud.maxima(bound, *self._selection) if self.opacity.any() else bound(self.points, 0)[:, 0]
        )
        return found.astype(float)

    @cached_property
    def box(self) -> Array:
        """(2, 3): the lowest and highest coordinates in world space."""
        reach = self.maxima(lambda points, radii: np.vstack([radii - points, radii + points]))
        return reach.reshape(2, 3) * [[-1], [1]]

    @cached_property
    def centre(self) -> Array:
        return self.box.mean(axis=0)

    @cached_property
    def radius(self) -> float:
        """Of the sphere about `centre` that holds the model."""
        centre = self.centre.astype(np.float32)[:, None]

        def distance(points: Array, radii: Array | float) -> Array:
            return np.sqrt(((points - centre) ** 2).sum(axis=0, keepdims=True)) + radii

        return max(float(self.maxima(distance)[0]), 1e-6)

    @cached_property
    def determinants(self) -> Array:
        """For each part, how its volume is scaled: negative if it is mirrored, and 0 if it is flattened."""
        return np.linalg.det(self.matrices[:, :3, :3])

    @cached_property
    def adjugates(self) -> Array:
        """(parts, 4, 4): each matrix's inverse times its determinant, which a flattened part has too."""
        x, origin = self.matrices[:, :3, 0], self.matrices[:, :3, 3]
        found = np.zeros_like(self.matrices)
        found[:, :3, :3] = adjugates(self.matrices[:, :3, :3])
        found[:, :3, 3] = -(found[:, :3, :3] @ origin[..., None])[..., 0]
        found[:, 3, 3] = (found[:, 0, :3] * x).sum(axis=1)
        return found

    @cached_property
    def bumps(self) -> Array:
        """For each part, the step in depth that a scan's noise can make."""
        steps = np.zeros(len(self.opacity))
        for batch in self.batches:
            steps[batch.parts] = BUMP * batch.roughness
        return steps * np.cbrt(np.abs(self.determinants))

    @cached_property
    def _selection(self) -> tuple[Array | None, Array | None]:
        """The offsets and the parts that show, as the point cloud takes them. None changes nothing."""
        offsets = np.ascontiguousarray(self.offsets.T, np.float32) if self.offsets.any() else None
        return offsets, None if self.opacity.all() else self.opacity > 0


def instances_at(batches: Sequence[Batch], matrices: Array, from_file: Array) -> Instances:
    """Solid parts that `matrices` place in the file's coordinates."""
    placed, count = from_file @ matrices, len(matrices)
    return Instances(
        batches, placed, from_file, np.zeros((count, 3)), np.ones(count), PointCloud(batches, placed)
    )


def assembled(batches: Sequence[Batch], matrices: Array) -> Instances:
    """The same, in a world space that is centred on them and scaled to about ±1."""
    reach = np.abs(matrices[:, :3, :3]).sum(axis=2)
    low, high = (matrices[:, :3, 3] - reach).min(axis=0), (matrices[:, :3, 3] + reach).max(axis=0)
    half = (high / 2 - low / 2).max()
    if not 0 < half < np.inf:
        raise ModelError("the model has no size, or a transform that is not a number")
    from_file = np.diag([1 / half] * 3 + [1.0])
    from_file[:3, 3] = -(low / 2 + high / 2) / half
    return instances_at(batches, matrices, from_file)
