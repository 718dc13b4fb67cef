"""Every command, format, style and Python call, and the window, on models that nothing was tuned on.

python -m benchmarks.wide [--cpu] [--only MODEL] [--row WORD]
"""

import argparse
import multiprocessing
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.measure import attempt, row, table

PATIENCE = 30  # seconds, after which a command is stopped
MODELS = "tiny.stl", "usual.obj", "large.obj", "parts.glb", "textures.glb", "scan.ply"
VIEWS = " ".join(f"--view {azimuth},20" for azimuth in range(0, 360, 60))
COMMANDS = {
    "info": "info {} --json",
    "PNG": "render {} -o a.png",
    "JPEG": "render {} -o a.jpg",
    "WebP": "render {} -o a.webp",
    "poster, 8000×6000": "render {} --size 8000x6000 -o a.png",
    "SVG, toon": "render {} -o a.svg",
    "PDF, patent": "render {} --style patent -o a.pdf",
    "PDF, sheet": "render {} --style patent --sheet -o a.pdf",
    "section": "render {} --section x -o a.png",
    "exploded": "render {} --explode 1 -o a.png",
    "manual": "manual {} -o a.pdf",
    "GIF, 16 frames": "render {} --frames 16 -o a.gif",
    "WebP, 16 frames": "render {} --frames 16 -o a.webp",
    "MP4, 16 frames": "render {} --frames 16 -o a.mp4",
    "contact sheet, 6 views": f"render {{}} {VIEWS} --contact -o a.png",
    "batch, 6 views": f"render {{}} {VIEWS} --size 512x512 -o {{view}}.png",
}
OF_PARTS = ("exploded", "manual")  # these are for the model that has parts
WITHOUT_MODEL = "--help", "styles", "info", "filter photo.jpg --style watercolor -o a.png"

Clock = Callable[[], float]


def make_models(folder: Path) -> None:
    import numpy as np
    import trimesh
    from PIL import Image
    from trimesh import creation, visual

    chance = np.random.default_rng(1)

    def ring(rows: int) -> trimesh.Trimesh:
        """A twisted, lobed ring of 6 rows² triangles."""
        mesh = creation.torus(1, 0.4, 3 * rows, rows)
        x, y, z = mesh.vertices.T
        around, across = np.arctan2(y, x), np.arctan2(z, np.hypot(x, y) - 1)
        outward = np.c_[np.cos(across) * np.cos(around), np.cos(across) * np.sin(around), np.sin(across)]
        mesh.vertices += outward * 0.12 * np.sin(3 * across + 5 * around)[:, None]
        return mesh

    def picture(width: int, height: int) -> Image.Image:
        """Soft patches under a fine grain."""
        patches = Image.fromarray(chance.integers(0, 240, (12, 16, 3), np.uint8)).resize((width, height))
        return Image.fromarray(np.asarray(patches) + chance.integers(0, 12, (height, width, 1), np.uint8))

    creation.annulus(0.5, 1, 0.6, sections=6).export(folder / "tiny.stl")
    ring(90).export(folder / "usual.obj", include_normals=False)
    ring(285).export(folder / "large.obj", include_normals=False)

    parts = trimesh.Scene(creation.box((20, 0.4, 10)))
    for x, z in np.ndindex(20, 10):  # a pin through a washer, and no two pins alike
        pin, washer = creation.cylinder(0.15, 1 + chance.random()), creation.annulus(0.16, 0.35, 0.1)
        for mesh, height in (pin, pin.extents[2] / 2), (washer, 0.05):
            mesh.apply_translation((x - 9.5, z - 4.5, 0.2 + height))
            parts.add_geometry(mesh.apply_transform(np.eye(4)[[0, 2, 1, 3]]))
    parts.export(folder / "parts.glb", include_normals=False)

    textures = trimesh.Scene()
    for number in range(3):
        picture(4096, 4096).save(folder / "skin.jpg")
        mesh = ring(30).apply_translation((2 * number, 0, -number))
        skin = visual.material.PBRMaterial(baseColorTexture=Image.open(folder / "skin.jpg"))
        mesh.visual = visual.TextureVisuals(mesh.vertices[:, :2] / 3, material=skin)
        textures.add_geometry(mesh)
    textures.export(folder / "textures.glb", include_normals=False)

    scan = ring(160)
    scan.vertices += chance.normal(0, 0.002, scan.vertices.shape)
    scan.update_faces(chance.random(len(scan.faces)) > 0.001)
    scan.visual = visual.ColorVisuals(vertex_colors=(scan.vertices * 50 + 160).astype(np.uint8))
    scan.export(folder / "scan.ply", vertex_normal=False)
    picture(2000, 1500).save(folder / "photo.jpg")


def command(words: list[str], folder: Path, cpu: bool) -> tuple[str, float]:
    """Its seconds, and its peak memory. With no words, those of Python doing nothing."""
    program = "from npr_viewer.cli.main import run; run()" if words else ""
    result = attempt([sys.executable, "-c", program, *words], folder=folder, limit=PATIENCE)
    if result.failure:
        print(result.failure, file=sys.stderr)
        return f"over {PATIENCE}" if result.seconds > PATIENCE else "failed", result.megabytes
    return f"{result.cpu_seconds if cpu else result.seconds:.2f}", result.megabytes


def calls(path: Path, clock: Clock) -> dict[str, str]:
    import npr_viewer as npr
    from npr_viewer.settings.catalogue import style_names

    def timed(function: Callable[..., object], *arguments: Any, **options: Any) -> float:
        start = clock()
        function(*arguments, **options)
        return clock() - start

    npr.maps("sphere")  # pays for the imports and the context
    start, scene = clock(), npr.load(path)
    seconds = {
        "`load`": clock() - start,
        "`render`": timed(npr.render, scene),
        "`render`, again": timed(npr.render, scene, view="iso"),
        "`maps`": timed(npr.maps, scene),
        "`draw`, line-art": timed(npr.draw, scene, "line-art"),
    }
    styles = {style: timed(npr.render, scene, style, size=(640, 480)) for style in style_names()}
    slowest = max(styles, key=styles.__getitem__)
    return {
        "triangles": f"{sum(len(part.mesh.faces) for part in scene.parts):,}",
        **{name: f"{value:.2f}" for name, value in seconds.items()},
        "middle style, 640×480": f"{median(styles.values()):.2f}",
        "slowest style": f"{slowest} {styles[slowest]:.2f}",
    }


def in_window(path: Path, _: Clock) -> dict[str, str]:
    from benchmarks import window
    from npr_viewer.app.input.events import TextEvent
    from npr_viewer.app.window import App

    with window.display():
        first = window.first_frame(path)
        with App([path], "toon", {"size": window.SIZE}) as app:
            window.finish(app)
            switch = median(window.answer(app, TextEvent(digit)) for digit in "134562")
    return {"window, first frame": f"{first:.2f}", "window, style switch": f"{switch:.2f}"}


def apart(function: Callable[..., Any], *arguments: Any) -> Any:
    """In a process of its own, so that no model's times gain from the caches of the one before."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def column(path: Path, cpu: bool, wanted: str) -> dict[str, str]:
    clock = time.process_time if cpu else time.perf_counter
    cells = apart(calls, path, clock) if wanted in "python" else {}
    peaks = {}
    for name, line in COMMANDS.items():
        if wanted in name.lower():
            cells[name] = ""
            if name not in OF_PARTS or path.stem == "parts":
                cells[name], peaks[name] = command(line.replace("{}", path.name).split(), path.parent, cpu)
    if peaks:
        most = max(peaks, key=peaks.__getitem__)
        cells["most memory, MB"] = f"{most.partition(',')[0]} {peaks[most]:.0f}"
    return cells | (apart(in_window, path, clock) if wanted in "window" else {})


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.wide", description=__doc__)
    parser.add_argument("--cpu", action="store_true", help="count processor time, but for the window")
    parser.add_argument("--only", action="append", choices=MODELS)
    parser.add_argument("--row", default="", metavar="WORD", help="such as gif, python or window")
    options = parser.parse_args()
    models = options.only or MODELS
    with tempfile.TemporaryDirectory() as name:
        make_models(folder := Path(name))
        columns = [column(folder / model, options.cpu, options.row.lower()) for model in models]
        table("Seconds, from one run; pictures are 1600×1200 and animations 800×600", "work", *models)
        for work in columns[0]:
            row(work, *(cells[work] for cells in columns))
        others = {line: command(line.split(), folder, options.cpu)[0] for line in ("", *WITHOUT_MODEL)}
        print("\n" + "; ".join(f"`{(line or 'python').split()[0]}` {s}" for line, s in others.items()))


if __name__ == "__main__":
    main()
