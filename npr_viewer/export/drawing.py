"""A vector drawing, and the files that it is saved as."""

import os
from collections.abc import Callable
from pathlib import Path

from npr_viewer.errors import OutputError
from npr_viewer.export.files import whole_file
from npr_viewer.export.svg import svg_text
from npr_viewer.page.page import Page
from npr_viewer.records import record


@record
class Drawing:
    """`page` holds the paths, layer by layer."""

    page: Page
    as_dxf: Callable[[], "Drawing"] | None = None  # draws the model again, as a DXF has it

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write SVG, PDF or DXF, by the name's ending."""
        path = Path(path)
        if path.suffix.lower() == ".pdf":
            from npr_viewer.export.pdf import write_pdf

            write_pdf([self.page], path)
        elif path.suffix.lower() == ".dxf":
            from npr_viewer.export.dxf import write_dxf

            write_dxf((self.as_dxf() if self.as_dxf else self).page, path)
        elif path.suffix.lower() == ".svg":
            with whole_file(path) as file:
                file.write(self.svg().encode())
        else:
            raise OutputError(f"{path}: a drawing's name must end in .svg, .pdf or .dxf")

    def svg(self) -> str:
        return svg_text(self.page)

    def _repr_svg_(self) -> str:
        return self.svg()

    def __repr__(self) -> str:
        return f"<Drawing {self.page.size[0]:.0f}x{self.page.size[1]:.0f}>"
