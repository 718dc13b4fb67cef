"""Each style still looks as it did. `make pictures` stores the pictures anew."""

from pathlib import Path

import numpy as np
import pytest
from core import shapes
from core.looking import differing
from PIL import Image

import npr_viewer as npr
from npr_viewer.settings.styles import style_names

FOLDER = Path(__file__).parent / "pictures"


@pytest.mark.parametrize("style", style_names())
def test_a_style_matches_its_stored_picture(style, request, tmp_path):
    image = Image.fromarray(npr.render(shapes.bundled("teapot"), style, size=(200, 130)).pixels)
    path = FOLDER / f"{style}.png"
    if request.config.getoption("--refresh-pictures"):
        image.save(path, optimize=True)
    image.save(tmp_path / "now.png")
    with Image.open(path) as stored:
        now, then = np.asarray(image, int), np.asarray(stored, int)
    # Drivers round differently, and disagree on a few samples that lie on an edge.
    assert differing(now, then, by=3) <= 0.005 * image.width * image.height, f"see {tmp_path / 'now.png'}"


def test_each_stored_picture_is_of_a_style_and_unlike_the_others():
    assert {path.stem for path in FOLDER.iterdir()} == set(style_names())
    assert len({path.read_bytes() for path in FOLDER.iterdir()}) == len(style_names())
