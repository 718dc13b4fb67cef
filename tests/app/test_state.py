"""The parts of the window that need no display."""

import shlex

import numpy as np
import pytest

import npr_viewer as npr
from npr_viewer.app.state import orbit
from npr_viewer.app.state.command import command, quoted_for_windows
from npr_viewer.app.state.lights import light_at, light_place
from npr_viewer.app.state.session import Session
from npr_viewer.app.viewport.resolution import LEVELS, DynamicResolution
from npr_viewer.cli.parser import parse
from npr_viewer.pipeline.stage import stage
from npr_viewer.scene.savings.level_of_detail import coarsened, triangles
from npr_viewer.settings.changes import changed
from npr_viewer.settings.styles import resolve, style_names, to_toml


def parsed(line):
    arguments = parse(shlex.split(line)[1:])
    return arguments.models, resolve(arguments.style, arguments.changes)


@pytest.mark.parametrize("style", style_names())
def test_the_command_holds_every_setting(style):
    shot = {"light": "eye;-20,5", "view": "-30,-2", "section": "z=-1e-7", "model.hide": "1,2", "ortho": True}
    settings = resolve(style, shot | {"background": "transparent", "drafting.title": "it's $HOME"})
    assert parsed(command("-a b's.stl", "toon", settings, "out.png")) == (["./-a b's.stl"], settings)


def test_the_command_is_quoted_for_windows():
    words = ["-o", r"C:\a\b.png", "#ff0000", "eye;0,5", "--view=-1.5,2", "a&b", "my folder\\", 'a"b', ""]
    expected = r'''-o C:\a\b.png "#ff0000" "eye;0,5" "--view=-1.5,2" "a&b" "my folder\\" "a""b" ""'''
    assert " ".join(map(quoted_for_windows, words)) == expected


def test_the_command_can_undo_a_settings_file(tmp_path):
    path = tmp_path / "my look.toml"
    path.write_text(to_toml(resolve("cel", {"ortho": True, "model.hide": [1], "color": "red", "zoom": 2})))
    assert parsed(command("teapot", path, resolve("cel"), "out.png"))[1] == resolve("cel")


def test_ink_follows_the_background_unless_it_is_chosen():
    session = Session("line-art", {"aa": "fast"})
    session.change({"background": "black"})
    assert session.settings == resolve("line-art", {"background": "black"})
    session.change({"outline.color": "black"})
    assert parsed(command("teapot", "line-art", session.settings, "out.png"))[1] == session.settings


def test_options_and_the_shot_carry_over_and_adjustments_stay_with_their_style():
    session = Session("toon", {"color": "red", "shading.model": "cel"})
    session.change({"view": "top", "background": "black"})
    adjusted = session.settings
    session.pick_style("gooch")
    assert session.settings == resolve("gooch", {"color": "red", "view": "top", "aa": "best"})
    session.pick_style("toon")
    assert session.settings == adjusted


@pytest.mark.parametrize(("size", "far"), [(1e-6, 0), (1, 0), (1e4, 1e9)])
@pytest.mark.parametrize("ortho", [False, True])
def test_orbiting_holds_the_scale_and_the_target(size, far, ortho):
    corners = np.array([[0, 0, 0], [5, 0, 0], [0, 1, 0], [0, 0, 2]]) * size + far
    scene = npr.load((corners, np.array([[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]])))
    settings = resolve("toon", {"ortho": ortho})
    first = stage(scene, settings).camera
    for right, down in np.random.default_rng(0).uniform(-200, 200, (50, 2)).tolist():
        settings = changed(settings, orbit.orbit(scene, settings, right, down))
        camera = stage(scene, settings).camera
        assert camera.scale == pytest.approx(first.scale, rel=1e-3)
        assert camera.project(first.target)[:2] == pytest.approx((800, 600), abs=0.2)


def test_a_light_is_where_it_was_dragged():
    assert [light_at(*place) for place in ((0, 0), (1, 0), (0, 0.5))] == [[0, 0], [90, 0], [0, 45]]
    assert light_place(light_at(-0.4, 1.2)) == pytest.approx((-0.4, 1.2), abs=0.02)


def test_a_coarse_model_has_fewer_triangles_and_the_same_shape():
    u, v = (axis.ravel() for axis in np.mgrid[0 : np.pi : 200j, 0 : 2 * np.pi : 200j])
    corner = np.arange(200 * 200).reshape(200, 200)[:-1, :-1].reshape(-1, 1)
    faces = (corner + np.array([0, 200, 1, 1, 200, 201])).reshape(-1, 3)
    scene = npr.load((np.column_stack([np.sin(u) * np.cos(v), np.sin(u) * np.sin(v), np.cos(u)]), faces))
    coarse = coarsened(scene, 5000, 35)
    assert 3000 < triangles(coarse) < 10_000
    points = coarse.parts[0].mesh.positions @ coarse.parts[0].matrix[:3, :3].T
    assert np.linalg.norm(points, axis=1) == pytest.approx(1, abs=0.01)
    assert coarsened(scene, 60_000, 35) is None


def levels_over(resolution, seconds_at, frames):
    """The level of each frame, on a driver whose frame time depends on it."""
    levels = []
    for _ in range(frames):
        levels.append(resolution.level)
        resolution.took(seconds_at(resolution.level))
    return levels


def test_one_slow_frame_costs_no_resolution():
    resolution = DynamicResolution(0.025, True)
    for seconds in (1, 0.001, 1, 0.001):
        resolution.took(seconds)
    assert resolution.level == (1, False)


def test_resolution_gives_way_before_the_mesh_does():
    levels = levels_over(DynamicResolution(0.025, True), lambda level: 0.03, 20)
    assert (
        list(dict.fromkeys(levels)) == list(LEVELS) and [level.coarse for level in LEVELS[:-1]] == [False] * 3
    )
    assert not levels_over(DynamicResolution(0.025, False), lambda level: 1, 20)[-1].coarse


@pytest.mark.parametrize("quick", [0.001, 1 / 60], ids=["unsynchronised", "waiting for the display"])
def test_resolution_recovers_to_the_full_picture(quick):
    resolution = DynamicResolution(0.025, True)
    assert levels_over(resolution, lambda level: 1, 10)[-1] == LEVELS[-1]
    assert levels_over(resolution, lambda level: quick, 40)[-10:] == [(1, False)] * 10


def test_resolution_settles_on_the_best_level_that_keeps_up():
    levels = levels_over(
        DynamicResolution(0.025, True), lambda level: max(0.04 * level.resolution**2, 1 / 60), 2000
    )
    assert levels.count((0.7, False)) > 0.98 * len(levels)
