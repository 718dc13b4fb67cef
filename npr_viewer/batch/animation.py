"""An animation's frames, and the film or the numbered files that they are saved as."""

import base64
import os
import warnings
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, overload

from npr_viewer.batch.inputs import check_not_input, inputs_of
from npr_viewer.batch.outputs import ANIMATIONS, DRAWINGS, FRAME_FIELD, PICTURES, frame_path, is_dxf
from npr_viewer.errors import NprWarning, OutputError, SettingsError
from npr_viewer.export.picture import Picture
from npr_viewer.export.video import Film, save_film
from npr_viewer.pipeline.output import pixel_layers, render_pixels, staged_drawing, styled_layers, written_on
from npr_viewer.pipeline.sequence import Shots
from npr_viewer.pipeline.stage import as_geometry
from npr_viewer.scene.scene import Scene
from npr_viewer.scene.staging import Staging
from npr_viewer.settings.tree import Settings

if TYPE_CHECKING:
    from npr_viewer.notes.details import LayersOf
    from npr_viewer.notes.steady import SteadyNotes
    from npr_viewer.page.page import Layer


class Frames(Sequence[Picture]):
    """An animation. Each frame is drawn when it is asked for, so a long one takes no memory."""

    def __init__(self, scene: Scene, settings: Settings, step: Callable[[], object] = lambda: None) -> None:
        """`step` is called before each frame."""
        if settings.drafting.on_paper:
            raise SettingsError("an animation is not on paper; leave out --sheet, --paper and --scale")
        self._scene, self._settings, self._step, self._shots = scene, settings, step, Shots(scene, settings)
        self.fps: float = self._shots.timing.fps

    def __len__(self) -> int:
        return self._shots.timing.count

    @overload
    def __getitem__(self, index: int) -> Picture: ...
    @overload
    def __getitem__(self, index: slice) -> list[Picture]: ...
    def __getitem__(self, index: int | slice) -> Picture | list[Picture]:
        if isinstance(index, slice):
            return [self[each] for each in range(len(self))[index]]
        index = range(len(self))[index]
        self._step()
        staging = self._shots.staging(index)
        return Picture(
            written_on(render_pixels(staging), self._notes(staging, pixel_layers()) or [], staging)
        )

    def _notes(self, staging: Staging, draw: "LayersOf") -> list["Layer"] | None:
        return self._steady.layers(as_geometry(staging), draw) if self._settings.has_notes else None

    @cached_property
    def _steady(self) -> "SteadyNotes":
        """Parts that come apart show best halfway through."""
        from npr_viewer.notes.steady import SteadyNotes

        return SteadyNotes(as_geometry(self._shots.staging(len(self) // 2 * self._shots.timing.is_exploding)))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a GIF, a WebP or an MP4. A name with {frame} in it gives a still file for each frame."""
        settings, name, inputs = self._settings, os.fspath(path), inputs_of(self._scene, self._settings)
        is_clear, suffix = settings.background.color[3] < 1, Path(name).suffix.lower()
        film = Film(settings.image.size, len(self), self.fps, is_clear, lambda index: self[index].pixels)
        if suffix not in (endings := PICTURES + DRAWINGS if FRAME_FIELD in name else ANIMATIONS):
            kind = "the name of each frame" if FRAME_FIELD in name else f"a name with no {FRAME_FIELD}"
            raise OutputError(f"{name}: {kind} must end in {', '.join(endings)}")
        if FRAME_FIELD not in name:
            check_not_input(name, inputs)
            save_film(film, Path(name))
            return
        for index in range(len(self)):
            check_not_input(frame_path(name, index, len(self)), inputs)
        drawn = self
        if is_dxf(name):
            from npr_viewer.settings.dxf import lines_alone

            warnings.warn("an animation's frames are not to scale, also as DXF", NprWarning, stacklevel=2)
            drawn = Frames(self._scene, lines_alone(settings))
        for index in film.indices():
            if suffix in DRAWINGS:
                self._step()
                staging = drawn._shots.staging(index)
                drawing = staged_drawing(staging, drawn._notes(staging, styled_layers))
                drawing.save(frame_path(name, index, len(self)))
            else:
                self[index].save(frame_path(name, index, len(self)))

    def _repr_html_(self) -> str:
        with TemporaryDirectory() as folder:
            self.save(path := Path(folder, "frames.webp"))
            return f'<img src="data:image/webp;base64,{base64.b64encode(path.read_bytes()).decode()}">'

    def __repr__(self) -> str:
        return "<Frames {}x{}: {} at {:.3g} a second>".format(*self._settings.image.size, len(self), self.fps)
