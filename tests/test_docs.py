"""The examples in the README and the docs work, their links lead somewhere, and the reference is current."""

import re
import runpy
import shlex
from pathlib import Path

import pytest
import trimesh
from batch.setting import files, private_record, pyramid  # noqa: F401
from PIL import Image
from readers.test_ifc import house

import npr_viewer as npr
from npr_viewer.cli.parser import parse
from npr_viewer.cli.usage import EXAMPLES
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


def other_commands():
    """Those in running text, in tables, in blocks of other kinds and in the help; but not their synopses."""
    text = "\n".join(page.read_text("utf-8") for page in PAGES)
    text = re.sub(r"```sh\n.*?```", "", text, flags=re.DOTALL)
    lines = re.findall(r"(?:`|\$\()(npr-viewer(?: [^`|\\)\n]*)?)", text)
    for block in re.findall(r"```(?:console|text)\n(.*?)```", text, re.DOTALL):
        lines += re.findall(r"^(?:\$ )?(npr-viewer.*)", block, re.MULTILINE)
    run_already = {line for block in blocks("sh") for line in block.values[0].splitlines()}
    lines = {line.strip() for line in lines + EXAMPLES.splitlines()} - run_already
    return sorted(line for line in lines if not re.search(r"\[|\b(MODEL|IMAGE|DOCUMENT|OUT)\b", line))


def with_option(words, flag, value):
    """In place of the line's own value, if it has one."""
    at = words.index(flag) if flag in words else len(words)
    return [*words[:at], flag, value, *words[at + 2 :]]


@pytest.fixture
def run(command, tmp_path, monkeypatch):
    """Checks a line as written, and runs it small and short. A window's picture is drawn without one."""

    def window(models, style, changes):
        print([npr.render(model, style, set=changes) for model in models])

    def run(line):
        program, *words = shlex.split(line, comments=True) or [None]
        if program != "npr-viewer":
            return
        if "--completion" not in words:
            arguments = parse(words)
            resolve(changes={k: v for k, v in arguments.changes.items() if k in ("size", "frames")})
            if getattr(arguments, "scheduler", None):  # its address is a reader's; tests/batch has a cluster
                return
            if arguments.command is None:
                monkeypatch.setattr("npr_viewer.app.window.open_window", window)
            if arguments.command in (None, "render"):
                words = with_option(words, "--size", "160x120")
            if (getattr(arguments, "output", None) or "").endswith((".gif", ".mp4", ".webp")):
                words = with_option(words, "--frames", "3")
        before = files(tmp_path)
        status, out, err = command(*words)
        assert (status, err) == (0, ""), line
        assert out or files(tmp_path) != before, line

    return run


@pytest.mark.parametrize("block", blocks("sh"))
def test_commands(block, run):
    for line in block.replace("\\\n", " ").splitlines():
        run(line)


@pytest.mark.parametrize("line", other_commands())
def test_other_commands(line, run):
    """These may name a reader's own files."""
    pyramid("bunny.obj"), pyramid("models/a.obj"), trimesh.creation.box().export("part.stl")
    Image.radial_gradient("L").resize((64, 48)).save("photo.jpg")
    Path("house.ifc").write_text(house().text())
    Path("my.glsl").write_text("vec3 shade(Surface s) { return vec3(1, 0, 0); }")
    run(line)


@pytest.mark.parametrize("block", blocks("python"))
def test_python(block, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(block, {})


@pytest.mark.parametrize("block", blocks("toml"))
def test_settings_files_and_documents(block, tmp_path):
    (tmp_path / "example.toml").write_text(block, "utf-8")
    if re.search(r"^\[\[(figures|sheets|manuals)]]", block, re.MULTILINE):
        assert npr.build(tmp_path / "example.toml").written
    else:
        assert resolve(tmp_path / "example.toml") != resolve()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r'(?:\]\(|src=")([^)#":]+)[)#"]', page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def anchors(page):
    text = re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)
    headings = re.findall(r"^#+ (.*)", text, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_headings(page):
    links = re.findall(r"\]\(([^)#:]*)#([^)]+)\)", page.read_text("utf-8"))
    assert [(name, at) for name, at in links if at not in anchors(page.parent / (name or page.name))] == []


def test_the_settings_page_is_current():
    script = runpy.run_path(str(ROOT / "scripts" / "settings_page.py"))
    assert script["PAGE"].read_text("utf-8") == script["page"](), "run `make docs`"
