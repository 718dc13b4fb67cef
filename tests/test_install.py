"""A wheel holds everything, and works outside the checkout."""

import os
import shutil
import subprocess
import sys
import sysconfig
from importlib import metadata
from pathlib import Path

import grimp
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from PIL import Image

ROOT = Path(__file__).parent.parent
HOMES = {"npr_viewer": "npr_viewer", "shaders": "npr_viewer/shaders", "models": "npr_viewer/models"}


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The folder that a newly built wheel is installed in."""
    source, wheels, site = (tmp_path_factory.mktemp(name) for name in ("source", "wheels", "site"))
    for folder in HOMES:  # a copy, as building leaves files behind
        shutil.copytree(ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__", ".*"))
    for name in "pyproject.toml", "README.md", "LICENSE":
        shutil.copy(ROOT / name, source)
    pip, alone = [sys.executable, "-m", "pip", "-q"], ["--no-deps", "--no-index"]
    subprocess.run([*pip, "wheel", *alone, "--no-build-isolation", "-w", wheels, source], check=True)
    subprocess.run([*pip, "install", *alone, "--no-compile", "-t", site, *wheels.iterdir()], check=True)
    return site, source


def test_the_wheel_holds_every_file(installed):
    site, source = installed
    files = [
        Path(home, path.relative_to(source / own))
        for own, home in HOMES.items()
        for path in (source / own).rglob("*")
    ]
    assert [file for file in files if not (site / file).exists()] == []


def test_the_installed_command_renders_outside_the_checkout(installed, tmp_path):
    site, _ = installed
    # -S keeps the checkout's editable install out of reach, and leaves the libraries.
    path = os.pathsep.join([str(site), sysconfig.get_path("purelib"), sysconfig.get_path("platlib")])
    program = next((site / "bin").glob("npr-viewer*"))
    words = "render", "teapot", "--style", "technical", "--size", "160x120", "-o", "teapot.png"
    subprocess.run(
        [sys.executable, "-S", program, *words],
        env=os.environ | {"PYTHONPATH": path},
        cwd=tmp_path,
        check=True,
    )
    with Image.open(tmp_path / "teapot.png") as image:
        assert image.size == (160, 120) and len(image.getcolors(160 * 120)) > 100


def test_every_library_that_is_imported_is_a_requirement(installed):
    (about,) = metadata.distributions(path=[str(installed[0])])
    requirements = [Requirement(line) for line in about.requires]
    declared = {canonicalize_name(each.name) for each in requirements if '"dev"' not in str(each.marker)}
    graph = grimp.build_graph("npr_viewer", include_external_packages=True, cache_dir=None)
    # The bundled models are made beforehand, with a developer's tools.
    product = [name for name in graph.modules if not name.startswith("npr_viewer.models")]
    imported = set().union(*map(graph.find_modules_directly_imported_by, product))
    libraries = {name.partition(".")[0] for name in imported} - {"npr_viewer", *sys.stdlib_module_names}
    providers = metadata.packages_distributions()
    assert [
        name for name in libraries if not declared & set(map(canonicalize_name, providers.get(name, [])))
    ] == []
