"""The parts list as CSV, and the sizes that it and the manual give."""

import csv
import io
import re
from collections.abc import Sequence

import numpy as np

from npr_viewer.assembly.labelling.bom import BomItem
from npr_viewer.assembly.mechanics.bodies import bodies_of
from npr_viewer.page.page import plain
from npr_viewer.scene.scene import Scene

# A spreadsheet computes a cell that starts so, even in quotes. In some locales, a semicolon starts a cell.
FORMULA = re.compile(r'(^|;)(?=[\s"]*[-=+@＝＋－＠])')


def part_sizes(scene: Scene, item: BomItem) -> list[str]:
    """The sides of its box in the file's unit, longest first."""
    lengths = bodies_of(scene).sizes[item.parts[0], ::-1] / scene.instances.file_unit
    return [_length(length, lengths[0]) for length in lengths]


def parts_csv(scene: Scene, listed: Sequence[BomItem], units: str | None) -> bytes:
    writer = csv.writer(text := io.StringIO())
    writer.writerow(["item", "name", "quantity", "length", "width", "height", "unit"])
    for number, item in enumerate(listed, 1):
        writer.writerow([number, csv_text(item.name), len(item.parts), *part_sizes(scene, item), units or ""])
    return csv_bytes(text.getvalue())


def csv_text(text: str) -> str:
    """A cell that a spreadsheet does not take for a formula."""
    return FORMULA.sub(r"\1'", plain(text).strip())


def csv_bytes(text: str) -> bytes:
    """UTF-8. Excel needs a byte order mark to see that, so there is one unless all is ASCII."""
    return text.encode("ascii" if text.isascii() else "utf-8-sig")


def _length(length: float, longest: float) -> str:
    """To three figures, or two where only a mesh's facets make the difference."""
    digits = 2 if abs(float(f"{length:.2g}") - length) < 0.003 * length else 3
    return np.format_float_positional(length * (length > 1e-5 * longest), digits, fractional=False, trim="-")
