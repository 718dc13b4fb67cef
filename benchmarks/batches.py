"""Many small models to PNG: the rate beside F3D looping in one process, and memory over a long batch.

Usage: python -m benchmarks.batches PYTHON_WITH_F3D
"""

import sys
import tempfile
from pathlib import Path

from benchmarks.measure import Command, Run, row, run, table

FEW, MANY, SIDE = 200, 2000, 512
NPR_VIEWER = Path(sys.executable).parent / "npr-viewer"

# One engine for all the models, from about our default view, with F3D's cheapest anti-aliasing.
# It frames the bounding box, so its models cover less of the picture than ours do.
F3D_LOOP = """
import pathlib, sys, f3d
f3d.Log.set_verbose_level(f3d.Log.QUIET)
engine = f3d.Engine.create_egl() if sys.platform == "linux" else f3d.Engine.create(offscreen=True)
engine.window.size = int(sys.argv[3]), int(sys.argv[3])
engine.options["render.effect.antialiasing.mode"] = "fxaa"
for path in sorted(pathlib.Path(sys.argv[1]).iterdir()):
    engine.scene.clear()
    engine.scene.add(str(path))
    engine.window.camera.state = f3d.CameraState((0.52, 0.41, 0.75), (0, 0, 0), (0, 1, 0), 30)
    engine.window.camera.reset_to_bounds(0.84)
    engine.window.render_to_image().save(f"{sys.argv[2]}/{path.stem}.png")
"""


def make_models(work: Path) -> None:
    """FEW models that all differ, of 320 to 5,120 triangles, as STL, PLY and OBJ; and MANY links to them."""
    import numpy as np
    import trimesh
    from trimesh import creation

    from npr_viewer.pipeline.library import bundled

    shapes = [trimesh.load_mesh(bundled()[name]) for name in ("bracket", "house")]
    shapes += [creation.torus(1, 0.4), creation.icosphere(4), creation.annulus(0.5, 1, 1, sections=40)]
    random = np.random.default_rng(0)
    for folder in "few", "many":
        (work / folder).mkdir()
    for index in range(FEW):
        shape, ending = shapes[index % len(shapes)], ("stl", "ply", "obj")[index % 3]
        path = work / "few" / f"{index:03}.{ending}"
        trimesh.Trimesh(shape.vertices * random.uniform(0.7, 1.3, 3), shape.faces).export(path)
        for copy in range(MANY // FEW):
            (work / "many" / f"{copy}{path.name}").hardlink_to(path)


def batch(command: Command, pictures: Path, count: int) -> Run:
    pictures.mkdir()
    cost = run(command)
    if len(list(pictures.glob("*.png"))) != count:
        raise SystemExit(f"{command[0]} did not write {count} pictures")
    return cost


def main(peer_python: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        make_models(work := Path(folder))

        def ours(models: str, pictures: str, count: int, *more: str) -> Run:
            options = "--size", f"{SIDE}x{SIDE}", "--up", "y", "-o", f"{work / pictures}/{{name}}.png", *more
            return batch([NPR_VIEWER, "render", work / models, *options], work / pictures, count)

        def report(name: str, count: int, cost: Run) -> None:
            rate = count / cost.seconds
            cells = [f"{cost.seconds:.1f}", f"{cost.cpu_seconds:.1f}", f"{rate:.1f}"]
            cells += f"{rate / (FEW / f3d.seconds):.1f}×", f"{cost.megabytes:.0f}"
            row(name, f"{count:,}", *cells)

        columns = "models", "s", "CPU s", "models a second", "speed", "MB a process"
        table("Many small models", f"{SIDE} px, whole process", *columns)
        f3d = batch([peer_python, "-c", F3D_LOOP, work / "few", work / "f3d", str(SIDE)], work / "f3d", FEW)
        report("F3D, in a loop", FEW, f3d)
        report("npr-viewer", FEW, ours("few", "short", FEW))
        report("npr-viewer, one worker", FEW, ours("few", "alone", FEW, "--workers", "1"))
        report("npr-viewer", MANY, ours("many", "long", MANY))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
