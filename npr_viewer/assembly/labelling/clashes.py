"""Whether labels and their leaders run into each other. Arrays are (..., 2), and broadcast."""

import numpy as np

from npr_viewer.geometry.arrays import Array


def overlap(a: Array, b: Array, reach: Array) -> Array:
    """Whether two rectangles overlap, from their centres and the sums of their half sides."""
    return (np.abs(a[..., 0] - b[..., 0]) < reach[..., 0]) & (np.abs(a[..., 1] - b[..., 1]) < reach[..., 1])


def cross(a: Array, b: Array, c: Array, d: Array) -> Array:
    """Whether segments ab and cd cross."""

    def side(p: Array, q: Array, r: Array) -> Array:
        return (q - p)[..., 0] * (r - p)[..., 1] > (q - p)[..., 1] * (r - p)[..., 0]

    return (side(a, b, c) != side(a, b, d)) & (side(c, d, a) != side(c, d, b))


def enters(start: Array, end: Array, centre: Array, half: Array | float) -> Array:
    """Whether segments pass through rectangles."""
    step = np.where(end == start, 1e-9, end - start)
    (middle_x, middle_y), (reach_x, reach_y) = (np.moveaxis(v / step, -1, 0) for v in (centre - start, half))
    reach_x, reach_y = np.abs(reach_x), np.abs(reach_y)
    enter = np.maximum(np.maximum(middle_x - reach_x, middle_y - reach_y), 0)
    return enter < np.minimum(np.minimum(middle_x + reach_x, middle_y + reach_y), 1)
