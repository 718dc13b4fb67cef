"""Lines of form lie where geometry puts them, and noise and machined parts get none."""

import numpy as np
import pytest
from core import sculptures, shapes
from lines.line_scenes import length, model, staged, strokes

from npr_viewer.geometry.arrays import dot, unit
from npr_viewer.lines.extract import sliding
from npr_viewer.lines.extract.crests import crests
from npr_viewer.lines.extract.proxy import proxy
from npr_viewer.lines.extract.regions import freeform
from npr_viewer.lines.pressure import MEAN_STRENGTH
from npr_viewer.page.strokes import stroke_layers

FORMS = ("ridge", "valley", "suggestive")


def in_file(scene, points):
    matrix = np.linalg.inv(scene.instances.from_file) @ scene.instances.matrices[0]
    return points @ matrix[:3, :3].T + matrix[:3, 3]


def crests_of(shape):
    """In the file's coordinates, the middle of each segment that is strong enough to draw; its length; and
    whether it bulges the way that the faces point."""
    scene = shapes.scene(shape)
    found = crests(scene.batches[0], 35)
    strong = found.means > MEAN_STRENGTH
    ends = in_file(scene, found.ends[strong])
    return ends.mean(axis=1), np.linalg.norm(ends[:, 1] - ends[:, 0], axis=1), found.convex[strong]


@pytest.mark.parametrize(("wide", "high"), [(0.35, 0.12), (0.12, 0.35)])
def test_a_flattened_torus_has_a_ridge_at_each_end_of_its_section(wide, high):
    points, lengths, convex = crests_of(sculptures.torus(wide, high))
    section = np.column_stack([np.hypot(points[:, 0], points[:, 2]) - 1, points[:, 1]])
    assert np.abs(np.abs(section) - ((wide, 0) if wide > high else (0, high))).max() < 0.015
    assert lengths.sum() == pytest.approx(4 * np.pi, rel=0.02)  # the two circles' radii add up to 2
    assert convex.all()


def test_a_round_torus_has_no_crest():
    assert len(crests_of(sculptures.torus(0.3, 0.3))[0]) == 0


@pytest.mark.parametrize("noise", [0, 0.002, 0.006])
def test_a_scanned_casting_has_its_rims_and_no_cracks(noise):
    points, lengths, _ = crests_of(sculptures.casting(noise))
    on_rim = np.sort(np.abs(points), axis=1)[:, 1] > 0.85
    assert 0.8 * 24 < lengths[on_rim].sum() < 24
    assert lengths[~on_rim].sum() < 0.2
    assert "suggestive" not in strokes(staged(shapes.scene(sculptures.casting(noise))))


@pytest.mark.parametrize("inside_out", [False, True])
@pytest.mark.parametrize("mirror", [1, -1])
def test_a_groove_is_a_valley_however_it_is_wound(inside_out, mirror):
    points, faces = shapes.ball(64)
    points = points * (1 - 0.05 * np.exp(-((points[:, 1:2] / 0.06) ** 2)))
    scene = shapes.scene((points, faces[:, ::-1] if inside_out else faces))
    (part,) = scene.parts
    scene = type(scene)((type(part)(part.name, part.mesh, np.diag([mirror, 1, 1, 1.0])),))
    valleys = np.concatenate(strokes(staged(scene, view="front", ortho=True))["valley"])
    assert np.abs(valleys[:, 1] - 240).max() < 1 and np.ptp(valleys[:, 0]) > 300


def test_an_apparent_ridge_is_where_the_normal_turns_fastest_in_the_picture():
    x, z = np.meshgrid(np.linspace(-1, 1, 90), np.linspace(1, -1, 90))
    scene = shapes.scene(shapes.grid(np.dstack([x, -0.7 * x**2, z])))
    view, along = np.array([np.sin(0.6), np.cos(0.6), 0]), np.linspace(-0.5, 0.5, 2001)
    tilt = np.arctan(1.4 * along)
    apparent = np.cos(tilt) ** 3 / np.sqrt(1 - sliding.FORESHORTENING * np.sin(tilt - 0.6) ** 2)
    field = sliding.sliding_field(scene.batches[0], 35)
    field = field._replace(gains=200 * field.gains)
    found = sliding.apparent_ridges(field, proxy(scene.batches[0], 35).faces, view + 0 * field.points)
    peaked = found.limits * found.lines.blend(field.gains)[:, 0] > 1
    points = in_file(scene, found.lines.blend(field.points)[peaked, 0])
    middle = points[np.abs(points[:, [0, 2]]).max(axis=1) < 0.7]
    assert along[apparent.argmax()] < -0.1  # well off the ridge at 0, on the side that turns away
    assert np.abs(middle[:, 0] - along[apparent.argmax()]).max() < 0.02 and np.ptp(middle[:, 2]) > 1.3


def test_a_statue_is_freeform_and_the_plinth_in_the_same_mesh_is_not():
    scene = shapes.scene(shapes.joined(shapes.ball(32), shapes.box((-2, -3, -2), (2, -1.1, 2))))
    surface = scene.batches[0].surface
    statue = in_file(scene, surface.points)[surface.faces][..., 1].min(axis=1) > -1.05
    assert (freeform(scene.batches[0], 35) == statue).all()


@pytest.mark.parametrize("name", ["bracket", "assembly", "house", "fandisk.obj"])
def test_a_machined_model_has_no_line_of_form_at_any_detail(name):
    scene = model(name)
    bare, full = (strokes(staged(scene, lines__detail=detail)) for detail in (0, 100))
    assert {kind: length(lines) for kind, lines in full.items()} == {k: length(x) for k, x in bare.items()}


def test_detail_runs_from_nothing_to_a_full_study():
    drawn = [strokes(staged(sculptures.pebble(), lines__detail=detail)) for detail in (0, 0.3, 1, 4)]
    none, few, usual, many = (length(*(each.get(kind, []) for kind in FORMS)) for each in drawn)
    assert none == 0 < few < 0.7 * usual < 0.5 * many


def test_a_vector_line_of_form_swells_and_tapers():
    layers = {layer.name: layer.items for layer in stroke_layers(staged(sculptures.pebble()))}
    thinnest, *between, widest = sorted(layers["valley"], key=lambda item: item.width)
    assert len(between) >= 3 and widest.width > 3 * thinnest.width
    assert thinnest.color[3] < widest.color[3] == 1


def test_ridges_give_way_among_fins_but_not_beside_them():
    layers = {layer.name: layer.items for layer in stroke_layers(staged(sculptures.fins(), view=(20, 25)))}
    lines = [
        (line[:, 0].mean() > 330, length([line]), item.width)
        for item in layers["ridge"]
        for line in item.lines
    ]
    among_fins, lengths, widths = np.array(lines).T
    block, fins = (np.average(widths, weights=lengths * (among_fins == side)) for side in (0, 1))
    assert block > 0.9 * widths.max() and fins < 0.5 * widths.max()


def test_bands_get_a_scan_without_its_noise_and_with_its_rims():
    scene, clean = (shapes.scene(sculptures.casting(noise)) for noise in (0.003, 0))

    def errors(style):
        vertices = scene.batches[0].vertices(35, staged(scene, style).smoothing)
        true = unit(in_file(scene, vertices.positions) ** 23)[vertices.faces]
        return np.degrees(np.arccos(dot(vertices.normals[vertices.faces], true).clip(-1, 1)))

    assert np.median(errors("toon")) < np.median(errors("phong")) / 3
    assert np.quantile(errors("toon"), 0.95) < 15
    assert staged(clean, "toon").smoothing == 0
