"""The view-independent geometry that lines are drawn from, in world space. Each part is computed lazily."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from npr_viewer.geometry.arrays import Array, dot
from npr_viewer.geometry.cache import cached
from npr_viewer.lines.classes import LineClass, Segments
from npr_viewer.lines.extract.contours import ContourEdges
from npr_viewer.lines.extract.edges import Edges, place_edges
from npr_viewer.lines.extract.intersections import intersections
from npr_viewer.lines.extract.outlined import outlined
from npr_viewer.lines.extract.proxy import ProxyMesh, proxy
from npr_viewer.lines.extract.regions import folds, freeform, opaque_outward, see_through
from npr_viewer.lines.pressure import CLEARANCE, GRAZING
from npr_viewer.lines.projection import pushed_back, toward_eye
from npr_viewer.lines.world_mesh import WorldMesh, batch_mesh, handedness, parts_of, place
from npr_viewer.records import record
from npr_viewer.scene.batch import LARGE, Batch, make_batches
from npr_viewer.scene.instances import Instances
from npr_viewer.scene.staging import Staging
from npr_viewer.scene.viewing.camera import Camera

FEW_FACES = 12_000  # up to here, there is time to look for a piece that cuts through itself


@record
class FigureMesh(WorldMesh):
    see_through: Array  # bool (F,): whether the face's material is too transparent to hide a line


class Figure:
    def __init__(self, instances: Instances, angle: float) -> None:
        self.angle = angle
        batches = [
            outlined(some) for batch in instances.batches for some in _showing(batch, instances.opacity)
        ]
        self.instances = replace(instances, batches=[batch for batch in batches if len(batch.surface.faces)])

    @cached_property
    def world_mesh(self) -> FigureMesh:
        meshes = [
            (batch, FigureMesh(**vars(batch_mesh(batch, self.angle)), see_through=see_through(batch)))
            for batch in self.instances.batches
        ]
        return place(FigureMesh, self.instances, meshes)

    @cached_property
    def opaque(self) -> Array:
        """For each face of `world_mesh`, whether it hides what is behind it."""
        hides = self.world_mesh.see_through == 0
        if (self.instances.opacity < 1).any():
            hides &= (self.instances.opacity == 1).take(self.world_mesh.owners)
        return hides

    def far_sides(self, contours: list[ContourEdges], camera: Camera) -> dict[Batch, Array]:
        """Masks of each batch's (faces, instances). Whatever a solid's far side hides, its near side does."""
        if camera.is_free or not (self._large and contours):  # a free eye may be within a solid
            return {}
        from npr_viewer.scene.savings.culling import keep_behind_holes

        hands, found = handedness(self.instances), {}
        for batch, own in zip(self.instances.batches, contours, strict=True):
            mirrored = hands[batch.parts]
            if len(mirrored) > 1:
                mirrored = mirrored.take(batch.face_owners, axis=0)
            found[batch] = own.sides * mirrored * opaque_outward(batch)[:, None] < 0
            keep_behind_holes(batch, self.instances, camera.eye, camera, found[batch])
        return found

    def in_front(self, far_sides: dict[Batch, Array]) -> Array:
        """`opaque`, with the `far_sides` culled."""
        if not far_sides:
            return self.opaque
        return self.opaque & ~self.of_world_mesh([away.T.ravel() for away in far_sides.values()])

    @cached_property
    def edges(self) -> Edges:
        return place_edges(self.instances, self.angle, self._large)

    @cached_property
    def machined(self) -> WorldMesh:
        """`world_mesh`, less the freeform regions and the flats beside a fold, whose normals are smeared."""
        columns = []
        for batch in self.instances.batches:
            keep = ~freeform(batch, self.angle) & ~folds(batch, self.angle)[1]
            columns.append(np.tile(keep, batch.parts.shape[1]))
        return self.world_mesh.only(self.of_world_mesh(columns))

    @cached_property
    def proxy(self) -> ProxyMesh:
        """The smoothed proxy mesh of the freeform regions."""
        batches = [batch for batch in self.instances.batches if freeform(batch, self.angle).any()]
        return place(ProxyMesh, self.instances, [(batch, proxy(batch, self.angle)) for batch in batches])

    def proxy_probes(self, ends: Array, faces: Array, camera: Camera, line_width: float) -> Array:
        """Bias (n, 2, 3) segments on `faces` of the proxy toward the eye: it may lie under the surface."""
        sizes = np.linalg.norm(self.instances.matrices[:, 0, :3], axis=1)
        lift = self.proxy.lifts[faces] * sizes[self.proxy.owners[faces]]
        lift = lift + CLEARANCE * line_width / camera.scale_at(ends[:, 0])
        normals, eye = self.proxy.normals[self.proxy.faces[faces, 0]], toward_eye(camera, ends)
        return ends + eye * (lift / np.maximum(np.abs(dot(normals, eye[:, 0])), GRAZING))[:, None, None]

    def past_bumps(self, silhouettes: Segments, camera: Camera) -> Segments:
        """Test a noisy scan's silhouettes further from the eye, so that those of its bumps are hidden.

        What is left are the silhouettes behind which the surface drops by more than `Instances.bumps`.
        """
        if not self.instances.bumps.any() or silhouettes.probes is None:
            return silhouettes
        back = toward_eye(camera, silhouettes.probes) * self.instances.bumps[silhouettes.parts, None, None]
        return replace(silhouettes, probes=silhouettes.probes - back)

    @cached_property
    def crossings(self) -> tuple[Array, Array]:
        """(n, 2, 3) segments where surfaces cut through each other, and the (n, 2) faces that meet."""
        world_mesh = self.world_mesh
        pieces = self._pieces() if self._large else None
        ends, faces = intersections(world_mesh.points, world_mesh.faces, pieces)
        if len(faces) and pieces is None and any(len(b.surface.filled) for b in self.instances.batches):
            # A rounded T-junction pokes through the face whose edge it lies on, but that is no intersection.
            columns = [np.tile(b.surface.at_t_junctions, b.parts.shape[1]) for b in self.instances.batches]
            real = ~self.of_world_mesh(columns)[faces].all(axis=1) | np.not_equal(*self._pieces()[faces.T])
            ends, faces = ends[real], faces[real]
        return ends, faces

    def intersections(self, camera: Camera) -> Segments:
        """Where a back passes through a front face, it is not seen, and nor is their line."""
        (ends, faces), opacity = self.crossings, self.instances.opacity
        one, other = self.world_mesh.owners[faces.T]
        on_backs = pushed_back(camera, self.instances, self.world_mesh, faces).max(axis=1)
        parts = np.where(opacity[one] < opacity[other], one, other)
        return Segments(ends, LineClass.INTERSECTION, parts, on_backs=on_backs)

    @property
    def _large(self) -> bool:
        """Whether a connected piece is taken not to cut through itself."""
        return len(self.world_mesh.faces) > FEW_FACES

    def of_world_mesh(self, columns: list[Array]) -> Array:
        """Values for each batch's faces, instance after instance, less those of hidden parts."""
        values = columns[0] if len(columns) == 1 else np.concatenate([np.zeros(0, bool), *columns])
        if len(values) == len(self.world_mesh.faces):
            return values
        parts = np.concatenate([parts_of(batch, batch.face_owners) for batch in self.instances.batches])
        return values.compress((self.instances.opacity > 0).take(parts))

    def _pieces(self) -> Array:
        """For each face of `world_mesh`, the number of its connected component."""
        columns, start = [], 0
        for batch in self.instances.batches:
            pieces = batch.surface.pieces
            starts = start + len(pieces) * np.arange(batch.parts.shape[1], dtype=np.int32)
            columns.append((pieces + starts[:, None]).ravel())
            start += len(columns[-1])
        return self.of_world_mesh(columns)


def _showing(batch: Batch, opacity: Array) -> list[Batch]:
    """The batch itself, or new batches of its visible parts where welding those again is quicker."""
    shown = opacity[batch.parts] > 0
    if shown.all():
        return [batch]
    sizes = np.array([len(mesh.faces) for mesh in batch.meshes])
    if shown.any() and sizes @ (~shown).sum(axis=1) < LARGE + 2 * sizes @ shown.any(axis=1):
        return [batch]
    parts = batch.parts[shown]
    fewer = make_batches([batch.meshes[mesh] for mesh in np.nonzero(shown)[0].tolist()])
    return [Batch(own.meshes, parts[own.parts]) for own in fewer]


def figure_of(staging: Staging) -> Figure:
    return _figure(staging.instances, staging.settings.model.crease_angle)


@cached
def _figure(instances: Instances, angle: float) -> Figure:
    return Figure(instances, angle)
