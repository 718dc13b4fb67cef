import csv
import json
import xml.etree.ElementTree as ET
from dataclasses import replace

import numpy as np
import pytest
import shapely
from assembly import assemblies as made
from assembly.assemblies import SETTINGS, block, rod, scene_of
from assembly.test_manual import items, pages_of, words
from PIL import Image

import npr_viewer as npr
from npr_viewer.assembly.mechanics.bodies import bodies_of
from npr_viewer.assembly.plan import Step
from npr_viewer.assembly.planning.plans import plan_for
from npr_viewer.assembly.sight import Sight
from npr_viewer.assembly.steps.panels import panels
from npr_viewer.assembly.steps.part_lines import Crossings
from npr_viewer.assembly.steps.step_views import step_views
from npr_viewer.cli.main import main
from npr_viewer.export.manual import Booklet
from npr_viewer.export.manual_words import action, turn
from npr_viewer.page.page import Strokes
from npr_viewer.pipeline.assembly_film import FilmShots
from npr_viewer.pipeline.stage import stage
from npr_viewer.settings.styles import resolve

UP = np.array([0.0, 0, 1])


def plate_and_pins(name="pin"):
    return scene_of(
        {"plate": block(160, 120, 5), name: rod(2, 5, 17, (40, 0)), "cube": block(30, 30, 30, (-30, 0, 5))}
    )


def plan_file(tmp_path, parts=({}, {}, {}), step=(), **keys):
    steps = [{"parts": [n], "direction": [0, 0, 1]} for n in range(3)]
    steps[1].update(step)
    (tmp_path / "plan.json").write_text(json.dumps({"parts": parts, "steps": steps, **keys}))
    return tmp_path / "plan.json"


def test_a_region_has_the_area_that_shows_of_its_part():
    washer = rod(20, 0, 2) - rod(10, -1, 3)
    scene = scene_of({"plate": block(60, 60, 2), "washer": washer.translate((0, 0, 5))})
    staging = stage(scene, resolve("toon", {"view": "top", "ortho": True, "size": (400, 400)}))
    pixels = staging.camera.scale * scene.instances.from_file[0, 0]
    for part, area in ((0, 3600 - washer.volume() / 2), (1, washer.volume() / 2)):
        rings = Sight(staging).region([part])
        signed = sum((x[:-1, 0] * x[1:, 1] - x[1:, 0] * x[:-1, 1]).sum() / 2 for x in rings)
        # A rectangle's winding is positive, so a region cuts a hole in one.
        assert -signed / pixels**2 == pytest.approx(area, rel=0.01)


def test_a_drawing_fills_its_cell_and_only_a_small_part_gets_an_inset():
    manual = npr.manual(plate_and_pins(), size=(800, 600))
    pages = {
        next(x for x in words(page) if x.endswith(".")): page
        for page in (manual.step(n).page for n in manual.steps)
    }
    assert [name for name, page in pages.items() if items(page, Strokes, "inset")] == ["Fit pin."]
    page = pages["Fit cube."]
    drawn = np.vstack([x.lines.points for x in items(page, Strokes, "lines")])
    assert (np.ptp(drawn, axis=0) / page.size).max() > 0.8


@pytest.mark.parametrize("paper", ["a4", "a3"])
def test_a_fastener_is_drawn_at_true_size(paper):
    scene, settings = plate_and_pins(), resolve("toon", {"paper": paper, "drafting.units": "mm"})
    booklet = Booklet(scene, plan := plan_for(scene, settings), settings)
    (_, layer), _ = booklet.steps[0].parts.true_size(plan.numbers[1])
    drawn = np.vstack([x.lines.points for x in layer.items])
    assert np.ptp(drawn, axis=0) * booklet.pixel == pytest.approx((12, 4), abs=0.1)
    assert [word for page in booklet.pages() for word in words(page)].count("True size") == 1


def test_names_are_whole():
    name = "6mm x 3mm Round Neodymium Magnet, nickel plated, grade_N52_axially_magnetised"
    text = "".join(word for page in pages_of(plate_and_pins(name)) for word in words(page))
    assert text.replace(" ", "").count(name.replace(" ", "")) == 2


def test_the_reader_is_shown_no_doubt():
    scene = plate_and_pins()
    plan = plan_for(scene, SETTINGS)
    doubted = replace(plan, steps=tuple(replace(x, blocked=True, doubt="check this") for x in plan.steps))
    assert [*map(words, Booklet(scene, doubted, SETTINGS).pages())] == [
        *map(words, Booklet(scene, plan, SETTINGS).pages())
    ]


@pytest.mark.parametrize(
    ("view", "said"),
    [
        ((40, 30), ""),
        ((125, 24), "Turn the assembly to the left."),
        ((-35, 24), "Turn the assembly to the right."),
        ((215, -24), "Turn the assembly halfway round, and tilt it to see its underside."),
    ],
)
def test_a_turn_is_announced(view, said):
    assert turn((35, 24), view) == said


def test_a_group_that_repeats_is_built_once():
    solids = {"plate": block(100, 40, 5)}
    for x in (-30, 30):
        solids |= {f"post{x}": block(20, 20, 20, (x, 0, 5)), f"cap{x}": rod(5, 25, 30, (x, 0))}
    scene = scene_of(solids)
    fits = [Step((n, n + 1), UP, groups=((Step((n,), UP), Step((n + 1,), UP)),)) for n in (1, 3)]
    copies = [[frozenset((1, 2)), frozenset((3, 4))]]
    plan = replace(plan_for(scene, SETTINGS), steps=(Step((0,), UP), *fits), repeats=copies)
    assert [(x.number, x.times) for x in panels(plan)] == [
        ("1", 1),
        ("2.1", 2),
        ("2.2", 2),
        ("2", 1),
        ("3", 1),
    ]
    text = [word for page in Booklet(scene, plan, SETTINGS).pages() for word in words(page)]
    assert text.count("×2") == text.count("Fit what you built in step 2.2.") == 2


@pytest.mark.parametrize("hand", [1, -1])
def test_a_path_of_two_moves_and_a_thread_are_drawn(hand):
    scene, slide = plate_and_pins(), np.array([0.1, 0, 0])
    steps = Step((0,), UP), Step((1,), UP, slide=slide, turn=hand), Step((2,), UP)
    view = step_views(bodies_of(scene), replace(plan_for(scene, SETTINGS), steps=steps), (35, 24), "z")[1]
    assert view.offsets[1, :2] == pytest.approx(slide[:2])
    (_, bend), (start, seat) = view.trails
    assert bend == pytest.approx(start) and bend - seat == pytest.approx(slide)
    (arc,) = view.twists - view.twists.mean(axis=1)
    assert np.sign(np.cross(arc[0], arc[1]) @ UP) == -hand  # clockwise from above is negative about up


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ("=1+1", "'=1+1"),
        ("\t@SUM(A1)", "'@SUM(A1)"),
        ("-5V rail", "'-5V rail"),
        ("a;+1", "a;'+1"),
        ('Nut, "M3-x"', 'Nut, "M3-x"'),
        ("βίδα", "βίδα"),
    ],
)
def test_a_name_in_the_csv_stays_text(tmp_path, name, cell):
    npr.manual(plate_and_pins(name)).save(tmp_path / "parts.csv")
    head, *rows = csv.reader((tmp_path / "parts.csv").read_text("utf-8-sig").splitlines())
    assert head[:3] == ["item", "name", "quantity"]
    assert [row[0] for row in rows] == ["1", "2", "3"]
    assert [cell, "1", "12"] in [row[1:4] for row in rows]


def test_each_step_is_a_file_of_its_own(tmp_path):
    manual = npr.manual(plate_and_pins(), size=(320, 240))
    for ending in ("svg", "png"):
        manual.save(tmp_path / f"{{step}}.{ending}")
    assert sorted(x.name for x in tmp_path.iterdir()) == [
        f"{n}.{x}" for n in (1, 2, 3) for x in ("png", "svg")
    ]
    with Image.open(tmp_path / "2.png") as picture:
        assert picture.size == (320, 240)
    assert "Start with plate." in ET.parse(tmp_path / "1.svg").getroot().itertext()


def test_a_style_gives_the_pages_its_paper():
    page = npr.manual(plate_and_pins(), "line-art", background="#102030").step(2).page
    assert page.background[:3] == pytest.approx(np.array([16, 32, 48]) / 255)
    assert min(min(x.color[:3]) for x in items(page, Strokes, "profile")) > 0.5
    assert "veil" in [layer.name for layer in page.layers]


def test_a_film_brings_each_part_to_its_seat_within_the_picture(tmp_path):
    scene, settings = scene_of(made.flanges(np.random.default_rng(0))), resolve("toon", {"size": (160, 120)})
    booklet = Booklet(scene, plan_for(scene, settings), settings)
    shots = FilmShots(booklet, settings, False)
    for index in range(1, len(booklet.steps)):
        start, end = shots.staging(index, 0.35), shots.staging(index, 1)
        assert start.instances.offsets.any() and not end.instances.offsets.any()
        pixels = start.camera.project(start.instances.points.T)[:, :2]
        assert ((pixels > 0) & (pixels < (160, 120))).all()
    assert shots.staging(len(booklet.steps), 1).instances.opacity.all()
    assert (
        main(["manual", "assembly", "--size", "80x60", "--frames", "5", "-o", str(tmp_path / "a.gif")]) == 0
    )
    with Image.open(tmp_path / "a.gif") as film:
        assert film.n_frames == 5


def test_the_authors_keys_reach_the_page_and_are_written_back(tmp_path):
    scene, step = plate_and_pins(), {"note": "Use glue.", "warning": "Sharp!", "view": "top"}
    path = plan_file(tmp_path, [{}, {"distance": 25}, {"omit": True}], step, steps_per_page=1)
    _, parts, _, second = pages_of(scene, plan=path)
    assert "cube" not in words(parts)
    assert {"Use glue.", "Sharp!"} < set(words(second))
    assert (
        step_views(bodies_of(scene), plan_for(scene, resolve("toon", {"plan": path})), (35, 24), "z")[1].view[
            1
        ]
        == 90
    )
    for name in ("once.json", "twice.json"):
        npr.manual(scene, plan=path).save(path := tmp_path / name)
    written = json.loads(path.read_text())
    assert (written["steps_per_page"], written["parts"][1]["distance"], written["parts"][2]["omit"]) == (
        1,
        25,
        True,
    )
    assert [written["steps"][1][key] for key in step] == ["Use glue.", "Sharp!", [0, 90]]


def test_the_exploded_view_keeps_the_authors_distances(tmp_path):
    scene, path = plate_and_pins(), plan_file(tmp_path, [{}, {"distance": 25}, {"distance": 0}])
    offsets = stage(scene, resolve("toon", {"explode": 1, "plan": path})).instances.offsets
    assert offsets / scene.instances.from_file[0, 0] == pytest.approx(np.outer([0, 25, 0], UP))
    path = plan_file(tmp_path, [{}, {"distance": 0}, {"omit": True}])
    instances = stage(scene, resolve("toon", {"explode": 1, "plan": path})).instances
    assert instances.opacity.tolist() == [1, 1, 0] and not instances.offsets.any()


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"steps_per_page": 0}, "from 1 to 9"),
        ({"parts": [{}, {"omit": 1}, {}]}, 'part 1: "omit"'),
        ({"parts": [{}, {"distance": float("nan")}, {}]}, 'part 1: "distance"'),
        ({"step": {"note": 3}}, 'step 2: "note"'),
        ({"step": {"view": "sideways"}}, 'step 2: "view"'),
        ({"step": {"view": {"a": 1}}}, 'step 2: "view"'),
    ],
)
def test_a_mistake_in_an_authors_key_is_named(tmp_path, keys, message):
    with pytest.raises(npr.SettingsError, match=message):
        npr.manual(plate_and_pins(), plan=plan_file(tmp_path, **keys)).save(tmp_path / "x.csv")


def test_steps_that_share_their_lines_show_what_each_would_by_itself(monkeypatch):
    scene = npr.load("assembly")
    plan, drawings = plan_for(scene, SETTINGS), []
    for sharing in (0, np.inf):
        monkeypatch.setattr("npr_viewer.export.manual_figures.SHARING", sharing)
        booklet = Booklet(scene, plan, resolve())
        pages = [booklet.step_page(n, (800, 600)) for n in range(len(booklet.steps))]
        assert bool(booklet.figures._shared) == (sharing == 0)
        drawings.append([[line for x in items(page, Strokes, "lines") for line in x.lines] for page in pages])
    for pair in zip(*drawings, strict=True):
        one, other = (shapely.MultiLineString([x.tolist() for x in lines]) for lines in pair)
        for own, theirs in ((one, other), (other, one)):
            points = shapely.points(shapely.get_coordinates(own.segmentize(20)))
            assert shapely.dwithin(theirs, points, 3).mean() > 0.97


def test_a_pin_that_is_pushed_into_a_plate_has_a_line_round_its_foot():
    scene = scene_of({"plate": block(40, 40, 10), "pin": rod(5, 5, 20)})
    staging = stage(scene, resolve("toon", {"ortho": True}))
    lines = Crossings(staging, bodies_of(scene)).lines(staging)
    width = np.ptp(lines.points[:, 0]) / staging.camera.scale / scene.instances.from_file[0, 0]
    assert len(lines) == 1 and width == pytest.approx(10, rel=0.03)
    assert (lines.points[0] != lines.points[-1]).any()  # the pin hides the far half


def test_a_spare_part_is_shown_alone_and_is_in_no_later_step():
    steps = Step((0,), UP), Step((1,), UP, spare=True), Step((2,), UP)
    plan = replace(plan_for(plate_and_pins(), SETTINGS), steps=steps)
    assert [panel.built for panel in panels(plan)] == [[], [], [0]]


def test_like_parts_whose_numbers_tell_them_apart_keep_both_names():
    blocks = {
        "body_1": block(80, 40, 10),
        "body_2": block(9, 9, 9, (0, 0, 10)),
        "body": rod(2, 10, 17, (30, 0)),
    }
    scene = scene_of(blocks | {"body_3": block(9, 9, 9, (0, 0, -9))})
    plan = plan_for(scene, SETTINGS)
    assert "body_2, body_3" in [item.name for item in plan.listed]
    views = step_views(bodies_of(scene), plan, (35, 24), "z")
    said = [action(plan, view) for view in views if len(view.step.parts) == 1]
    assert sum("body_2" in line for line in said) == sum("body_3" in line for line in said) == 1
