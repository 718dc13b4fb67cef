"""Which parts share a row of the parts list, and what the row says."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import trimesh
from assembly import assemblies as made
from assembly.assemblies import block, rod, scene_of

import npr_viewer as npr
from npr_viewer.assembly.labelling.bom import bom_items
from npr_viewer.assembly.mechanics.identical import find_identical
from npr_viewer.errors import printable
from npr_viewer.geometry.mesh import build_mesh
from npr_viewer.page.page import Text
from npr_viewer.pipeline.stage import stage
from npr_viewer.scene.scene import Part, Scene
from npr_viewer.scene.selection import select
from npr_viewer.settings.styles import resolve


def rows(scene):
    items = bom_items(find_identical(scene), [part.name for part in scene.parts], {})
    return [(item.name, item.parts) for item in items]


def table(model, **changes):
    """Each row's number, name and quantity."""
    layers = npr.draw(model, "line-art", explode=1, set=changes).page.layers
    words = [x.text for own in layers if own.name == "parts-list" for x in own.items if isinstance(x, Text)]
    return list(zip(words[3::3], words[4::3], words[5::3], strict=True))


def test_rows_follow_shape_not_names_or_poses():
    hook = block(30, 4, 4) + block(4, 12, 4, (13, 6, 0)) + block(4, 4, 9, (-13, 0, 4))
    teeth = made.union(block(4, 3, 3, (20, 0, 0)).rotate((0, 0, a)) for a in range(0, 360, 72)) + rod(
        20, 0, 3, sides=20
    )
    holes = made.union([rod(3, 0, 3, (10, 0)).rotate((0, 0, a)) for a in range(0, 360, 72)])
    solids = {
        "hook.001": hook,
        "hook.002": hook.rotate((10, 70, 30)).translate((60, 0, 0)),
        "left hook": hook.mirror((1, 0, 0)),
        "big hook": hook.scale((1.02, 1.02, 1.02)),
        "gear A": teeth - holes,
        "gear B": teeth - holes.rotate((0, 0, 36)),
    }
    assert rows(scene_of(solids)) == [
        ("hook", (0, 1)),
        *((name, (index,)) for index, name in enumerate(solids) if index > 1),
    ]


@pytest.mark.parametrize("length", [100, 1500])
def test_holes_that_differ_slightly_make_other_parts_but_rounding_does_not(length):
    random, parts = np.random.default_rng(0), []
    for diameter in [*np.linspace(3, 5, 11)] * 2:
        plate = block(length, 60, 3) - rod(diameter / 2, -1, 4, (30, 10))
        mesh = plate.rotate(random.uniform(0, 360, 3)).translate(random.uniform(-200, 200, 3)).to_mesh64()
        six_digits = np.char.mod("%.6g", mesh.vert_properties).astype(float)
        parts.append(Part("plate", build_mesh(six_digits, np.array(mesh.tri_verts, int))))
    assert find_identical(Scene(tuple(parts))) == [(n, n + 11) for n in range(11)]


def test_one_moved_vertex_or_another_vertex_colour_makes_another_part():
    mesh = scene_of({"rod": rod(5, 0, 20, sides=1000)}).parts[0].mesh
    dented, colors = mesh.positions.copy(), np.full((len(mesh.positions), 4), 255)
    dented[777] *= 0.999
    meshes = [build_mesh(x, mesh.faces, colors=colors) for x in (mesh.positions, mesh.positions, dented)]
    meshes.append(build_mesh(mesh.positions, mesh.faces, colors=colors // 2))
    assert find_identical(Scene(tuple(Part("rod", x) for x in meshes))) == [(0, 1), (2,), (3,)]


@pytest.mark.parametrize(
    ("names", "shown"),
    [
        ("Bearing 608|Bearing 608.001", "Bearing 608"),
        ("Bearing 608:1|Bearing 608:2", "Bearing 608"),
        ("Dowel 8 x 30|Dowel 8 x 30 (1)|Dowel 8 x 30 (1).001", "Dowel 8 x 30"),
        ("Shim 0.125|Shim 0.125.001", "Shim 0.125"),
        ("Shim 0.125", "Shim 0.125"),
        ("M3x12-1|M3x12-2", "M3x12"),
        ("Nut<3>|Nut<7>|Nut copy", "Nut"),
        ("tile|tile17|tile_40", "tile"),
        ("leg 1|leg 2|leg 4", "leg"),
        ("Resistor 220|Resistor 470", "Resistor 220, Resistor 470"),
        ("Bolt M6 steel|Bolt M6 brass", "Bolt M6 steel, Bolt M6 brass"),
        ("spacer#1:3:2|spacer#1:4:2", "spacer"),
    ],
)
def test_only_a_copy_s_suffix_leaves_a_name(names, shown):
    names = names.split("|")
    assert bom_items([tuple(range(len(names)))], names, {})[0].name == shown


def test_joiners_and_direction_marks_stay_text():
    names = ["\u067e\u06cc\u0686\u200c\u0647\u0627", "M6\u200e \u05d1\u05d5\u05e8\u05d2\u200f"]
    scene = scene_of({names[0]: block(40, 40, 10), names[1]: block(10, 10, 10, (0, 0, 10))})
    assert [name for _, name, _ in table(scene)] == names == list(map(printable, names))
    assert printable("a\x1b\n\u202eb") == r"a\x1b\n\u202eb"


def test_hidden_parts_leave_the_list():
    solids = {"plate": block(60, 60, 5), "cube": block(8, 8, 8, (0, 20, 5))}
    solids |= {f"pin {n + 1}": rod(3, 5, 20, (15 * n - 15, 0)) for n in range(3)}
    scene = scene_of(solids)
    assert table(scene, **{"model.hide": [1, 2]}) == [("1", "plate", "1"), ("2", "pin", "2")]
    assert table(scene, **{"model.hide": [0, 1, 2, 3, 4]}) == []


@pytest.mark.parametrize("drawing", [{"sheet": True}, {"scale": "1:5000"}])
def test_a_doubtful_size_names_the_setting(drawing):
    scene = replace(scene_of({"plate": block(743, 200, 50)}), units="m")
    with pytest.warns(npr.ModelWarning, match="743 m long.*--set drafting.units=mm"):
        npr.draw(scene, "line-art", **drawing)
    npr.draw(scene, "line-art", **drawing, set={"drafting.units": "m"})  # a warning would be an error
    npr.draw(replace(scene, units="mm"), "line-art", **drawing)


def test_rules_label_parts_and_make_them_one(command):
    def block(x, y):
        return trimesh.creation.box(bounds=[(x, y, 0), (x + 1, y + 1, 1)])

    model = trimesh.Scene({"base": trimesh.creation.box(bounds=[(0, -1, 0), (5, 0, 1)])})
    for x in 0, 3:
        model.graph.update(f"servo {x}")
        for y, name in enumerate(["body", "horn"]):
            model.add_geometry(block(x, y), f"{name} {x}", parent_node_name=f"servo {x}")
    model.export("model.glb")
    rules = [{"parts": "servo*", "rigid": True, "label": "MG90S"}]
    scene = npr.load("model.glb")
    assert table(scene, rules=rules) == [("1", "base", "1"), ("2", "MG90S", "2")]
    moved = stage(scene, resolve(changes={"explode": 1, "rules": rules})).instances.offsets
    body, horn = (select(scene, [name]) for name in ("body*", "horn*"))
    assert moved[body].any() and (moved[body] == moved[horn]).all()
    given = f"--set=rules={json.dumps([*rules, {'parts': 'base', 'color': 'red', 'opacity': 0.5}])}"
    assert command("manual", "model.glb", given, "-o", "plan.json") == (0, "", "")
    steps = json.loads(Path("plan.json").read_text())["steps"]
    assert sorted(step["parts"] for step in steps) == [[0], [1, 2, 3, 4]]
    assert command("manual", "model.glb", given, "--plan", "plan.json", "-o", "a.pdf") == (0, "", "")


@pytest.mark.parametrize(("length", "unit"), [(0.124, "m"), (743, "")])
def test_metres_are_named_where_a_sheet_believes_them(length, unit, tmp_path):
    plate, cube = block(length, length / 2, length / 4), block(*[length / 8] * 3)
    scene = replace(scene_of({"plate": plate, "cube": cube.translate((0, 0, length / 4))}), units="m")
    npr.manual(scene).save(tmp_path / "a.csv")
    row = (tmp_path / "a.csv").read_text().splitlines()[1].split(",")
    assert (float(row[3]), row[6]) == (length, unit)
    note = {"kind": "measure", "part": "plate", "at": ["0%", "0%", "100%"], "to": ["100%", "0%", "100%"]}
    assert f">{length} {unit}".strip() + "<" in npr.draw(scene, "line-art", notes=[note]).svg()
