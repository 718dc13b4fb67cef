"""Alpha masks as geometry, on patterns whose areas and outlines are known."""

import numpy as np
import pytest
import shapely
from lines.line_scenes import box, scene_of, sheet, staged, strokes

from npr_viewer.geometry.mesh import Material, Texture
from npr_viewer.lines.extract import masks
from npr_viewer.lines.extract.outlined import outlined


def texture(opaque, wrap="repeat"):
    return Texture(np.dstack([(255 * opaque).astype(np.uint8)] * 4), (wrap, wrap))


def disc(side=200, radius=0.3, middle=(0.5, 0.5)):
    y, x = (np.indices((side, side)) + 0.5) / side
    return np.clip(0.5 + (radius - np.hypot(x - middle[0], y - middle[1])) * side / 3, 0, 1)


def wires(side=256):
    """Diagonal wires, 32 texels apart each way, that cover 15/64 of the image."""
    y, x = np.indices((side, side))
    return ((x + y) % 32 < 4) | ((x - y) % 32 < 4)


def card(image, to_uv=((1, 0), (0, 1)), shift=(0, 0), points=2, alpha="mask", **attributes):
    """A unit square in the plane z = 0."""
    at = np.dstack(np.meshgrid(*[np.linspace(0, 1, points)] * 2, [0])).reshape(points, points, 3)
    uvs = at.reshape(-1, 3)[:, :2] @ to_uv + shift
    return sheet(at, uvs=uvs, materials=[Material(texture=image, alpha=alpha)], **attributes)


def left_of(mesh):
    """The carved card's surface, and its (n, 3, 2) triangles on the unit square."""
    surface = outlined(scene_of(box(mesh=mesh)).batches[0]).surface
    return surface, (surface.points @ mesh.frame[:3, :3] + mesh.frame[:3, 3])[surface.faces, :2]


def area_and_outline(mesh):
    surface, _ = left_of(mesh)
    scale = mesh.frame[0, 0]
    return surface.areas.sum() * scale**2, surface.lengths(surface.borders).sum() * scale


@pytest.mark.parametrize("points", [2, 7, 60])
@pytest.mark.parametrize("alpha", ["mask", "blend"])
def test_a_disc_has_its_own_outline_and_no_other_line(points, alpha):
    found = area_and_outline(card(texture(disc()), points=points, alpha=alpha))
    assert found == pytest.approx((np.pi * 0.3**2, 2 * np.pi * 0.3), rel=0.005)


@pytest.mark.parametrize("points", [2, 9])
def test_a_repeated_image_has_no_line_where_its_tiles_meet(points):
    found = area_and_outline(card(texture(1 - disc()), np.diag([5, -5]), points=points))
    assert found == pytest.approx((1 - np.pi * 0.3**2, 4 + 5 * 2 * np.pi * 0.3), rel=0.005)


@pytest.mark.parametrize("wrap", ["repeat", "mirror", "clamp"])
@pytest.mark.parametrize("seed", range(4))
def test_what_is_left_is_what_a_sampler_shows(wrap, seed):
    random, opaque = np.random.default_rng(seed), disc(150, 0.45, (0.2, 0.7))[:, :140]
    to_uv, shift = random.uniform(-3, 3, (2, 2)), random.uniform(0, 1, 2)
    surface, triangles = left_of(card(texture(opaque, wrap), to_uv, shift, points=2 + seed))
    spots = random.random((3000, 2))
    uvs = spots @ to_uv + shift
    uvs = {"repeat": uvs % 1, "mirror": 1 - np.abs(uvs % 2 - 1), "clamp": uvs.clip(0, 0.9999)}[wrap]
    column, row = (uvs * (140, 150)).astype(int).T
    covered = shapely.STRtree(shapely.polygons(triangles)).query(shapely.points(spots), "within")[0]
    assert np.mean(np.bincount(covered, minlength=len(spots)) == (opaque[row, column] > 0.5)) > 0.99
    whole = shapely.union_all(shapely.buffer(shapely.polygons(triangles), 1e-5, join_style="bevel"))
    scale = card(None).frame[0, 0]
    assert surface.lengths(surface.borders).sum() * scale == pytest.approx(whole.length, rel=0.005)


def test_a_fence_is_drawn_as_diagonal_wires():
    mesh = card(texture(wires()), np.diag([6, 6]))
    assert area_and_outline(mesh)[0] == pytest.approx(15 / 64, rel=0.1)
    drawn = strokes(staged(scene_of(box(mesh=mesh)), view="front", ortho=True, zoom=3, line_width=1))
    steps = np.concatenate([np.diff(line, axis=0) for lines in drawn.values() for line in lines]) @ (1, 1j)
    diagonal = np.abs(np.angle(steps, deg=True) % 90 - 45) < 5
    assert np.average(diagonal, weights=np.abs(steps)) > 0.95


@pytest.mark.parametrize("repeats", [(300, 300), (1e7, 1e7), (1e7, 1e-7)])
def test_a_pattern_too_fine_to_draw_leaves_the_card_whole(repeats):
    assert area_and_outline(card(texture(wires()), np.diag(repeats))) == pytest.approx((1, 4))


def test_many_leaves_get_coarser_outlines_of_the_same_shape(monkeypatch):
    monkeypatch.setattr(masks, "BUDGET", 0)
    mesh = card(texture(disc(512)))
    assert len(left_of(mesh)[1]) < 40
    assert area_and_outline(mesh)[0] == pytest.approx(np.pi * 0.3**2, rel=0.15)


def test_an_image_whose_clear_part_is_unused_cuts_nothing():
    (batch,) = scene_of(box(mesh=card(texture(disc()), np.eye(2) * 0.4, (0.3, 0.3), points=5))).batches
    assert outlined(batch) is batch


@pytest.mark.parametrize(("at", "area"), [((0.5, 0.5), 1), ((0.5, 0.81), 0)])
def test_a_face_with_one_uv_takes_that_texels_alpha(at, area):
    assert area_and_outline(card(texture(disc()), np.zeros((2, 2)), at))[0] == area


@pytest.mark.parametrize(("image", "area"), [(None, 1), (texture(disc()), np.pi * 0.3**2)])
def test_vertex_alpha_cuts_too(image, area):
    colors = np.array([[255, 255, 255, alpha] for alpha in (0, 255, 0, 255)])
    assert area_and_outline(card(image, colors=colors))[0] == pytest.approx(area / 2, rel=0.005)
