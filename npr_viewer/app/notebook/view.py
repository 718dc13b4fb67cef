"""What `show` gives in a notebook."""

import io
from collections.abc import Mapping
from functools import partial
from typing import Any

from IPython import get_ipython
from IPython.display import display
from PIL import Image

from npr_viewer.app.notebook.controls import Controls
from npr_viewer.app.notebook.painter import painter
from npr_viewer.app.state.command import command
from npr_viewer.app.state.loading import Loaded
from npr_viewer.app.state.session import Session, values
from npr_viewer.errors import NprError
from npr_viewer.export.picture import Picture
from npr_viewer.pipeline.library import prepare
from npr_viewer.pipeline.output import make_picture
from npr_viewer.settings.arguments import Changes, merged
from npr_viewer.settings.changes import changed, checked, full_key
from npr_viewer.settings.styles import Style
from npr_viewer.settings.tree import DEFAULTS, Settings

SIZE = 760, 500  # CSS pixels, which fit a cell on a laptop
PATIENCE = 3  # seconds that `show` waits for the finished picture, once it has a quick one


class LiveView:
    """A model in a notebook's cell. Later cells can change what it shows, and draw that."""

    def __init__(self, model: Any, style: Style, changes: Mapping[str, Any]) -> None:
        """It is displayed as soon as it has a picture."""
        session = Session(style, changes)
        if "image.size" not in session.given:
            session.change({"image.size": SIZE})
        controls = Controls(model, session)
        self._controls: Controls | None = controls
        self._shown_in: int | None = None  # the run of a cell
        painter().post(partial(painter().add, controls))
        try:
            controls.has_picture.wait()
            controls.finished.wait(PATIENCE)
            self._open()
        except BaseException:
            self.close()
            raise
        self._ipython_display_()
        _take_cell(self)

    def change(self, style: Style | None = None, *, set: Changes = None, **options: Any) -> None:
        """Show another style, or other settings. An option that is None goes back to its default."""
        defaults = values(DEFAULTS, (full_key(name) for name, value in options.items() if value is None))
        painter().call(partial(self._open().change, style, defaults | merged(set, options)))

    def render(self, *, set: Changes = None, **options: Any) -> Picture:
        """What it shows, as a picture. Options such as `size` count for this picture alone."""
        loaded, settings = self._state()
        settings = checked(changed(settings, merged(set, options)))
        return make_picture(prepare(loaded.whole, settings), settings)

    def command(self, output: str = "picture.png") -> str:
        """The command that draws what it shows."""
        loaded, settings = self._state()
        return command(loaded.model, self._open().viewer.session.style, settings, output)

    def close(self) -> None:
        """Remove it from the notebook, and free its model."""
        controls, self._controls = self._controls, None
        if controls:
            painter().call(partial(painter().remove, controls))
            controls.close()

    def _open(self) -> Controls:
        if self._controls is None:
            raise NprError("this view is closed; call show for another")
        if self._controls.failure:
            raise self._controls.failure
        return self._controls

    def _state(self) -> tuple[Loaded, Settings]:
        """It is read after the events that have arrived so far."""
        viewer = self._open().viewer
        loaded, settings = painter().call(lambda: (viewer.loaded, viewer.settings))
        assert loaded
        return loaded, settings

    def _ipython_display_(self) -> None:
        """Once in a cell, though `show` displays it and the cell may end with it too.

        A notebook that is read without its kernel shows the still picture instead.
        """
        controls = self._open()
        if self._shown_in != _run_number() and controls.frames.pixels is not None:
            self._shown_in = _run_number()
            Image.fromarray(controls.frames.pixels).save(still := io.BytesIO(), "PNG")
            widget = controls.box._repr_mimebundle_()
            display(widget | {"text/plain": "<LiveView>", "image/png": still.getvalue()}, raw=True)


# For each cell's ID, the number of its last run, and the views that this run made.
_views_of_cells: dict[str, tuple[int, list[LiveView]]] = {}


def _run_number() -> int:
    return getattr(get_ipython(), "execution_count", 0)


def _take_cell(view: LiveView) -> None:
    """Close the views that this cell showed when it last ran. Jupyter would keep them and their models."""
    kernel = getattr(get_ipython(), "kernel", None)
    if cell := kernel and kernel.get_parent().get("metadata", {}).get("cellId"):
        run, views = _views_of_cells.get(cell, (_run_number(), []))
        while views and run != _run_number():
            views.pop().close()
        _views_of_cells[cell] = _run_number(), [*views, view]
