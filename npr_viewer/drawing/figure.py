"""A layout's geometry, as far as it does not depend on the view. Each part of it is made when first needed."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from npr_viewer.drawing.classes import Kind, Segments
from npr_viewer.drawing.edges import Edges, place_edges
from npr_viewer.drawing.forms import form, sculpted, slopes
from npr_viewer.drawing.intersections import intersections
from npr_viewer.drawing.masks import carved
from npr_viewer.drawing.placing import Skin, batch_skin, kept, place
from npr_viewer.scene.arrays import Array
from npr_viewer.scene.layout import Layout
from npr_viewer.scene.staging import Staging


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
        hides = (self.layout.opacity == 1)[self.skin.owners] & ~self.skin.tags
        return self.skin.faces if hides.all() else self.skin.faces[hides]

    @cached_property
    def edges(self) -> Edges:
        return place_edges(self.layout, self.angle)

    @cached_property
    def machined(self) -> Skin:
        """The skin, less the sculpted parts."""
        keep = np.ones(len(self.layout.opacity), bool)
        for batch in self.layout.batches:
            keep[batch.parts] = ~sculpted(batch, self.angle)[:, None]
        skin, rows = self.skin, keep[self.skin.owners]
        return replace(skin, faces=skin.faces[rows], owners=skin.owners[rows], tags=skin.tags[rows])

    @cached_property
    def form(self) -> Skin:
        """The sculpted parts, without their fine grain."""
        batches = [batch for batch in self.layout.batches if sculpted(batch, self.angle).any()]
        return place(self.layout, [(batch, form(batch, self.angle)) for batch in batches])

    @cached_property
    def form_slopes(self) -> tuple[Array, Array]:
        return slopes(self.form)

    @cached_property
    def intersections(self) -> Segments:
        skin, opacity = self.skin, self.layout.opacity
        columns, start = [], 0
        for batch in self.layout.batches:
            shown = (opacity[batch.parts.T] > 0).take(batch.face_owners, axis=1)
            pieces = batch.surface.pieces + np.arange(start, start + shown.size, shown.shape[1])[:, None]
            columns.append(pieces[shown])
            start += shown.size
        ends, faces = intersections(skin.points, skin.faces, np.concatenate(columns))
        one, other = skin.owners[faces].T
        return Segments(ends, Kind.INTERSECTION, np.where(opacity[one] < opacity[other], one, other))


def figure_of(staging: Staging) -> Figure:
    return _figure(staging.layout, staging.settings.model.crease_angle)


@kept
def _figure(layout: Layout, angle: float) -> Figure:
    return Figure(layout, angle)
