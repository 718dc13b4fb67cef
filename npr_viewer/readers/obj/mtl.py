"""The material libraries of an OBJ file."""

import re
from dataclasses import field
from pathlib import PurePath

import numpy as np

from npr_viewer.geometry.mesh import Wrap
from npr_viewer.geometry.srgb import linear_to_srgb
from npr_viewer.readers import model_stem
from npr_viewer.readers.common.files import File
from npr_viewer.readers.common.images import BLACK, LEVEL, ImageCache, TextureMap
from npr_viewer.readers.common.materials import (
    Appearance,
    Color,
    ColorInput,
    make_appearance,
    visible_input,
)
from npr_viewer.readers.common.numerals import numbers
from npr_viewer.readers.common.source import Source
from npr_viewer.readers.common.text import open_text, statement
from npr_viewer.records import record

_OPTION = (
    r"(?i)-(?:(o|s|t|mm)((?:\s+[-+]?[\d.,]+(?:e[-+]?\d+)?(?=\s)){1,3})"
    r"|(blendu|blendv|boost|bm|cc|clamp|colorspace|imfchan|texres|type)\s+(\S+))\s+"
)


# Blender writes linear colours, as it does in FBX and COLLADA. Other programs write them as displayed.
_BLENDER = re.compile(r"\s*# Blender [^\n]*?MTL File")
_NORMAL_MAPS = ("norm", "map_kn", "map_bump", "bump")
_BYTE_COLOR = 2  # a colour with a higher channel runs to 255, and one with a lower is only too bright


@record
class _Entry:
    """One `newmtl` block."""

    folder: PurePath
    linear: bool
    statements: dict[str, str] = field(default_factory=dict)

    def color(self, keyword: str) -> Color | None:
        channels = np.array((_values(self.statements.get(keyword, "")) * 3)[:3])  # one number is a grey
        if not len(channels):
            return None
        if channels.max() > _BYTE_COLOR and keyword == "kd":
            channels = channels / 255
        return (linear_to_srgb(channels) if self.linear else channels).tolist()

    def opacity(self) -> float:
        dissolve, clear = (_values(self.statements.get(keyword, "")) for keyword in ("d", "tr"))
        return dissolve[0] if dissolve else 1 - clear[0] if clear else 1


class MaterialLibrary:
    """Materials by name. Only the images of those that are asked for are read."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._images = ImageCache(source)
        self._named: set[str] = set()
        self._missing: list[str] = []
        self._entries: dict[str, _Entry] = {}
        self._folded: dict[str, _Entry] = {}  # the same, by their names in any letter case
        self._appearances: dict[str, Appearance] = {}

    def add(self, names: str) -> None:
        """Read an `mtllib` statement: one name, which may hold spaces, or several."""
        several = re.split(r"(?<=\.mtl)\s+|(?<=\.mtl\")\s+", names, flags=re.IGNORECASE)
        for name in several:
            if name and name not in self._named:
                self._named.add(name)
                path = self._source.find(name, outside={".mtl"})
                if path:
                    self._parse(path)
                else:
                    self._missing.append(name)

    def _add_namesake(self) -> None:
        """Renaming chair.obj and chair.mtl leaves the old name in the model's `mtllib`."""
        if path := self._source.find(f"{model_stem(self._source.path.name)}.mtl"):
            self._parse(path)
            self._missing.clear()

    def _parse(self, path: File) -> None:
        with open_text(path) as file:
            text = file.read()
        linear, text = bool(_BLENDER.match(text)), re.sub(r"(?m)^[ \t]*#.*", "", text)
        entry = _Entry(path.parent, linear)
        for line in re.sub(r"\\[ \t]*\n", " ", text).splitlines():
            keyword, rest = statement(line)
            if keyword == "newmtl":
                entry = self._entries[rest] = _Entry(path.parent, linear)
                self._folded.setdefault(rest.casefold(), entry)
            else:
                entry.statements[keyword] = rest

    def appearances(self, names: list[str]) -> list[Appearance]:
        """`names` are all those that the model uses, with "" for faces that have no `usemtl`."""
        if self._missing and not self._entries:
            self._add_namesake()
        for name in self._missing:
            self._source.note(f"the material library {name} was not found")
        if not any(names) and len(self._entries) == 1:  # scanners leave out a `usemtl` that has no choice
            names = [*self._entries] * len(names)
        entries = filter(None, map(self._entry, dict.fromkeys(names)))
        maps = [(_map(each.statements.get("map_kd", ""))[0], each.folder) for each in entries]
        self._images.decode(self._images.locate(*each) for each in maps)
        return [self._named_appearance(name) for name in names]

    def _entry(self, name: str) -> _Entry | None:
        return self._entries.get(name) or self._folded.get(name.casefold())

    def _named_appearance(self, name: str) -> Appearance:
        if name not in self._appearances:
            found = self._entry(name)
            self._appearances[name] = (self._appearance(found) if found else Appearance()).named(name)
            placeholder = name.lower() in ("", "(null)", "none", "default")
            if not found and self._named and not self._missing and not placeholder:
                self._source.note(f"the material {name} is not in its library")
        return self._appearances[name]

    def _appearance(self, entry: _Entry) -> Appearance:
        color = entry.color("kd")
        shown = ColorInput(color, self._texture_map(entry, "map_kd"))
        tint, glow = None, ColorInput(entry.color("ke"), self._texture_map(entry, "map_ke", BLACK))
        if shown.map is None:
            if entry.statements.get("map_kd") and not any(color or ()):
                shown = ColorInput()  # the black only stood behind a map that is lost
            shown = visible_input(shown, glow)
        elif color and max(color) > min(color) and not entry.linear:
            # By the format, Kd multiplies the map. But a grey is only the exporter's default, and Blender
            # writes whatever colour the map replaced.
            tint = color
        mapped, opacity = shown.map, entry.opacity()
        if mask := self._texture_map(entry, "map_d"):
            mapped, tint = self._images.with_opacity(mapped, mask), tint if mapped else shown.color
            opacity = opacity or 1  # the map takes the place of a zero
        # Blender writes a normal map as a bump map. One that turns out to be grey is not used.
        bump = next((key for key in _NORMAL_MAPS if key in entry.statements), "norm")
        slope = [*_values(_map(entry.statements.get(bump, ""))[1].get("bm", "")), 1][0]
        appearance = make_appearance(shown.color, opacity, mapped, tint)
        return appearance.with_lighting(shown, glow, self._texture_map(entry, bump, LEVEL), slope)

    def _texture_map(self, entry: _Entry, keyword: str, stand_in: tuple[int, ...] = ()) -> TextureMap | None:
        """With a `stand_in`, the image is decoded only when it is drawn."""
        name, options = _map(entry.statements.get(keyword, ""))
        if (
            not name
            or (pixels := self._images.read(name, self._images.locate(name, entry.folder), stand_in)) is None
        ):
            return None
        wrap: Wrap = "clamp" if options.get("clamp", "").lower() == "on" else "repeat"
        scale, offset = _values(options.get("s", "")), _values(options.get("o", ""))
        uv_transform = np.column_stack([np.diag([*scale, 1, 1][:2]), [*offset, 0, 0][:2]])
        return TextureMap(self._images.texture(pixels, wrap, wrap), uv_transform)


def _values(text: str) -> list[float]:
    words = [word for word in text.partition("#")[0].split() if word.lower() not in ("xyz", "-halo")]
    values = numbers(" ".join(words).encode())
    return [] if values is None else values.tolist()


def _map(text: str) -> tuple[str, dict[str, str]]:
    """A map statement's file name, and the options before it."""
    options, start, option = {}, 0, re.compile(_OPTION)
    while match := option.match(text, start):
        options[(match[1] or match[3]).lower()] = match[2] or match[4]
        start = match.end()
    return text[start:], options
