"""The settings that a DXF is drawn with. It holds only lines, and is more often cut than printed."""

from npr_viewer.settings.changes import changed
from npr_viewer.settings.tree import Settings


def lines_alone(settings: Settings) -> Settings:
    """Every edge gets a line in any style, and no surface is shaded."""
    changes: dict[str, object] = {"shading.fill": False, "shadow.kind": "off", "outline.mode": "lines"}
    changes["shading.subdivide"] = False  # it would shrink the model
    if settings.drafting.scale:  # a hand's lines would not close
        changes |= {"lines.overshoot": 0, "lines.waver": 0}
    return changed(settings, changes)


def is_perspective(settings: Settings) -> bool:
    """Whether a lens or a standpoint is asked for, as the default orbit's perspective is not."""
    camera = settings.camera
    return camera.is_free or (not camera.ortho and (camera.fov is not None or camera.two_point))


def at_true_size(settings: Settings) -> Settings:
    """At 1:1, unless a scale or a perspective is asked for. A sheet chooses a scale, and prints it."""
    if settings.drafting.scale is not None or settings.drafting.sheet or is_perspective(settings):
        return settings
    return changed(settings, {"scale": "1:1", "ortho": True, "zoom": 1})
