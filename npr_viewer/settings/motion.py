"""Animations."""

from npr_viewer.settings.kinds import Integer, Number, Unless
from npr_viewer.settings.schema import section, setting


@section
class Motion:
    """A turntable, or an assembly that comes apart and together."""

    frames: int | None = setting("auto", Unless("auto", Integer(1, 100_000)), "of an animation", "frames")
    fps: float = setting(25, Number(1, 120), "an animation's frames a second", "fps")
