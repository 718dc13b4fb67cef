"""How each step of a manual is shown: from where, how far back the new parts are, and where arrows go."""

from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from npr_viewer.assembly.exploded.occlusion import ViewAngles, sample_visibility
from npr_viewer.assembly.mechanics.bodies import Bodies
from npr_viewer.assembly.mechanics.shape import PARALLEL, basis_along
from npr_viewer.assembly.plan import Plan, Step, parts_of
from npr_viewer.assembly.steps.panels import Panel, panels
from npr_viewer.geometry.arrays import Array, bounds, dot, unit
from npr_viewer.records import record
from npr_viewer.scene.viewing.camera import Camera

GOOD_ENOUGH = 0.62  # the share of the new parts that has to show for the view to stay as it is
# Between a new part and its seat, in radii of what is shown: for a small part and for a large one.
GAPS = (0.17, 0.27)
CLOSE_GAP = 0.9  # in a close-up, as a share of the part's length
# The angles of the arc that shows a thread, about the side nearest the eye.
TWIST = np.radians(np.linspace(-130, 130, 27))
MOST_TWISTS = 2
SLIM = 1.2  # in gaps: a narrower part has one arrow, and a wider one two
RESTING = 0.03  # in radii: a part this near another rests on it
WATCHED = 16  # of a step's parts, so many are looked at
MOST_ARROWS = 8  # more would bury the parts
# A view's merit is the share of the new parts that shows, less these penalties.
HEAD_ON, HEAD_ON_COST = 0.85, 3  # for a cosine between the eye and the path that is above this
SEATS_SHOWN, SEATS_COST = 0.55, 2  # for showing less than this share of the parts once they are seated
BEHIND_COST = 0.6  # for seeing a small part arrive from the far side, where its hole does not show
SMALL_PART = 0.35  # in radii of what is shown: the girth of such a part
TURN_COST = 0.015  # for each place down the list of views, so that the least turn wins a tie
DISTANCES = np.array([1, 1.5, 2.2, 3])  # in gaps: how far back the new parts may be drawn
COVER_COST, DISTANCE_COST = 0.4, 0.07  # for covering what is built, and for each farther distance
ARROW_SPAN = np.array([[0.12], [0.85]])  # in gaps from the new part: an arrow's start and its tip
NEARBY, NEARBY_EACH = 60, 3  # placed parts that a step of a large model shows, and more for each new part


class Arrow(NamedTuple):
    """In world space."""

    start: Array
    tip: Array


@record
class StepView:
    panel: Panel
    step: Step  # the panel's own, or in a close-up one part of it
    placed: list[int]  # those of the built parts that are shown
    view: ViewAngles
    before: ViewAngles  # the view in which the reader last saw the built parts
    offsets: Array
    arrows: list[Arrow]
    trails: Array  # (n, 2, 3): dashed lines from the parts to their seats
    twists: Array  # (n, points, 3): arcs about the parts that go in on a thread, in the way that they turn

    @property
    def partial(self) -> bool:
        return len(self.placed) < len(self.panel.built)


def step_views(bodies: Bodies, plan: Plan, home: ViewAngles, up: str) -> list[StepView]:
    """The first part of a group lies as the next step needs it, so that no group starts with a turn."""
    views: list[StepView] = []
    latest: dict[int, int] = {}  # for each part, the last of `views` that it is in
    for panel in panels(plan):
        last = latest.get(panel.built[0]) if panel.built else None
        view = step_view(bodies, plan, panel, home if last is None else views[last].view, home, up)
        if last is not None and not views[last].placed and views[last].step.view is None:
            views[last], view = (
                replace(views[last], view=view.view, before=view.view),
                replace(view, before=view.view),
            )
        latest.update(dict.fromkeys([*panel.built, *panel.step.parts], len(views)))
        views.append(view)
    return views


def step_view(
    bodies: Bodies, plan: Plan, panel: Panel, before: ViewAngles, home: ViewAngles, up: str
) -> StepView:
    """One step. It keeps the view `before` if that will do, and else prefers `home`."""
    step = panel.step
    if not panel.built:
        view, nothing = step.view or before, np.empty((0, 2, 3))
        return StepView(panel, step, [], view, view, np.zeros((len(bodies), 3)), [], nothing, nothing)
    scene = _StepScene(bodies, plan, step, _nearby(bodies, step, panel.built), up)
    view = step.view or scene.best_view(_views(before, home))
    return scene.shown_as(panel, view, before, scene.best_distance(view))


def close_up(bodies: Bodies, plan: Plan, whole: StepView, up: str) -> StepView:
    """One of a step's parts, the one that shows best, just short of its seat."""
    scene = _StepScene(bodies, plan, whole.step, whole.placed, up)
    part = scene.clearest(whole.view)
    near = _StepScene(bodies, plan, replace(whole.step, parts=(part,), groups=()), whole.placed, up)
    near.gap = CLOSE_GAP * float(bodies.sizes[part, 2])
    distance = min(
        near.clear + near.overhang(whole.view) + near.gap,
        float(np.linalg.norm(whole.offsets[part] - near.slide)),
    )
    near.gap = min(near.gap, distance)
    return near.shown_as(whole.panel, whole.view, whole.before, distance)


def _nearby(bodies: Bodies, step: Step, built: list[int]) -> list[int]:
    """Of very many parts, the base and those near the new ones, so that a manual's size stays linear."""
    count = NEARBY + NEARBY_EACH * len(step.parts)
    if len(built) <= 2 * count:
        return built
    low, high = bodies.extents(bodies.main_axes)
    new = np.array(step.parts)[:, None]
    apart = np.maximum(low[built] - high[new], low[new] - high[built]).clip(0)
    gaps = dot(apart, apart).min(axis=0)
    gaps[0] = -1
    return np.take(built, np.sort(np.argsort(gaps, kind="stable")[:count])).tolist()


def _views(current: ViewAngles, home: ViewAngles) -> list[ViewAngles]:
    """Best first: no turn, then the least. A view from below is kept only if the first view fails."""
    tilt = np.copysign(np.clip(abs(home[1]), 20, 50), home[1])
    swing = home[0] if 15 < home[0] % 90 < 75 else home[0] + 35
    around = sorted(
        (swing, -swing, 180 - swing, swing - 180), key=lambda turn: -np.cos(np.radians(turn - current[0]))
    )
    others = [(turn, float(rise)) for rise in (tilt, np.copysign(55, tilt), -tilt) for turn in around]
    return list(dict.fromkeys([*([current] if current[1] * tilt >= 0 else []), home, current, *others]))


class _StepScene:
    def __init__(self, bodies: Bodies, plan: Plan, step: Step, placed: list[int], up: str) -> None:
        self.bodies, self.step, self.up = bodies, step, up
        self.new, self.shown = np.array(step.parts), np.array([*placed, *step.parts])
        self.placed, self.watched = np.array(placed), self.new[:: len(self.new) // WATCHED + 1]
        low, high = bounds(bodies.corners[self.shown].reshape(-1, 3))
        self.centre, self.radius = (low + high) / 2, max(float(np.linalg.norm(high - low)) / 2, 1e-9)
        self.gap = float(np.clip(bodies.sizes[self.new, 2].max(), *np.multiply(GAPS, self.radius)))
        self.slide = np.zeros(3) if step.slide is None else step.slide
        tails, noses = bodies.extents(step.direction[None])[..., 0]
        touching = plan.contacts.touching[np.ix_(self.new, self.placed)]
        clear = np.where(touching, noses[placed] - tails[self.new, None], 0).max()
        # A part that goes deep into a box is still shown near its seat.
        self.clear = float(np.clip(clear, 0, (noses - tails)[self.new].max() + self.radius))

    def offsets(self, distance: float) -> Array:
        offsets = np.zeros((len(self.bodies), 3))
        offsets[self.new] = distance and self.slide + distance * self.step.direction
        return offsets

    def best_view(self, views: list[ViewAngles]) -> ViewAngles:
        """The first that shows the parts at their seats, and does not look along their path."""
        cameras = [self._camera(view, self.clear) for view in views]
        seated = cache(lambda camera: float(self._showing(camera, 0).mean()))
        merits, small = [], self.bodies.sizes[self.new, 1].max() < SMALL_PART * self.radius
        for view, camera in zip(views, cameras, strict=True):
            # A seat that hides the parts from every side is held against no view.
            most = max(map(seated, cameras)) if seated(camera) < SEATS_SHOWN else 1
            arriving = _overall(self._showing(camera, self.clear + 0.2 * self.gap))
            head_on = max(abs(float(camera.axes[2] @ self.step.direction)) - HEAD_ON, 0)
            behind = bool(small and camera.axes[2] @ self.step.direction < -0.1)
            merits.append(
                arriving
                - BEHIND_COST * behind
                - HEAD_ON_COST * head_on
                - SEATS_COST * max(min(SEATS_SHOWN, most) - seated(camera) / max(most, 0.3), 0)
            )
            if merits[-1] >= GOOD_ENOUGH:
                return view
        return views[int(np.argmax(np.array(merits) - TURN_COST * np.arange(len(views))))]

    def best_distance(self, view: ViewAngles) -> float:
        distances = self.clear + self.overhang(view) + self.gap * DISTANCES
        camera = self._camera(view, distances[-1])
        merits = [
            _overall(self._showing(camera, x)) - COVER_COST * self._covering(camera, x) for x in distances
        ]
        return float(distances[np.argmax(merits - DISTANCE_COST * np.arange(len(distances)))])

    def overhang(self, view: ViewAngles) -> float:
        """How much of the path ahead of a slim part is hidden by the part itself. Arrows start beyond it."""
        points, eye = self.bodies.samples(self.new[0]), self._camera(view, 0).axes[2]
        direction = self.step.direction
        seen = direction - (direction @ eye) * eye
        if np.ptp(points @ unit(np.cross(direction, eye))) >= SLIM * self.gap or self.step.groups:
            return 0.0
        centre = self.bodies.centres[self.new[0]]
        nose = centre + ((points - centre) @ direction).min() * direction
        return float(np.clip(((nose - points) @ seen).max() / max(seen @ seen, 1e-6), 0, self.gap))

    def clearest(self, view: ViewAngles) -> int:
        """The new part that shows best at its seat. Of those that are alike in that, it is the nearest."""
        camera = self._camera(view, self.clear)
        nearness = (self.bodies.centres[self.watched] - self.centre) @ camera.axes[2] / self.radius
        shares = self._showing(camera, 0) + self._showing(camera, self.clear + 0.2 * self.gap)
        return int(self.watched[np.argmax(shares + 0.1 * nearness)])

    def shown_as(self, panel: Panel, view: ViewAngles, before: ViewAngles, distance: float) -> StepView:
        arrows, trails = self._paths(view, distance)
        twists = self._twists(view, distance) if self.step.turn else np.empty((0, 2, 3))
        return StepView(
            panel,
            self.step,
            self.placed.tolist(),
            view,
            before,
            self.offsets(distance),
            arrows,
            trails,
            twists,
        )

    def _twists(self, view: ViewAngles, distance: float) -> Array:
        """An arc behind the head of each of the nearest few parts."""
        axis, eye = self.step.direction, self._camera(view, distance).axes[2]
        front = eye - (eye @ axis) * axis
        front = unit(front) if front @ front > 1e-6 else basis_along(axis)[0]
        circle = np.outer(np.cos(TWIST), front) - self.step.turn * np.outer(
            np.sin(TWIST), np.cross(axis, front)
        )
        arcs = []
        for part in self.new[np.argsort(-self.bodies.centres[self.new] @ eye)[:MOST_TWISTS]]:
            points = self.bodies.samples(part) - self.bodies.centres[part]
            radius = np.linalg.norm(np.cross(points, axis), axis=1).max()
            head = self.bodies.centres[part] + ((points @ axis).max() + distance) * axis + self.slide
            arcs.append(head + (radius + max(0.6 * radius, 0.15 * self.gap)) * circle)
        return np.array(arcs)

    def _paths(self, view: ViewAngles, distance: float) -> tuple[list[Arrow], Array]:
        """An arrow ahead of each slim part, and one at each side of a wide one, which would cover it.

        Trails go on from the arrows, but a round part's lies along its axis.
        """
        bodies, direction, camera = self.bodies, self.step.direction, self._camera(view, distance)
        side, length = unit(np.cross(direction, camera.axes[2])), self.gap
        units = [[part] for part in self.step.loose] + [parts_of(group) for group in self.step.groups]
        seats, trail_ends, offsets = [], [], self.offsets(distance)
        for parts in units[:: len(units) // (4 * MOST_ARROWS) + 1]:
            points, centre = np.vstack([bodies.samples(part) for part in parts]), bodies.centres[parts[0]]
            aside, along = points @ side, points @ direction
            nose = centre + (along.min() - centre @ direction) * direction
            # A wide part's trails start where it comes to rest on another, so that they lead somewhere.
            apart = np.where(self._resting(points), 0, 10 * self.radius)
            sides = [points[np.argmin(apart + 0.3 * along + sign * aside)] for sign in (1, -1)]
            slim = len(parts) == 1 and np.ptp(aside) < SLIM * length
            on_axis = len(parts) == 1 and self._slips_on(parts[0], nose)
            seats += [nose] if slim else sides
            trail_ends += [nose] if slim else [nose] * 2 if on_axis else sides

        distance -= self.overhang(view)
        starts = np.array(seats) + self.slide + distance * direction
        probes = (starts[:, None] - np.array([[0.3], [0.55], [0.8]]) * length * direction).reshape(-1, 3)
        met = bodies.first_hits(probes, camera.axes[2], offsets, self.shown)[0]
        hidden = np.count_nonzero(met.reshape(-1, 3) >= 0, axis=1)
        rows = np.flatnonzero(hidden <= max(hidden.min(), 1))
        if len(rows) > MOST_ARROWS:
            rows = rows[np.argsort(starts[rows] @ side, kind="stable")]
            rows = rows[np.linspace(0, len(rows) - 1, MOST_ARROWS // 2).round().astype(int)]
        arrows = [Arrow(*(starts[row] - ARROW_SPAN * length * direction)) for row in rows]
        ends = np.unique(np.array(trail_ends)[rows], axis=0)
        bends = ends + self.slide
        trails = np.stack([bends + (distance - ARROW_SPAN[0] * length) * direction, bends], axis=1)
        if self.step.slide is None:
            return arrows, trails
        arrows += [Arrow(seats[row] + self.slide, seats[row]) for row in rows]
        return arrows, np.vstack([trails, np.stack([bends, ends], axis=1)])

    def _resting(self, points: Array) -> Array:
        """Whether a placed part lies just ahead of each point of a seated part. Only some are tested."""
        some, reach = slice(0, None, len(points) // 600 + 1), RESTING * self.radius
        direction, resting = self.step.direction, np.zeros(len(points), bool)
        hits = self.bodies.first_hits(
            points[some] + reach * direction, -direction, self.offsets(0), self.placed
        )
        resting[some] = hits[1] < 2 * reach
        return resting

    def _slips_on(self, part: int, nose: Array) -> bool:
        """Whether it is round about its path, and another part or a hole lies on that axis."""
        direction = self.step.direction
        if not (np.abs(self.bodies.round_axes(part) @ direction) > PARALLEL).any():
            return False
        aside = np.cross(self.bodies.centres[self.placed] - nose, direction)
        length = np.ptp(self.bodies.corners[part] @ direction)
        clear = self.bodies.first_hits(
            (nose + length * direction)[None], -direction, self.offsets(0), self.placed
        )[1]
        return bool(np.linalg.norm(aside, axis=1).min() < 0.01 * self.radius or clear[0] > 1.1 * length)

    def _showing(self, camera: Camera, distance: float) -> Array:
        """How much of each new part the placed ones leave in sight."""
        _, met, weights = sample_visibility(
            self.bodies, camera, self.offsets(distance), self.watched, self.shown
        )
        return np.average(np.isin(met, self.new) | (met < 0), axis=1, weights=weights + 1e-9)

    def _covering(self, camera: Camera, distance: float) -> float:
        """The share of the new parts that is drawn over the placed ones."""
        _, met, weights = sample_visibility(
            self.bodies, camera, self.offsets(distance), self.watched, self.placed
        )
        return float(np.average(met >= 0, weights=weights + 1e-9))

    def _camera(self, view: ViewAngles, distance: float) -> Camera:
        return Camera((1, 1), view, self.up, None, self.centre, self.radius + distance, self.centre, 1)


def _overall(shares: Array) -> float:
    """The mean and the worst share, weighed equally."""
    return float(shares.mean() + shares.min()) / 2
