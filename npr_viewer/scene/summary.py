"""What `npr-viewer info` says about a model."""

from typing import Any

import numpy as np

from npr_viewer.geometry.arrays import CHUNK, Array, bounds, dot
from npr_viewer.scene.animation.clips import clips, expressions
from npr_viewer.scene.scene import Scene
from npr_viewer.scene.selection import tree_of


def summary(scene: Scene) -> dict[str, Any]:
    """Every instance counts. Sizes are in the file's axes and units, to the six digits that float32 holds."""
    world_unit = 1 / scene.instances.file_unit
    area = 0.0
    for batch in scene.batches:
        for mesh, parts in zip(batch.meshes, batch.parts, strict=True):
            linear = scene.instances.matrices[parts, :3, :3]
            metrics, counts = _distinct(linear.transpose(0, 2, 1) @ linear)
            for start in range(0, len(mesh.faces), CHUNK):
                a, b, c = mesh.positions.take(mesh.faces[start : start + CHUNK].T, axis=0).astype(float)
                u, v = b - a, c - a
                for metric, count in zip(metrics, counts, strict=True):
                    mu = u @ metric
                    squares = dot(mu, u) * dot(v @ metric, v) - dot(mu, v) ** 2
                    area += count * np.sqrt(np.maximum(squares, 0)).sum() / 2
    boxes = part_bounds(scene)
    parts = [
        {
            "name": part.name,
            "triangles": len(part.mesh.faces),
            "path": leaf.path,
            "bounds": box,
            "materials": list(dict.fromkeys(each.name for each in part.mesh.materials if each.name)),
        }
        for part, leaf, box in zip(scene.parts, tree_of(scene).leaves, boxes.tolist(), strict=True)
    ]
    return {
        "triangles": sum(len(part.mesh.faces) for part in scene.parts),
        "parts": parts,
        "size": [float(f"{x * world_unit:.6g}") for x in np.diff(scene.instances.box, axis=0)[0]],
        "bounds": [boxes[:, 0].min(axis=0).tolist(), boxes[:, 1].max(axis=0).tolist()],
        "area": float(f"{float(area) * float(world_unit) * float(world_unit):.6g}"),
        "up": scene.up,
        "units": scene.units,
        "clips": [{"name": clip.name, "seconds": clip.seconds} for clip in clips(scene)],
        "cameras": [camera.name for camera in scene.cameras],
        "expressions": list(dict.fromkeys(each.name for each in expressions(scene))),
    }


def part_bounds(scene: Scene) -> Array:
    """(parts, 2, 3): each part's lowest and highest coordinates, rounded to the digits that its size has."""
    boxes, measured = np.empty((len(scene.parts), 2, 3)), dict[object, Array]()
    for box, part in zip(boxes, scene.parts, strict=True):
        linear = part.matrix[:3, :3]
        if (key := (part.mesh, linear.tobytes())) not in measured:
            scale, points = np.abs(linear).max(), part.mesh.positions
            measured[key] = scale * bounds(points @ (linear.T / scale).astype(np.float32)).astype(float)
        box[:] = measured[key] + part.matrix[:3, 3]
    sizes = np.maximum(np.ptp(boxes, axis=1).max(axis=1), 1e-100)[:, None, None]
    steps = 10 ** (5 - np.floor(np.log10(sizes)))
    return np.rint(boxes * steps) / steps + 0.0


def _distinct(metrics: Any) -> tuple[Any, Any]:
    """Instances that differ by a rigid motion have one metric, and so one area."""
    if len(metrics) == 1:
        return metrics, [1]
    scale = max(np.abs(metrics).max(), 1e-300)
    _, first, counts = np.unique((metrics / scale).round(9), axis=0, return_index=True, return_counts=True)
    return metrics[first], counts
