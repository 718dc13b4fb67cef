"""Curvature is that of the surface which a mesh was sampled from."""

import numpy as np
import pytest
import trimesh

from npr_viewer.geometry import curvature
from npr_viewer.geometry.arrays import dot, unit


def measured(points, normals, faces, steps):
    rings = curvature.one_rings(faces, len(points))
    heat = curvature.diffusion(curvature.squared_spokes(points, rings), rings, np.ones(len(points)))
    points, normals = np.hsplit(curvature.diffused(np.hstack([points, normals]), heat, steps), 2)
    normals = unit(normals)
    shapes = curvature.shape_operators(normals, curvature.gradient(points, normals, rings))
    return curvature.principal_curvatures(shapes, normals)


def test_a_torus_has_the_curvatures_of_its_two_circles():
    torus = trimesh.creation.torus(1, 0.25, 96, 48)
    points = np.array(torus.vertices)
    outward = unit(points * (1, 1, 0))
    normals = unit(points - outward)
    greater, lesser, direction = measured(points, normals, torus.faces, 0)
    assert np.allclose(greater, 4, rtol=0.02)
    assert np.allclose(lesser, dot(normals, outward) / dot(points, outward), atol=0.03)
    assert np.abs(dot(direction, np.cross(outward, (0, 0, 1)))).max() < 0.03


def test_uneven_triangles_and_smoothing_leave_a_hollow_sphere_its_curvature():
    ball = trimesh.creation.icosphere(4)
    normals = unit(ball.vertices + np.random.default_rng(1).normal(0, 0.012, ball.vertices.shape))
    greater, lesser, _ = measured(2 * normals, -normals, ball.faces, 3)
    assert np.allclose([greater, lesser], -0.5, rtol=0.02)


@pytest.mark.parametrize("count", [0xFFFE, 0xFFFF, 0x10001])
def test_rings_are_right_on_both_sides_of_the_size_at_which_keys_widen(count):
    a, b, c, d = count - 1, count - 2, 0, 7
    rings = curvature.one_rings(np.array([[a, b, c], [a, c, d]], np.int32), count)
    assert set(rings[a]) == {a, b, c} and set(rings[c]) == {c, a, d} and set(rings[5]) == {5}
    assert (rings[:, -1] == np.arange(count)).all()
