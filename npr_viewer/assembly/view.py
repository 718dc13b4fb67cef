"""The exploded view."""

from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from npr_viewer.assembly.bodies import bodies_of
from npr_viewer.assembly.explode import Explosion
from npr_viewer.assembly.plan import Plan
from npr_viewer.assembly.plans import plan_for
from npr_viewer.scene.camera import Camera, frame
from npr_viewer.scene.layout import Layout
from npr_viewer.scene.scene import Scene
from npr_viewer.scene.staging import Staging
from npr_viewer.settings.tree import Settings

_explosions: WeakKeyDictionary[Plan, Explosion] = WeakKeyDictionary()
_layouts: WeakKeyDictionary[Plan, tuple[float, Layout]] = WeakKeyDictionary()  # the latest of each


def exploded(scene: Scene, settings: Settings, camera: Camera | None = None) -> Staging:
    """Where the parts stand does not depend on the view, so orbiting moves none of them."""
    plan, amount = plan_for(scene, settings), settings.assembly.explode
    if plan not in _explosions:
        _explosions[plan] = Explosion(bodies_of(scene), plan, settings.camera.up or scene.up)
    if plan not in _layouts or _layouts[plan][0] != amount:
        _layouts[plan] = amount, scene.layout.moved(_explosions[plan].offsets(amount))
    layout = _layouts[plan][1]
    marks = {"trail": _explosions[plan].trails(amount, np.ones(len(scene.parts), bool))}
    return Staging(scene, layout, camera or frame(layout, settings, scene.up), settings, marks)
