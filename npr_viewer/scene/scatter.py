"""Points that are spread evenly over a model's surfaces."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from npr_viewer.geometry.arrays import CHUNK, Array, chunks, gather_axes
from npr_viewer.scene.instances import Instances


class Scatter(NamedTuple):
    points: Array  # each in its own part's coordinates
    parts: Array
    corners: Array  # (n, 3): of each one's face, among the points of its batch's surface
    shares: Array  # (n, 3): its barycentric coordinates there


def scattered(instances: Instances, count: int) -> Scatter:
    """About `count` points on the solid parts."""
    return Scatter(*map(np.concatenate, zip(*scatter_sets(instances, count), strict=True)))


def scatter_sets(instances: Instances, count: int) -> Iterator[Scatter]:
    """Yield `scattered` in chunks, which bounds the memory."""
    scales = (instances.matrices[:, :3, :3] ** 2).sum(axis=(1, 2)) * (instances.opacity == 1)
    areas = []
    for batch in instances.batches:
        own = scales[batch.parts].sum(axis=1)
        areas.append(batch.surface.areas * (own.take(batch.face_owners) if len(own) > 1 else own))
    step = max(sum(area.sum() for area in areas), 1e-30) / count
    for batch in instances.batches:
        picked = evenly(areas.pop(0), step)
        for rows in chunks(len(picked), CHUNK // 4):
            # The fractions of multiples of square roots are spread evenly, and independently of each other.
            faces, multiples = picked[rows], np.arange(rows.start, rows.stop) * np.sqrt([[2], [3], [5]])
            instance, u, v = (multiples - np.floor(multiples)).astype(np.float32)
            column = np.minimum(instance * batch.parts.shape[1], batch.parts.shape[1] - 1).astype(np.intp)
            parts = batch.parts[batch.face_owners[faces], column]
            low, high = np.minimum(u, v), np.maximum(u, v)
            corners, shares = batch.surface.faces.take(faces, axis=0), np.array([low, high - low, 1 - high])
            points = (gather_axes(batch.surface.points, corners.T) * shares).sum(axis=1)
            solid = scales[parts] > 0
            yield Scatter(*(each.compress(solid, axis=0) for each in (points.T, parts, corners, shares.T)))


def evenly(sizes: Array, step: float) -> Array:
    """Indices into `sizes`, one for each `step` of their sum."""
    total = sizes.astype(float)
    np.cumsum(total, out=total)  # three times as fast as converting on the way
    return np.searchsorted(total, np.arange(step / 2, total[-1] if len(total) else 0, step))
