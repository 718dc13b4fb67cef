"""Paper: its size in a page's pixels, its pens, and the scale that a model is drawn at."""

import math
import warnings
from collections.abc import Iterator
from dataclasses import fields, replace
from typing import Any

import numpy as np

from npr_viewer.errors import ModelError, ModelWarning
from npr_viewer.records import value_record
from npr_viewer.scene.scene import Scene
from npr_viewer.settings.drafting import UNITS, PaperKind, Scale
from npr_viewer.settings.kinds import RGBA, lightness
from npr_viewer.settings.lines import Pen
from npr_viewer.settings.tree import DEFAULTS, Settings

COARSEST = 6  # pixels to the millimetre, however small the picture: about 150 to the inch
ISO_WIDTHS = np.array([0.18, 0.25, 0.35, 0.5, 0.7, 1, 1.4, 2])  # in millimetres (ISO 128)
PROFILE, LARGE_PROFILE = 0.5, 0.7  # a wide line, up to A3 and from A2 on (ISO 128)
LEGIBLE = 0.45  # the least difference in lightness between lettering and its paper
ISO_DASH = (4.5, 2.0)  # of hidden lines, in line widths
# The sizes of model, in millimetres, that a file's unit is believed for. Metres are believed less, because
# they are glTF's only unit and COLLADA's default, and CAD exporters write millimetres there all the same.
SMALLEST, LARGEST, LARGEST_IN_METRES = 0.5, 500_000, 20_000
BLACK, WHITE = (0.0, 0.0, 0.0, 1.0), (1.0, 1.0, 1.0, 1.0)


@value_record
class Paper:
    """A sheet of paper, in one orientation."""

    name: str
    millimetres: tuple[float, float]
    picture: tuple[int, int]  # the size of a picture of it

    @property
    def shown(self) -> float:
        """The picture's pixels to the millimetre."""
        return min(pixels / side for pixels, side in zip(self.picture, self.millimetres, strict=True))

    @property
    def density(self) -> float:
        """The page's pixels to the millimetre."""
        return max(self.shown, COARSEST)

    @property
    def size(self) -> tuple[float, float]:
        return self.millimetres[0] * self.density, self.millimetres[1] * self.density

    @property
    def unit(self) -> float:
        """The pixels that lettering and margins take for a millimetre: a true one on A4 and A3."""
        side = min(self.millimetres)
        return self.density * (1.4 if side > 400 else min(side / 210, 1))  # from A2 on, one ISO size larger

    def with_pens(self, settings: Settings) -> Settings:
        """With the standard line widths nearest to the style's, unless a width is given."""
        outline, lines = settings.outline, settings.lines
        if outline.width is not None:
            return replace(
                settings, outline=replace(outline, width=outline.width * self.density / self.shown)
            )
        wide = LARGE_PROFILE if self.unit > self.density else PROFILE
        pens: dict[str, Any] = {}
        for field in fields(lines):
            if isinstance(pen := getattr(lines, field.name), Pen) and pen.weight:
                standard = ISO_WIDTHS[np.abs(np.log(ISO_WIDTHS / (pen.weight * wide))).argmin()]
                pens[field.name] = replace(pen, weight=float(standard / wide))
        lines = replace(lines, **pens)
        if lines.hidden.dash == DEFAULTS.lines.hidden.dash:
            lines = replace(lines, hidden=replace(lines.hidden, dash=ISO_DASH))
        width = wide * self.density if outline.weight else 0
        return replace(settings, lines=lines, outline=replace(outline, width=width))


def papers(settings: Settings) -> list[list[Paper]]:
    """The papers to try, each with the ways that it may be turned, the picture's own way first."""
    drafting, picture = settings.drafting, settings.image.size
    names = ("A4", "A3", "A2", "A1", "A0") if drafting.scale else ("A4",)
    choices = [drafting.paper] if drafting.paper else map(PaperKind().parse, names)
    turn = 1 if picture[0] >= picture[1] else -1
    return [[Paper(choice.name, size, picture) for size in choice.sizes[::turn]] for choice in choices]


def file_units(scene: Scene, settings: Settings) -> str | None:
    """Those of the scene's coordinates. To say that an inch design is in inches changes nothing."""
    given = settings.drafting.units
    return scene.units if given is None or (given == "in" and scene.is_inch_design) else given


def world_unit(scene: Scene, settings: Settings) -> float | None:
    """The real length of one world unit, in millimetres, where it is known."""
    if units := file_units(scene, settings):
        return UNITS[units] / float(scene.instances.file_unit)
    if settings.drafting.scale:
        raise ModelError(
            f"{scene.name}: the file has no units, so --scale needs them: add --set drafting.units=mm"
        )
    return None


def units_of(scene: Scene, settings: Settings) -> str | None:
    """What a length is labelled with. glTF calls every unit a metre, so a doubtful one is left out."""
    return None if scene.units == "m" and is_doubtful(scene, settings) else file_units(scene, settings)


def file_length(scene: Scene) -> float:
    """The model's longest side, in the file's own numbers."""
    return float(np.ptp(scene.instances.box, axis=0).max() / scene.instances.file_unit)


def is_doubtful(scene: Scene, settings: Settings) -> bool:
    """Whether the model's size rests on the file's own unit, and is unlikely by it."""
    if settings.drafting.units or not scene.units:
        return False
    largest = LARGEST_IN_METRES if scene.units == "m" else LARGEST
    return not SMALLEST <= file_length(scene) * UNITS[scene.units] <= largest


def warn_of_doubtful_size(scene: Scene, settings: Settings) -> None:
    """For a drawing that states a size or a scale, where that rests on the file's own unit."""
    if is_doubtful(scene, settings):
        size, likely = file_length(scene), "m" if scene.units == "mm" else "mm"
        warnings.warn(
            f"{scene.name}: by the file's unit it is {size:.4g} {scene.units} long, which is doubtful: "
            f"if that should be {size:.4g} {likely}, add --set drafting.units={likely}, "
            f"and if it is right, drafting.units={scene.units}",
            ModelWarning,
            stacklevel=2,
        )


def standard_scales(most: float) -> Iterator[Scale]:
    """Those of ISO 5455 that are no larger than `most`, the largest first."""
    top = math.floor(math.log10(most)) + 1
    for power in range(top, top - 8, -1):
        for digit in (5, 2, 1):
            if (factor := digit * 10.0**power) <= most * (1 + 1e-6):
                yield Scale(round(factor), 1) if factor >= 1 else Scale(1, round(1 / factor))


def too_large(scene: Scene, asked: Scale, paper: Paper, fitting: Scale) -> ModelError:
    return ModelError(
        f"{scene.name}: at {asked} the drawing does not fit on {paper.name}: --scale {fitting} does"
    )


def ink_and_paper(settings: Settings) -> tuple[RGBA, RGBA]:
    """For lettering: the style's ink and paper, unless one could not be read on the other."""
    ink, background = (*settings.outline.color[:3], 1.0), settings.background.color
    background = background if background[3] == 1 else WHITE
    if abs(lightness(ink) - lightness(background)) < LEGIBLE:
        ink = BLACK if lightness(background) > 0.5 else WHITE
    return ink, background
