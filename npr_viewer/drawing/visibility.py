"""Which stretches of lines lie behind triangles, exactly.

Lines are cut into short pieces, which are filed in a grid by their middles. Triangles come front to
back, and each is tried against the pieces in the cells that it passes over. A piece is hidden where it
is inside a triangle's three sides and behind its plane. It leaves the grid once it is wholly hidden,
or once the triangles still to come are all behind it.
"""

from collections.abc import Iterator

import numpy as np

from npr_viewer.drawing import spans
from npr_viewer.drawing.curves import MOST_PIECES, Curves
from npr_viewer.errors import OutputError
from npr_viewer.scene.arrays import CHUNK, Array, bounds, in_chunks

ROUND = 6000  # triangles that are tried before the grid is first thinned out
LEVELS = 30_000  # depths are compared roughly first, as 16-bit integers
SMALLEST = 0.004  # in pixels: the least size of a cell
MOST_TRIALS = 200_000_000  # of a piece against a triangle, and 200 more for each triangle
MOST_CELLS = 700  # along the grid's longer side


class Occluders:
    """Triangles in the picture. `points` is (3, n): x, y and depth, all in pixels.

    A line must be more than `slack` behind a triangle's plane to be hidden by it, so lines that lie
    on a surface show.
    """

    def __init__(self, points: Array, faces: Array, slack: float) -> None:
        self.points, self.faces, self.slack = points, faces, slack

    def hidden(self, curves: Curves) -> Array:
        """The stretches of `curves` that are hidden, as places."""
        if len(curves) == 0 or len(self.faces) == 0:
            return spans.NONE
        # Pieces about as long as a triangle is wide cost the least.
        length = (
            0.36
            * max(np.ptp(bounds(curves.points[:, :2]), axis=0).mean(), SMALLEST)
            / len(self.faces) ** 0.37
        )
        length = max(length, curves.lengths.sum() / MOST_PIECES)
        places = curves.pieces(length)
        if len(places) == 0:
            return spans.NONE
        grid = _Grid(curves.at(places), length, self)
        found, open_spans = [], spans.NONE  # piece i reaches from 2i to 2i + 1
        for faces in grid.rounds():
            hits = [
                np.stack([start, end], axis=1) + 2.0 * piece[:, None]
                for piece, _, start, end in grid.hits(faces)
            ]
            open_spans = spans.union(open_spans, *hits, gap=1e-3)
            whole = open_spans[:, 1] - open_spans[:, 0] > 1 - 1e-3
            done = (open_spans[whole, 0] // 2).astype(np.intp)
            grid.alive[done] = False
            found.append(places[done])
            open_spans = open_spans[~whole]
        piece = (open_spans[:, 0] // 2).astype(np.intp)
        shares = open_spans - 2 * piece[:, None]
        partly = np.where(shares < 1, places[piece, :1] + shares * np.diff(places[piece]), places[piece, 1:])
        return spans.union(partly, *found)

    def nearest(self, spots: Array) -> tuple[Array, Array]:
        """The face that is seen at each of (n, 2) pixels, or −1, and its depth there."""
        seen, depths = np.full(len(spots), -1), np.full(len(spots), np.inf)
        if len(spots) == 0 or len(self.faces) == 0:
            return seen, depths
        far = np.column_stack([spots, np.full(len(spots), self.far)])
        grid = _Grid(np.stack([far, far], axis=1), 0, self)
        for faces in grid.rounds():
            for spot, face, _, _ in grid.hits(faces):
                depth = (self.weights(face, spots[spot]) * self.points[2, self.faces[face]]).sum(axis=1)
                np.minimum.at(depths, spot, depth)
                wins = depth == depths[spot]
                seen[spot[wins]] = face[wins]
        return seen, depths

    def weights(self, faces: Array, spots: Array) -> Array:
        """(n, 3): how much of each corner of a face is in a pixel that lies on it."""
        x, y = self.points[:2, self.faces[faces]] - spots.T[..., None]
        areas = x[:, [1, 2, 0]] * y[:, [2, 0, 1]] - x[:, [2, 0, 1]] * y[:, [1, 2, 0]]
        areas = np.maximum(areas * np.sign(areas.sum(axis=1, keepdims=True)), 1e-30)
        return areas / areas.sum(axis=1, keepdims=True)

    @property
    def far(self) -> float:
        """A depth that is well behind everything."""
        depths = self.points[2]
        return float(depths.max() + 100 * (np.ptp(depths) + self.slack))


class _Grid:
    """Pieces of line, (n, 2, 3) and no longer than `length`, by the cell that each one's middle is in."""

    def __init__(self, pieces: Array, length: float, occluders: Occluders) -> None:
        self.occluders, self.reach = occluders, length / 2 + SMALLEST
        self.budget = MOST_TRIALS + 200 * len(occluders.faces)
        middles = (pieces[:, 0, :2] + pieces[:, 1, :2]) / 2
        self.corner, high = bounds(middles)
        self.cell = max(length, float((high - self.corner).max()) / MOST_CELLS, SMALLEST)
        self.shape = ((high - self.corner) / self.cell).astype(np.intp) + 1  # columns and rows
        self.swell = 1e-6 * max(float(self.shape.max()) * self.cell, 1e3)  # closes cracks between triangles
        column, row = ((middles - self.corner) / self.cell).astype(np.intp).T
        self.cells = row * self.shape[0] + column
        self.waiting, self.alive = np.argsort(self.cells), np.ones(len(pieces), bool)
        self.ends = (pieces - (*self.corner, 0)).T.astype(np.float32, "C")  # axis, end, piece
        self.depths = self.ends[2].max(axis=0)

    def rounds(self) -> Iterator[Array]:
        """Sets of faces, nearest first. For each, the grid holds the pieces that may yet be hidden."""
        self._file()
        faces, nearest = self._candidates()
        start, size = 0, ROUND
        while start < len(faces):
            self.waiting = self.waiting[
                self.alive[self.waiting] & (self.depths[self.waiting] > nearest[start])
            ]
            if len(self.waiting) == 0:
                return
            self._file()
            some = faces[start : start + size]
            yield some[self._occupied(self.boxes[:, some])] if start else some
            start, size = start + size, min(size * 3 // 2, 2 * CHUNK)

    def _file(self) -> None:
        counts = np.bincount(self.cells[self.waiting], minlength=self.shape.prod())
        self.starts = np.append(0, np.cumsum(counts))
        self.sums = np.zeros(self.shape[::-1] + 1, np.int32)
        self.sums[1:, 1:] = counts.reshape(self.shape[::-1]).cumsum(axis=1, dtype=np.int32).cumsum(axis=0)
        self.filed = self.ends.take(self.waiting, axis=2)

    def _occupied(self, boxes: Array) -> Array:
        left, top, right, bottom = boxes.astype(np.intp)
        top, bottom, sums = top * (self.shape[0] + 1), bottom * (self.shape[0] + 1), self.sums.ravel()
        return sums[bottom + right] - sums[bottom + left] > sums[top + right] - sums[top + left]

    def _candidates(self) -> tuple[Array, Array]:
        """The faces whose boxes hold a piece, front to back, and a depth that each lies behind."""
        points, faces = self.occluders.points, self.occluders.faces
        near, step = points[2].min(), max(np.ptp(points[2]), 1e-9) / LEVELS
        # Each point's box, with the far sides negated, so that one minimum gives a triangle's box.
        boxes = np.zeros((points.shape[1], 8), np.int16)

        def box_points(rows: slice) -> None:
            for axis in range(2):
                at, reach = (points[axis, rows] - self.corner[axis]) / self.cell, self.reach / self.cell
                boxes[rows, axis] = np.clip(at - reach, 0, self.shape[axis])
                boxes[rows, axis + 2] = -np.clip(at + reach + 1, 0, self.shape[axis])
            boxes[rows, 4] = (points[2, rows] - near) / step

        in_chunks(box_points, len(boxes))
        self.boxes, levels = np.empty((4, len(faces)), np.int16), np.empty(len(faces), np.int16)
        wanted = np.empty(len(faces), bool)

        def box_faces(rows: slice) -> None:
            a, b, c = (boxes.take(corner, axis=0) for corner in faces[rows].T)
            box = np.minimum(np.minimum(a, b, out=a), c, out=a).T
            self.boxes[:2, rows], self.boxes[2:, rows], levels[rows] = box[:2], -box[2:4], box[4]
            wanted[rows] = self._occupied(self.boxes[:, rows])

        in_chunks(box_faces, len(faces))
        chosen = np.flatnonzero(wanted)
        chosen = chosen[np.argsort(levels[chosen], kind="stable")]
        return chosen, near + step * levels[chosen]

    def hits(self, faces: Array) -> Iterator[tuple[Array, Array, Array, Array]]:
        """Pieces, faces that hide some of them, and the shares of the piece at which that starts and ends."""
        sides, plane, limits, solid = self._half_spaces(faces)
        boxes = self.boxes[:, faces].astype(np.intp)
        heights = (boxes[3] - boxes[1]) * solid
        for some in spans.portions(heights, 2 * CHUNK):
            owner, first, counts = self._scan(sides[:, :, some], boxes[:, some], heights[some])
            self.budget -= int(counts.sum())
            if self.budget < 0:
                raise OutputError("too many triangles lie on top of each other to find the hidden lines")
            for rows in spans.portions(counts, CHUNK // 2):
                face = owner[rows].repeat(counts[rows]) + some.start
                slot = spans.ranges(first[rows], counts[rows])
                ends = self.filed.take(slot, axis=2)
                a, b, c, d = plane.take(face, axis=1)
                deep = a * ends[0] + b * ends[1] + c * ends[2] + d
                keep = np.flatnonzero(np.maximum(*deep) > 0)
                face, (x, y) = face.take(keep), ends[:2, None].take(keep, axis=3)
                a, b, d = sides.take(face, axis=2)[:, :, None]
                inside = a * x + b * y + d
                over = np.flatnonzero(np.maximum(inside[:, 0], inside[:, 1]).min(axis=0) >= 0)
                keep, face = keep.take(over), face.take(over)
                a, b, low, high = limits.take(face, axis=1)
                along = a * x.take(over, axis=2) + b * y.take(over, axis=2)
                room = [inside.take(over, axis=2), deep[None].take(keep, axis=2), along - low, high - along]
                start, end = spans.where_positive(*np.concatenate(room).swapaxes(0, 1))
                hit = np.flatnonzero(start < end)
                yield self.waiting[slot[keep[hit]]], faces[face[hit]], start[hit], end[hit]

    def _half_spaces(self, faces: Array) -> tuple[Array, Array, Array, Array]:
        """Terms of the distances inside the sides, (3, 3 sides, n), and behind the plane, (4, n).

        Swelling a sliver would draw its tips out a long way. So the third result holds the axis along
        which each face is longer, and its two limits there. The last is false for faces seen edge on.
        """
        x, y, z = self.occluders.points.take(self.occluders.faces.take(faces, axis=0).T, axis=1)
        x, y = x - self.corner[0], y - self.corner[1]
        dx, dy, dz = (v[[1, 2, 0]] - v for v in (x, y, z))
        normal = np.stack([u[0] * v[1] - u[1] * v[0] for u, v in ((dy, dz), (dz, dx), (dx, dy))])
        way, lengths = np.sign(normal[2]), np.sqrt(dx * dx + dy * dy) + 1e-30
        solid = np.abs(normal[2]) > 1e-2 * self.swell * lengths.max(axis=0)
        normal *= way / (np.sqrt((normal * normal).sum(axis=0)) + 1e-30)
        a, b = -dy * (way / lengths), dx * (way / lengths)
        offset = -(normal[0] * x[0] + normal[1] * y[0] + normal[2] * z[0]) - self.occluders.slack
        wide = np.abs(dx).max(axis=0) > np.abs(dy).max(axis=0)
        along = np.where(wide, x, y)
        limits = [wide, ~wide, along.min(axis=0) - self.swell, along.max(axis=0) + self.swell]
        sides, plane = [a, b, self.swell - a * x - b * y], [*normal, offset]
        return np.array(sides, np.float32), np.array(plane, np.float32), np.array(limits, np.float32), solid

    def _scan(self, sides: Array, boxes: Array, heights: Array) -> tuple[Array, Array, Array]:
        """For each row of cells that a face passes over: the face, the first slot and how many pieces."""
        owner, row = np.arange(len(heights)).repeat(heights), spans.ranges(boxes[1], heights)
        base = row * self.shape[0]
        left, right = boxes[0].repeat(heights), boxes[2].repeat(heights)
        busy = np.flatnonzero(self.starts[base + right] > self.starts[base + left])
        owner, row, base, left, right = (v.take(busy) for v in (owner, row, base, left, right))

        a, b, d = sides.take(owner, axis=2)
        room = b * ((row + 0.5) * self.cell).astype(np.float32) + d + np.abs(b) * (self.cell / 2) + self.reach
        limit = -room / (np.where(np.abs(a) < 1e-9, np.float32(1e-9), a) * self.cell)
        rising = a > -1e-9
        low = np.clip(np.where(rising, limit, 0).max(axis=0), left, right).astype(np.intp)
        high = np.clip(np.where(rising, np.inf, limit).min(axis=0) + 1, low, right).astype(np.intp)
        first = self.starts[base + low]
        return owner, first, self.starts[base + high] - first
