"""The window's state: which model it shows, with which settings, and how that changes."""

import os
from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from npr_viewer.app.state import naming, orbit, uncut
from npr_viewer.app.state.glide import Glide
from npr_viewer.app.state.history import History, State
from npr_viewer.app.state.hot_reload import HotReload
from npr_viewer.app.state.loading import Loaded, Loader
from npr_viewer.app.state.messages import Messages
from npr_viewer.app.state.planning import PlanKey, Planning, work_out
from npr_viewer.app.state.playback import Playback
from npr_viewer.app.state.playlist import Playlist, is_named
from npr_viewer.app.state.request import PictureRequest
from npr_viewer.app.state.session import FRAMING, OF_ONE_MODEL, Session, values, without_notes
from npr_viewer.app.state.worker import Post, WorkerThread
from npr_viewer.errors import NprError, first_few
from npr_viewer.gl.prepare import table_key
from npr_viewer.scene.scene import Scene
from npr_viewer.settings.tree import DEFAULTS, UPS, Settings


class Viewer:
    """Its methods are called on the window's thread. An NprError from one is for the window to show."""

    def __init__(self, session: Session, models: Sequence[Any], post: Post) -> None:
        self.session, self.playlist, self.messages = session, Playlist(models), Messages()
        self.loaded: Loaded | None = None
        self.failure: NprError | None = None  # set if there is nothing to show, and the window should close
        self.selected: frozenset[int] = frozenset()  # parts
        self.picked: int | None = None  # the part that was last clicked, until the tree has scrolled to it
        self.aimed = session.is_aimed  # whether the framing is the user's
        self.loader = Loader(post)
        self.helper = WorkerThread("helper", post)  # casts rays, so that a click does not wait for the loader
        self._home = values(session.settings, ("camera.view", "camera.fov", *FRAMING))
        self._hot_reload = HotReload(session, self.messages)
        self.planning = Planning()
        self.shows_notes = True  # in the picture; not while one is dragged
        self._glide: Glide | None = None
        self._good: Session | None = None  # as it was when last drawn
        self._after_loading: list[Callable[[], object]] = []
        self.history, self.playback = History(), Playback(session)
        self._load(self.playlist.current)

    @property
    def settings(self) -> Settings:
        return self.session.settings

    @property
    def model(self) -> Any:
        """As it was given: the one that shows or, at first, the one that is being read."""
        return self.loaded.model if self.loaded else self.playlist.current

    @property
    def scene_name(self) -> str:
        """The start of the names that are suggested for files."""
        return self.loaded.scene.name if self.loaded else "model"

    @property
    def moving(self) -> bool:
        return self._glide is not None

    def open(self, paths: Sequence[Path]) -> None:
        """Models, folders of them, or a settings file."""
        models = [path for path in paths if path.suffix.lower() != ".toml"]
        for path in paths:
            if path not in models:
                self.session.open_file(path)
                self.aimed = True
        if models:
            playlist = Playlist(models)
            self._load(playlist.current, playlist)

    def open_with(self, model: Any, session: Session) -> None:
        """A model and settings together, which is one step of the history."""
        loaded = self.loaded
        is_same = loaded is not None and is_named(loaded.model) and os.fspath(loaded.model) == model
        state = State(
            loaded.model if loaded and is_same else model, Playlist([model]), session, session.is_aimed
        )
        self._load(state.model, state.playlist, loaded.whole if loaded and is_same else None, state)

    def step_model(self, by: int) -> None:
        if len(self.playlist.models) > 1:
            self._load(self.playlist.step(by))

    def when_loaded(self, action: Callable[[], object]) -> None:
        """For a key that is pressed while its model is on the way."""
        self.request()
        if self.loader.busy:
            self._after_loading.append(partial(self.when_loaded, action))
        else:
            action()

    def when_done(self, action: Callable[[], object]) -> None:
        """After the actions that are waiting, if there are any."""
        if self._after_loading:
            self._after_loading.append(partial(self.when_done, action))
        else:
            action()

    def remember(self, in_run: bool = False) -> None:
        """End a step of the history. A step that needs the model read again ends when it has arrived."""
        if self.loaded and not self.loader.is_reading and self.loaded.split == self.settings.model.split:
            state = State(self.loaded.model, copy(self.playlist), copy(self.session), self.aimed)
            self.history.record(state, in_run)

    def travel(self, by: int) -> None:
        """Undo (−1) or redo (1)."""
        if self.loader.is_reading:
            self._after_loading.append(partial(self.travel, by))
            return
        self.remember()
        verb = "undo" if by < 0 else "redo"
        if self.loaded is None or not self.history.can_move(by):
            self.messages.say(f"There is nothing to {verb}")
            return
        state, changes = self.history.move(by)
        self.messages.say(
            f"{verb.capitalize()}: {', '.join(changes[:3])}".replace(".", " ").replace("_", " ")
        )
        if state.model is not self.loaded.model:
            self._load(state.model, copy(state.playlist), earlier=state)
        elif state.session.settings.model.split != self.loaded.split:
            self._load(state.model, whole=self.loaded.whole, earlier=state)
        else:
            self._restore(state)

    def play(self, action: Callable[..., object], *amounts: int) -> None:
        """Call one of `Playback`'s methods, if there is a model."""
        if self.loaded:
            with self.messages.reporting():
                action(self.playback, self.loaded.scene, *amounts)

    def steer(self, move: Callable[..., Mapping[str, Any]], *amounts: Any) -> None:
        """Apply one of the functions in `orbit`."""
        if self.loaded:
            with self.messages.reporting():
                self.session.change(move(self.loaded.scene, self.shown(), *amounts))
            self.aimed = self.aimed or move is not orbit.orbit

    def refit(self, changes: Mapping[str, Any]) -> None:
        """Make the changes, and frame the whole model again."""
        self.session.change(changes)
        self.session.reset(*FRAMING, *["camera.fov"] * self.settings.camera.is_free)
        self.aimed = False

    def step_up(self) -> None:
        """Stand the model on its next side, and look at it as at first, so that it is plain which is up."""
        if self.loaded:
            own = self.loaded.scene.up
            up = UPS[(UPS.index(self.settings.camera.up or own) + 1) % len(UPS)]
            self.refit({"camera.up": None if up == own else up, "camera.view": self._home["camera.view"]})
            self.messages.say(f"Up is {up.upper()}" + ", as the file has it" * (up == own))

    def reset_view(self) -> None:
        """To how this model was first shown."""
        self.session.change(self._home)
        self.aimed = any(self.settings.get(key) != DEFAULTS.get(key) for key in FRAMING)

    def explode(self, amount: float, glide: bool = False) -> None:
        """The framing follows the parts, unless the user has panned or zoomed."""
        self._glide = Glide(self.shown().assembly.explode) if glide else None
        (self.session.change if self.aimed else self.refit)({"explode": amount, "step": None})

    def usable(self) -> Settings:
        """The settings, with the last good copy in place of a broken file."""
        return self._hot_reload.usable()

    def shown(self) -> Settings:
        """The settings of this moment's picture: parts come apart once there is a plan, and gradually."""
        settings = self.usable()
        assembly = self.planning.drawable(self.plan_key(settings), settings.assembly)
        if self._glide and assembly is settings.assembly:
            if (amount := self._glide.towards(assembly.explode)) is None:
                self._glide = None
            else:
                assembly = replace(assembly, explode=amount)
        return replace(settings, assembly=assembly)

    def plan_key(self, settings: Settings | None = None) -> PlanKey:
        scene = self.loaded and self.loaded.scene
        return self.planning.key(scene, settings or self.usable(), self._hot_reload.edition)

    def request(self) -> PictureRequest | None:
        """What to draw now. Whatever is missing for the full picture is begun in the background."""
        if self.loaded is None:
            return None
        scene, settings = self.loaded.scene, self.usable()
        key = table_key(settings)
        if not self.loader.busy:
            if self.loaded.split != settings.model.split:
                self._load(self.loaded.model, whole=self.loaded.whole)
            elif self.planning.is_due(self.plan_key(settings), settings.assembly):
                self._plan(scene, settings)
            elif not self.loader.has_tables(key):
                self.loader.make_tables(self.loaded, key, self._run_waiting)
        self._hot_reload.before_frame()
        has_tables = self.loader.has_tables(key) or not (key.edges or key.stripes)
        shown = self.shown() if self.shows_notes else without_notes(self.shown())
        return PictureRequest(scene, self.loaded.coarse, shown, self._hot_reload.edition, has_tables)

    def draw(
        self, is_due: Callable[[PictureRequest], bool], show: Callable[[PictureRequest], object]
    ) -> None:
        """Show the request if it is due. If that fails, settings that worked are tried in its place."""
        while (request := self.request()) and not self.failure and is_due(request):
            try:
                show(request)
                self._good = copy(self.session)
                self._hot_reload.after_frame()
                break
            except NprError as error:
                if not self._recover(error):
                    break
        if self.failure:
            raise self.failure

    def watch(self) -> None:
        """Take up the files that were saved."""
        sources = self.loaded.whole.sources if self.loaded and is_named(self.loaded.model) else ()
        self._hot_reload.poll(set(sources), lambda: self._load(self.model))

    def close(self) -> None:
        for worker in (self.loader, self.helper):
            worker.drop()
            worker.close(wait=False)
        uncut.forget()
        self._hot_reload.close()

    def _recover(self, error: NprError) -> bool:
        """The last request failed. Go back to something that worked; False if nothing is left to try."""
        if self._hot_reload.blame_files(error):
            return True
        if self._good is None:
            self.failure = error
            return False
        self.messages.say(error, "error")
        failed = self.settings
        self._retract()
        self.session.go_back(self._good)
        if self.settings == failed:
            self.session.reset(*OF_ONE_MODEL)
        return self.settings != failed

    def _restore(self, state: State) -> None:
        self.session.go_back(state.session)
        self.aimed, self._glide = state.aimed, None

    def _retract(self) -> None:
        """The settings have failed. If they are a step of the history, that goes."""
        if self.history.can_move(-1) and self.history.current.session.settings == self.settings:
            self.history.retract()

    def _load(
        self,
        model: Any,
        playlist: Playlist | None = None,
        whole: Scene | None = None,
        earlier: State | None = None,
    ) -> None:
        """With an `earlier` state, the model comes back with that state's settings."""

        def arrived(loaded: Loaded) -> None:
            self.playlist = playlist or self.playlist
            self._take(loaded, earlier)

        settings = earlier.session.settings if earlier else self.settings
        self.loader.read(model, whole, settings, arrived, self._not_loaded)

    def _take(self, loaded: Loaded, earlier: State | None) -> None:
        """A model has arrived. Settings that were about another model are reset."""
        before, self.loaded = self.loaded, loaded
        if before and (before.model is not loaded.model):
            self.session.reset(*OF_ONE_MODEL)
            self.session.figure = None
            self._home |= values(self.settings, FRAMING)
            self.selected, self.aimed, self._glide = frozenset(), False, None
        elif before:
            self._carry_over(before.scene, loaded.scene, quietly=earlier is not None)
        self.picked = None
        if earlier:
            self._restore(earlier)
        if before:
            self._good = copy(self.session)
            self.messages.clear("error")
        self._run_waiting()

    def _carry_over(self, old: Scene, new: Scene, quietly: bool) -> None:
        """The same model was read again, and its parts may have other numbers now."""
        if self.selected:
            self.selected = naming.parts_of(new, naming.names_of(old, self.selected))
        changes, lost = naming.carried_over(self.settings, old, new)
        self.session.change(changes)
        if lost and not quietly:
            names = first_few([repr(name) for name in lost], 5)
            self.messages.say(
                f"{new.name} no longer has {names}, so the settings for that are dropped", "warning"
            )

    def _not_loaded(self, error: NprError) -> None:
        if self.loaded:
            if self.history.can_move(0) and self.history.current.model is not self.loaded.model:
                self.history.retract()  # undo led to a model that is gone
            self.session.change({"model.split": self.loaded.split})
            self.messages.say(error, "error")
            self._run_waiting()
        elif self.playlist.index + 1 < self.playlist.given:
            self.messages.say(error, "error")
            self.step_model(1)
        else:
            self.failure = error

    def _run_waiting(self) -> None:
        """The loader has finished a job, so the actions that waited for it run."""
        waiting, self._after_loading = self._after_loading, []
        for action in waiting:  # one may start more loading, for which the next must wait
            self.remember()
            action()

    def _plan(self, scene: Scene, settings: Settings) -> None:
        """Work out the assembly plan in the background. If that fails, the model is shown whole."""
        key = self.plan_key(settings)

        def planned(step: str | None) -> None:
            self.planning.finish(key)
            if step != settings.assembly.step and self.settings.assembly == settings.assembly:
                self._retract()
                self.session.change({"assembly.step": step})
            self._run_waiting()

        def failed(error: NprError) -> None:
            self.planning.fail(key, error)
            if settings.assembly.is_planned:
                self._retract()
                self.session.reset("assembly.explode", "assembly.step")
                self._good, self._glide = copy(self.session), None
                self.messages.say(error, "error")
            self._run_waiting()

        work = partial(work_out, scene, settings, key)
        self.loader.submit("Working out how it comes apart", work, planned, failed)
