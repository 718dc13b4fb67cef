"""Selecting parts in the picture and in the tree, and what can be done with them."""

import shlex
from pathlib import Path

import numpy as np
import pytest
import trimesh
from core.looking import extent
from core.shapes import box, mesh
from PIL import Image

from npr_viewer.app.state import naming
from npr_viewer.app.ui import tree
from npr_viewer.app.viewport.selection import SELECTED
from npr_viewer.cli.main import main
from npr_viewer.scene.scene import Group, Part, Scene
from npr_viewer.settings.changes import changed
from npr_viewer.settings.parts import Rule
from npr_viewer.settings.styles import resolve

FRONT = {"view": "front", "ortho": True, "aa": "off", "outline": "none"}
INK = np.rint(255 * np.array(SELECTED))


def export(**places):
    """Unit cubes in a row, by name."""
    scene = trimesh.Scene()
    for name, x in places.items():
        scene.add_geometry(trimesh.creation.box().apply_translation((x, 0, 0)), name, name)
    scene.export("row.glb")
    return "row.glb"


def pixel(user, point):
    staging = user.app.ui.staging
    return staging.camera.project((staging.instances.from_file @ (*point, 1))[:3])[:2]


def click(user, x, held=""):
    line = "mousemove {:.0f} {:.0f} click 1".format(*pixel(user, (x, 0, 0)))
    user.do(f"keydown {held} {line} keyup {held}" if held else line)


def click_row(user, index, x=150, held=""):
    left, top = user.places["rows"][0]
    line = f"mousemove {left + x:.0f} {top + (index + 0.5) * tree.ROW:.0f} click 1"
    user.do(f"keydown {held} {line} keyup {held}" if held else line)


def names(user):
    return {user.viewer.loaded.scene.parts[part].name for part in user.viewer.selected}


def test_a_selection_is_outlined_on_the_screen_and_in_no_file(window):
    user = window(export(cover=-2, gear=0, shaft=2), **FRONT)
    plain = user.picture()
    user.do("key F12")
    click(user, -2)
    click(user, 2, "shift")
    assert names(user) == {"cover", "shaft"}
    click(user, -2, "shift")
    shown = user.picture()
    inked = (shown == INK).all(axis=2)
    inked[:100] = inked[340:] = False
    corners = np.r_[pixel(user, (1.5, 0.5, 0)), pixel(user, (2.5, -0.5, 0))]
    assert extent(inked) == pytest.approx(corners + np.array([-2, -2, 2, 2]), abs=1)
    assert not inked[240, int(corners[0]) + 2 : int(corners[2]) - 2].any()
    user.do("key F12")
    assert np.array_equal(Image.open("row-toon.png"), Image.open("row-toon-2.png"))
    user.do("key Escape")
    assert np.array_equal(user.picture()[100:], plain[100:]) and not user.app.screen.closing


def test_the_settings_and_the_command_name_parts_and_outlast_a_new_export(window, capsys):
    user = window(export(cover=-2, gear=0, shaft=2), size="500x480", **FRONT)
    click(user, -2)
    user.press("Hide")
    click(user, 0)
    user.do("key g")
    click(user, 2)
    user.do("key l")
    model = user.settings.model
    assert (model.hide, model.ghost, model.highlight) == (("cover",), ("gear",), ("shaft",))
    user.do("key c F12")
    words = shlex.split(capsys.readouterr().out)
    assert words[words.index("--hide") + 1] == "cover" and main([*words[1:-1], "again.png"]) == 0
    assert np.array_equal(Image.open("again.png"), Image.open("row-toon.png"))

    export(washer=4, shaft=2, cover=-2)
    user.until(lambda: user.viewer.loaded.scene.parts[0].name != "cover")
    assert names(user) == {"shaft"} and "no longer has 'gear'" in user.news
    assert (user.settings.model.hide, user.settings.model.ghost) == (("cover",), ())

    user.viewer.session.change({"section": "x=-2"})
    user.do("key a i")
    assert user.settings.drafting.section is None
    assert (user.settings.model.only, user.settings.model.hide) == (("shaft",), ())
    assert pixel(user, (2, 0, 0)) == pytest.approx((250, 240), abs=1)
    user.do("key i")
    assert user.settings.model.only == ()


def test_a_selection_is_given_a_look_that_is_saved_by_name(window):
    user = window(export(cover=-2, gear=0), size="500x640", **FRONT)
    click(user, 0)
    user.press("Look…")
    (left, top), _ = user.places["##number"].astype(int)  # of the line's weight, five rows under the colour
    user.do(f"mousemove {left + 100} {top - 5 * 29 + 10} click 1")
    user.enter("#00ff00")
    user.drag((left + 40, top + 10), (left + 400, top + 10))
    assert user.settings.rules == (Rule(("gear",), (("color", (0, 1, 0, 1)), ("line_weight", 5))),)
    x, y = pixel(user, (0, 0, 0)).astype(int)
    red, green, blue = user.picture()[y, x]
    assert green > 100 and red == blue == 0
    user.app.ui.saver.save_settings(Path("mine.toml"))
    assert resolve("mine.toml") == user.settings
    user.do("key ctrl+z ctrl+z")
    assert user.settings.rules == ()


@pytest.fixture(scope="module")
def crowd():
    """100 shelves of 100 parts each, in a square."""
    cube, parts = mesh(box()), []
    for row in range(100):
        shelf = Group(f"shelf {row}")
        for column in range(100):
            place = np.eye(4)
            place[:2, 3] = 2 * column, 2 * row
            parts.append(Part(f"bolt {row}-{column}", cube, place, shelf))
    return Scene(tuple(parts))


def test_a_tree_of_ten_thousand_parts_scrolls_to_the_picked_one_and_is_searched(window, crowd, monkeypatch):
    looks, look = [], tree.PartsTree._look
    monkeypatch.setattr(tree.PartsTree, "_look", lambda *given: looks.append(1) or look(*given))
    user = window(crowd, **FRONT)
    user.press("Parts")
    user.do("mousemove {:.0f} {:.0f} click 1".format(*pixel(user, (140, 120, 0))))
    user.do("key F5")
    rows = tree.rows_of(user.viewer.loaded.scene)
    assert names(user) == {"bolt 60-70"} and len(rows.rows) == 200
    index = [row.node.name for row in rows.rows].index("bolt 60-70")
    assert 160 < user.places["rows"][0, 1] + index * tree.ROW < 480
    click_row(user, index - 2, held="shift")
    assert names(user) == {"bolt 60-68", "bolt 60-69", "bolt 60-70"}
    user.do("key Up")
    assert user.viewer.selected == set(range(6000, 6100))

    user.do("key ctrl+f")
    user.do("type --delay 5", "LT 7-9")  # typed letters are not keys
    assert [row.node.name for row in rows.rows] == ["shelf 7", *(f"bolt 7-{n}" for n in (9, *range(90, 100)))]
    user.do("key Return")
    assert len(user.viewer.selected) == 11
    click_row(user, 0)
    click_row(user, 1, held="ctrl")
    assert len(user.viewer.selected) == 99
    click_row(user, 0, x=10)
    assert user.settings.model.hide == ("shelf 7",)
    click_row(user, 0, x=10)
    assert user.settings.model.hide == () and len(looks) < 400


def test_a_users_pattern_stays_for_as_long_as_it_is_true(crowd):
    shelf, more = frozenset(range(700, 800)), frozenset(range(700, 801))
    assert naming.renamed(crowd, ("bolt 7-*",), more) == ("bolt 7-*", "bolt 8-0")
    assert naming.renamed(crowd, ("bolt 7-*", "bolt 8-0"), shelf) == ("bolt 7-*",)
    assert naming.renamed(crowd, ("bolt 7-*",), frozenset({700})) == ("bolt 7-0",)


def test_a_look_is_taken_from_some_of_a_rules_parts(crowd):
    rules = (Rule(("bolt 0-0", "bolt 0-1"), (("label", "M3"), ("opacity", 0.5))),)
    rules = tuple(naming.with_look(crowd, rules, frozenset({0}), {"opacity": None}))
    assert naming.look_of(crowd, rules, frozenset({0})) == {"label": "M3"}
    assert naming.look_of(crowd, rules, frozenset({1})) == {"label": "M3", "opacity": 0.5}


def test_numbers_become_names_when_the_model_is_read_again(crowd):
    settings = resolve(
        "toon", {"hide": [1], "section": "x;show=bolt 0-0", "rules": [{"parts": 2, "cut": False}]}
    )
    changes, lost = naming.carried_over(settings, crowd, Scene(crowd.parts[1:]))
    carried = changed(settings, changes)
    assert (carried.model.hide, carried.rules[0].parts) == (("bolt 0-1",), ("bolt 0-2",))
    assert (str(carried.drafting.section), lost) == ("x", ["bolt 0-0"])
