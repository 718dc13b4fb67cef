"""Animations."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from npr_viewer.settings.kinds import Integer, Kind, Number, Several, Switch, Unless
from npr_viewer.settings.schema import section, setting


def clip_file(clip: str | None) -> tuple[str, str | None] | None:
    """The second file that a clip's setting names, if it names one, and the clip in that file."""
    match = clip and re.fullmatch(r"(?is)(.+?\.(?:glb|gltf|vrma?|fbx|dae|zae|zip))(?::(.*))?", clip)
    return (match[1], match[2] or None) if match else None


class ClipName(Kind):
    syntax = "NAME"


class _Expression(Kind):
    syntax = "NAME[=WEIGHT]"

    def parse(self, value: Any) -> tuple[str, float]:
        if isinstance(value, str):
            value = value.rsplit("=", 1) if "=" in value else (value, 1)
        name, weight = value
        if not str(name).strip():
            raise ValueError(f"expected {self.syntax}")
        return str(name).strip(), Number(-10, 10).parse(weight)

    def dump(self, value: Any) -> str:
        return f"{value[0]}={Number().text(value[1])}"


class Expressions(Several):
    """Names with weights: as text, as a list, or as a mapping."""

    def __init__(self) -> None:
        super().__init__(_Expression(), 0)

    def parse(self, value: Any) -> tuple[tuple[str, float], ...]:
        if isinstance(value, str):
            value = filter(str.strip, value.split(";"))
        if not isinstance(value, Iterable):
            raise ValueError(f"expected {self.each.syntax}")
        items = value.items() if isinstance(value, Mapping) else value
        return tuple(dict(map(self.each.parse, items)).items())


@section
class Animation:
    """A pose or a clip, a turntable, or an assembly that comes apart and together."""

    frames: int | None = setting(
        "auto",
        Unless("auto", Integer(1, 100_000)),
        "an animation's length; by default the clip's, or 4 seconds, or 6 when exploded",
        "frames",
    )
    fps: float | None = setting(
        "auto",
        Unless("auto", Number(1, 120)),
        "an animation's frames a second; by default 25, or what keeps a clip's speed under --frames",
        "fps",
    )
    turn: float | None = setting(
        "auto",
        Unless("auto", Number(-3600, 3600)),
        "degrees that the camera turns in an animation; by default 360 if nothing else moves",
        "turn",
    )
    clip: str | None = setting(
        "none",
        Unless("none", ClipName()),
        "a clip's name or number, or a file of clips: walk.fbx, moves.glb:NAME",
        "clip",
    )
    time: float | None = setting(
        "none", Unless("none", Number(0, 1e6)), "seconds into the clip, or into the first one", "time"
    )
    hold: int = setting(1, Integer(1, 100), "frames that each pose is held for: 2 animates on twos", "hold")
    in_place: bool = setting(False, Switch(), "take the clip's travel over the ground out", "in_place")
    expressions: tuple[tuple[str, float], ...] = setting(
        [], Expressions(), "a VRM expression or a morph target; repeat it for more", "expression"
    )

    speed: float = setting(1, Number(0, 10), "of the clip in an animation; 0 holds the pose", "speed")
    steady: bool = setting(False, Switch(), "frame the whole clip in a still too, and not only its pose")
    sprites: int | None = setting(
        "none", Unless("none", Integer(1, 360)), "make a sprite sheet, with this many directions", "sprites"
    )
    normals: bool = setting(False, Switch(), "write a sheet of normals beside the sprites", "normals")
    pixel_art: bool | None = setting(
        "auto",
        Unless("auto", Switch()),
        "sprites with no blended pixel and a one-pixel outline; by default up to 160 pixels",
    )

    @property
    def rate(self) -> float:
        return self.fps or 25

    @property
    def plays(self) -> bool:
        """Whether a clip is named, and no moment of it."""
        return self.clip is not None and self.time is None

    @property
    def poses(self) -> bool:
        """Whether the model may stand otherwise than its file has it."""
        return self.clip is not None or self.time is not None or bool(self.expressions)
