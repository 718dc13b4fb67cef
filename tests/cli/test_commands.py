import json
import os
import re
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import numpy as np
import pytest
from batch.setting import SMALL, pixels, pyramid, start

import npr_viewer as npr
from npr_viewer.cli import usage
from npr_viewer.cli.parser import Parser, parse
from npr_viewer.cli.usage import COMMANDS, EXAMPLES
from npr_viewer.settings.catalogue import PRESETS, style_names
from npr_viewer.settings.styles import resolve
from npr_viewer.settings.tree import OPTIONS, flag

ROOT = Path(__file__).parents[2]


def test_version(command):
    assert command("--version") == (0, f"npr-viewer {npr.__version__}\n", "")


def test_help_names_every_command_and_option(command):
    status, text, _ = command("--help")
    assert status == 0 and all(f"npr-viewer {name}" in text for name in COMMANDS)
    assert set(re.findall(r"--[\w-]+", usage.OPTIONS)) == set(Parser(None).options) | {"--help"}
    assert command("teapot", "-h") == (0, text, "")
    text = command("render", "--help")[1]
    assert all(flag(option) in text for option in [*OPTIONS, "resume", "contact", "scheduler", "workers"])


def test_filter_offers_only_what_applies(command):
    text = command("filter", "--help")[1]
    offered = "help", "version", "output", "style", "size", "line-width", "background", "set"
    assert "IMAGE" in text and "MODEL" not in text and set(re.findall(r"--([\w-]+)", text)) == set(offered)


def test_the_examples_in_the_help_are_valid():
    for line in EXAMPLES.splitlines():
        arguments = parse(shlex.split(line)[1:])
        assert arguments.models and resolve(arguments.style.replace("all", "toon"), arguments.changes)


def test_the_manual_names_every_option():
    text = (ROOT / "docs" / "command.md").read_text("utf-8")
    assert [option for option in OPTIONS if f"`{flag(option)}" not in text] == []


def test_a_plan_without_an_explosion_is_not_passed_over_in_silence(command):
    status, _, errors = command("render", "house", *SMALL, "--plan", "plan.json", "-o", "a.png")
    assert status == 0 and "add --explode 1" in errors
    with pytest.warns(UserWarning, match="--explode 1"):
        npr.render("house", size=(8, 8), plan="plan.json")


def test_styles(command):
    listed = json.loads(command("styles", "--json")[1])
    assert sorted(style["name"] for style in listed) == sorted(style_names()) and all(
        s["about"] for s in listed
    )
    assert all(
        tomllib.loads(Path(PRESETS, f"{s['name']}.toml").read_text("utf-8"))["about"] == s["about"]
        for s in listed
    )
    assert [line.split()[0] for line in command("styles")[1].splitlines()] == [s["name"] for s in listed]


def test_info_of_a_model(command):
    pyramid("a.obj", 3)
    facts = json.loads(command("info", "a.obj", "--json")[1])
    assert (facts["triangles"], facts["size"], facts["up"]) == (6, [2, 3, 2], "y")
    assert facts["area"] == pytest.approx(4 + 4 * 10**0.5)
    assert "size        2 x 3 x 2\n" in command("info", "a.obj")[1]


def test_info_of_the_driver(command):
    assert json.loads(command("info", "--json")[1])["max_texture"] >= 1024


def test_render_gives_the_pixels_that_python_does(command):
    words = "--view", "-30,20", "--light", "eye", "--light", "40,0", "--set", "toon.bands=2", "--ortho"
    assert command("render", *SMALL, "house", *words, "-o", "new/folder/a.png") == (0, "", "")
    options = {"view": (-30, 20), "light": ["eye", (40, 0)], "set": {"toon.bands": 2}, "ortho": True}
    assert np.array_equal(pixels("new/folder/a.png"), npr.render("house", size=(48, 36), **options).pixels)


@pytest.mark.parametrize(
    ("line", "spared"),
    [
        ("--version", "numpy argparse typing npr_viewer.settings"),
        ("--help", "numpy argparse typing npr_viewer.settings"),
        ("styles", "numpy argparse typing tomllib npr_viewer.settings.tree"),
        ("render --help", "numpy moderngl argcomplete"),
        (
            "render house --size 8x8 -o a.png",
            "PIL tqdm argcomplete concurrent.futures npr_viewer.batch.request",
        ),
    ],
)
def test_a_command_imports_only_what_it_uses(tmp_path, line, spared):
    code = (
        "import sys; from npr_viewer.cli.main import main; assert not main(sys.argv[1:]); print(*sys.modules)"
    )
    done = subprocess.run(
        [sys.executable, "-c", code, *line.split()], cwd=tmp_path, capture_output=True, check=True
    )
    loaded = done.stdout.decode().splitlines()[-1].split()
    assert "npr_viewer.errors" in loaded and not set(spared.split()) & set(loaded)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("ren", {"render"}),
        ("render tea", {"teapot", "tea.obj"}),
        ("render teapot --sty", {"--style"}),
        ("render teapot --style goo", {"gooch"}),
        ("render teapot --view f", {"front"}),
        ("--set toon.ban", {"toon.bands="}),
        ("styles --j", {"--json"}),
    ],
)
def test_completion(tmp_path, line, expected):
    pyramid(tmp_path / "tea.obj"), (tmp_path / "tea.txt").touch()
    line, answer = f"npr-viewer {line}", tmp_path / "answer"
    asking = {"_ARGCOMPLETE": "1", "COMP_LINE": line, "COMP_POINT": str(len(line))}
    asking["_ARGCOMPLETE_STDOUT_FILENAME"] = str(answer)
    assert start(env=os.environ | asking, cwd=tmp_path).communicate()[1] == ""
    assert set(answer.read_text().split()) == expected


def test_the_completion_script_names_the_command(command):
    status, script, _ = command("--completion", "bash")
    assert status == 0 and re.search(r"complete .* npr-viewer", script)


def test_a_deferred_module_runs_once_it_is_used_even_from_several_threads():
    code = """
import sys
from npr_viewer.cli.deferring import defer_unused_modules
defer_unused_modules()
import numpy, pickle
assert "_pickle" not in sys.modules and "numpy._typing._array_like" not in sys.modules
from concurrent.futures import ThreadPoolExecutor
assert list(ThreadPoolExecutor(8).map(lambda n: pickle.loads(pickle.dumps(n)), range(8))) == list(range(8))
from numpy.typing import NDArray
assert "NDArray" in repr(NDArray) or "ndarray" in repr(NDArray), NDArray
"""
    subprocess.run([sys.executable, "-c", code], check=True)
