"""Exact hidden-line removal: which stretches of lines lie behind triangles.

Lines are cut into short pieces, which are binned in a uniform grid by their midpoints. Triangles are taken
front to back. Each is tested against the pieces in the cells that it covers, first by bounding box and
then exactly: a piece is hidden where it is inside the three sides and behind the plane. A piece leaves the
grid once it is wholly hidden. A hierarchical depth buffer over the grid skips the triangles that are
behind every piece near them.
"""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from npr_viewer.errors import OutputError
from npr_viewer.geometry import spans
from npr_viewer.geometry.arrays import ALL_EIGHT, CHUNK, Array, chunks, gather, in_chunks, ranges, together
from npr_viewer.lines.curves import MOST_PIECES, Curves

ROUND = 3000  # triangles that are tested before hidden pieces are first removed; each round doubles this
AT_ONCE = CHUNK // 4  # triangles that one core tests at a time
LEVELS = 30_000  # boxes are quantised to 16-bit integers up to this, which leaves room for padding
FINE = 5  # a cell is 2 to this power of those integers wide
WINDOWS = (2, 3, 4, 6, 10, 18, 36, 72, 144)  # in cells: the sides of the depth hierarchy's squares
# A piece is PIECE times the lines' extent, over the number of triangles to the power PIECE_POWER. That
# makes it about as long as a triangle, where the test costs the least.
PIECE, PIECE_POWER = 0.36, 0.37
SMALLEST = 0.004  # in pixels: the least size of a cell
MOST_CELLS = 700  # along the grid's longer side, so that a box's integers stay under LEVELS
SEALED = 1e-3  # of a piece: a gap this short between two hidden stretches is rounding, and is closed
SWELL = 1e-6  # of the grid's size: triangles are dilated by this, which closes cracks between them
MOST_TRIALS, TRIALS_PER_FACE = 200_000_000, 200  # tests of a piece against a triangle, before giving up


class Occluders:
    """Triangles in screen space. `points` is (3, n): x, y and depth, all in pixels.

    A line must be more than the depth `bias` behind a triangle's plane to be hidden by it, so lines that lie
    on a surface show. `shows_back` tells which of some faces are turned away from the eye.
    """

    def __init__(
        self, points: Array, faces: Array, bias: float, shows_back: Callable[[Array], Array] = np.zeros_like
    ) -> None:
        self.points, self.faces, self.bias, self._shows_back = points, faces, bias, shows_back

    def hidden(self, curves: Curves) -> Array:
        """The stretches of `curves` that are hidden, as places."""
        if len(curves) == 0 or len(self.faces) == 0:
            return spans.NONE
        extent = max(np.mean([np.ptp(curves.points[:, axis]) for axis in range(2)]), SMALLEST)
        length = PIECE * extent / len(self.faces) ** PIECE_POWER
        length = max(length, curves.lengths.sum() / MOST_PIECES)
        places = curves.pieces(length)
        if len(places) == 0:
            return spans.NONE
        grid = _Grid(curves.at(places), length, self)
        open_spans = spans.NONE  # piece i reaches from 2i to 2i + 1
        hits: list[Array] = []

        def test(faces: Array) -> None:
            for piece, _, start, end in grid.hits(faces):
                grid.drop(piece.compress(end - start == 1))
                rest = np.flatnonzero(grid.alive.take(piece))
                hits.append(np.stack([start.take(rest), end.take(rest)], axis=1) + 2.0 * piece[rest, None])

        for faces in grid.rounds():
            together([partial(test, faces[rows]) for rows in chunks(len(faces), AT_ONCE)], len(self.faces))
            open_spans = spans.union(open_spans, *hits, gap=SEALED)
            hits.clear()
            whole = open_spans[:, 1] - open_spans[:, 0] > 1 - SEALED
            piece = (open_spans[:, 0] / 2).astype(np.intp)
            grid.drop(piece.compress(whole))
            open_spans = open_spans.compress(grid.alive.take(piece), axis=0)
        piece = (open_spans[:, 0] / 2).astype(np.intp)
        shares = open_spans - 2 * piece[:, None]
        partly = np.where(shares < 1, places[piece, :1] + shares * np.diff(places[piece]), places[piece, 1:])
        return spans.union(partly, places.compress(~grid.alive, axis=0))

    def nearest(self, spots: Array) -> tuple[Array, Array]:
        """The face that is seen at each of (n, 2) pixels, or −1, and its depth there.

        Of two faces that coincide, it is the one that faces the eye.
        """
        seen, depths = np.full(len(spots), -1), np.full(len(spots), np.inf)
        if len(spots) == 0 or len(self.faces) == 0:
            return seen, depths
        far = np.column_stack([spots, np.full(len(spots), self.far)])
        grid = _Grid(np.stack([far, far], axis=1), 0, self)
        for faces in grid.rounds():
            for spot, face, _, _ in grid.hits(faces):
                depth = (self.weights(face, spots[spot]) * self.points[2, self.faces[face]]).sum(axis=1)
                depth += self.bias * self._shows_back(face)
                np.minimum.at(depths, spot, depth)
                wins = depth == depths[spot]
                seen[spot[wins]] = face[wins]
            grid.lift(depths)
        return seen, depths

    def weights(self, faces: Array, spots: Array) -> Array:
        """The (n, 3) screen-space barycentric coordinates of pixels on faces."""
        x, y = self.points[:2].take(self.faces.take(faces, axis=0).T, axis=1) - spots.T[:, None]
        areas = x[[1, 2, 0]] * y[[2, 0, 1]] - x[[2, 0, 1]] * y[[1, 2, 0]]
        areas = np.maximum(areas * np.sign(areas.sum(axis=0)), 1e-30)
        return (areas / areas.sum(axis=0)).T

    @property
    def far(self) -> float:
        """A depth that is well behind everything."""
        depths = self.points[2]
        return float(depths.max() + 100 * (np.ptp(depths) + self.bias))


class _Grid:
    """Pieces of line, (n, 2, 3) and no longer than `length`, binned by their midpoints.

    A *box* is a bounding hexagon and a depth, as eight integers: x, y, their mean, those three negated, the
    depth and 0. A face's box holds the least of each and a piece's box the greatest. So a face can hide a
    piece only if all eight of its integers are the smaller, which is one 64-bit comparison.
    """

    def __init__(self, pieces: Array, length: float, occluders: Occluders) -> None:
        self.occluders, self.reach = occluders, length / 2 + SMALLEST
        self.budget = MOST_TRIALS + TRIALS_PER_FACE * len(occluders.faces)
        ends = np.ascontiguousarray(pieces.T)  # axis, end, piece
        middles = (ends[:2, 0] + ends[:2, 1]) / 2
        self.corner, size = middles.min(axis=1), np.ptp(middles, axis=1)
        self.cell = max(length, float(size.max()) / min(4 * len(pieces) ** 0.5, MOST_CELLS), SMALLEST)
        self.columns, self.rows = (int(side / self.cell) + 1 for side in size)
        self.count = max(self.columns * self.rows, 2)
        self.swell = SWELL * max(float(size.max()) + self.cell, 1e3)
        column, row = ((middles - self.corner[:, None]) / self.cell).astype(np.intp)
        self.cells = row * self.columns + column
        self.waiting, self.alive = np.argsort(self.cells), np.ones(len(pieces), bool)
        self.slots = np.empty(len(pieces), np.intp)  # where each one that is waiting is in `binned`
        self.ends = (ends - np.append(self.corner, 0)[:, None, None]).astype(np.float32)

        depths = occluders.points[2]
        self.near, self.step = depths.min(), max(np.ptp(depths), 1e-9) / LEVELS
        self.point_boxes = self._boxes(occluders.points)
        rounding = 2 + int(4 * self.swell / self.cell * 2**FINE)
        self.piece_boxes = np.maximum(self._boxes(ends[:, 0]), self._boxes(ends[:, 1])) + rounding

    def _boxes(self, points: Array) -> Array:
        boxes = np.zeros((points.shape[1], 8), np.int16)

        def fill(rows: slice) -> None:
            x, y = (points[:2, rows] - self.corner[:, None]) * (2**FINE / self.cell)
            for column, values in enumerate((x, y, (x + y) / 2)):
                boxes[rows, column] = rounded = values.clip(-LEVELS, LEVELS).astype(np.int16)
                boxes[rows, column + 3] = -rounded
            boxes[rows, 6] = ((points[2, rows] - self.near) / self.step).clip(-LEVELS, LEVELS)

        in_chunks(fill, len(boxes))
        return boxes

    def _face_boxes(self, faces: Array) -> Array:
        a, b, c = (self.point_boxes.take(corner, axis=0) for corner in faces.T)
        return np.minimum(np.minimum(a, b, out=a), c, out=a)

    def _covered(self, boxes: Array) -> tuple[Array, Array, Array, Array]:
        """Left, top, right and bottom, in cells: where the pieces that faces' boxes may meet are binned."""
        reach = int(self.reach / self.cell * 2**FINE) + 2
        left, top = ((boxes[:, column] - reach) >> FINE for column in (0, 1))
        right, bottom = ((reach + 2**FINE - boxes[:, column]) >> FINE for column in (3, 4))
        low, columns, rows = np.array([0, self.columns, self.rows], np.int16)
        return left.clip(low, columns), top.clip(low, rows), right.clip(low, columns), bottom.clip(low, rows)

    def drop(self, pieces: Array) -> None:
        """Test no more faces against these pieces. Zeroing the last integer fails every box test."""
        pieces = pieces.compress(self.alive.take(pieces))
        self.alive[pieces] = False
        self.binned[self.slots.take(pieces), 7] = 0

    def lift(self, depths: Array) -> None:
        """Move the pieces forward to `depths`, so that later rounds skip the faces behind those."""
        self.piece_boxes[:, 6] = ((depths - self.near) / self.step).clip(0, LEVELS) + 2

    def rounds(self) -> Iterator[Array]:
        """Sets of faces, nearest first. For each, the grid holds the pieces that may yet be hidden."""
        windows, depths = self._face_windows()
        self.deepest = np.empty((1 + windows.max() // self.count, self.count), np.int16)
        self.deepest[0, :2] = -LEVELS, LEVELS + 1  # for faces that are off the grid, and very large ones
        self._bin()
        faces = np.flatnonzero(gather(self.deepest.ravel(), windows) > depths)
        faces = faces.take(np.argsort((depths.take(faces) >> 7).astype(np.uint8), kind="stable"))
        start, size = 0, ROUND
        while start < len(faces) and self.alive.any():
            some = faces[start : start + size]
            if start:
                self._bin()
                some = some.compress(self.deepest.take(windows.take(some)) > depths.take(some))
            yield some
            start, size = start + size, min(size * 2, 2 * CHUNK)

    def _face_windows(self) -> tuple[Array, Array]:
        """For each face, the place in `deepest` of a square that holds it, and its least depth."""
        faces, count = self.occluders.faces, self.count
        windows, depths = np.empty(len(faces), np.int32), np.empty(len(faces), np.int16)
        starts = count * (1 + np.searchsorted(WINDOWS, np.arange(MOST_CELLS + 2))).astype(np.int32)

        def place(rows: slice) -> None:
            boxes = self._face_boxes(faces[rows])
            left, top, right, bottom = self._covered(boxes)
            size, inside = np.maximum(right - left, bottom - top), (right > left) & (bottom > top)
            window = starts.take(size) + top.astype(np.int32) * self.columns + left
            window[size > WINDOWS[-1]] = 1
            windows[rows], depths[rows] = window * inside, boxes[:, 6]

        in_chunks(place, len(faces))
        return windows, depths

    def _bin(self) -> None:
        """Bin the pieces that are left, and rebuild the depth hierarchy.

        Row i + 1 of `deepest` holds the depth of the furthest piece in each square of side WINDOWS[i],
        indexed by the square's top left cell.
        """
        self.waiting = self.waiting.compress(self.alive.take(self.waiting))
        cells, count = self.cells.take(self.waiting), self.count
        self.starts = np.arange(len(cells) + 1, dtype=np.int32).repeat(
            np.diff(cells, prepend=-1, append=count)
        )
        self.slots[self.waiting] = np.arange(len(cells))
        self.binned = self.piece_boxes.take(self.waiting, axis=0)
        smaller = np.full(count, -LEVELS, np.int16)
        np.maximum.at(smaller, cells, self.binned[:, 6])
        for row, step in zip(self.deepest[1:], np.diff(WINDOWS, prepend=1), strict=False):
            row[:] = smaller
            np.maximum(smaller[:-step], smaller[step:], out=row[:-step])
            down = step * self.columns
            row[:-down] = np.maximum(row[:-down], row[down:])
            smaller = row

    def hits(self, faces: Array) -> Iterator[tuple[Array, Array, Array, Array]]:
        """Pieces, faces that hide some of them, and the shares of the piece at which that starts and ends."""
        for rows in chunks(len(faces), AT_ONCE):
            yield from self._hits(faces[rows])

    def _hits(self, faces: Array) -> Iterator[tuple[Array, Array, Array, Array]]:
        corners = self.occluders.faces.take(faces, axis=0)
        sides, plane, limits, solid = self._half_spaces(corners)
        for face, piece in self._pairs(self._face_boxes(corners), sides, solid):
            x, y = self.ends[:2].take(piece, axis=2)
            a, b, d = sides.take(face, axis=2)[:, :, None]
            inside = a * x + b * y + d
            over = np.flatnonzero(np.maximum(inside[:, 0], inside[:, 1]).min(axis=0) >= 0)
            face, piece = face.take(over), piece.take(over)
            x, y, z = self.ends.take(piece, axis=2)
            a, b, c, d = plane.take(face, axis=1)
            deep = a * x + b * y + c * z + d
            a, b, low, high = limits.take(face, axis=1)
            along = a * x + b * y
            room = np.concatenate([inside.take(over, axis=2), [deep, along - low, high - along]])
            start, end = spans.where_positive(room[:, 0], room[:, 1])
            hit = np.flatnonzero(start < end)
            yield piece.take(hit), faces.take(face.take(hit)), start.take(hit), end.take(hit)

    def _pairs(self, boxes: Array, sides: Array, solid: Array) -> Iterator[tuple[Array, Array]]:
        """Faces and pieces whose boxes meet."""
        covered = np.array(self._covered(boxes), np.intp)
        heights = (covered[3] - covered[1]) * solid
        for some in spans.portions(heights, CHUNK):
            owner, first, counts = self._scan(sides[:, :, some], covered[:, some], heights[some])
            self.budget -= int(counts.sum())
            if self.budget < 0:
                raise OutputError("too many triangles lie on top of each other to find the hidden lines")
            for rows in spans.portions(counts, CHUNK):
                face = (owner[rows] + some.start).repeat(counts[rows])
                slot = ranges(first[rows], counts[rows])
                less = boxes.take(face, axis=0) < self.binned.take(slot, axis=0)
                meet = np.flatnonzero(less.view(np.uint64) == ALL_EIGHT)
                yield face.take(meet), self.waiting.take(slot.take(meet))

    def _half_spaces(self, corners: Array) -> tuple[Array, Array, Array, Array]:
        """The coefficients of each face's edge functions, (3, 3 sides, n), and of its plane, (4, n).

        Dilating a sliver would draw its tips out a long way. So the third result holds the axis along
        which each face is longer, and its two limits there. The last is false for faces seen edge on.
        """
        x, y, z = self.occluders.points.take(corners.T, axis=1)
        x, y = x - self.corner[0], y - self.corner[1]
        dx, dy, dz = (v[[1, 2, 0]] - v for v in (x, y, z))
        normal = np.stack([u[0] * v[1] - u[1] * v[0] for u, v in ((dy, dz), (dz, dx), (dx, dy))])
        way, lengths = np.sign(normal[2]), np.sqrt(dx * dx + dy * dy) + 1e-30
        solid = np.abs(normal[2]) > 1e-2 * self.swell * lengths.max(axis=0)
        normal *= way / (np.sqrt((normal * normal).sum(axis=0)) + 1e-30)
        a, b = -dy * (way / lengths), dx * (way / lengths)
        offset = -(normal[0] * x[0] + normal[1] * y[0] + normal[2] * z[0]) - self.occluders.bias
        wide = np.abs(dx).max(axis=0) > np.abs(dy).max(axis=0)
        along = np.where(wide, x, y)
        limits = [wide, ~wide, along.min(axis=0) - self.swell, along.max(axis=0) + self.swell]
        sides, plane = [a, b, self.swell - a * x - b * y], [*normal, offset]
        return np.array(sides, np.float32), np.array(plane, np.float32), np.array(limits, np.float32), solid

    def _scan(self, sides: Array, covered: Array, heights: Array) -> tuple[Array, Array, Array]:
        """Scan-convert faces. For each row of cells: the face, the first slot and the number of pieces."""
        owner, row = np.arange(len(heights)).repeat(heights), ranges(covered[1], heights)
        base = row * self.columns
        left, right = covered[0].take(owner), covered[2].take(owner)
        first, stop = self.starts.take(base + left), self.starts.take(base + right)

        wide = np.flatnonzero((right - left > 3) & (stop - first > 3))  # worth narrowing to the sides
        row, base, left, right = (values.take(wide) for values in (row, base, left, right))
        a, b, d = sides.take(owner.take(wide), axis=2)
        room = b * ((row + 0.5) * self.cell).astype(np.float32) + d + np.abs(b) * (self.cell / 2) + self.reach
        ends = (a * (column * self.cell).astype(np.float32) + room for column in (left, right))
        low, high = (left + (right - left) * share for share in spans.where_positive(*ends))
        first[wide] = self.starts.take(base + low.astype(np.intp))
        stop[wide] = self.starts.take(base + np.ceil(high).astype(np.intp))
        busy = np.flatnonzero(stop > first)
        return owner.take(busy), first.take(busy), (stop - first).take(busy).astype(np.intp)
