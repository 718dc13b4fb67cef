"""Base colours, vertex colours and textures."""

import numpy as np
import pytest
from core import shapes
from core.looking import BARE, SQUARE_ON, UNLIT, colors, covered, inked, look

RED, GREEN, BLUE, WHITE = (255, 0, 0, 255), (0, 255, 0, 255), (0, 0, 255, 255), (255, 255, 255, 255)
CLEAR = 0, 0, 0, 0
QUARTERS = [[RED, GREEN], [BLUE, WHITE]]


def flat(*meshes, **options):
    return look(shapes.scene(*meshes), UNLIT, BARE, SQUARE_ON, **options)


def test_a_base_colour_is_the_colour_seen():
    assert colors(flat(shapes.mesh(shapes.sheet(), color=(0.2, 0.4, 0.6)))) == {(51, 102, 153, 255)}


def test_vertex_colours_blend_across_a_face():
    pixels = flat(shapes.mesh(shapes.sheet(), colors=np.array([RED, BLUE, RED, BLUE])))
    across = (np.arange(160) + 0.5) / 160 * 255
    assert np.abs(pixels[..., 2] - across).max() <= 1 and np.abs(pixels[..., 0] + across - 255).max() <= 1


def test_an_image_is_upright_and_tinted_by_the_base_colour():
    assert flat(shapes.poster(QUARTERS))[40::80, 40::80].tolist() == np.array(QUARTERS).tolist()
    assert flat(shapes.poster(QUARTERS, color=(1, 0.2, 0)))[120, 120].tolist() == [255, 51, 0, 255]


@pytest.mark.parametrize("kind", ["texture", "vertex colours", "base colour"])
def test_color_overrides_the_models_own(kind):
    painted = {
        "texture": shapes.poster(QUARTERS),
        "vertex colours": shapes.mesh(shapes.sheet(), colors=np.array([RED, GREEN, BLUE, WHITE])),
        "base colour": shapes.mesh(shapes.sheet(), color=(1, 0, 0)),
    }
    assert colors(flat(painted[kind], color="teal")) == {(0, 128, 128, 255)}


@pytest.mark.parametrize(
    ("wrap", "texels"),
    [("repeat", [0, 1, 0, 1, 0, 1]), ("clamp", [0, 0, 0, 1, 1, 1]), ("mirror", [1, 0, 0, 1, 1, 0])],
)
def test_wrap_modes(wrap, texels):
    pixels = flat(shapes.poster(QUARTERS, span=(-1, 2), wrap=wrap), size=(120, 120))
    assert (pixels[10::20, 10::20] == np.array(QUARTERS)[np.ix_(texels, texels)]).all()


def test_magnified_texels_blend_unless_the_file_says_nearest():
    assert len(colors(flat(shapes.poster(QUARTERS)))) == 4
    assert len(colors(flat(shapes.poster(QUARTERS, nearest=False)))) > 100


@pytest.mark.parametrize("view", [(0, 0), (70, 0)])
def test_a_fine_checkerboard_fades_to_grey(view):
    board = np.full((512, 512, 4), 255)
    board[np.indices((512, 512)).sum(axis=0) % 2 == 0, :3] = 0
    pixels = flat(shapes.poster(board, nearest=False), size=(97, 97), view=view)
    assert np.abs(pixels[covered(pixels), :3] - 127.5).max() < 6


def test_alpha_is_ignored_masks_or_blends_as_the_material_says():
    image = [[(255, 0, 0, 51), (255, 0, 0, 204)]]
    wall = shapes.mesh(shapes.sheet(-1), color=(0, 0, 1))
    expected = {"opaque": [RED, RED], "mask": [BLUE, RED], "blend": [(51, 0, 204, 255), (204, 0, 51, 255)]}
    for alpha, halves in expected.items():
        assert np.abs(flat(shapes.poster(image, alpha=alpha), wall)[80, [40, 120]] - halves).max() <= 1


def test_a_cut_out_takes_no_colour_from_its_clear_texels():
    pixels = flat(shapes.poster([[WHITE, CLEAR]], wrap="clamp", nearest=False, alpha="mask"))
    assert covered(pixels).mean() == pytest.approx(0.5, abs=0.01)
    assert pixels[covered(pixels)].min() >= 250


def test_the_hull_does_not_outline_what_a_mask_cuts_away():
    leaf = shapes.poster([[CLEAR] * 3, [CLEAR, WHITE, CLEAR], [CLEAR] * 3], alpha="mask")
    ink = inked(flat(leaf, outline="hull", line_width=4, zoom=0.75))
    ink[50:110, 50:110] = False
    assert not ink.any()


def test_parts_keep_their_own_materials():
    left = shapes.mesh(shapes.box((-3, -1, 0), (-1, 1, 0.1)), color=(0, 1, 1))
    right = shapes.box((1, -1, 0), (3, 1, 0.1))
    pixels = flat(left, shapes.poster([[GREEN]]), right, **{"shading.palette": "blue"})
    assert pixels[80, [25, 80, 135]].tolist() == [[0, 255, 255, 255], list(GREEN), list(BLUE)]
