"""Any valid settings, on awkward models, give a sound result or a clear refusal."""

import random
from functools import cache
from xml.etree import ElementTree

import numpy as np
import pytest
from core import shapes
from core.choosing import random_value
from core.looking import colors

import npr_viewer as npr
from npr_viewer.scene.scene import Part, Scene
from npr_viewer.settings.styles import style_names
from npr_viewer.settings.tree import OPTIONS, SPECS

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

OFTEN = [
    "outline",
    "view",
    "ortho",
    "aa",
    "hidden",
    "background",
    "section",
    "explode",
    "split",
    "up",
    "light",
]
# Files must exist, a sheet of paper is large, and the others must agree with a second setting.
NEVER = (
    "drafting.sheet",
    "drafting.paper",
    "drafting.scale",
    "toon.breaks",
    "toon.tones",
    "light.intensities",
)
RARELY = [key for key, spec in SPECS.items() if "FILE" not in spec.kind.syntax and key not in NEVER]


def thousand_parts():
    tetrahedron = (
        np.vstack([2 * np.eye(3), [0, 0, 0]]),
        np.array([[0, 1, 2], [0, 3, 1], [1, 3, 2], [2, 3, 0]]),
    )
    mesh, transforms = shapes.mesh(tetrahedron), np.tile(np.eye(4), (1000, 1, 1))
    transforms[:, :3, 3] = 3 * np.indices((40, 25, 1)).reshape(3, -1).T
    return Scene(tuple(Part(f"part {number}", mesh, matrix) for number, matrix in enumerate(transforms)))


MODELS = {
    "one triangle": lambda: shapes.scene(
        (np.array([[0.0, 0, 0], [1, 0, 0], [0, 1, 0.5]]), np.array([[0, 1, 2]]))
    ),
    "sheet": lambda: shapes.scene(shapes.sheet(cells=3)),
    "needle": lambda: shapes.scene(shapes.box((0, 0, 0), (1e-5, 1, 1e-5))),
    "1,000 parts": thousand_parts,
}


@cache
def model(name):
    return MODELS[name]()


def random_settings(chance):
    keys = ["image.size", *(OPTIONS[name] for name in chance.sample(OFTEN, 4)), *chance.sample(RARELY, 6)]
    return chance.choice(style_names()), {key: random_value(SPECS[key].kind, chance) for key in keys}


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("name", MODELS)
def test_random_settings(name, seed, tmp_path):
    style, changes = random_settings(random.Random(f"{name} {seed}"))
    if name == "1,000 parts" or seed > 1:  # planning so many is for the benchmarks; one part is refused
        changes.pop("assembly.explode", None)
    print(style, changes)
    try:
        pixels = npr.render(model(name), style, set=changes).pixels
        if seed % 3 == 0:
            npr.draw(model(name), style, set=changes).save(tmp_path / "out.svg")
    except (npr.SettingsError, npr.ModelError) as refusal:  # such as exploding a single part
        assert len(str(refusal).splitlines()) == 1
        return
    assert "{1}x{0}".format(*pixels.shape) == changes["image.size"]
    assert (pixels == npr.render(model(name), style, set=changes).pixels).all()
    if seed % 3 == 0:
        values = [
            value for node in ElementTree.parse(tmp_path / "out.svg").iter() for value in node.attrib.items()
        ]
        assert not [
            value for key, value in values if "href" not in key and ("nan" in value or "inf" in value)
        ]


@pytest.mark.parametrize("style", style_names())
@pytest.mark.parametrize("name", ["one triangle", "sheet"])
def test_every_style_shows_an_awkward_model(name, style):
    shown, away = (
        npr.render(model(name), style, size=(96, 72), target=at).pixels for at in (None, (0, 1e4, 0))
    )
    assert len(colors(shown)) > 1 and (shown != away).any(axis=-1).sum() > 40


@pytest.mark.parametrize("outline", ["hull", "lines"])
@pytest.mark.parametrize(("name", "view"), [("needle", "front"), ("sheet", "right")])
def test_what_is_thinner_than_a_pixel_still_has_an_outline(name, view, outline):
    shot = {
        "size": (100, 100),
        "view": view,
        "outline": outline,
        "line_width": 3,
        "background": "transparent",
    }
    assert (npr.render(model(name), **shot).pixels[12:88, :, 3].max(axis=1) > 127).all()
