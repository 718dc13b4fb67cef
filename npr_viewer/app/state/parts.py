"""Selecting parts, and hiding, ghosting, highlighting and isolating them."""

from npr_viewer.app.state import naming, orbit
from npr_viewer.app.state.background import in_background
from npr_viewer.app.state.uncut import before_cutting
from npr_viewer.app.state.viewer import Viewer
from npr_viewer.errors import ModelError
from npr_viewer.geometry.arrays import Array
from npr_viewer.scene.sections.cutouts import placed_planes
from npr_viewer.scene.selection import tree_of
from npr_viewer.scene.staging import Staging


def select_at(viewer: Viewer, x: float, y: float, adding: bool) -> None:
    """The first ray through a large model takes a while, so it is cast in the background."""
    if viewer.loaded is None or len(viewer.loaded.scene.parts) < 2:
        return

    def find(staging: Staging) -> int | None:
        from npr_viewer.assembly.pick import part_at

        return part_at(staging, x, y)

    def found(part: int | None) -> None:
        select(viewer, frozenset(() if part is None else (part,)), adding)
        viewer.picked = part

    in_background(viewer, find, found)


def select(viewer: Viewer, parts: frozenset[int], adding: bool = False) -> None:
    """When `adding`, parts that are selected already are taken out instead."""
    viewer.selected = _flipped(viewer.selected, parts) if adding else parts


def select_group(viewer: Viewer) -> None:
    """Widen the selection to the smallest group that holds more."""
    if viewer.selected and viewer.loaded:
        above = tree_of(viewer.loaded.scene).leaves[min(viewer.selected)].ancestors()
        groups = (frozenset(group.parts) for group in above)
        viewer.selected = next((group for group in groups if group > viewer.selected), viewer.selected)


def aim_at(viewer: Viewer, x: float, y: float) -> None:
    """Orbit about the point of the surface that is under a pixel."""

    def find(staging: Staging) -> Array | None:
        from npr_viewer.assembly.pick import point_at

        return point_at(staging, x, y)

    def found(point: Array | None) -> None:
        if point is not None:
            viewer.steer(orbit.aim, point)

    in_background(viewer, find, found)


def members(viewer: Viewer, key: str) -> frozenset[int]:
    """The parts in one of `naming.LISTS`."""
    return naming.parts_of(viewer.loaded.scene, viewer.settings.get(key)) if viewer.loaded else frozenset()


def toggle(viewer: Viewer, key: str) -> None:
    """Put the selected parts into one of `naming.LISTS` or, if they all are in it, take them out."""
    if not viewer.selected:
        viewer.messages.say("Click a part first")
    elif key == "model.only":
        _isolate(viewer, frozenset() if members(viewer, key) == viewer.selected else viewer.selected)
    else:
        viewer.session.change(_listing(viewer, key, _flipped(members(viewer, key), viewer.selected)))


def show(viewer: Viewer, parts: frozenset[int], shown: bool) -> None:
    """Hide some parts, or show them whether they were hidden or left out of an isolation."""
    hide, only = members(viewer, "model.hide"), members(viewer, "model.only")
    changes = _listing(viewer, "model.hide", hide - parts if shown else hide | parts)
    viewer.session.change(changes | (_listing(viewer, "model.only", only | parts) if shown and only else {}))


def show_all(viewer: Viewer) -> None:
    if viewer.settings.model.only:
        viewer.refit({})
    viewer.session.reset(*naming.LISTS)


def _isolate(viewer: Viewer, parts: frozenset[int]) -> None:
    """A section that misses what is left would be an error, so it ends."""
    viewer.refit(_listing(viewer, "model.only", parts))
    if viewer.loaded and viewer.settings.drafting.section:
        try:
            placed_planes(before_cutting(viewer.loaded.scene, viewer.shown()))
        except ModelError:
            viewer.session.reset("drafting.section")
            viewer.messages.say("The section misses these parts, so it is switched off")


def _flipped(among: frozenset[int], parts: frozenset[int]) -> frozenset[int]:
    return among - parts if parts <= among else among | parts


def _listing(viewer: Viewer, key: str, parts: frozenset[int]) -> dict[str, object]:
    assert viewer.loaded
    return {key: naming.renamed(viewer.loaded.scene, viewer.settings.get(key), parts)}
