"""A layout's geometry, as far as it does not depend on the view. Each part is made when first needed."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from npr_viewer.drawing.classes import Kind, Segments
from npr_viewer.drawing.edges import Edges, place_edges
from npr_viewer.drawing.forms import GRAIN, folds, form, sculpted, slopes
from npr_viewer.drawing.intersections import intersections
from npr_viewer.drawing.masks import carved
from npr_viewer.drawing.placing import Skin, batch_skin, kept, place
from npr_viewer.drawing.sight import toward_eye
from npr_viewer.scene.arrays import Array, dot
from npr_viewer.scene.batch import Batch
from npr_viewer.scene.camera import Camera
from npr_viewer.scene.layout import Layout
from npr_viewer.scene.staging import Staging

FEW_FACES = 12_000  # up to here, there is time to look for a piece that cuts through itself


class Figure:
    def __init__(self, layout: Layout, angle: float) -> None:
        self.angle = angle
        batches = [carved(batch) for batch in layout.batches if layout.opacity[batch.parts].any()]
        self.layout = replace(layout, batches=[batch for batch in batches if len(batch.surface.faces)])

    @cached_property
    def skin(self) -> Skin:
        """Tagged with whether each face is glass that can be seen through."""
        skins = []
        for batch in self.layout.batches:
            glass = np.array([m.alpha == "blend" and m.opacity < m.cutoff for m in batch.materials])
            tags = glass[batch.face_materials] if glass.any() else np.zeros(len(batch.surface.faces), bool)
            skins.append((batch, replace(batch_skin(batch, self.angle), tags=tags)))
        return place(self.layout, skins)

    @cached_property
    def solid(self) -> Array:
        """The faces that hide what is behind them."""
        hides = ~self.skin.tags
        if (self.layout.opacity < 1).any():
            hides &= (self.layout.opacity == 1).take(self.skin.owners)
        return self.skin.faces if hides.all() else self.skin.faces[hides]

    @cached_property
    def edges(self) -> Edges:
        return place_edges(self.layout, self.angle)

    @cached_property
    def machined(self) -> Skin:
        """The skin, less the sculpted parts and the flats across which normals are smeared."""
        columns = [np.zeros(0, bool)]
        for batch in self.layout.batches:
            shown = self._shown(batch)
            keep = ~sculpted(batch, self.angle)[batch.face_owners] & ~folds(batch, self.angle)[1]
            columns.append(np.broadcast_to(keep, shown.shape)[shown])
        skin, rows = self.skin, np.concatenate(columns)
        return replace(skin, faces=skin.faces[rows], owners=skin.owners[rows], tags=skin.tags[rows])

    @cached_property
    def form(self) -> Skin:
        """The sculpted parts, without their fine grain."""
        batches = [batch for batch in self.layout.batches if sculpted(batch, self.angle).any()]
        return place(self.layout, [(batch, form(batch, self.angle)) for batch in batches])

    @cached_property
    def form_corners(self) -> Array:
        """The form's faces as (3, n), which is quicker to gather by."""
        return self.form.faces.T.astype(np.intp, "C")

    @cached_property
    def form_slopes(self) -> tuple[Array, Array]:
        return slopes(self.form.points, self.form_corners)

    @cached_property
    def form_areas(self) -> Array:
        """For each face of the form, the area of its whole part."""
        return np.bincount(self.form.owners, self.form_slopes[0])[self.form.owners]

    def form_probes(self, ends: Array, faces: Array, camera: Camera) -> Array:
        """Where to test (n, 2, 3) segments on `faces` of the form, which may lie under the surface."""
        lift = GRAIN / 2 * np.sqrt(self.form_areas[faces]) * self.form.tags[faces]
        normals, eye = self.form.normals[self.form.faces[faces, 0]], toward_eye(camera, ends)
        return ends + eye * (lift / np.maximum(np.abs(dot(normals, eye[:, 0])), 0.2))[:, None, None]

    @cached_property
    def intersections(self) -> Segments:
        skin, opacity = self.skin, self.layout.opacity
        pieces = self._pieces() if len(skin.faces) > FEW_FACES else None
        ends, faces = intersections(skin.points, skin.faces, pieces)
        one, other = skin.owners[faces].T
        return Segments(ends, Kind.INTERSECTION, np.where(opacity[one] < opacity[other], one, other))

    def _shown(self, batch: Batch) -> Array:
        """(instances, faces): which of a batch's faces are in the skin."""
        shown = self.layout.opacity[batch.parts.T] > 0
        if shown.all():
            return np.ones((len(shown), len(batch.face_owners)), bool)
        return shown.take(batch.face_owners, axis=1)

    def _pieces(self) -> Array:
        """For each of the skin's faces, a number that it shares with those that edges join it to."""
        columns, start = [], 0
        for batch in self.layout.batches:
            shown = self._shown(batch)
            pieces = batch.surface.pieces + np.arange(start, start + shown.size, shown.shape[1])[:, None]
            columns.append(pieces[shown])
            start += shown.size
        return np.concatenate(columns)


def figure_of(staging: Staging) -> Figure:
    return _figure(staging.layout, staging.settings.model.crease_angle)


@kept
def _figure(layout: Layout, angle: float) -> Figure:
    return Figure(layout, angle)
