"""A manual, and the files that it is saved as. Importing this loads neither numpy nor OpenGL."""

import os
from collections.abc import Collection, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from npr_viewer.batch.inputs import check_not_input, identities, inputs_of
from npr_viewer.batch.outputs import ANIMATIONS, DRAWINGS, PICTURES, with_defaults_of
from npr_viewer.errors import OutputError
from npr_viewer.settings.changes import differences, given_keys
from npr_viewer.settings.effects import Output, warn, warn_of_no_effect
from npr_viewer.settings.kinds import flatten
from npr_viewer.settings.styles import Style, resolve
from npr_viewer.settings.tree import DEFAULTS, SHOT

if TYPE_CHECKING:
    from npr_viewer.assembly.plan import Plan
    from npr_viewer.export.drawing import Drawing
    from npr_viewer.export.manual import Booklet
    from npr_viewer.scene.scene import Scene

STEP_FIELD = "{step}"
WHOLE: dict[str, Output] = {".pdf": "manual", ".json": "plan", ".csv": "parts list"}


def kind_of(name: str) -> Output:
    suffix = Path(name).suffix.lower()
    if STEP_FIELD in name:
        if suffix not in PICTURES + DRAWINGS:
            raise OutputError(f"{name}: the name of each step must end in {', '.join(PICTURES + DRAWINGS)}")
        return "steps"
    if suffix in ANIMATIONS:
        return "assembly film"
    if suffix not in WHOLE:
        raise OutputError(
            f"{name}: the name must end in .pdf or .json, or in {', '.join(['.csv', *ANIMATIONS])}; "
            f"for a picture of each step, write {STEP_FIELD}.svg or {STEP_FIELD}.png"
        )
    return WHOLE[suffix]


class Manual:
    """A model's assembly instructions. They are worked out when they are first needed."""

    def __init__(
        self,
        model: Any,
        style: Style | None,
        changes: Mapping[str, Any],
        warns_of: Collection[str] | None = None,
    ) -> None:
        """Without a `style`, or with a file that sets no look, the figures have the manual's own look.

        `warns_of` names the changes that get a warning if they have no effect; by default, all do.
        """
        self._warns_of = warns_of
        self._model, self._changes, self._settings = model, flatten(changes), resolve(style, changes)
        self._styled = style is not None
        if isinstance(style, os.PathLike) or str(style).lower().endswith(".toml"):
            self._styled = any(
                key.partition(".")[0] not in SHOT for key in differences(resolve(style), DEFAULTS)
            )

    @property
    def parts(self) -> list[tuple[int, str, int]]:
        """The parts list: each item's number, name and quantity."""
        return [(number, item.name, len(item.parts)) for number, item in enumerate(self._plan.listed, 1)]

    @property
    def steps(self) -> list[str]:
        """The steps' numbers, as they are printed: "1", "2.1", "2.2", "2"."""
        from npr_viewer.assembly.steps.panels import panels

        return [panel.number for panel in panels(self._plan)]

    def step(self, number: str | int) -> "Drawing":
        """One step, by its printed number."""
        from npr_viewer.export.drawing import Drawing

        if str(number) not in self.steps:
            raise OutputError(f"there is no step {number}: they run from {self.steps[0]} to {self.steps[-1]}")
        return Drawing(self._booklet.step_page(self.steps.index(str(number)), self._settings.image.size))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the pages (.pdf), the parts list (.csv), the plan (.json) or a film (.gif, .webp, .mp4).

        A name with {step} in it gives a picture or a drawing of each step.
        """
        name = os.fspath(path)
        kind = kind_of(name)
        self._warn(kind)
        # A plan may take the place of the one that it was read from.
        inputs = identities(self._scene.sources) if kind == "plan" else inputs_of(self._scene, self._settings)
        check_not_input(name, inputs)
        if kind == "manual":
            from npr_viewer.export.pdf import write_pdf

            write_pdf(list(self._booklet.pages()), name)
        elif kind == "steps":
            names = [name.replace(STEP_FIELD, x) for x in _sortable(self.steps)]
            for own in names:
                check_not_input(own, inputs)
            self._save_steps(names)
        elif kind == "assembly film":
            from npr_viewer.export.video import save_film
            from npr_viewer.pipeline.assembly_film import assembly_film

            settings = with_defaults_of("animation", self._settings, self._changes)
            save_film(assembly_film(self._booklet, settings, self._styled), Path(name))
        elif kind == "plan":
            from npr_viewer.batch.plans import AssemblyPlan

            AssemblyPlan(self._scene, self._settings).save(name)
        else:
            from npr_viewer.export.files import whole_file

            data = self._csv()
            with whole_file(Path(name)) as file:
                file.write(data)

    def __repr__(self) -> str:
        return f"<Manual {self._scene.name!r}: {len(self.parts)} items, {len(self.steps)} steps>"

    @cached_property
    def _scene(self) -> "Scene":
        from npr_viewer.pipeline.library import prepare

        return prepare(self._model, self._settings)

    @cached_property
    def _plan(self) -> "Plan":
        from npr_viewer.assembly.mechanics.rigid import joined
        from npr_viewer.assembly.planning.plans import plan_for

        looks = joined(self._scene, self._settings, reread=True)[2]
        return plan_for(self._scene, self._settings, set(looks.hidden if looks else ()))

    @cached_property
    def _booklet(self) -> "Booklet":
        from npr_viewer.export.manual import Booklet

        if not self._styled:
            return Booklet(self._scene, self._plan, self._settings)
        from npr_viewer.pipeline.output import styled_layers

        return Booklet(self._scene, self._plan, self._settings, styled_layers)

    def _warn(self, kind: Output) -> None:
        """In a style, the settings of the look do what they do in a drawing."""
        settings, drawn = self._settings, kind not in ("plan", "parts list")
        given = {
            x: value for x, value in self._changes.items() if self._warns_of is None or x in self._warns_of
        }
        look = {
            name: value
            for name, value in given.items()
            if self._styled and drawn and given_keys({name: value}, settings)[0].partition(".")[0] not in SHOT
        }
        warn_of_no_effect({x: value for x, value in given.items() if x not in look}, [settings], kind)
        warn_of_no_effect(look, [settings], "drawing")
        if self._styled and not drawn and not settings.rules and self._warns_of is None:
            warn(["--style"], f"on a {kind}")

    def _csv(self) -> bytes:
        from npr_viewer.assembly.mechanics.rigid import joined
        from npr_viewer.export.parts_csv import parts_csv
        from npr_viewer.page.paper import units_of

        rigid = joined(self._scene, self._settings)[0]
        return parts_csv(rigid, self._plan.listed, units_of(self._scene, self._settings))

    def _save_steps(self, names: list[str]) -> None:
        from npr_viewer.export.drawing import Drawing
        from npr_viewer.export.picture import Picture
        from npr_viewer.export.raster import rasterise
        from npr_viewer.progress import progress

        size = self._settings.image.size
        with progress("drawing the steps", len(names)) as advance:
            for index, name in enumerate(names):
                page = self._booklet.step_page(index, size)
                is_drawing = Path(name).suffix.lower() in DRAWINGS
                (Drawing(page) if is_drawing else Picture(rasterise(page, size=size))).save(name)
                advance(1)


def _sortable(numbers: list[str]) -> list[str]:
    """With as many digits in each place, so that the files sort as the steps go: 04.1, 04.2, 04."""
    places = [[len(x) for x in number.split(".")] for number in numbers]
    widths = [max(own[n] for own in places if len(own) > n) for n in range(max(map(len, places)))]
    return [".".join(x.zfill(n) for x, n in zip(own.split("."), widths, strict=False)) for own in numbers]
