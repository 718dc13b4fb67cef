"""Export from the window: pictures, drawings, animations, settings and the command line."""

from collections.abc import Callable
from itertools import count
from pathlib import Path

from npr_viewer.app.state.command import command
from npr_viewer.app.state.session import values
from npr_viewer.app.state.steps import Steps
from npr_viewer.app.state.viewer import Viewer
from npr_viewer.app.state.worker import Post, WorkerThread
from npr_viewer.batch import manuals
from npr_viewer.batch.outputs import ANIMATIONS, kind_of, write
from npr_viewer.errors import OutputError, report
from npr_viewer.export.files import remove_partials, unused_path, whole_file
from npr_viewer.pipeline.sequence import Timing
from npr_viewer.settings.changes import changed, differences
from npr_viewer.settings.effects import READS, NoEffect
from npr_viewer.settings.styles import to_toml
from npr_viewer.settings.tree import DEFAULTS


class Saver:
    """Files are written by the code behind `npr-viewer render`, so they never show the panel."""

    def __init__(self, viewer: Viewer, post: Post, copy: Callable[[str], None]) -> None:
        self.viewer, self.worker, self._copy = viewer, WorkerThread("saver", post), copy
        self.steps = Steps(viewer)
        self._writing: Path | None = None
        self._is_animation = False
        self.notes_saved: object = None  # as they were last written to a settings file

    @property
    def stem(self) -> str:
        """A name for files, made of the model's and the style's."""
        return f"{self.viewer.scene_name}-{Path(self.viewer.session.style).stem}"

    def screenshot(self) -> None:
        self.viewer.when_loaded(lambda: self.export(None))

    def export(self, path: Path | None, size: tuple[int, int] | None = None) -> None:
        """With no path, save a PNG in the current folder. A free name is chosen when the job starts."""
        if self.viewer.loaded is None:
            return
        scene, stem = self.viewer.loaded.scene, self.stem
        settings = changed(self.viewer.usable(), {"image.size": size} if size else {})
        if self.viewer.playback.is_playing and path and path.suffix.lower() in ANIMATIONS:
            # The whole clip is meant, and not the moment that it has reached.
            settings = changed(settings, {"clip": settings.motion.clip or "0", "time": None})

        label, turn, steps = f"Saving {path.name if path else 'a picture'}", self.worker.turn, count(1)

        def step() -> None:
            if turn != self.worker.turn:
                raise OutputError(f"{path}: stopped")
            if self._is_animation:
                frames = Timing(scene, settings).count
                self.worker.label = f"{label}: frame {min(next(steps), frames)} of {frames}"

        def work() -> Path:
            target = self._writing = path or unused_path(stem, ".png")
            self._is_animation = kind_of(target, settings) == "animation"
            write(scene, settings, target, step)
            return target

        self.worker.submit(label, work, self._saved)

    def export_manual(self, path: Path) -> None:
        """As `npr-viewer manual` writes it. Each step has the view that the window shows it from at first."""
        if self.viewer.loaded is None:
            return
        model, settings = self.viewer.loaded.whole, self.viewer.usable()
        idle = NoEffect("*", *READS[manuals.kind_of(str(path))])
        keys = [x for x in differences(settings, DEFAULTS) if not idle.covers(x) and x != "camera.view"]

        def work() -> Path:
            self._writing, self._is_animation = path, False
            manuals.Manual(model, None, values(settings, keys)).save(path)
            return path

        self.worker.submit(f"Saving {path.name}", work, self._saved)

    def stop(self) -> None:
        """An animation stops at its next frame, and a poster at its next band. They leave no file."""
        self.worker.drop()

    def save_settings(self, path: Path) -> None:
        self.steps.save_edits()
        try:
            data = to_toml(self.viewer.settings).encode()
        except UnicodeEncodeError:
            raise OutputError(f"{path}: TOML cannot hold a name that is not UTF-8") from None
        with whole_file(path) as file:
            file.write(data)
        self.notes_saved = self.viewer.settings.notes
        self._saved(path)

    def command(self) -> str:
        output = str(unused_path(self.stem, ".png"))
        settings = self.viewer.settings
        if self.steps.is_edited:  # it gets this name when the command is copied
            settings = changed(settings, {"assembly.plan": self.steps.free_name})
        return command(self.viewer.model, self.viewer.session.style, settings, output)

    def print_command(self) -> None:
        def tell() -> None:
            with self.viewer.messages.reporting():
                self.steps.save_edits()
                line = self.command()
                self._copy(line)
                self.viewer.messages.say("The command is on the clipboard and in the terminal")
                try:
                    print(line, flush=True)
                except OSError as error:
                    raise OutputError(f"the command is copied, but not printed: {error.strerror}") from None

        self.viewer.when_loaded(tell)

    def close(self, finish: bool) -> None:
        """Finish the files that were asked for, or leave nothing of them."""
        try:
            if finish and self.worker.busy and self._is_animation:
                report(f"finishing {self._writing}; Ctrl-C gives it up")
            self.worker.close(wait=finish)
        finally:
            self.steps.close()
            if self._writing:
                remove_partials([str(self._writing)])

    def _saved(self, path: Path) -> None:
        self.viewer.messages.say(f"Saved {path}")
