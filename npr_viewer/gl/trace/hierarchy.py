"""A bounding volume hierarchy, as the one table that shaders/trace/rays.glsl walks with no stack.

It is built from the leaves up, by parallel locally-ordered clustering (Meister and Bittner 2018). The boxes
are sorted along a Morton curve. In each round, every box finds the neighbour with which it makes the smallest
box, and those that have chosen each other merge. A round is a few operations on whole arrays.
"""

from typing import NamedTuple

import numpy as np

from npr_viewer.geometry.arrays import Array, chunks, morton_codes

NEIGHBOURS = 4  # to each side along the curve. Searching 16 makes rays only 2% cheaper
# If a smaller share of the boxes in a round choose each other, as in a fan, they pair off in order.
LEAST_MERGED = 0.04
STEPS = 65535  # a box's sides are rounded outward to 16 bits, so that a node is one texel


class Hierarchy(NamedTuple):
    # int32 (2n − 1, 4), depth first. The first three hold the low and the high side along an axis. The last
    # is the count of nodes in the subtree, or in a leaf ~triangle.
    nodes: Array
    corner: Array  # of the grid that the sides are on
    step: Array  # of that grid, along each axis


def build_hierarchy(low: Array, high: Array, triangles: Array) -> Hierarchy:
    """From the (n, 3) corners of boxes, and the triangle that each is of."""
    count = len(low)
    order = np.argsort(morton_codes(low + high)).astype(np.int32)
    # With the low sides negated, the union of two boxes is their maximum. Nodes 0 to n − 1 are the leaves.
    boxes = np.empty((6, 2 * count - 1), np.float32)
    boxes[:3, :count], boxes[3:, :count] = -low.take(order, axis=0).T, high.take(order, axis=0).T
    sizes, rounds, made = np.ones(2 * count - 1, np.int32), [], count
    roots, root_boxes = np.arange(count, dtype=np.int32), boxes[:, :count].copy()
    while len(roots) > 1:
        left, right = _pairs(root_boxes)
        parents, first, second = slice(made, made + len(left)), roots[left], roots[right]
        boxes[:, parents] = root_boxes[:, left] = np.maximum(
            root_boxes.take(left, 1), root_boxes.take(right, 1)
        )
        sizes[parents], roots[left] = 1 + sizes[first] + sizes[second], np.arange(parents.start, parents.stop)
        rounds.append((parents, first, second))
        kept = np.delete(np.arange(len(roots)), right)
        roots, root_boxes, made = roots.take(kept), root_boxes.take(kept, axis=1), parents.stop

    places = np.zeros(len(sizes), np.int32)
    for parents, first, second in reversed(rounds):
        places[first], places[second] = places[parents] + 1, places[parents] + 1 + sizes[first]
    sizes[:count] = ~triangles[order]
    return _packed(boxes, sizes, places)


def _pairs(boxes: Array) -> tuple[Array, Array]:
    """The boxes that merge in this round."""
    count = boxes.shape[1]
    choices = np.empty(count, np.int8)
    for rows in chunks(count):
        start = max(rows.start - NEIGHBOURS, 0)
        choices[rows] = _nearest(boxes[:, start : rows.stop + NEIGHBOURS])[
            rows.start - start : rows.stop - start
        ]
    left = np.flatnonzero(choices > 0)
    left = left[choices[left + choices[left]] == -choices[left]]
    if len(left) < LEAST_MERGED * count:
        return np.arange(0, count - 1, 2), np.arange(1, count, 2)
    return left, left + choices[left]


def _nearest(boxes: Array) -> Array:
    """For each box, how many places away the one is whose union with it has the least area."""
    count = boxes.shape[1]
    least, choices = np.full(count, np.inf, np.float32), np.zeros(count, np.int8)
    for apart in range(1, min(NEIGHBOURS + 1, count)):
        union = np.maximum(boxes[:, apart:], boxes[:, :-apart])
        x, y, z = union[:3] + union[3:]
        areas = x * (y + z) + y * z
        for rows, offset in (slice(apart, None), -apart), (slice(-apart), apart):
            choices[rows] += (areas < least[rows]) * (offset - choices[rows])
            np.minimum(least[rows], areas, out=least[rows])
    return choices


def _packed(boxes: Array, links: Array, places: Array) -> Hierarchy:
    """Each side is moved out by a step more, which covers the rounding in the shader's test."""
    low, high = -boxes[:3, -1].astype(float), boxes[3:, -1].astype(float)
    step = np.maximum(high - low, 1e-2) / (STEPS - 6)
    corner, nodes = low - 3 * step, np.empty((len(links), 4), np.int32)
    sides = nodes.view(np.uint16)
    for axis, (start, unit) in enumerate(zip(corner.tolist(), step.tolist(), strict=True)):
        sides[:, 2 * axis] = (-boxes[axis] - start) / unit - 1
        sides[:, 2 * axis + 1] = (boxes[3 + axis] - start) / unit + 2
    nodes[:, 3] = links
    node_at = np.empty_like(places)
    node_at[places] = np.arange(len(places))
    return Hierarchy(nodes.take(node_at, axis=0), corner, step)
