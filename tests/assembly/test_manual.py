import json
import subprocess
import sys

import numpy as np
import pytest
from assembly import assemblies as made
from assembly.assemblies import SETTINGS, block, rod, scene_of

from npr_viewer import progress
from npr_viewer.assembly.mechanics.bodies import bodies_of
from npr_viewer.assembly.planning.plans import plan_for
from npr_viewer.assembly.steps.step_views import step_views
from npr_viewer.cli.main import main
from npr_viewer.export.manual import Booklet
from npr_viewer.export.manual_figures import BLUE, QUIET
from npr_viewer.page.page import Fill, Raster, Strokes, Text
from npr_viewer.pipeline.library import load
from npr_viewer.settings.styles import resolve


def items(page, sort, layer=None):
    return [x for own in page.layers if layer in (None, own.name) for x in own.items if isinstance(x, sort)]


def words(page):
    return [item.text for item in items(page, Text)]


def pages_of(scene, **changes):
    settings = resolve("toon", changes)
    return list(Booklet(scene, plan_for(scene, settings), settings).pages())


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    path = tmp_path_factory.mktemp("plans") / "plan.json"
    assert main(["manual", "assembly", "-o", str(path)]) == 0
    return path.read_text("utf-8")


def passed_back(tmp_path, data):
    (tmp_path / "in.json").write_bytes(data if isinstance(data, bytes) else json.dumps(data).encode())
    status = main(
        ["manual", "assembly", "--plan", str(tmp_path / "in.json"), "-o", str(tmp_path / "out.json")]
    )
    assert (tmp_path / "out.json").exists() == (status == 0)
    return None if status else json.loads((tmp_path / "out.json").read_bytes())


def test_the_plan_file_keeps_its_contract(written):
    plan = json.loads(written)
    assert list(plan) == ["version", "parts", "steps"]
    assert [row["name"] for row in plan["parts"]] == [part.name for part in load("assembly").parts]
    assert sorted(part for step in plan["steps"] for part in step["parts"]) == list(range(len(plan["parts"])))
    for step in plan["steps"]:
        assert list(step)[:3] == ["parts", "direction", "blocked"]
        assert np.linalg.norm(step["direction"]) == pytest.approx(1)


def test_a_plan_saved_by_notepad_comes_back_the_same(written, tmp_path, capsys):
    assert passed_back(tmp_path, written.replace("\n", "\r\n").encode("utf-8-sig")) == json.loads(written)
    assert capsys.readouterr().err == ""


def test_an_edited_plan_is_followed_and_its_paths_are_checked(written, tmp_path, capsys):
    plan = json.loads(written)
    plan["steps"][-2:] = plan["steps"][:-3:-1]
    plan["steps"][-1]["direction"] = [-5 * x for x in plan["steps"][-1]["direction"]]
    plan["steps"][1]["blocked"] = True
    steps = passed_back(tmp_path, plan)["steps"]
    assert [step["parts"] for step in steps] == [step["parts"] for step in plan["steps"]]
    assert [step["blocked"] for step in steps] == [False] * (len(steps) - 1) + [True]
    assert np.linalg.norm(steps[-1]["direction"]) == pytest.approx(1)
    assert capsys.readouterr().err.count("no free path") == 1


def test_parts_that_a_plan_joins_in_one_step_are_put_together_first(tmp_path):
    scene, path = scene_of(made.box(np.random.default_rng(0))), tmp_path / "plan.json"
    steps = [{"parts": [1], "direction": [0, 0, 1]}, {"parts": [0, 2, 3, 4], "direction": [0, 0, -1]}]
    path.write_text(json.dumps({"steps": steps}))
    text = [word for page in pages_of(scene, plan=path) for word in words(page)]
    assert (
        text.index("Separately, start with box.")
        < text.index("2.4")
        < text.index("Fit what you built in step 2.4.")
    )


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (
            lambda plan: b"{\n  ,}",
            "not valid JSON: Expecting property name enclosed in double quotes at line 2",
        ),
        (lambda plan: b'{"\xe9": 1}', "UTF-8"),
        (lambda plan: [], 'needs a list of "steps"'),
        (lambda plan: plan | {"version": 2}, "version is 2"),
        (lambda plan: plan | {"parts": [{}]}, "the plan is for 1 parts, and assembly has 12"),
        (lambda plan: plan | {"steps": plan["steps"][1:]}, "part 0 (Base) is in no step"),
        (lambda plan: plan | {"steps": plan["steps"][:1] * 2}, "step 2: part 0 (Base) is already in step 1"),
        (lambda plan: {"steps": [{"parts": [12]}]}, "step 1: there is no part 12"),
        (lambda plan: {"steps": [{"parts": [True]}]}, "there is no part true"),
        (lambda plan: {"steps": [3]}, '"parts" must be a list'),
        (lambda plan: {"steps": [{"parts": [0], "direction": [0, 0, 0]}]}, "not all 0"),
        (lambda plan: {"steps": [{"parts": [0], "direction": [0, float("nan"), 1]}]}, "three numbers"),
    ],
)
def test_a_mistake_in_a_plan_gets_one_line(written, tmp_path, capsys, edit, message):
    assert passed_back(tmp_path, edit(json.loads(written))) is None
    (line,) = capsys.readouterr().err.splitlines()
    assert "in.json" in line
    assert message in line


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("teapot -o x.pdf", "--split"),
        ("assembly -o x.png", ".pdf or .json"),
        ("assembly --plan no.json -o x.pdf", "no.json"),
    ],
)
def test_a_command_that_cannot_work_says_why(tmp_path, monkeypatch, capsys, command, message):
    monkeypatch.chdir(tmp_path)
    assert main(["manual", *command.split()]) != 0
    assert message in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_a_manual_is_written_without_opengl(tmp_path):
    code = "import sys; sys.modules['moderngl'] = None; from npr_viewer.cli.main import run; run()"
    subprocess.run([sys.executable, "-c", code, "manual", "assembly", "-o", tmp_path / "m.pdf"], check=True)
    assert (tmp_path / "m.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize(("paper", "size"), [("none", (297, 210)), ("letter-portrait", (215.9, 279.4))])
def test_a_manual_has_a_cover_parts_and_steps_all_on_the_paper(paper, size):
    solids = {"Плита": block(60, 60, 5), "βίδα 1": rod(3, 5, 20, (15, 0)), "βίδα 2": rod(3, 5, 20, (-15, 0))}
    cover, parts, steps = pages_of(scene_of(solids), paper=paper)
    assert np.array(cover.size) * cover.pixel == pytest.approx(size)
    assert {"thing", "3 parts  ·  2 steps"} < set(words(cover))
    assert {"Плита", "1×", "βίδα", "2×"} < set(words(parts))
    assert {"Start with Плита.", "Fit 2 × βίδα."} < set(words(steps))
    assert {x.color for x in items(steps, Strokes, "lines") if len(x.lines)} == {BLUE, QUIET}
    assert len(items(steps, Fill, "arrows")) == 2
    assert items(steps, Fill, "shading")
    for page in (cover, parts, steps):
        points = np.vstack([x.lines.points for x in items(page, Strokes)])
        assert ((points > 0) & (points < page.size)).all()
        assert not items(page, Raster)


def test_the_view_turns_only_for_parts_that_would_be_hidden():
    scene = scene_of(made.flanges(np.random.default_rng(0)))
    plan = plan_for(scene, SETTINGS)
    views = {
        plan.listed[plan.numbers[x.step.parts[0]] - 1].name: x
        for x in step_views(bodies_of(scene), plan, (35, 24), "z")
    }
    assert [views[name].view for name in ("lower", "upper", "bolt")] == [(35, 24)] * 3
    assert views["washer"].view == views["nut"].view
    assert views["nut"].view[1] < 0
    for arrow in views["bolt"].arrows:
        assert arrow.start[2] > arrow.tip[2] > views["bolt"].trails[:, 1, 2].max()


@pytest.mark.parametrize("terminal", [True, False])
def test_progress_shows_on_a_terminal_alone(monkeypatch, capsys, terminal):
    monkeypatch.setattr(progress, "PATIENCE", 0)
    monkeypatch.setattr(progress, "REFRESH", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    plan_for(scene_of(made.box(np.random.default_rng(0))), SETTINGS)
    assert ("planning: 1 of 5" in capsys.readouterr().err) == terminal


def test_a_step_of_a_large_model_shows_the_base_and_the_parts_nearby(monkeypatch):
    monkeypatch.setattr("npr_viewer.assembly.steps.step_views.NEARBY", 0)
    pins = {f"pin {x}": rod(0.3, 0.5, 2 + x / 4, (2 * x - 9, 0)) for x in range(10)}
    scene = scene_of({"plate": block(22, 4, 1), **pins})
    bodies, built = bodies_of(scene), []
    for panel in step_views(bodies, plan_for(scene, SETTINGS), (30, 20), "z"):
        assert panel.partial == (len(built) > 6)
        if panel.partial:
            gaps = np.abs(bodies.centres[:, 0] - bodies.centres[panel.step.parts[0], 0])
            assert panel.placed[0] == 0
            assert sorted(gaps[panel.placed[1:]]) == pytest.approx(sorted(gaps[built[1:]])[:2])
        built += panel.step.parts
    assert len(built) == 11
    assert plan_for(scene, SETTINGS).contacts.touching[0, 1:].all()  # though the plate has no holes


def test_without_embreex_a_plan_is_refused_in_one_line_and_parts_can_still_be_picked(tmp_path):
    code = """import sys; sys.modules["embreex"] = None
import npr_viewer.assembly.pick
from npr_viewer.cli.main import main
sys.exit(main(sys.argv[1:]))"""
    words = [sys.executable, "-c", code, "manual", "assembly", "-o", str(tmp_path / "plan.json")]
    result = subprocess.run(words, capture_output=True, text=True)
    (line,) = result.stderr.splitlines()
    assert result.returncode == 1 and "needs the package embreex" in line
