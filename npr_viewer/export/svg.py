"""A page as SVG."""

import re
from binascii import b2a_base64
from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np

from npr_viewer.geometry.arrays import Array
from npr_viewer.page.fitting.fit import Fitted, fit_page
from npr_viewer.page.fitting.paths import ARC, CUBIC, LINE, MOVE, Paths
from npr_viewer.page.page import Fill, Item, Page, Raster, Strokes, Text, plain
from npr_viewer.settings.kinds import RGBA

FONTS = "Arimo, Arial, Helvetica, sans-serif"
NAMESPACES = (
    'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
    ' xmlns:inkscape="http://www.inkscape.org/namespaces/inkscape"'
)
# SVG gives an arc by its ends and its radius, which near half a turn no longer settle the centre.
WIDEST_ARC = np.radians(135)
LETTERS = np.array(
    ["|M", "|l", "|a", "|c"], object
)  # for each kind of piece; a bar takes the space before it


def svg_text(page: Page, digits: int | None = None, fit: Callable[[Page], Fitted] = fit_page) -> str:
    digits = digits or decimals(page)
    shapes = _shapes(fit(page), digits)
    width, height = page.size
    unit, factor = ("mm", page.pixel) if page.pixel else ("", 1)
    rows = [
        f'<svg {NAMESPACES} width="{_number(width * factor)}{unit}" height="{_number(height * factor)}{unit}"'
        f' viewBox="0 0 {_number(width)} {_number(height)}" stroke-linecap="round" stroke-linejoin="round">'
    ]
    if page.title:
        rows.append(f"<title>{_escaped(page.title)}</title>")
    groups = [(layer.name, [row for x in layer.items for row in _item(x, shapes)]) for layer in page.layers]
    if page.background[3]:
        size = f'width="{_number(width)}" height="{_number(height)}"'
        groups.insert(0, ("background", [f"<rect {size} {_paint('fill', page.background)}/>"]))
    taken: dict[str, int] = {}
    for name, body in groups:
        if body:
            label = f'inkscape:groupmode="layer" inkscape:label="{_escaped(name)}"'
            rows += [f'<g id="{_new_id(name, taken)}" {label}>', *body, "</g>"]
    return "\n".join([*rows, "</svg>\n"])


def decimals(page: Page) -> int:
    """The number of decimals that keeps a coordinate right to a twenty-thousandth of the page, or better."""
    return 3 if max(page.size) < 100 else 2 if max(page.size) < 1000 or page.pixel else 1


def quantised(points: Array, digits: int) -> Array:
    """Complex points as pairs of whole numbers, in units of the last decimal."""
    return np.rint(np.stack([points.real, points.imag], axis=-1) * 10**digits).astype(np.int64)


def formatted(grid: Array, digits: int) -> Array:
    """Numbers in units of the last decimal, as their shortest strings. Each is formatted once."""
    values, index = np.unique(grid, return_inverse=True)
    text = "".join(f"{value!r} " for value in (values / 10**digits).tolist())
    text = f" {text}".replace(".0 ", " ").replace(" 0.", " .").replace("-0.", "-.")
    return np.array(text.split(), object)[index]


def _item(item: Item, shapes: dict[Item, list[str]]) -> Iterator[str]:
    match item:
        case Strokes(_, color, width, dash) if item in shapes and width > 0:
            dashes = f' stroke-dasharray="{_number(dash[0])} {_number(dash[1])}"' if dash else ""
            yield f'<g fill="none" {_paint("stroke", color)} stroke-width="{_number(width)}"{dashes}>'
            yield from (shape if shape[0] == "<" else f'<path d="{shape}"/>' for shape in shapes[item])
            yield "</g>"
        case Fill(_, color) if item in shapes:
            yield f'<path {_paint("fill", color)} d="{"".join(shapes[item])}"/>'
        case Text():
            yield _text(item)
        case Raster(pixels, x, y, width, height):
            from npr_viewer.export.picture import Picture

            data = b2a_base64(Picture(pixels).png(), newline=False).decode()
            box = f'x="{_number(x)}" y="{_number(y)}" width="{_number(width)}" height="{_number(height)}"'
            yield f'<image {box} preserveAspectRatio="none" xlink:href="data:image/png;base64,{data}"/>'


def _shapes(fitted: Fitted, digits: int) -> dict[Item, list[str]]:
    """The data of each of an item's paths, or a whole element for a stroked circle."""
    if not fitted:
        return {}
    paths = Paths.together(fitted.values())
    first, shapes = paths.tips()[0], _path_data(paths.divided(WIDEST_ARC), digits)
    sizes = np.cumsum([0, *(len(own.kinds) for own in fitted.values())])
    stroked = np.repeat([isinstance(item, Strokes) for item in fitted], np.diff(sizes))
    alone = (np.roll(paths.kinds, 1) == MOVE) & (np.roll(paths.kinds, -1) == MOVE)
    for row in np.flatnonzero(paths.circles() & stroked & alone).tolist():
        centre = paths.controls[row, 0]
        x, y, r = (
            _number(value, digits + 1) for value in (centre.real, centre.imag, abs(paths.knots[row] - centre))
        )
        shapes[np.searchsorted(first, row) - 1] = f'<circle cx="{x}" cy="{y}" r="{r}"/>'
    limits = pairwise(np.searchsorted(first, sizes).tolist())
    return {item: shapes[a:b] for item, (a, b) in zip(fitted, limits, strict=True)}


def _path_data(paths: Paths, digits: int) -> list[str]:
    """Relative coordinates, taken between rounded points so that no error adds up."""
    kinds, grid, (first, last) = paths.kinds, quantised(paths.knots, digits), paths.tips()
    origins = np.roll(grid, 1, axis=0)
    origins[first] = 0
    closed = (last - first > 1) & (grid[first] == grid[last]).all(axis=1)
    cubic, arc, drawn = kinds == CUBIC, kinds == ARC, np.ones(len(kinds), bool)
    drawn[last[closed & (kinds[last] == LINE)]] = False  # z draws it

    # Each piece has two numbers for its end. A cubic has four before them, and an arc five.
    counts = 2 * drawn + 4 * cubic + 5 * arc
    stops = np.cumsum(counts)
    numbers = np.zeros(stops[-1], np.int64)
    numbers[stops[drawn, None] + (-2, -1)] = (grid - origins)[drawn]
    controls = quantised(paths.controls[cubic], digits) - origins[cubic, None]
    numbers[stops[cubic, None] + (-6, -5, -4, -3)] = controls.reshape(-1, 4)
    numbers[stops[arc, None] + (-7, -6)] = np.rint(paths[arc].radii()[:, None] * 10**digits)
    numbers[stops[arc] - 3] = (paths.sweeps[arc] > 0) * 10**digits
    words = formatted(numbers, digits)

    lettered = drawn & ((kinds != np.roll(kinds, 1)) | (kinds == MOVE))
    words[(stops - counts)[lettered]] = LETTERS[kinds[lettered]] + words[(stops - counts)[lettered]]
    words[stops[last[closed]] - 1] += "z"
    words[stops[first[first == last]] - 1] += "l0 0"
    text = " ".join(words.tolist()).replace(" -", "-").replace(" |", "")
    return ["M" + data for data in text.split("M")[1:]]


def _text(text: Text) -> str:
    x, y = _number(text.x), _number(text.y)
    return (
        f'<text x="{x}" y="{y}" font-family="{FONTS}" font-size="{_number(text.size)}"'
        + (' font-weight="bold"' if text.bold else "")
        + ("" if text.text.isascii() else ' style="unicode-bidi:plaintext"')
        + (f' text-anchor="{text.anchor}"' if text.anchor != "start" else "")
        + (f' transform="rotate({_number(-text.angle)} {x} {y})"' if text.angle else "")
        + f' {_paint("fill", text.color)} xml:space="preserve">{_escaped(text.text)}</text>'
    )


def _paint(role: str, color: RGBA) -> str:
    opacity = f' {role}-opacity="{_number(color[3])}"' if color[3] < 1 else ""
    return f'{role}="#{bytes(round(255 * channel) for channel in color[:3]).hex()}"{opacity}'


def _number(value: float, digits: int = 3) -> str:
    return f"{value:.{digits}f}".rstrip("0").rstrip(".")


def _escaped(text: str) -> str:
    return plain(text).translate({38: "&amp;", 60: "&lt;", 62: "&gt;", 34: "&quot;"})


def _new_id(name: str, taken: dict[str, int]) -> str:
    word = re.sub("^[^a-z]+|[^a-z0-9]+", "-", name.lower()).strip("-") or "layer"
    taken[word] = taken.get(word, 0) + 1
    return word if taken[word] == 1 else f"{word}_{taken[word]}"
