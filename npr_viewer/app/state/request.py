"""What the window's state asks the viewport to draw."""

from typing import NamedTuple

from npr_viewer.scene.scene import Scene
from npr_viewer.settings.tree import Settings


class PictureRequest(NamedTuple):
    """A picture. Equal requests give equal pixels."""

    scene: Scene
    coarse: Scene | None  # a lower level of detail
    settings: Settings
    edition: int  # counts the times that a file named in the settings was saved
    has_tables: bool = True  # False while the tables that lines are drawn from are being made
