"""Hot reloading: taking up the files that are saved while the window shows them."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from npr_viewer.app.state import uncut
from npr_viewer.app.state.messages import Messages
from npr_viewer.app.state.session import Session
from npr_viewer.app.state.watching import Backups, Watcher
from npr_viewer.errors import NprError
from npr_viewer.gl.core.custom import declared_uniforms, read_shader
from npr_viewer.settings.changes import changed
from npr_viewer.settings.kinds import Table
from npr_viewer.settings.tree import Settings


class HotReload:
    """While an edit has broken a file that the settings name, its last good copy is drawn with."""

    def __init__(self, session: Session, messages: Messages) -> None:
        self._session, self._messages = session, messages
        self._watcher, self._backups = Watcher(), Backups()
        self.edition = 0  # counts the times that a file named in the settings was saved

    def usable(self) -> Settings:
        return changed(self._session.settings, self._backups.substitutes(self._files))

    def poll(self, sources: set[Path], read_model: Callable[[], object]) -> None:
        """`read_model` is called if one of the model's `sources` was saved."""
        style, named = self._session.style_file, set(self._files.values())
        saved = self._watcher.saved(path for path in {style, *sources, *named} if path)
        if saved & named:
            self.edition += 1
            self._backups.retry()
            uncut.forget()
            if shader := self._session.settings.shader.file:
                self._forget_lost_uniforms(shader)
        if saved & sources:
            read_model()
        if style in saved:
            try:
                self._session.reread_file()
                self._messages.clear("settings")
            except NprError as error:
                self._messages.say(error, "error", "settings")

    def before_frame(self) -> None:
        self._backups.expect(self._files)

    def after_frame(self) -> None:
        """The frame was drawn, so its files work."""
        self._backups.keep(files := self._files)
        if not self._backups.substitutes(files):
            self._messages.clear("file")

    def blame_files(self, error: NprError) -> bool:
        """The frame failed. Set aside the files that have never worked as they are. True if there are any."""
        if is_blamed := self._backups.mark_broken(self._files):
            self._messages.say(error, "error", "file")
        return is_blamed

    def close(self) -> None:
        self._backups.close()

    @property
    def _files(self) -> dict[str, Path]:
        return {key: Path(path) for key, path in self._session.settings.files().items()}

    def _forget_lost_uniforms(self, path: str) -> None:
        """A uniform that was set with a slider must not stand in the way of an edit that removes it."""
        with suppress(NprError):  # the next frame reports a broken file
            declared = declared_uniforms(read_shader(path))
            kept = [pair for pair in self._session.settings.shader.uniforms if pair[0] in declared]
            self._session.change({"shader.uniforms": Table().text(kept)})
