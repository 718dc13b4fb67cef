"""Where the model appears in the picture."""

import numpy as np
import pytest
from core import shapes
from core.looking import BARE, UNLIT, covered, differing, extent, look

from npr_viewer.scene.scene import Scene
from npr_viewer.settings.styles import style_names

SIDES = {"+x": (1, 0, 0), "-x": (0, 1, 1), "+y": (0, 1, 0), "-y": (1, 0, 1), "+z": (0, 0, 1), "-z": (1, 1, 0)}


def painted_cube(up="y"):
    points, faces = shapes.box()
    middles = points[faces].mean(axis=1)
    meshes = [
        shapes.mesh((points, faces[middles[:, "xyz".index(axis)] == int(f"{sign}1")]), color=color)
        for (sign, axis), color in SIDES.items()
    ]
    return Scene(shapes.scene(*meshes).parts, up)


def side_at(pixel):
    return next(name for name, color in SIDES.items() if np.allclose(pixel[:3] / 255, color))


@pytest.mark.parametrize(
    ("view", "with_y_up", "with_z_up"),
    [
        ("front", "+z", "-y"),
        ("back", "-z", "+y"),
        ("right", "+x", "+x"),
        ("left", "-x", "-x"),
        ("top", "+y", "+z"),
        ("bottom", "-y", "-z"),
        ("90,0", "+x", "+x"),
        ("-20,70", "+y", "+z"),
    ],
)
def test_a_view_looks_at_its_side(view, with_y_up, with_z_up):
    def seen(scene, **options):
        return side_at(look(scene, UNLIT, BARE, view=view, **options)[80, 80])

    assert seen(painted_cube()) == seen(painted_cube("z"), up="y") == with_y_up
    assert seen(painted_cube("z")) == seen(painted_cube(), up="z") == with_z_up


def test_iso_shows_three_sides_alike_with_the_top_on_top():
    pixels = look(painted_cube(), UNLIT, BARE, view="iso", ortho=True, size=(400, 400))
    assert [side_at(pixels[y, x]) for y, x in [(120, 200), (250, 140), (250, 260)]] == ["+y", "+z", "+x"]
    _, areas = np.unique(pixels[covered(pixels)], axis=0, return_counts=True)
    assert areas.min() > 0.99 * areas.max()


@pytest.mark.parametrize("size", [(300, 200), (90, 400), (500, 60)])
@pytest.mark.parametrize("lens", [{"ortho": True}, {}, {"fov": 120}], ids=str)
@pytest.mark.parametrize("name", ["teapot", "house"])
def test_the_model_is_centred_and_fills_the_picture_up_to_the_margin(name, lens, size):
    left, top, right, bottom = extent(covered(look(shapes.bundled(name), BARE, lens, size=size)))
    gaps = np.array([[left, size[0] - right], [top, size[1] - bottom]])
    assert np.ptp(gaps, axis=1).max() <= 2
    assert gaps.min() == pytest.approx(0.08 * min(size), abs=1.5)


@pytest.mark.parametrize("style", style_names())
def test_no_style_moves_the_model_or_runs_off_the_picture(style):
    shot = {"size": (240, 180), "background": "transparent"}
    alpha = look(shapes.bundled("bracket"), shot, style=style)[..., 3]
    plain = covered(look(shapes.bundled("bracket"), shot, BARE))
    if alpha.min() == 0:  # unless the style's paper or grid covers everything
        assert (extent(alpha > 0) * (-1, -1, 1, 1) >= extent(plain) * (-1, -1, 1, 1) - 3).all()
    ground_off = look(shapes.bundled("bracket"), shot, {"background.grid": 0}, style=style)[..., 3]
    assert max(ground_off[[0, -1]].max(), ground_off[:, [0, -1]].max()) <= 4


def test_zoom_magnifies_about_the_middle():
    whole, half = (extent(covered(look(shapes.bundled("teapot"), BARE, zoom=z))) - 80 for z in (1, 0.5))
    assert np.abs(whole / 2 - half).max() <= 1


@pytest.mark.parametrize("ortho", [True, False])
@pytest.mark.parametrize("up", ["y", "z"])
def test_the_target_is_in_the_middle(ortho, up):
    spot = 140, 230, 330
    dot = shapes.mesh(shapes.ball(8, 2, spot), color=(1, 0, 0))
    scene = shapes.scene(shapes.mesh(shapes.box((100, 200, 300), (110, 210, 310)), color=(0, 0, 1)), dot)
    red = look(scene, UNLIT, BARE, target=spot, zoom=3, ortho=ortho, up=up, fov=70)[..., 0] > 0
    assert np.abs(extent(red).reshape(2, 2).mean(axis=0) - 80).max() <= 1


def test_a_wider_lens_shrinks_what_is_far():
    near = shapes.mesh(shapes.box((-1, -1, 1), (0, 1, 1.001)), color=(1, 0, 0))
    far = shapes.mesh(shapes.box((0, -1, -1.001), (1, 1, -1)), color=(0, 0, 1))
    for fov in None, 30, 90:
        pixels = look(shapes.scene(near, far), UNLIT, BARE, view="front", ortho=not fov, fov=fov or 30)
        heights = [(pixels[..., channel] > 0).any(axis=1).sum() for channel in (0, 2)]
        eye = np.sqrt(3) / np.sin(np.radians(fov / 2)) if fov else 1e9
        assert heights[1] / heights[0] == pytest.approx((eye - 1) / (eye + 1), abs=0.015)


def test_the_default_background_is_one_opaque_colour():
    pixels = look(shapes.bundled("teapot"))
    assert (pixels[..., 3] == 255).all() and differing(pixels[:10], pixels[0, 0], by=0) == 0


@pytest.mark.parametrize("size", [(1, 1), (1, 300), (301, 2), (5000, 3)])
@pytest.mark.parametrize("aa", ["fast", "best"])
def test_any_size_is_honoured(size, aa):
    assert look(shapes.box(), size=size, aa=aa).shape == (size[1], size[0], 4)
