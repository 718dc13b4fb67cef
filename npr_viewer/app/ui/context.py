"""The state and the actions that the key bindings, the mouse and the panel share."""

import importlib.util
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from npr_viewer.app.screen import Screen
from npr_viewer.app.state import orbit
from npr_viewer.app.state.figures import Figures, is_document
from npr_viewer.app.state.lights import world_angles
from npr_viewer.app.state.noting import Noting
from npr_viewer.app.state.playlist import file_of
from npr_viewer.app.state.saving import Saver
from npr_viewer.app.state.uncut import uncut
from npr_viewer.app.state.viewer import Viewer
from npr_viewer.export.files import unused_path
from npr_viewer.geometry.arrays import Array
from npr_viewer.readers import OFFERED
from npr_viewer.scene.lighting.lights import toward_lights
from npr_viewer.scene.sections.cutouts import with_plane_through
from npr_viewer.scene.staging import Staging
from npr_viewer.scene.viewing.free_camera import angles_of

if TYPE_CHECKING:
    from npr_viewer.app.ui.dialog import Dialog

HAS_IMGUI = importlib.util.find_spec("slimgui") is not None  # it has no wheel for an Intel Mac


class UiContext:
    def __init__(self, screen: Screen, viewer: Viewer, saver: Saver, titles: Sequence[str] = ()) -> None:
        self.screen, self.viewer, self.saver, self.session = screen, viewer, saver, viewer.session
        self.steps, self.noting, self.figures = saver.steps, Noting(viewer), Figures(saver, titles)
        self.has_notes_drawn: Callable[[], bool] = lambda: False  # in the picture that shows
        self._warned_of: object = None  # the notes that were not saved at the last try to quit
        self.reporting = viewer.messages.reporting
        self.panel, self.help, self.guides = True, False, True  # whether each is visible
        self.staging: Staging | None = None  # of the picture that shows, uncut; None for a page
        self.flying = False  # whether a free camera flies, or walks
        self.light = 0  # the index of the light that a drag moves
        self.tab = "Look"  # not Styles, whose thumbnails would take seconds to render at every start
        self.wants_search = False  # whether the search for parts is to get the keyboard

    @cached_property
    def dialog(self) -> "Dialog":
        from npr_viewer.app.ui.dialog import Dialog

        return Dialog()

    def change(self, changes: Mapping[str, Any]) -> None:
        with self.reporting():
            self.session.change(changes)

    def quit(self) -> None:
        if self.figures.has_unsaved_notes and self._warned_of != self.session.settings.notes:
            self._warned_of = self.session.settings.notes
            self.viewer.messages.say(
                "The notes are not saved: Ctrl-S saves them, and Q again drops them", "warning"
            )
        else:
            self.viewer.when_done(self.screen.quit)

    def keep_notes(self) -> None:
        """As the window closes, notes that are not saved go in a new document, unless they were given up."""
        if self.figures.has_unsaved_notes and self._warned_of != self.session.settings.notes:
            with self.reporting():
                self.figures.save(unused_path(self.saver.stem, ".toml"), as_new=True)

    def use_tool(self, tool: str) -> None:
        if HAS_IMGUI:
            self.noting.use(tool)
        else:
            self.viewer.messages.say("Without the panel, notes are written in a document's file")

    def save_document(self, ask: bool = False) -> None:
        """In the document that the figure is of, or else in one that a dialog asks for."""
        figure, figures = self.session.figure, self.figures
        path = figures.path if figures.path and not ask else unused_path(self.saver.stem, ".toml")
        if (figure and not ask) or not HAS_IMGUI:
            figures.save(figure.path if figure else path)
        else:
            title = "Save as a figure of a document"
            self.dialog.open(title, (".toml",), figures.save, None, str(path), "Add to it")

    def set_free(self, flying: bool) -> None:
        """Walk or fly, from where a free camera is, or from the orbit."""
        self.flying = flying
        self.viewer.steer(orbit.set_free, flying)
        self.viewer.messages.say(
            f"{'Flying' if flying else 'Walking'}: W A S D move, E and Q rise and sink, a drag looks"
        )

    def light_angles(self) -> list[tuple[float, ...]]:
        """Of each light, relative to the camera. One at the eye has none."""
        if (staging := self._lit) is None:
            return list(self.session.settings.light.directions)
        ways = toward_lights(staging.settings.light, staging.camera)
        return [() if way is None else angles_of(staging.camera.axes @ way) for way in ways]

    def move_light(self, angles: list[int]) -> None:
        """The angles are relative to the camera. A light that is fixed in the world stays so."""
        lights = [light or "eye" for light in self.session.settings.light.directions]
        number = min(self.light, len(lights) - 1)
        if staging := self._lit:
            if number == 0 and self.session.settings.light.sun:
                self.session.change({"light.sun": world_angles(staging.camera, angles)})
                return
            if staging.settings.light.anchor == "world":
                angles = world_angles(staging.camera, angles)
        lights[number] = angles
        self.session.change({"light.directions": lights})

    @property
    def _lit(self) -> Staging | None:
        """The picture's staging, if a light in it may be fixed in the world."""
        settings, loaded = self.session.settings, self.viewer.loaded
        if not (loaded and self.staging and (settings.camera.is_free or settings.light.is_fixed)):
            return None
        return uncut(loaded.scene, replace(self.staging.settings, light=settings.light))

    def move_plane(self, number: int, point: Array) -> None:
        """Slide one of the section's planes to a point of world space."""
        if self.staging and self.staging.settings.drafting.section:
            self.change({"drafting.section": str(with_plane_through(self.staging, number, point))})

    def show_parts(self, search: bool = False) -> None:
        self.panel, self.tab, self.wants_search = True, "Parts", search

    def ask_for_model(self) -> None:
        if not HAS_IMGUI:
            self.viewer.messages.say("Drop a file on the window to open it")
            return
        path = file_of(self.viewer.playlist.current)
        self.dialog.open("Open a model", OFFERED, self.open, folder=path and path.parent)

    def open(self, *paths: Path) -> None:
        """Models, folders, settings or a document."""
        if document := next(filter(is_document, paths), None):
            self.figures.open(document)
        else:
            self.viewer.open(paths)
