"""Make docs/gallery.md, and every picture that the docs show."""

import re
import shlex
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

import npr_viewer as npr
from npr_viewer.settings.catalogue import describe_styles

DOCS = Path(__file__).parents[1] / "docs"
SIZE = 520, 390
COLUMNS = 3
MODELS = {
    "knot": ["cool-warm", "cel", "warnock", "newell", "normal", "hatch", "rotoscope", "engraving"],
    "bracket": ["gooch", "line-art", "patent", "metal", "edge-map", "blueprint"],
    "house": ["architect", "watercolor", "comic", "depth"],
    "assembly": ["technical", "xray", "part-id"],
    "figure": ["anime", "mtoon", "manga", "oil"],
}
WALKS = "anime", "hatch", "watercolor"
BANNER: list[tuple[str, str, dict[str, Any]]] = [
    ("teapot", "toon", {}),
    ("bracket", "blueprint", {}),
    ("street", "watercolor", {"camera": "0"}),
    ("knot", "hatch", {}),
    ("assembly", "technical", {"explode": 1, "assembly.balloons": False}),
    ("teapot", "sumi-e", {}),
]


def store(pixels: np.ndarray, name: str) -> str:
    (DOCS / "pictures").mkdir(exist_ok=True)
    Image.fromarray(pixels).convert("RGB").save(DOCS / "pictures" / f"{name}.webp", quality=82, method=6)
    return f"pictures/{name}.webp"


def gallery() -> str:
    cells = []
    for style in describe_styles():
        name = style["name"]
        model = next((model for model, styles in MODELS.items() if name in styles), "teapot")
        link = store(npr.render(model, name, size=SIZE, aa="best").pixels, name)
        command = shlex.join(["npr-viewer", "render", model, "--style", name, "-o", f"{name}.png"])
        cells.append(f"![{name}]({link})<br>**{name}**: {style['about']}<br>`{command}`")
    rows = [
        " | ".join(["", *cells[start : start + COLUMNS], ""]).strip()
        for start in range(0, len(cells), COLUMNS)
    ]
    head = [
        "# Gallery",
        "",
        "<!-- `make gallery` writes this page. -->",
        "",
        "Each style has the command that draws it. [Styles](styles.md) says how to change one.",
        "",
        "|" + " |" * COLUMNS,
        "|" + "---|" * COLUMNS,
    ]
    return "\n".join([*head, *rows, ""])


def shader_steps() -> None:
    steps = re.findall(r"```glsl\n(.*?)```", (DOCS / "shaders.md").read_text("utf-8"), re.S)
    with tempfile.TemporaryDirectory() as folder:
        for number, code in enumerate(steps, 1):
            (path := Path(folder, f"{number}.glsl")).write_text(code, "utf-8")
            outline = "hull" if number > 3 else "none"
            picture = npr.render("teapot", shader=path, outline=outline, size=(320, 210), aa="best")
            store(picture.pixels, f"shader-{number}")


def banner() -> None:
    cells = [
        npr.render(m, style, size=(640, 500), aa="best", set=changes).pixels for m, style, changes in BANNER
    ]
    store(np.vstack([np.hstack(cells[:3]), np.hstack(cells[3:])]), "banner")


def walk() -> None:
    """The README's first screen: one clip in three styles."""
    films = [
        npr.animate("figure", style, clip="walk", view=(40, 10), size=(280, 300), aa="best", frames=20)
        for style in WALKS
    ]
    frames = [
        Image.fromarray(np.hstack([x.pixels for x in row])).convert("RGB") for row in zip(*films, strict=True)
    ]
    details: dict[str, Any] = {"duration": round(1000 / films[0].fps), "loop": 0, "quality": 75, "method": 6}
    frames[0].save(DOCS / "pictures" / "walk.webp", save_all=True, append_images=frames[1:], **details)


def parts() -> None:
    shots: list[dict[str, Any]] = [{"highlight": ["bush*", "nut"]}, {"section": "quarter"}]
    cells = [npr.render("assembly", "technical", size=SIZE, aa="best", **shot).pixels for shot in shots]
    store(np.hstack(cells), "parts")


if __name__ == "__main__":
    (DOCS / "gallery.md").write_text(gallery(), "utf-8")
    shader_steps()
    banner()
    walk()
    parts()
