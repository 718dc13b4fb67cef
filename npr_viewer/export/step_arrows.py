"""The manual's arrows, over a picture of one step."""

from dataclasses import replace

from npr_viewer.assembly.steps.one_step import shown_step
from npr_viewer.export.manual_arrows import ArrowPen
from npr_viewer.export.manual_figures import LINE, RED
from npr_viewer.geometry.polylines import Polylines
from npr_viewer.page.page import Fill, Item, Layer, Strokes
from npr_viewer.page.paper import ink_and_paper
from npr_viewer.scene.staging import Staging

FIGURE = 1100  # the shorter side of a picture whose arrows are as many pixels wide as a manual's


def step_arrows(staging: Staging) -> list[Layer]:
    """They lie between the new parts and their seats, so there are none once the parts have moved."""
    settings, camera = staging.settings, staging.camera
    if settings.assembly.fitted or "trail" not in staging.marks or camera.is_free:
        return []
    view, scale = shown_step(staging.uncut or staging.scene, settings)[1], min(camera.size) / FIGURE
    items = ArrowPen(RED, (*ink_and_paper(settings)[1][:3], 1), LINE).of_step(view, camera, scale)
    return [Layer("arrows", tuple(_scaled(item, scale) for item in items))] if items else []


def _scaled(item: Item, scale: float) -> Item:
    if isinstance(item, Fill):
        return replace(item, rings=Polylines(item.rings.points * scale, item.rings.starts))
    assert isinstance(item, Strokes)
    return replace(
        item, lines=Polylines(item.lines.points * scale, item.lines.starts), width=item.width * scale
    )
