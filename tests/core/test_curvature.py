"""Curvature is that of the surface which a mesh was sampled from."""

import numpy as np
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
