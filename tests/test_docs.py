"""The examples in the README and the docs work, their links lead somewhere, and the reference is current."""

import re
import runpy
import shlex
from pathlib import Path

import pytest

from npr_viewer.cli.parser import parse
from npr_viewer.library import bundled
from npr_viewer.settings.styles import resolve

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(language):
    pattern = re.compile(rf"^ *```{language}\n(.*?)^ *```", re.MULTILINE | re.DOTALL)
    return [
        pytest.param(text, id=f"{page.name}-{number}")
        for page in PAGES
        for number, text in enumerate(pattern.findall(page.read_text("utf-8")), 1)
    ]


@pytest.mark.parametrize("block", blocks("sh"))
def test_commands(block, command, tmp_path):
    """Each is checked as written. It is then run, small and short, unless it opens a window."""
    for line in block.replace("\\\n", " ").splitlines():
        program, *words = shlex.split(line, comments=True) or [None]
        if program != "npr-viewer":
            continue
        arguments = parse(words)
        models = getattr(arguments, "models", [])
        if arguments.command is None or not all(
            model in bundled() or Path(model).exists() for model in models
        ):
            continue
        if arguments.command == "render":
            resolve(
                changes={key: value for key, value in arguments.changes.items() if key in ("size", "frames")}
            )
            words += ["--size", "160x120", *["--frames", "3"] * words[-1].endswith((".gif", ".mp4", ".webp"))]
        before = set(tmp_path.rglob("*"))
        status, out, err = command(*words)
        assert (status, err) == (0, ""), line
        assert out or set(tmp_path.rglob("*")) - before, line


@pytest.mark.parametrize("block", blocks("python"))
def test_python(block, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(block, {})


@pytest.mark.parametrize("block", blocks("toml"))
def test_settings_files(block, tmp_path):
    (tmp_path / "example.toml").write_text(block, "utf-8")
    assert resolve(tmp_path / "example.toml") != resolve()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r'(?:\]\(|src=")([^)#":]+)[)#"]', page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_settings_page_is_current():
    script = runpy.run_path(str(ROOT / "scripts" / "settings_page.py"))
    assert script["PAGE"].read_text("utf-8") == script["page"](), "run `make docs`"
