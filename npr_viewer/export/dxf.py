"""A page as DXF, for CAD programs and cutters: its lines and text, in millimetres from the bottom left."""

import io
import re
from itertools import groupby, pairwise
from pathlib import Path
from typing import Any

import numpy as np
from ezdxf import colors, units, zoom
from ezdxf.enums import MTextEntityAlignment, TextEntityAlignment
from ezdxf.filemanagement import new
from ezdxf.lldxf.const import VALID_DXF_LINEWEIGHTS

from npr_viewer.export.files import whole_file
from npr_viewer.geometry.arrays import Array
from npr_viewer.page.fitting.fit import fit_page, shows_surfaces
from npr_viewer.page.fitting.paths import ARC, LINE, Paths
from npr_viewer.page.page import CSS_PIXEL, Fill, Item, Layer, Page, Raster, Strokes, Text, plain
from npr_viewer.settings.kinds import RGBA, lightness

VERSION = "R2010"  # from R2007 on, text is UTF-8
CAPITALS = 0.716  # their height in Arial, over the font's size. DXF sizes text by its capitals
INK = 7  # the colour number that is black on a light screen, and white on a dark one
GREY = 0.15  # a colour whose channels are all this near 0, or all this near 1, is plain ink
FONTS = {False: ("REGULAR", "arial.ttf"), True: ("BOLD", "arialbd.ttf")}
ANCHORS = {"start": "LEFT", "middle": "CENTER", "end": "RIGHT"}


def write_dxf(page: Page, path: Path) -> None:
    """Surfaces are left out. A page that is not on paper gets the size that its PDF would have."""
    layers = tuple(_without_surfaces(layer, page) for layer in page.layers)
    fitted = fit_page(Page(page.size, layers, pixel=page.pixel))
    document = _Document(page)
    for layer in layers:
        for item in layer.items:
            if isinstance(item, Text):
                document.add_text(item, layer.name)
            elif isinstance(item, Strokes) and item in fitted and item.width > 0:
                document.add_strokes(item, fitted[item], layer.name)
            elif isinstance(item, Fill) and item in fitted:
                document.add_fill(item, layer.name)
    text = io.StringIO()
    document.dxf.write(text)
    with whole_file(path) as file:
        file.write(text.getvalue().encode())


def _without_surfaces(layer: Layer, page: Page) -> Layer:
    """The fills that stay are ink, such as arrowheads.

    A fill in the paper's colour is only a mask, and so is such a line under another with the same path.
    """
    paper = lightness(page.background) if page.background[3] else 1

    def is_ink(item: Item, above: Item | None) -> bool:
        if isinstance(item, Raster | Text):
            return isinstance(item, Text)
        is_pale = abs(lightness(item.color) - paper) < GREY
        if isinstance(item, Fill):
            return not (is_pale or shows_surfaces(layer))
        path = above.rings if isinstance(above, Fill) else above.lines if isinstance(above, Strokes) else None
        return not (is_pale and path is not None and np.array_equal(item.lines.points, path.points))

    pairs = pairwise([*layer.items, None])
    return Layer(layer.name, tuple(item for item, above in pairs if item and is_ink(item, above)))


class _Document:
    def __init__(self, page: Page) -> None:
        self.dxf = new(VERSION, units=units.MM)
        self.space, self.pixel, self.height = self.dxf.modelspace(), page.pixel or CSS_PIXEL, page.size[1]
        self.pens: dict[
            str, dict[str, Any]
        ] = {}  # each layer's own, which is the first that it is drawn with
        corner = page.size[0] * self.pixel, page.size[1] * self.pixel
        self.space.reset_limits((0, 0), corner)
        self.space.reset_extents((0, 0, 0), (*corner, 0))
        zoom.window(self.space, (0, 0), corner)
        self.dxf.header["$LWDISPLAY"] = 1
        for style, font in FONTS.values():
            self.dxf.styles.add(style, font=font)

    def add_strokes(self, strokes: Strokes, paths: Paths, layer: str) -> None:
        weight = min(VALID_DXF_LINEWEIGHTS, key=lambda each: abs(each - 100 * strokes.width * self.pixel))
        pen = self._attributes(layer, strokes.color, lineweight=weight, linetype=self._linetype(strokes))
        kinds, knots, controls = paths.kinds.tolist(), self._placed(paths.knots), self._placed(paths.controls)
        radii, sweeps = (paths.radii() * self.pixel).tolist(), paths.sweeps.tolist()
        for first, last in np.transpose(paths.tips()).tolist():
            if last - first < 2 and knots[first] == knots[last] and kinds[last] != ARC:
                self.space.add_point(knots[first], pen)
                continue
            for kind, run in groupby(range(first + 1, last + 1), kinds.__getitem__):
                rows = list(run)
                if kind == LINE:
                    self._add_straight(knots[rows[0] - 1 : rows[-1] + 1], pen)
                elif kind == ARC:
                    for row in rows:
                        self._add_arc(controls[row][0], radii[row], knots[row - 1], sweeps[row], pen)
                else:
                    points = (point for row in rows for point in (*controls[row], knots[row]))
                    self._add_cubics([knots[rows[0] - 1], *points], pen)

    def add_fill(self, fill: Fill, layer: str) -> None:
        pen = self._attributes(layer, fill.color)
        hatch = self.space.add_hatch(pen.get("color", colors.BYLAYER), pen)
        for ring in fill.rings:
            if len(ring) > 2:
                hatch.paths.add_polyline_path(self._placed(ring[:, 0] + 1j * ring[:, 1]))

    def add_text(self, text: Text, layer: str) -> None:
        """TEXT has no escapes that all programs read alike, so words that look like codes go in an MTEXT."""
        words, height = plain(text.text), text.size * CAPITALS * self.pixel
        pen = self._attributes(layer, text.color) | {"style": FONTS[text.bold][0], "rotation": text.angle}
        spot = self._placed(np.array(text.x + 1j * text.y))
        if re.search(r"%[%<]|[\\^]", words):
            escaped = words.translate({92: "\\\\", 123: "\\{", 125: "\\}", 94: "^ ", 37: "{%}"})
            anchor = MTextEntityAlignment[f"BOTTOM_{ANCHORS[text.anchor]}"]
            self.space.add_mtext(escaped, pen | {"char_height": height}).set_location(spot, None, anchor)
        elif words:
            entity = self.space.add_text(words, dxfattribs=pen | {"height": height})
            entity.set_placement(spot, align=TextEntityAlignment[ANCHORS[text.anchor]])

    def _add_straight(self, points: list[Any], pen: dict[str, Any]) -> None:
        if len(points) == 2:
            self.space.add_line(points[0], points[1], pen)
        else:
            closed = points[0] == points[-1]
            polyline = self.space.add_lwpolyline(
                points[: len(points) - closed], "xy", close=closed, dxfattribs=pen
            )
            polyline.set_flag_state(128, True)  # dashes run on round the corners

    def _add_arc(self, centre: Any, radius: float, start: Any, sweep: float, pen: dict[str, Any]) -> None:
        """A page's y runs down, so its sweeps are clockwise here. An ARC always runs anticlockwise."""
        if abs(sweep) == 2 * np.pi:
            self.space.add_circle(centre, radius, pen)
        else:
            angle = np.arctan2(start[1] - centre[1], start[0] - centre[0])
            low, high = np.degrees(sorted([angle, angle - sweep])) % 360
            self.space.add_arc(centre, radius, low, high, dxfattribs=pen)

    def _add_cubics(self, points: list[Any], pen: dict[str, Any]) -> None:
        """A cubic B-spline whose inner knots are triple is a row of Béziers."""
        count = len(points) // 3
        self.space.add_open_spline(points, 3, [0, *np.arange(count + 1).repeat(3).tolist(), count], pen)

    def _placed(self, points: Array) -> Any:
        return (np.stack([points.real, self.height - points.imag], axis=-1) * self.pixel).tolist()

    def _linetype(self, strokes: Strokes) -> str:
        if not strokes.dash:
            return "Continuous"
        on, off = (round(length * self.pixel, 3) for length in strokes.dash)
        if (name := f"DASHED_{on:g}_{off:g}".replace(".", "-")) not in self.dxf.linetypes:
            self.dxf.linetypes.add(name, [on + off, on, -off], description="Dashed __ __ __")
        return name

    def _attributes(self, layer: str, color: RGBA, **pen: Any) -> dict[str, Any]:
        """An entity says only how it differs from its layer, so that changing the layer changes it."""
        name = re.sub(r'[<>/\\":;?*|=`,]', "_", plain(layer)).strip()[:255] or "0"
        pen["color"] = INK
        if max(color[:3]) > GREY and min(color[:3]) < 1 - GREY:
            pen["true_color"] = colors.rgb2int(colors.RGB(*(round(255 * channel) for channel in color[:3])))
        if name not in self.dxf.layers:
            self.dxf.layers.add(name, **pen)
            self.pens[name.lower()] = pen
        own = self.pens.get(name.lower(), {})
        differing = {key: value for key, value in pen.items() if value != own.get(key)}
        if pen.get("true_color") != own.get("true_color"):
            differing["color"] = INK
        return {"layer": name, **differing}
