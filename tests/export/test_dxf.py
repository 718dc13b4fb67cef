"""A DXF has true sizes, true circles and closed outlines."""

from dataclasses import replace
from pathlib import Path

import ezdxf
import numpy as np
import pytest
import shapely
import trimesh
from ezdxf import bbox
from ezdxf.path import make_path
from manifold3d import CrossSection, JoinType, Manifold

import npr_viewer as npr
from npr_viewer.batch.outputs import write
from npr_viewer.export.drawing import Drawing
from npr_viewer.geometry.polylines import Polylines
from npr_viewer.page.page import Fill, Layer, Page, Strokes, Text
from npr_viewer.settings.styles import resolve

TRUE_SIZE = {"scale": "1:1", "drafting.units": "mm", "view": "front", "up": "y"}


def scene_of(solid):
    mesh = solid.to_mesh()
    shape = trimesh.Trimesh(mesh.vert_properties[:, :3], mesh.tri_verts)
    return npr.load((shape.vertices, shape.faces))


def plate():
    """120 by 80, with corners of R10, holes of Ø3 and Ø50, a hexagon, and a bore of Ø16 with a flat."""
    shape = CrossSection.square((100, 60), True).offset(10, JoinType.Round, 2, 48)
    bore = CrossSection.circle(8, 48) ^ CrossSection.square((20, 20), True).translate((-3.7, 0))
    holes = CrossSection.circle(1.5, 48), CrossSection.circle(25, 48), CrossSection.circle(4, 6), bore
    for hole, place in zip(holes, [(-45, 25), (0, 0), (45, 20), (45, -20)], strict=True):
        shape -= hole.translate(place)
    return shape.extrude(3)


def read(path):
    document = ezdxf.readfile(path)
    audit = document.audit()
    assert not audit.errors and not audit.fixes and document.units == ezdxf.units.MM
    return document.modelspace()


def written(solid, folder, **changes):
    write(scene_of(solid), resolve("toon", TRUE_SIZE | changes), folder / "a.dxf")
    return read(folder / "a.dxf")


def rings(entities):
    """The entities joined end to end. Every end must meet exactly one other."""
    lines = [np.round([(x, y) for x, y, _ in make_path(each).flattening(0.001)], 5) for each in entities]
    _, counts = np.unique([line[end] for line in lines for end in (0, -1)], axis=0, return_counts=True)
    assert set(counts) == {2}
    return [shapely.Polygon(x) for x in shapely.get_parts(shapely.line_merge(shapely.MultiLineString(lines)))]


@pytest.mark.parametrize("changes", [{}, {"section": "z", "lines.hatch.weight": 0}])
def test_a_plate_can_be_cut(changes, tmp_path):
    space = written(plate(), tmp_path, **changes)
    assert {each.dxf.layer for each in space} == {"profile"} and not space.query("SPLINE")
    assert sorted(x.dxf.radius for x in space.query("CIRCLE")) == pytest.approx([1.5, 25], abs=0.002)
    assert sorted(x.dxf.radius for x in space.query("ARC")) == pytest.approx([8, 10, 10, 10, 10], abs=0.002)
    assert [(len(x), x.closed) for x in space.query("LWPOLYLINE")] == [(6, True)]
    outer, *_ = outlines = sorted(rings(space), key=lambda ring: -ring.area)
    left, bottom, right, top = outer.bounds
    assert len(outlines) == 5 and (right - left, top - bottom) == pytest.approx((120, 80), abs=0.005)
    assert outlines[3].centroid.coords[0] == pytest.approx((left + 105, bottom + 60), abs=0.005)
    assert outer.area == pytest.approx(9600 - 100 * (4 - np.pi), abs=0.2)


def test_a_slice_has_nothing_of_what_lies_beyond(tmp_path):
    cup = Manifold.cylinder(20, 30, 20, 48) - Manifold.cylinder(20, 10, 10, 48).translate((0, 0, 5))
    changes = {"section": "z=10", "drafting.beyond": False}
    space = written(cup, tmp_path, **changes)
    assert {each.dxf.layer for each in space} == {"profile", "hatch"}
    outlines = space.query("*[layer=='profile']")
    assert sorted(x.dxf.radius for x in outlines) == pytest.approx([10, 25], abs=0.002)
    centre = outlines[0].dxf.center
    reach = np.array([end.distance(centre) for x in space.query("LINE") for end in (x.dxf.start, x.dxf.end)])
    assert reach.min() > 9.995 and reach.max() == pytest.approx(25, abs=0.005)  # the hatching ends on them
    assert len(written(cup, tmp_path, section="z=10").query("CIRCLE")) == 3


def test_a_model_may_be_larger_than_any_paper(tmp_path):
    (outline,) = rings(written(Manifold.cube((2400, 1200, 18)), tmp_path))
    assert outline.area == pytest.approx(2400 * 1200, rel=1e-5)


def test_a_drawing_in_a_style_with_a_hull_is_true_to_size(tmp_path):
    npr.draw(scene_of(Manifold.cylinder(3, 20, 20, 48)), "toon", set=TRUE_SIZE).save(tmp_path / "a.DXF")
    assert [x.dxf.radius for x in read(tmp_path / "a.DXF")] == pytest.approx([20], abs=0.002)


@pytest.mark.parametrize(
    "words", ["Ø7 螺栓 {a}", "50%%c 100%%%", r"C:\Parts\U+0041 {\fArial;x}", "a^Jb^", "%<x>%"]
)
def test_text_stays_as_typed(words, tmp_path):
    page = Page(
        (200, 100), (Layer("a/b:c", (Text(100, 80, words, 10, anchor="middle", angle=90),)),), pixel=0.5
    )
    Drawing(page).save(tmp_path / "a.dxf")
    (text,) = read(tmp_path / "a.dxf")
    assert text.plain_text() == words and "\\U+" not in text.dxf.text.replace("\\\\", "")
    assert (text.dxf.layer, text.dxf.rotation, text.dxf.insert) == ("a_b_c", 90, (50, 10, 0))


def test_pens_become_layers_and_surfaces_are_left_out(tmp_path):
    line, triangle = Polylines.of([[(0, 0), (96, 0)]]), Polylines.of([[(0, 0), (9, 0), (0, 9), (0, 0)]])
    layers = (
        Layer("fills", (Fill(triangle, (1, 0, 0, 1)),)),
        Layer("hidden", (Strokes(line, (1, 0, 0, 1), 2, (9.6, 4.8)), Strokes(line, (0, 0, 0, 1), 2))),
        Layer("dimensions", (Fill(triangle, (0, 0, 0, 1)), Fill(triangle, (1, 1, 1, 1)))),
        Layer("tone", (Strokes(Polylines.of([[(5, 5), (5, 5)]]), (0, 0, 0, 1), 1),)),
    )
    Drawing(Page((200, 100), layers)).save(tmp_path / "a.dxf")
    space = read(tmp_path / "a.dxf")
    assert [x.dxftype() for x in space] == ["LINE", "LINE", "HATCH", "POINT"]
    layer = space.doc.layers.get("hidden")
    assert (tuple(layer.rgb), layer.dxf.lineweight, space[0].dxf.end.x) == (
        (255, 0, 0),
        53,
        pytest.approx(25.4),
    )
    assert space.doc.linetypes.get(layer.dxf.linetype).simplified_line_pattern() == (2.54, 1.27)
    assert [(x.dxf.linetype, x.dxf.color) for x in space.query("LINE")] == [
        ("BYLAYER", 256),
        ("Continuous", 7),
    ]


def test_a_slit_finer_than_the_pen_and_fine_teeth_are_in_the_outline(tmp_path):
    shape = CrossSection.square((40, 20)) - CrossSection.square((0.1, 8)).translate((5, 0))
    for number in range(20):
        shape -= CrossSection([[(0, 0), (0.25, -0.3), (0.5, 0)]]).translate((10 + number / 2, 20))
    space = written(shape.extrude(3), tmp_path)
    (outline,) = rings(space)
    assert outline.length == pytest.approx(120 + 16 + 20 * (2 * np.hypot(0.25, 0.3) - 0.5), abs=0.01)


def test_a_hole_whose_rims_are_out_of_step_has_its_radius(tmp_path):
    solid = Manifold.cube((80, 80, 5)) - CrossSection.circle(25, 48).extrude(5, 0, 3.75).translate(
        (40, 40, 0)
    )
    assert [x.dxf.radius for x in written(solid, tmp_path).query("CIRCLE")] == pytest.approx([25], abs=0.002)


def test_a_surface_that_is_seen_edge_on_keeps_its_line(tmp_path):
    sheet = npr.load(([(0, 0, 0), (50, 0, 0), (50, 0, 20), (0, 0, 20)], [(0, 1, 2), (0, 2, 3)]))
    write(sheet, resolve("line-art", TRUE_SIZE), tmp_path / "a.dxf")
    (line,) = read(tmp_path / "a.dxf")
    assert line.dxf.start.distance(line.dxf.end) == pytest.approx(50, abs=0.01)


def test_a_style_that_is_drawn_by_hand_still_closes(tmp_path):
    changes = TRUE_SIZE | {"tone.marks": "none"}
    write(scene_of(Manifold.cube((40, 30, 3))), resolve("pencil", changes), tmp_path / "a.dxf")
    assert [ring.area for ring in rings(read(tmp_path / "a.dxf"))] == pytest.approx([1200], abs=0.1)


@pytest.mark.parametrize("style", ["toon", "technical"])
def test_a_figure_of_a_document_is_true_to_size_and_has_each_line_once(style, tmp_path):
    mesh = (Manifold.cylinder(3, 20, 20, 48) - Manifold.cylinder(3, 4, 4, 48)).to_mesh()
    trimesh.Trimesh(mesh.vert_properties, mesh.tri_verts).export(tmp_path / "a.stl")
    (tmp_path / "a.toml").write_text(
        f'model = "a.stl"\nstyle = "{style}"\noutput = "{{figure}}.dxf"\nunits = "mm"\nup = "y"\n'
        '[[figures]]\nview = "front"\nscale = "1:1"\nnotes = [{at = [12, 0, 3], text = "Ø8 & more"}]'
    )
    npr.build(tmp_path / "a.toml")
    space = read(tmp_path / "1.dxf")
    assert sorted(x.dxf.radius for x in space.query("CIRCLE")) == pytest.approx([4, 20], abs=0.002)
    assert len(space.query("LINE LWPOLYLINE")) == 1
    assert [x.dxf.text for x in space.query("TEXT")] == ["Ø8 & more"]


def profile_size(path):
    return pytest.approx(tuple(bbox.extents(read(path).query("*[layer=='profile']")).size.vec2), rel=1e-3)


@pytest.mark.parametrize(
    ("words", "factor"),
    [
        ("", 1),
        ("--paper A4", 1),
        ("--target 0.3,0,0", 1),
        ("--style line-art --style toon", 1),
        ("--scale 1:2", 0.5),
        ("--set drafting.units=ft", 0.3048),
    ],
)
def test_it_is_true_to_size_unless_a_scale_is_given(command, words, factor):
    name = "{style}.dxf" if "--style" in words else "toon.dxf"
    assert command("render", "bracket", "--view", "front", "-o", name, *words.split()) == (0, "", "")
    assert profile_size("toon.dxf") == (110 * factor, 88 * factor)


def test_a_building_is_true_to_size(command):
    assert command("render", "house", "--view", "front", "-o", "a.dxf") == (0, "", "")
    assert profile_size("a.dxf") == (8200, 6800)
    assert command("render", "house", "--explode", "1", "-o", "a.dxf") == (0, "", "")


@pytest.mark.parametrize("words", ["--scale fit --paper A4", "--fov 30", "--eye 0,0,1"])
def test_a_fitted_view_or_a_perspective_says_that_it_is_not_to_scale(command, words):
    status, _, err = command("render", "bracket", "-o", "a.dxf", *words.split())
    assert status == 0 and err.count("\n") == 1 and "not to scale" in err


def test_a_file_with_no_units_is_taken_to_be_in_millimetres(tmp_path):
    with pytest.warns(npr.ModelWarning, match="takes them for mm"):
        npr.draw(scene_of(plate()), view="front", up="y").save(tmp_path / "a.dxf")
    assert profile_size(tmp_path / "a.dxf") == (120, 80)


@pytest.mark.parametrize(("length", "units"), [(0.1, None), (743, "m")])
def test_an_unlikely_size_is_not_believed(length, units, tmp_path):
    scene = replace(scene_of(Manifold.cube([length] * 3)), units=units)
    with pytest.warns(npr.NprWarning, match="not to scale.*drafting.units"):
        npr.draw(scene, view="front").save(tmp_path / "a.dxf")
    assert 100 < bbox.extents(read(tmp_path / "a.dxf")).size.x < 400


def test_warnings_go_by_the_settings_that_it_is_drawn_with(command):
    assert command("render", "bracket", "--set", "lines.ridge.color=red", "-o", "a.dxf") == (0, "", "")
    assert tuple(read("a.dxf").doc.layers.get("ridge").rgb) == (255, 0, 0)
    assert (
        "--outline has no effect on a DXF"
        in command("render", "bracket", "--outline", "hull", "-o", "a.dxf")[2]
    )


@pytest.mark.parametrize("scale", [None, "1:1"])
def test_python_writes_what_the_command_does(command, scale):
    npr.draw("bracket", view="front", scale=scale).save("a.dxf")
    command("render", "bracket", "--view", "front", "-o", "b.dxf")
    ours, theirs = ([(x.dxftype(), x.dxf.layer) for x in read(name)] for name in ("a.dxf", "b.dxf"))
    assert ours == theirs and profile_size("a.dxf") == (110, 88)


def test_frames_have_the_same_layers(command):
    assert "not to scale" in command("render", "bracket", "--frames", 1, "-o", "{frame}.dxf")[2]
    assert {"profile", "ridge"} <= {x.dxf.layer for x in read("0000.dxf")}


@pytest.mark.parametrize(
    ("top", "own"), [('output = "{figure}.dxf"', ""), ('output = "{page}.dxf"', ""), ("", 'output = "1.dxf"')]
)
def test_a_document_is_true_to_size_by_default(command, top, own):
    figure = f'[[figures]]\nview = "front"\nset = {{"lines.ridge.color" = "red"}}\n{own}'
    Path("a.toml").write_text(f'model = "bracket"\n{top}\n{figure}')
    assert command("build", "a.toml")[::2] == (0, "")
    assert profile_size("1.dxf") == (110, 88)


def test_a_group_keeps_its_scale_and_a_patent_needs_none(command):
    figure = '[[figures]]\nview = "front"\ngroup = "a"\n'
    Path("a.toml").write_text(f'model = "bracket"\noutput = "{{figure}}.dxf"\n{figure}{figure}scale = "1:2"')
    assert command("build", "a.toml")[::2] == (0, "")
    assert profile_size("1.dxf") == (55, 44)
    Path("a.toml").write_text(f'model = "house"\nstandard = "patent"\noutput = "{{figure}}.dxf"\n{figure}')
    assert command("build", "a.toml")[::2] == (0, "")
