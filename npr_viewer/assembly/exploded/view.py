"""The exploded view."""

from dataclasses import replace

import numpy as np

from npr_viewer.assembly.exploded.best_view import VIEWS, best_view
from npr_viewer.assembly.exploded.explode import Explosion
from npr_viewer.assembly.exploded.folding import USUAL_SHAPE
from npr_viewer.assembly.exploded.occlusion import USUAL_VIEWS, ViewAngles
from npr_viewer.assembly.labelling.balloon_rows import LARGEST_BALLOON, REACH
from npr_viewer.assembly.labelling.parts_list import PartsList, growth_of
from npr_viewer.assembly.mechanics.bodies import Bodies, bodies_of
from npr_viewer.assembly.mechanics.rigid import Joined, joined
from npr_viewer.assembly.plan import Plan
from npr_viewer.assembly.planning.plans import plan_for
from npr_viewer.geometry.arrays import Array, bounds
from npr_viewer.geometry.cache import cached
from npr_viewer.geometry.polylines import Polylines
from npr_viewer.scene.instances import Instances
from npr_viewer.scene.looks import Looks, framed, looks_of, shown
from npr_viewer.scene.scene import Scene
from npr_viewer.scene.staging import Staging
from npr_viewer.scene.viewing.camera import Camera, extent, frame
from npr_viewer.settings.tree import DEFAULTS, Settings


def exploded(scene: Scene, settings: Settings, camera: Camera | None = None, reread: bool = True) -> Staging:
    """Where the parts stand does not depend on `camera.view`, so orbiting moves none of them."""
    plan, amount = plan_for(scene, settings, reread=reread), settings.assembly.explode
    rigid, joining, rigid_looks = joined(scene, settings)
    (explosion, view), looks = arranged(scene, settings, plan), looks_of(scene, settings)
    if view and camera is None:
        settings = replace(settings, camera=replace(settings.camera, view=view))
    moved = _moved(plan, scene.instances, explosion, amount, joining)
    instances, subject = (
        _less_omitted(plan, x, joining) for x in (shown(moved, looks), framed(moved, looks, settings))
    )
    marks = {"trail": trails(scene, settings, instances)} if settings.assembly.trails else {}
    if camera is None:
        area, roomy = np.array([(0, 0), settings.image.size]), settings
        jogs = trails(scene, settings, subject).points if explosion.fold else np.empty((0, 3))
        if settings.assembly.balloons:
            growth = growth_of(settings)
            table = _parts_list(
                plan, settings.image.size, rigid_looks if settings.model.only else None, growth
            )
            outlines = bodies_of(rigid).outlines[joining.owners] + subject.offsets[:, None]
            points = np.vstack([outlines[subject.opacity > 0].reshape(-1, 3), jogs])
            # The margin holds the balloons.
            margin = max(settings.camera.margin, REACH * LARGEST_BALLOON * growth * 1.25)
            roomy = replace(settings, camera=replace(settings.camera, margin=margin))
            area = _room(points, subject, roomy, scene.up, table)
        camera = _framed(subject, jogs, roomy, scene.up, area)
    return Staging(scene, instances, camera, settings, marks, looks)


def beside_list(scene: Scene, instances: Instances, settings: Settings, table: PartsList) -> Camera:
    """The default framing of an assembled model, in the room that a parts list leaves."""
    outlines = bodies_of(scene).outlines[instances.opacity > 0]
    area = _room(outlines, instances, settings, scene.up, table)
    return _framed(instances, np.empty((0, 3)), settings, scene.up, area)


def trails(scene: Scene, settings: Settings, instances: Instances) -> Polylines:
    """Of the parts that show in `instances`."""
    plan, joining = plan_for(scene, settings, reread=False), joined(scene, settings)[1]
    return _trails(plan, arranged(scene, settings, plan)[0], settings.assembly.explode, instances, joining)


def arranged(scene: Scene, settings: Settings, plan: Plan) -> tuple[Explosion, ViewAngles | None]:
    """The explosion, and the view if that is to be chosen. Hiding parts changes neither."""
    bodies, up, wanted = (
        bodies_of(joined(scene, settings)[0]),
        settings.camera.up or scene.up,
        settings.assembly,
    )
    fold = (wanted.fold_shape or USUAL_SHAPE) if wanted.fold else None
    if not wanted.best_view:
        return _explosion(plan, bodies, up, DEFAULTS.camera.view, fold), None
    view = _best_view(plan, bodies, up, settings.image.size, fold)
    return _explosion(plan, bodies, up, view, fold), view


@cached
def _best_view(plan: Plan, bodies: Bodies, up: str, size: tuple[int, int], fold: float | None) -> ViewAngles:
    """The parts list is allowed for even if it is not drawn, so that the view is the same without it."""
    explosion, room = _spaced(plan, bodies, up, USUAL_VIEWS), _parts_list(plan, size, None, 1).beside[1]
    offsets = [(explosion.folded_for(view, fold) if fold else explosion).offsets(1) for view in VIEWS]
    return best_view(bodies, offsets, np.flatnonzero(plan.numbers), room, up)


@cached
def _explosion(plan: Plan, bodies: Bodies, up: str, view: ViewAngles, fold: float | None) -> Explosion:
    """`fold` is the shape that a long stack is folded for."""
    # Perspective shows the parts at the picture's sides as if from these views.
    views = tuple((view[0] + swing, view[1]) for swing in (0, -8, 8))
    explosion = _spaced(plan, bodies, up, USUAL_VIEWS if view == DEFAULTS.camera.view else views)
    return explosion.folded_for(view, fold) if fold else explosion


@cached
def _spaced(plan: Plan, bodies: Bodies, up: str, views: tuple[ViewAngles, ...]) -> Explosion:
    return Explosion(bodies, plan, up, views)


def _less_omitted(plan: Plan, instances: Instances, joining: Joined) -> Instances:
    return _showing_listed(instances, plan, joining) if plan.wishes.omitted else instances


@cached
def _showing_listed(instances: Instances, plan: Plan, joining: Joined) -> Instances:
    return instances.showing(instances.opacity * (plan.numbers[joining.owners] > 0))


@cached
def _moved(
    plan: Plan, assembled: Instances, explosion: Explosion, amount: float, joining: Joined
) -> Instances:
    return assembled.moved(explosion.offsets(amount)[joining.owners])


@cached
def _trails(
    plan: Plan, explosion: Explosion, amount: float, instances: Instances, joining: Joined
) -> Polylines:
    """The same object while nothing moves, so that an orbit does not upload them again."""
    return explosion.trails(amount, np.bincount(joining.owners, instances.opacity) > 0)


@cached
def _parts_list(plan: Plan, size: tuple[int, int], looks: Looks | None, growth: float) -> PartsList:
    return PartsList((looks and plan.listed_without(set(looks.hidden))) or plan.listed, size, growth)


def _room(outlines: Array, instances: Instances, settings: Settings, up: str, table: PartsList) -> Array:
    """The picture beside the parts list, widened past it for as long as no part comes near the list."""
    shot, size = settings.camera, settings.image.size
    camera = frame(instances, replace(settings, camera=replace(shot, zoom=1, target=None)), up)
    points = camera.project(outlines.reshape(-1, 3))[:, :2]
    (low, high), (x, y) = bounds(points), points.T
    corners = np.linspace(table.beside[1], size, 64)
    rooms = corners - 2 * shot.margin * corners.min(axis=1, keepdims=True)
    scales = (rooms / (high - low + 1e-9)).min(axis=1, keepdims=True)
    limits = (low + high) / 2 + (table.box[0] - 4.5 * table.text - corners / 2) / scales
    near = (x > limits[:, 0].min()) & (y > limits[:, 1].min())
    crowded = ((x[near] > limits[:, :1]) & (y[near] > limits[:, 1:])).any(axis=1)
    return np.array([(0, 0), corners[np.append(crowded[1:], True).argmax()]])


def _framed(instances: Instances, others: Array, settings: Settings, up: str, area: Array) -> Camera:
    """The default framing for a rectangle of the picture, given by its corners. It holds `others` too."""
    shot, size, sides = settings.camera, settings.image.size, area[1] - area[0]
    camera = replace(
        frame(instances, replace(settings, image=replace(settings.image, size=tuple(sides))), up), size=size
    )
    if shot.target is not None:
        return camera
    middle = np.array(size) / 2
    if len(others):
        half = np.ptp(extent(instances, camera), axis=0) * camera.scale / 2
        low, high = bounds(np.vstack([middle - half, middle + half, camera.project(others)[:, :2]]))
        factor = shot.zoom * ((sides - 2 * shot.margin * sides.min()) / (high - low)).min()
        camera = camera.panned(*(middle - (low + high) / 2)).zoomed(factor, *middle)
    return camera.panned(*(area.mean(axis=0) - middle))
