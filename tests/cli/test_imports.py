"""A short command's time is mostly imports, so it may make none that it does not need."""

import subprocess
import sys

import pytest
from core import shapes

SLOW = {"scipy", "PIL", "shapely", "trimesh", "uharfbuzz", "numpy.ma", "numpy.random", "importlib.metadata"}
IDLE = {
    f"npr_viewer.{name}" for name in ("app", "assembly", "document", "notes", "gl.trace", "page.drafting")
}


def imported(folder, *words):
    """The modules that a command has run."""
    script = (
        "import os, sys; from npr_viewer.cli.main import run; leave = os._exit;"
        "deferred = lambda module: 'deferring' in repr(getattr(module, '__loader__', None));"
        "ran = lambda: [name for name, x in list(sys.modules.items()) if not deferred(x)];"
        "os._exit = lambda status: (print(*ran(), flush=True), leave(status)); run()"
    )
    shapes.write_obj(folder / "a.obj", shapes.ball())
    command = [sys.executable, "-c", script, "render", "a.obj", "--size", "64x48", *words]
    return set(subprocess.check_output(command, cwd=folder, text=True).split())


@pytest.mark.parametrize(
    ("words", "library"), [("-o a.png", "moderngl"), ("-o a.svg --style line-art", "npr_viewer.export.svg")]
)
def test_a_plain_file_imports_nothing_slow(tmp_path, words, library):
    modules = imported(tmp_path, *words.split())
    assert modules & {"moderngl", "npr_viewer.export.svg"} == {library}
    assert not modules & (SLOW | IDLE)


def test_scipy_runs_none_of_numpys_tools(tmp_path):
    modules = imported(tmp_path, "-o", "a.png", "--style", "hatch")
    assert "scipy.sparse" in modules and not modules & {"numpy.f2py", "numpy.testing"}
