"""Work on the picture's geometry, such as casting a ray, which in a large model takes a while."""

from collections.abc import Callable
from typing import TypeVar

from npr_viewer.app.state.viewer import Viewer
from npr_viewer.pipeline.stage import stage_geometry
from npr_viewer.scene.staging import Staging

T = TypeVar("T")


def in_background(
    viewer: Viewer,
    work: Callable[[Staging], T],
    done: Callable[[T], object],
    lost: Callable[[], object] = lambda: None,
) -> None:
    """`lost` is called in place of `done` if the work fails, or another model has been opened."""
    if viewer.loaded is None:
        return
    scene, settings = viewer.loaded.scene, viewer.shown()

    def arrived(result: T) -> object:
        return done(result) if viewer.loaded and viewer.loaded.scene is scene else lost()

    def failed(error: Exception) -> None:
        lost()
        raise error

    viewer.helper.submit("", lambda: work(stage_geometry(scene, settings)), arrived, failed)
