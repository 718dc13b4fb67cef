"""Reading a model in the background, and making what is needed to draw it quickly."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, NamedTuple

from npr_viewer.app.state.playlist import name_of
from npr_viewer.app.state.worker import Post, WorkerThread
from npr_viewer.errors import NprError
from npr_viewer.gl.prepare import TableKey, prepare_tables, table_key
from npr_viewer.pipeline.library import load, prepare
from npr_viewer.scene.savings.level_of_detail import coarsened, triangles
from npr_viewer.scene.scene import Scene
from npr_viewer.settings.tree import Settings

FEW_TRIANGLES = 20_000  # a model with fewer has its tables made on the window's thread


class Loaded(NamedTuple):
    model: Any  # as it was given
    whole: Scene  # as it was read
    scene: Scene  # split, if the settings ask for that
    coarse: Scene | None  # a lower level of detail, if it has many triangles
    split: bool
    triangles: int


class Loader(WorkerThread):
    """The worker thread that reads models, and makes the tables that their lines are drawn from."""

    def __init__(self, post: Post) -> None:
        super().__init__("loader", post)
        self.budget: Future[int] = Future()  # the triangles that the driver draws quickly, once it is known
        self.is_reading = False
        self._tables: set[TableKey] = set()  # those that the last model to arrive has

    def read(
        self,
        model: Any,
        whole: Scene | None,
        settings: Settings,
        done: Callable[[Loaded], object],
        failed: Callable[[NprError], object],
    ) -> None:
        """Earlier jobs are dropped. If the `whole` scene is given, the file is not read again."""
        name, key = name_of(model), table_key(settings)

        def work() -> Loaded:
            own = whole or load(model)
            self.label = f"Preparing {name}: {triangles(own):,} triangles"
            scene = prepare(own, settings)
            coarse = coarsened(scene, self.budget.result(), settings.model.crease_angle)
            loaded = Loaded(model, own, scene, coarse, settings.model.split, triangles(scene))
            _prepare_levels(loaded, key)
            return loaded

        def arrived(loaded: Loaded) -> None:
            self.is_reading, self._tables = False, {key}
            done(loaded)

        def not_read(error: NprError) -> None:
            self.is_reading = False
            failed(error)

        self.is_reading = True
        self.drop()
        self.submit(f"Reading {name}", work, arrived, not_read)

    def has_tables(self, key: TableKey) -> bool:
        return key in self._tables

    def make_tables(self, loaded: Loaded, key: TableKey, done: Callable[[], object]) -> None:
        """A small model's tables are made at once, so that it is never seen without its lines."""

        def made(_: object = None) -> None:
            self._tables = {key} | {known for known in self._tables if known.crease_angle == key.crease_angle}
            done()

        if loaded.triangles < FEW_TRIANGLES:
            _prepare_levels(loaded, key)
            made()
        else:
            self.submit("Finding the lines", lambda: _prepare_levels(loaded, key), made)

    def close(self, wait: bool) -> None:
        """A job that is still waiting for the budget is ended too."""
        self.budget.cancel()
        super().close(wait)


def _prepare_levels(loaded: Loaded, key: TableKey) -> None:
    for scene in filter(None, (loaded.scene, loaded.coarse)):
        prepare_tables(scene, key)
