"""The pictures in a manual. In its own look, what is built is line art and what is new is blue."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from npr_viewer.assembly.exploded.occlusion import ViewAngles
from npr_viewer.assembly.mechanics.bodies import bodies_of
from npr_viewer.assembly.mechanics.rigid import joined
from npr_viewer.assembly.sight import Sight
from npr_viewer.assembly.steps.part_lines import Crossings, PartLines
from npr_viewer.assembly.steps.step_views import StepView
from npr_viewer.export.manual_arrows import ArrowPen
from npr_viewer.geometry import spans
from npr_viewer.geometry.arrays import Array, bounds
from npr_viewer.geometry.polylines import Polylines
from npr_viewer.lines.curves import Curves
from npr_viewer.page.moving import moved_layers
from npr_viewer.page.page import Fill, Item, Layer, Strokes, rectangle
from npr_viewer.page.paper import WHITE, ink_and_paper
from npr_viewer.page.strokes import stroke_layers
from npr_viewer.scene.instances import instances_at
from npr_viewer.scene.scene import Scene
from npr_viewer.scene.staging import Staging
from npr_viewer.scene.viewing.camera import Camera, extent, view_axes
from npr_viewer.settings.changes import changed
from npr_viewer.settings.kinds import RGBA, lightness
from npr_viewer.settings.tree import DEFAULTS, Settings

INK: RGBA = (0.11, 0.13, 0.16, 1)
QUIET: RGBA = (0.36, 0.39, 0.43, 1)
BLUE: RGBA = (0.09, 0.32, 0.66, 1)
TINT: RGBA = (0.76, 0.86, 1, 1)
RED: RGBA = (0.88, 0.24, 0.13, 1)
LINE = 3.0  # pixels
FINE = 0.55  # times that, at true size, where a thread's turns are a few pixels apart
VEIL = 0.6  # in a style, the built parts fade this far into the paper
PAD = 12  # pixels around a figure, for the width of its lines
BUILT_PEN, NEW_PEN = (QUIET, 0.8), (BLUE, 1)  # a colour and a weight
SHARING = 1.4  # steps share their lines if they draw each triangle this many times
FIXED_COST = 200  # what a part costs to draw besides its triangles, in triangles
# Shared lines are found for a drawing of this side in pixels, and enlarged by at most this factor.
SHARED_SIDE, MOST_STRETCH = 1300, 1.5
FIGURE_STYLE = {
    "shading": {"model": "toon", "recolor": True},
    "toon": {"breaks": [0.35], "tones": [0.92, 1], "ambient": "#002050"},
    "outline": {"mode": "lines", "width": LINE, "color": "#1c2129"},
    "lines": {"intersection.weight": 0, "detail": 0},  # intersections are found once, as `Crossings`
    "background": "white",
}
# Whatever the style, a figure is an orthographic view on bare paper.
ON_THE_PAGE = {
    "background.grid": 0,
    "shadow.kind": "off",
    "hide": [],
    "only": [],
    "ghost": [],
    "highlight": [],
}

Painter = Callable[[Staging], list[Layer]]  # draws a view in its settings' style
Run = tuple[ViewAngles, int]  # the steps of one group that have one view: that, and the group's first part


class Colors(NamedTuple):
    paper: RGBA = WHITE
    ink: RGBA = INK
    quiet: RGBA = QUIET
    accent: RGBA = BLUE
    alert: RGBA = RED

    @property
    def rule(self) -> RGBA:
        return (*self.quiet[:3], 0.3)

    @property
    def arrows(self) -> ArrowPen:
        return ArrowPen(self.alert, self.paper, LINE)


class Figures:
    """Draws parts of one scene. A figure's pixels count from its own corner."""

    def __init__(self, scene: Scene, settings: Settings, painter: Painter | None = None) -> None:
        """With a `painter`, figures are in the style of the settings, and not in the manual's own look."""
        self.scene, _, self._looks = joined(scene, changed(settings, {"ghost": []}))
        self.bodies, self.up, self._painter = bodies_of(self.scene), settings.camera.up or scene.up, painter
        look = settings if painter else changed(replace(DEFAULTS, model=settings.model), FIGURE_STYLE)
        unmoved = {name: getattr(DEFAULTS, name) for name in ("assembly", "drafting", "motion", "paper")}
        self.settings = changed(replace(look, camera=DEFAULTS.camera, **unmoved), ON_THE_PAGE)
        self.colors = _colors(self.settings) if painter else Colors()
        self._shared: dict[Run, tuple[list[int], float]] = {}  # the parts, and the scale of their lines
        self._lines_from = cache(self._part_lines)

    def points(self, parts: Sequence[int], view: ViewAngles, offsets: Array | None = None) -> Array:
        """(n, 2): points all over the parts, to the right and down in the view, in world units."""
        count = max(40_000 // len(parts), 30)
        own = [self.bodies.samples(x) + (0 if offsets is None else offsets[x]) for x in parts]
        return self.flat(np.vstack([x[:: len(x) // count + 1] for x in own]), view)

    def flat(self, points: Array, view: ViewAngles) -> Array:
        return points @ view_axes(view, self.up)[:2].T * (1, -1)

    def stage(
        self, parts: Sequence[int], view: ViewAngles, size: Array, offsets: Array | None = None
    ) -> Staging:
        """`parts` alone, filling a figure of that size."""
        instances = self.scene.instances if offsets is None else self.scene.instances.moved(offsets)
        opacity = self._looks.opacity if self._looks else 1.0
        instances = instances.showing(np.isin(np.arange(len(self.bodies)), parts) * opacity)
        return self._filled(
            Staging(self.scene, instances, _NO_CAMERA, self.settings, looks=self._looks), view, size
        )

    def _side_by_side(self, boxes: dict[int, Array], view: ViewAngles, size: Array) -> Staging:
        """Each part at a scale of its own, filling its box. One figure is quicker than many."""
        axes, instances, unit = view_axes(view, self.up), self.scene.instances, float(max(size))
        matrices = instances.matrices.copy()
        for part, box in boxes.items():
            own = matrices[part, :3]
            low, high = bounds((self.scene.parts[part].mesh.positions @ own[:, :3].T + own[:, 3]) @ axes.T)
            sides = np.maximum(high - low, 1e-9)[:2]
            factor = (np.maximum(box[1] - box[0] - 2 * PAD, PAD) / sides).min() / unit
            own[:, 3] -= (low + high) / 2 @ axes
            own *= factor
            own[:, 3] += (box.mean(axis=0) - size / 2) * (1, -1) / unit @ axes[:2]
        opacity = np.isin(np.arange(len(matrices)), list(boxes)) * (
            self._looks.opacity if self._looks else 1.0
        )
        placed = instances_at(
            instances.batches, np.linalg.inv(instances.from_file) @ matrices, instances.from_file
        )
        staging = Staging(self.scene, placed.showing(opacity), _NO_CAMERA, self.settings, looks=self._looks)
        staging = self._filled(staging, view, size)
        crossing = {} if self._painter else {"lines.intersection.weight": DEFAULTS.lines.intersection.weight}
        camera = replace(staging.camera, target=np.zeros(3), scale=unit)
        return replace(staging, camera=camera, settings=changed(staging.settings, crossing))

    def draw_apart(self, boxes: dict[int, Array], view: ViewAngles, size: Array) -> list[Layer]:
        """Each part in its box. A rule's colour is traced with rays, which cannot meet a scaled part."""
        if self._painter or not (self._looks and np.isfinite(self._looks.colors[list(boxes)]).any()):
            return self.draw(self._side_by_side(boxes, view, size))
        return [
            x
            for part, (a, b) in boxes.items()
            for x in moved_layers(self.draw(self.stage([part], view, b - a)), a)
        ]

    def laid_flat(self, part: int, axes: Array, scale: float) -> Staging:
        """One part with the first of its (3, 3) `axes` to the right and the second up, at a given scale."""
        matrix, own = np.eye(4), self.scene.parts[part]
        matrix[:3, :3] = view_axes((0, 0), self.up).T @ axes
        scene = Scene(
            (replace(own, transform=matrix @ own.transform),), from_file=self.scene.instances.from_file
        )
        size = np.ptp(self.bodies.corners[part] @ axes[:2].T, axis=0) * scale + 2 * PAD
        staging = self._filled(Staging(scene, scene.instances, _NO_CAMERA, self.settings), (0, 0), size)
        fine = changed(staging.settings, {"outline.width": FINE * staging.line_width})
        return replace(staging, camera=replace(staging.camera, scale=scale), settings=fine)

    def _filled(self, staging: Staging, view: ViewAngles, size: Array) -> Staging:
        instances, whole = staging.instances, (max(round(size[0]), 3 * PAD), max(round(size[1]), 3 * PAD))
        camera = Camera(whole, view, self.up, None, instances.centre, instances.radius, instances.centre, 1)
        low, high = extent(instances, camera)
        scale = float((np.subtract(whole, 2 * PAD) / np.maximum(high - low, 1e-3 * instances.radius)).min())
        camera = replace(camera, target=camera.centre + (low + high) / 2 @ camera.axes[:2], scale=scale)
        # Lines are as wide in every figure as they would be in a picture of a step's size.
        changes = {"outline.width": self.settings.outline.pixels((1200, 1200)), "ortho": True}
        settings = changed(self.settings, changes)
        return replace(
            staging, camera=camera, settings=replace(settings, image=replace(settings.image, size=whole))
        )

    def draw(self, staging: Staging, step: StepView | None = None) -> list[Layer]:
        """Outside a step, all is drawn in ink."""
        if self._painter:
            layers = self._painter(staging) + (self._veil(staging, step) if step and step.placed else [])
        else:
            layers = self._line_art(staging, step)
        return [*layers, Layer("arrows", tuple(self._paths(staging, step)))] if step else layers

    def expect(self, steps: Sequence[StepView]) -> None:
        """Say which steps will be drawn, so that those that show much the same can share their lines."""
        faces = np.array([len(part.mesh.faces) + FIXED_COST for part in self.scene.parts])
        for run in {_run(step) for step in steps}:
            shown = [[*step.placed, *step.step.parts] for step in steps if _run(step) == run]
            parts = sorted({part for own in shown for part in own})
            if sum(faces[own].sum() for own in shown) > SHARING * faces[parts].sum():
                sides = [
                    np.ptp(self.flat(self.bodies.corners[own].reshape(-1, 3), run[0]), axis=0).max()
                    for own in shown
                ]
                self._shared[run] = parts, SHARED_SIDE / max(float(np.median(sides)), 1e-9)

    def _part_lines(self, run: Run) -> PartLines:
        parts, scale = self._shared[run]
        staging = self.stage(parts, run[0], np.full(2, SHARED_SIDE))
        return PartLines(replace(staging, camera=replace(staging.camera, scale=scale)), self.bodies)

    @cached_property
    def _crossings(self) -> Crossings:
        return Crossings(Staging(self.scene, self.scene.instances, _NO_CAMERA, self.settings), self.bodies)

    def _line_art(self, staging: Staging, step: StepView | None) -> list[Layer]:
        new, ink = step.step.parts if step else (), staging.settings.outline.color
        tints: dict[RGBA, list[int]] = {TINT: list(new)} if new else {}
        if staging.looks:
            colored = np.isfinite(staging.looks.colors[:, 0]) & (staging.instances.opacity > 0)
            for part in np.setdiff1d(np.flatnonzero(colored), new).tolist():
                red, green, blue = staging.looks.colors[part].tolist()
                tints.setdefault((red, green, blue, 1), []).append(int(part))
        fills = tuple(Fill(Sight(staging).region(parts), color) for color, parts in tints.items())

        if step and staging.camera.scale < MOST_STRETCH * self._shared.get(_run(step), ([], 0))[1]:
            shared = self._lines_from(_run(step))
            lines = [
                replace(item, color=color, width=weight * item.width) if item.color == ink else item
                for parts, (color, weight) in ((step.placed, BUILT_PEN), (new, NEW_PEN))
                for item in shared.strokes(staging, parts)
            ]
        else:
            lines = [x for layer in stroke_layers(staging) for x in layer.items if isinstance(x, Strokes)]
            if new and (own := [x for x in lines if x.color == ink]):
                lines = _picked_out(own, Sight(staging), new) + [x for x in lines if x.color != ink]
        if staging.instances.cloud is self.scene.instances.cloud and len(
            crossings := self._crossings.lines(staging)
        ):
            own = [Strokes(crossings, ink, DEFAULTS.lines.intersection.weight * staging.line_width)]
            lines += _picked_out(own, Sight(staging), new) if new else own
        return [Layer("shading", fills), Layer("lines", tuple(lines))]

    def _veil(self, staging: Staging, step: StepView) -> list[Layer]:
        """The paper's colour over all but the new parts, which are then outlined."""
        rings = Sight(staging).region(step.step.parts)
        sheet = rectangle((0, 0), staging.camera.size)
        veil = Fill(Polylines.of([sheet.points, *rings]), (*self.colors.paper[:3], VEIL))
        return [Layer("veil", (veil, Strokes(rings, self.colors.ink, max(staging.line_width, 0.8 * LINE))))]

    def _paths(self, staging: Staging, step: StepView) -> list[Item]:
        camera, colors = staging.camera, self.colors
        if not step.arrows:
            return []
        along = np.linspace(0, 1, 121)[:, None]
        points = step.trails[:, :1] + along * (step.trails[:, 1:] - step.trails[:, :1])
        # A trail is drawn where nothing is in front of it.
        solid = np.flatnonzero(staging.instances.opacity == 1)
        met = self.bodies.first_hits(points.reshape(-1, 3), camera.axes[2], step.offsets, solid)[0]
        pixels = camera.project(points)[..., :2]
        seen = (met < 0).reshape(points.shape[:2]) & ((pixels > 0) & (pixels < camera.size)).all(axis=2)
        changes = np.argwhere(np.diff(np.pad(seen, ((0, 0), (1, 1))), axis=1)).reshape(-1, 2, 2)
        runs = [pixels[row, [start, stop - 1]] for (row, start), (_, stop) in changes if stop - start > 1]
        trails = Strokes(Polylines.of(runs), colors.alert, 0.6 * LINE, (3 * LINE, 2.5 * LINE))
        return [trails, *colors.arrows.of_step(step, camera)]


_NO_CAMERA = Camera((1, 1), (0, 0), "y", None, np.zeros(3), 1, np.zeros(3), 1)


def _run(step: StepView) -> Run:
    return step.view, (step.panel.built or step.step.parts)[0]


def _colors(settings: Settings) -> Colors:
    ink, paper = ink_and_paper(settings)
    red, green, blue = np.add(np.multiply(ink[:3], 0.7), np.multiply(paper[:3], 0.3)).tolist()
    return Colors(
        paper, ink, (red, green, blue, 1), ink, RED if lightness(paper) > 0.5 else (1, 0.75, 0.3, 1)
    )


def _picked_out(strokes: list[Strokes], sight: Sight, new: Sequence[int]) -> list[Strokes]:
    """Blue where a new part lies to either side of the line, and grey elsewhere."""
    lines = Curves.together(
        [Curves(x.lines.points, x.lines.starts, np.full(len(x.lines), pen)) for pen, x in enumerate(strokes)]
    )
    pieces = lines.pieces(3 * LINE)
    steps = Curves.of_segments(lines.at(pieces), 0)
    beside = np.vstack([steps.beside(way).mean(axis=1) for way in (1, -1)])
    fresh = sight.shows(new, beside[:, :2]).reshape(2, -1).any(axis=0)
    blue = spans.longer(spans.union(lines.distances(pieces[fresh]), gap=4 * LINE), 0)
    grey = spans.longer(spans.without(lines.extents, blue), 0.1)
    inks = (lines.trimmed(grey), *BUILT_PEN), (lines.trimmed(blue), *NEW_PEN)
    return [
        Strokes(own.only(own.classes == pen), color, weight * item.width)
        for pen, item in enumerate(strokes)
        for own, color, weight in inks
    ]
