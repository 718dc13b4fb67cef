"""Sections, sheets, paper and scale."""

import re
from typing import Any, NamedTuple

from npr_viewer.settings.kinds import Choice, Kind, Number, Switch, Unless, nearest
from npr_viewer.settings.schema import section, setting
from npr_viewer.settings.section import Section, SectionKind

# In millimetres.
UNITS = {"um": 0.001, "mm": 1.0, "cm": 10.0, "m": 1000.0, "in": 25.4, "ft": 304.8}
PAPERS = {
    "a0": (841, 1189),
    "a1": (594, 841),
    "a2": (420, 594),
    "a3": (297, 420),
    "a4": (210, 297),
    "a5": (148, 210),
    "letter": (215.9, 279.4),
    "legal": (215.9, 355.6),
    "tabloid": (279.4, 431.8),
    "ansi-c": (431.8, 558.8),
    "ansi-d": (558.8, 863.6),
    "ansi-e": (863.6, 1117.6),
}


class PaperFormat(NamedTuple):
    name: str
    sizes: tuple[tuple[float, float], ...]  # width and height in millimetres, each way that it may be turned


class Scale(NamedTuple):
    drawn: float
    real: float

    @property
    def factor(self) -> float:
        return self.drawn / self.real

    def __bool__(self) -> bool:
        return self != FIT

    def __str__(self) -> str:
        return f"{self.drawn:.12g}:{self.real:.12g}" if self else "fit"


FIT = Scale(0, 1)  # no true scale, also where one is the default


class PaperKind(Kind):
    syntax = "A4|letter|WxH"
    SIDE = Number(50, 5000)

    def parse(self, value: Any) -> PaperFormat:
        word = (value.name if isinstance(value, PaperFormat) else str(value)).strip().lower()
        if given := re.fullmatch(r"([\d.]+) *[x×] *([\d.]+) *(mm)?", word):
            try:
                width, height = self.SIDE.parse(given[1]), self.SIDE.parse(given[2])
            except ValueError as error:
                raise ValueError(f"for each side, in millimetres, {error}") from None
            return PaperFormat(f"{width:g}x{height:g}", ((width, height),))
        name = re.sub("[-, ]+(landscape|portrait)$", "", word)
        if name not in PAPERS:
            raise ValueError(f"expected WxH in millimetres or a paper's name: {nearest(name, PAPERS)}")
        ways = {"landscape": PAPERS[name][::-1], "portrait": PAPERS[name]}
        way = word[len(name) :].strip("-, ")
        sizes = (ways[way],) if way else tuple(ways.values())
        return PaperFormat(f"{name.capitalize()}-{way}".rstrip("-"), sizes)

    def dump(self, value: Any) -> str:
        return value.name


class ScaleKind(Kind):
    syntax = "DRAWN:REAL|fit"

    def parse(self, value: Any) -> Scale:
        if str(value).strip().lower() == str(FIT):
            return FIT
        drawn, *real = re.split("[:/]", str(value), maxsplit=1)
        try:
            return Scale(*(Number(1e-9, 1e9).parse(side) for side in (drawn, *(real or ["1"]))))
        except ValueError:
            raise ValueError("expected a ratio such as 1:2 (half size) or 5:1, or fit") from None

    def dump(self, value: Any) -> str:
        return str(value)


_ENTRY = Unless("none", Kind())  # of the title block


@section
class Drafting:
    """Engineering drawings."""

    section: Section | None = setting(
        "none",
        Unless("none", SectionKind()),
        "cut the model: by a plane, as in z=12.5 or 1,1,0; or cut out x+z, quarter, box=... or show=PARTS",
        "section",
    )
    cut_shafts: bool = setting(
        False, Switch(), "cut shafts and fasteners too, where they lie along the plane"
    )
    beyond: bool = setting(True, Switch(), "false draws only the cut faces of a section, as a slice")
    sheet: bool = setting(False, Switch(), "a dimensioned drawing of several views, on one page", "sheet")
    paper: PaperFormat | None = setting(
        "none",
        Unless("none", PaperKind()),
        "A0 to A5, letter, ... or millimetres; as in A3-portrait",
        "paper",
    )
    scale: Scale | None = setting(
        "auto",
        Unless("auto", ScaleKind()),
        "the true scale on paper, such as 1:2; auto is 1:1 in a DXF, and else fit",
        "scale",
    )
    units: str | None = setting(
        "auto", Unless("auto", Choice(*UNITS)), "what one unit of the file is; STL, OBJ and PLY do not say"
    )
    projection: str = setting("third", Choice("first", "third"), "the angle of projection of a sheet")
    views: str = setting("auto", Choice("auto", "all"), "of a sheet; auto leaves out those that add nothing")
    dimensions: str = setting(
        "auto", Choice("auto", "all", "overall"), "on a sheet; auto gives a single machined part all"
    )
    parts_list: str = setting(
        "auto", Choice("auto", "on", "off"), "with balloons, on a sheet; auto gives a machine one"
    )
    title: str | None = setting(
        "auto", Unless("auto", Kind()), "in a sheet's title block; by default the model's name"
    )
    number: str | None = setting("none", _ENTRY, "the drawing's number, in a sheet's title block")
    revision: str | None = setting("none", _ENTRY, "its revision, such as B")
    date: str | None = setting("none", _ENTRY, "its date of issue, as it is to be written")
    author: str | None = setting("none", _ENTRY, "who drew it")
    material: str | None = setting("none", _ENTRY, "what the part is made of")

    @property
    def on_paper(self) -> bool:
        """Whether the result is a page of a real size, and not a picture of so many pixels."""
        return bool(self.sheet or self.paper or self.scale)
