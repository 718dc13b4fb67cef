"""Depth, normal, part and edge maps."""

import numpy as np
import pytest
from core.looking import BARE, covered, look
from core.shapes import ball, box, mesh

import npr_viewer as npr
from npr_viewer.scene.scene import Part, Scene


@pytest.mark.parametrize("lens", [{}, {"ortho": True}, {"up": "z", "zoom": 1.3}])
def test_the_matrices_take_the_depth_map_back_onto_the_surface(lens):
    centre, shot = np.array([100, -40, 7]), {"size": (120, 90), "view": (50, 30), **lens}
    model = ball(64, 5, centre)
    maps = npr.maps(model, **shot)
    rows, columns = np.nonzero(np.isfinite(maps.depth))
    z = -maps.depth[rows, columns]
    w = maps.projection[3, 2] * z + maps.projection[3, 3]
    clip = [
        ((columns + 0.5) / 60 - 1) * w,
        (1 - (rows + 0.5) / 45) * w,
        maps.projection[2, 2] * z + maps.projection[2, 3],
        w,
    ]
    points = (np.linalg.inv(maps.projection @ maps.view) @ clip)[:3].T - centre
    assert np.linalg.norm(points, axis=1) == pytest.approx(5, abs=0.02)
    assert (
        np.abs(maps.normals[rows, columns] - points @ maps.view[:3, :3].T / 5).max() < np.pi / 128
    )  # half a facet
    assert np.array_equal(np.isfinite(maps.depth), covered(look(model, BARE, shot)))


def test_parts_are_numbered_as_in_the_scene_and_edges_part_them():
    twice, once = mesh(box()), mesh(box())
    moved = [np.eye(4) + np.outer([2 * place, 0, 0, 0], [0, 0, 0, 1]) for place in range(3)]
    model = Scene(tuple(Part("box", *pair) for pair in zip([twice, once, twice], moved, strict=True)))
    maps = npr.maps(model, size=(90, 40), view="front", ortho=True)
    assert maps.parts[20, [1, 15, 45, 75]].tolist() == [-1, 0, 1, 2]
    assert np.array_equal(maps.edges[20, :-1], np.diff(maps.parts[20]) != 0)
