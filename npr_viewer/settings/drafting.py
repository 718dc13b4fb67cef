"""Sections, sheets, paper and scale."""

from npr_viewer.settings.kinds import Kind, Switch, Unless
from npr_viewer.settings.schema import section, setting


@section
class Drafting:
    """Engineering drawings."""

    section: str | None = setting("none", Unless("none", Kind()), "cut the model by a plane", "section")
    sheet: bool = setting(False, Switch(), "front, top, side and isometric views on one page", "sheet")
    paper: str | None = setting("none", Unless("none", Kind()), "the paper's size", "paper")
    scale: str | None = setting("fit", Unless("fit", Kind()), "the true scale on paper, such as 1:2", "scale")
