"""One step of the plan as a picture in any style: what is built is quiet, and the new parts are blue."""

from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from npr_viewer.assembly.mechanics.bodies import Bodies, bodies_of
from npr_viewer.assembly.mechanics.rigid import Joined, joined
from npr_viewer.assembly.plan import Plan
from npr_viewer.assembly.planning.plans import plan_for
from npr_viewer.assembly.steps.step_views import StepView, step_views
from npr_viewer.errors import SettingsError
from npr_viewer.geometry.arrays import Array, bounds
from npr_viewer.geometry.cache import cached
from npr_viewer.geometry.polylines import Polylines
from npr_viewer.page.paper import ink_and_paper
from npr_viewer.scene.instances import Instances
from npr_viewer.scene.looks import Ink, Looks, looks_of, plain_looks
from npr_viewer.scene.scene import Scene
from npr_viewer.scene.staging import Staging
from npr_viewer.scene.viewing.camera import Camera, extent, fitted_to, frame
from npr_viewer.settings.kinds import RGBA, lightness
from npr_viewer.settings.tree import DEFAULTS, Settings

NEW_COLOR = (0.42, 0.64, 1)  # stronger than a manual's tint, as a style's shading may lighten it
QUIET_COLOR = (0.93, 0.93, 0.94)
LIFT = 0.12  # on dark paper, the built parts have its colour, this much nearer to white
# On light paper, and on dark.
NEW_INKS: dict[bool, RGBA] = {True: (0.09, 0.32, 0.66, 1), False: (1, 0.85, 0.4, 1)}
FADE = 0.4  # the built parts' ink is mixed with this much of the paper's colour
QUIET_WEIGHT = 0.85


class _Placed(NamedTuple):
    instances: Instances
    trails: Polylines


def views_of(scene: Scene, settings: Settings, reread: bool = False) -> tuple[Plan, list[StepView]]:
    """The whole plan, and its steps as a manual shows them. Hiding a part changes no step's number."""
    plan = plan_for(scene, settings, reread=reread)
    return plan, _views(plan, bodies_of(joined(scene, settings)[0]), settings.camera.up or scene.up)


@cached
def _views(plan: Plan, bodies: Bodies, up: str) -> list[StepView]:
    return step_views(bodies, plan, DEFAULTS.camera.view, up)


def shown_step(scene: Scene, settings: Settings, reread: bool = False) -> tuple[Plan, StepView]:
    plan, views = views_of(scene, settings, reread)
    for view in views:
        if view.panel.number == settings.assembly.step:
            return plan, view
    raise SettingsError(
        f"{scene.name} has no step {settings.assembly.step}: "
        f"they run from {views[0].panel.number} to {views[-1].panel.number}"
    )


def stepped(scene: Scene, settings: Settings, camera: Camera | None = None, reread: bool = True) -> Staging:
    """The default view stands for the step's own. One framing holds the parts all along their path."""
    (plan, view), joining = shown_step(scene, settings, reread), joined(scene, settings)[1]
    looks = _looks(plan, view, joining, looks_of(scene, settings), *ink_and_paper(settings))
    instances, trails = _placed(looks, scene.instances, view, joining, settings.assembly.fitted)
    if camera is None:
        shot = settings.camera
        shot = replace(shot, view=view.view) if shot.view == DEFAULTS.camera.view else shot
        camera = _framed(
            _ends(looks, scene.instances, view, joining), replace(settings, camera=shot), scene.up
        )
    marks = {"trail": trails} if settings.assembly.trails and len(trails) else {}
    return Staging(scene, instances, camera, settings, marks, looks)


def path_of(view: StepView) -> Array:
    """(3, 3): the new parts' offset where they are drawn, at the bend of their path, and at their seat."""
    bend = np.zeros(3) if view.step.slide is None or not view.placed else view.step.slide
    return np.array([view.offsets[view.step.parts[0]], bend, np.zeros(3)])


def path_length(view: StepView) -> float:
    return float(np.linalg.norm(np.diff(path_of(view), axis=0), axis=1).sum())


def on_the_way(view: StepView, share: float) -> Array:
    """The parts' offsets, when they have gone that share of their path at an even speed."""
    moves = -np.diff(path_of(view), axis=0)
    lengths = np.maximum(np.linalg.norm(moves, axis=1), 1e-12)
    left = (((1 - share) * lengths.sum() - (lengths[1], 0)) / lengths).clip(0, 1)
    offsets = np.zeros_like(view.offsets)
    offsets[list(view.step.parts)] = left @ moves
    return offsets


@cached
def _looks(plan: Plan, view: StepView, joining: Joined, own: Looks | None, ink: RGBA, paper: RGBA) -> Looks:
    """A part stays hidden or ghosted, and a built one keeps the colour that a rule gives it."""
    own = own or plain_looks(len(joining.owners))
    new, built = np.isin(joining.owners, view.step.parts), np.isin(joining.owners, view.panel.built)
    is_light = lightness(paper) > 0.5
    quiet = QUIET_COLOR if is_light else np.multiply(paper[:3], 1 - LIFT) + LIFT
    colors = np.where(new[:, None], NEW_COLOR, np.where(np.isnan(own.colors), quiet, own.colors))
    red, green, blue = (np.multiply(ink[:3], 1 - FADE) + np.multiply(paper[:3], FADE)).tolist()
    inks = Ink(), Ink((red, green, blue, 1), QUIET_WEIGHT), Ink(NEW_INKS[is_light])
    return replace(
        own, opacity=own.opacity * (new | built), colors=colors, inks=inks, ink_of=1 + new, finishes=()
    )


@cached
def _ends(looks: Looks, assembled: Instances, view: StepView, joining: Joined) -> list[Instances]:
    """With the new parts drawn back, and seated."""
    return [x.showing(looks.opacity) for x in (assembled.moved(view.offsets[joining.owners]), assembled)]


def _framed(ends: list[Instances], settings: Settings, up: str) -> Camera:
    centre = bounds(np.vstack([end.box for end in ends])).mean(axis=0)
    radius = max(float(np.linalg.norm(end.centre - centre)) + end.radius for end in ends)
    camera = replace(frame(ends[0], settings, up), centre=centre, radius=radius)
    return fitted_to(camera, np.vstack([extent(end, camera) for end in ends]), settings)


@cached
def _placed(looks: Looks, assembled: Instances, view: StepView, joining: Joined, share: float) -> _Placed:
    """The same objects while nothing moves, so that an orbit does not upload them again."""
    offsets, (_, bend, _) = on_the_way(view, share), path_of(view)
    instances = assembled.moved(offsets[joining.owners]).showing(looks.opacity)
    seats = view.trails[len(view.trails) // 2 * (view.step.slide is not None) :, 1]
    now = offsets[view.step.parts[0]]
    is_past_bend = (1 - share) * path_length(view) <= np.linalg.norm(bend)
    stops = [now, now if is_past_bend else bend, np.zeros(3)]
    runs = [(a, b) for a, b in pairwise(stops) if not np.allclose(a, b)]
    shows = looks.opacity[np.isin(joining.owners, view.step.parts)].any()
    points = np.reshape([seat + np.array(run) for seat in seats for run in runs if shows], (-1, 3))
    return _Placed(instances, Polylines(points, np.arange(0, len(points) + 1, 2)))
