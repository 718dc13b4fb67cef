"""Stepping through the plan, editing it, and saving it."""

import os
from collections.abc import Callable
from copy import copy
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from npr_viewer.app.state.drafts import Drafts
from npr_viewer.app.state.session import FRAMING, Session
from npr_viewer.app.state.viewer import Viewer
from npr_viewer.batch.inputs import check_not_input, identities
from npr_viewer.errors import OutputError, report
from npr_viewer.export.files import unused_path, whole_file
from npr_viewer.scene.scene import Scene
from npr_viewer.settings.tree import DEFAULTS

if TYPE_CHECKING:
    from npr_viewer.assembly.plan import Plan, Step
    from npr_viewer.assembly.steps.panels import Panel
    from npr_viewer.assembly.steps.step_views import StepView


class Listing(NamedTuple):
    plan: "Plan"
    views: list["StepView"]

    def place(self, number: str | None) -> int | None:
        return next((n for n, view in enumerate(self.views) if view.panel.number == number), None)


class Steps:
    """An action waits for the plan, so that edits made in quick succession build on each other."""

    def __init__(self, viewer: Viewer) -> None:
        self.viewer, self.drafts = viewer, Drafts()
        self._listed: tuple[Scene, Listing] | None = None

    @property
    def is_edited(self) -> bool:
        """Whether the plan has edits that are in no file of the user's."""
        return self.viewer.settings.assembly.plan in self.drafts

    @property
    def free_name(self) -> Path:
        return unused_path(f"{self.viewer.scene_name}-plan", ".json")

    @property
    def own_file(self) -> Path | None:
        """The user's file that this model's plan was last read from or saved to."""
        model = self.viewer.loaded and self.viewer.loaded.model
        plans = [x.session.settings.assembly.plan for x in self.viewer.history.past if x.model is model]
        return next((Path(plan) for plan in reversed(plans) if plan and plan not in self.drafts), None)

    def listing(self) -> Listing | None:
        """While an edit is being checked, it is the list as it was before."""
        viewer = self.viewer
        if viewer.loaded is None:
            return None
        scene, key = viewer.loaded.scene, viewer.plan_key()
        if viewer.planning.is_ready(key._replace(stepped=True)):
            from npr_viewer.assembly.steps.one_step import views_of

            self._listed = scene, Listing(*views_of(scene, viewer.usable()))
        elif self._listed and (self._listed[0] is not scene or viewer.planning.problem(key)):
            self._listed = None
        return self._listed and self._listed[1]

    def show(self, number: str | None) -> None:
        """One step from its own view, or with None the whole model."""
        session = self.viewer.session
        session.change({"assembly.step": number})
        session.reset("assembly.explode", "assembly.fitted", "camera.view", *FRAMING)
        self.viewer.refit({})

    def step_by(self, by: int) -> None:
        """The whole model comes after the last step, and before the first."""

        def go(listing: Listing) -> None:
            numbers = [*(view.panel.number for view in listing.views), None]
            place = listing.place(self.viewer.settings.assembly.step)
            self.show(numbers[((-1 if place is None else place) + by) % len(numbers)])

        self._with_listing(go)

    def edit(self, change: Callable[..., "Plan"], *arguments: Any, **keys: Any) -> None:
        """Apply one of `assembly.edits` to the step that shows, and go on showing that step."""

        def apply(listing: Listing) -> None:
            index = listing.place(self.viewer.settings.assembly.step)
            if index is not None:
                step = listing.views[index].step
                self._take(change(listing.plan, step, *arguments, **keys), listing.plan, step)

        self._with_listing(apply)

    def move(self, number: str, onto: str) -> None:
        from npr_viewer.assembly.planning.edits import moved_to

        def apply(listing: Listing) -> None:
            steps = {view.panel.number: view.step for view in listing.views}
            if number in steps and onto in steps:
                plan = moved_to(listing.plan, steps[number], steps[onto])
                self.show(number)
                self._take(plan, listing.plan, steps[number])

        self._with_listing(apply)

    def set_view(self, view: tuple[float, float] | None) -> None:
        from npr_viewer.assembly.planning.edits import annotated

        def apply(plan: "Plan", step: "Step") -> "Plan":
            self.viewer.refit({"camera.view": view or DEFAULTS.camera.view})
            return annotated(plan, step, view=view)

        self.edit(apply)

    def set_distance(self, parts: list[int], distance: float | None) -> None:
        from npr_viewer.assembly.planning.edits import with_distance

        self._with_listing(lambda x: self._take(with_distance(x.plan, parts, distance), x.plan, None))

    def load(self, path: Path) -> None:
        """A file that is no plan of this model is refused, and the plan stays as it is."""
        from npr_viewer.assembly.planning.plan_file import written_plan

        if self.viewer.loaded:
            written_plan(self.viewer.loaded.scene, str(path), reread=True)
            self.viewer.session.change({"assembly.plan": path})

    def save(self, path: Path) -> None:
        """The window goes on with that file, so an edit of it by hand shows too."""

        def write(listing: Listing) -> None:
            assert self.viewer.loaded
            check_not_input(str(path), identities(self.viewer.loaded.whole.sources))
            self._keep(self._text(listing.plan), path, self.viewer.loaded.scene.name)
            self.viewer.session.change({"assembly.plan": path})

        self._with_listing(write)

    def save_edits(self) -> None:
        """Under a free name, before anything that outlives the window names the plan."""
        if self.is_edited and (draft := self.viewer.settings.assembly.plan):
            self._keep(_read(draft), self.free_name, self.drafts.model_of(draft))

    def close(self) -> None:
        """Each model's last edits are saved, unless they were undone."""
        states, loaded = self.viewer.history.past, self.viewer.loaded
        last = {id(state.model): state.session for state in states}
        last |= {id(loaded.model): self.viewer.session} if loaded else {}
        try:
            for plan in dict.fromkeys(session.settings.assembly.plan for session in last.values()):
                if plan and plan in self.drafts:
                    _rescue(plan, self.drafts.model_of(plan))
        finally:
            self.drafts.close()

    def _with_listing(self, action: Callable[[Listing], None]) -> None:
        viewer = self.viewer

        def act() -> None:
            viewer.planning.awaited -= 1
            with viewer.messages.reporting():
                if listing := self.listing():
                    action(listing)
                elif viewer.loaded and (problem := viewer.planning.problem(viewer.plan_key())):
                    viewer.messages.say(problem, "error")

        viewer.planning.awaited += 1
        viewer.when_loaded(act)

    def _take(self, plan: "Plan", before: "Plan", step: "Step | None") -> None:
        from npr_viewer.assembly.steps.panels import panels

        assert self.viewer.loaded
        if (text := self._text(plan)) == self._text(before):
            return
        changes = {"assembly.plan": self.drafts.add(text, self.viewer.loaded.scene.name)}
        if step and (heirs := [x for x in panels(plan) if _first_part(step) in x.step.parts]):
            changes["assembly.step"] = min(heirs, key=partial(_unlikeness, step)).number
        self.viewer.session.change(changes)

    def _text(self, plan: "Plan") -> bytes:
        from npr_viewer.assembly.planning.plan_file import plan_json

        assert self.viewer.loaded
        return plan_json(self.viewer.loaded.scene, plan).encode(errors="backslashreplace")

    def _keep(self, data: bytes, path: Path, model: str) -> None:
        """Steps of the history that name the file get a copy of it as it was, so that undo still undoes."""
        viewer, current = self.viewer, self.viewer.settings.assembly.plan
        plans = {state.session.settings.assembly.plan for state in viewer.history.states}
        replaced = [
            x for x in plans if x and x != current and path.is_file() and Path(x).resolve() == path.resolve()
        ]
        names = {plan: self.drafts.add(_read(plan), model) for plan in replaced}
        with whole_file(path) as file:
            file.write(data)
        if current and current in self.drafts:
            names[current] = str(path)
            viewer.session.change({"assembly.plan": path})
        viewer.history.rewrite(partial(_renamed, names))
        viewer.messages.say(f"Saved {path}", topic="plan")


def _first_part(step: "Step") -> int:
    return _first_part(step.groups[0][0]) if step.groups else step.parts[0]


def _unlikeness(step: "Step", panel: "Panel") -> int:
    return len(set(step.parts) ^ set(panel.step.parts))


def _renamed(names: dict[str, str], session: Session) -> Session:
    if (plan := session.settings.assembly.plan) is not None and plan in names:
        session = copy(session)
        session.change({"assembly.plan": names[plan]})
    return session


def _read(path: str) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise OutputError(f"{path}: {error.strerror}") from None


def _rescue(draft: str, model: str) -> None:
    """To the current folder or, if that cannot be written to, the home folder."""
    stem = f"{model}-plan"
    for path in unused_path(stem, ".json"), unused_path(os.path.expanduser(f"~/{stem}"), ".json"):  # noqa: PTH111
        try:
            with whole_file(path) as file:
                file.write(_read(draft))
        except OutputError as error:
            report(error)
        else:
            report(f"the edited plan is saved as {path}; --plan takes it")
            return
