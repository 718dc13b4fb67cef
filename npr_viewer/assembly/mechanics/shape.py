"""What the planner knows about one mesh: its axes, points on it, and where rays meet it."""

from functools import cache, cached_property
from typing import Any

import numpy as np

from npr_viewer.errors import NprError
from npr_viewer.geometry.arrays import Array, bounds, dot, unit
from npr_viewer.geometry.mesh import Mesh
from npr_viewer.geometry.topology import HalfEdgeMesh, weld

try:
    from embreex import mesh_construction, rtcore, rtcore_scene
except ImportError:
    message = "taking a model apart needs the package embreex, which is not built for Linux or Windows on ARM"
    raise NprError(message) from None

FEWEST_SAMPLES, MOST_SAMPLES = 300, 3000  # of each of three sets: on faces, on edges and at corners
FLAT, FACET = np.radians(0.3), np.radians(50)  # a bend between these stands for a curved surface
CHAMFER = np.radians(40)  # a sharper bend may well be meant
STRONG = 0.04  # a direction with a smaller share of the faces or edges is not an axis
PARALLEL = np.cos(np.radians(1))
ROUND = 0.9  # a part is round about an axis if its variances across it are this alike
ISOTROPIC = 0.8  # with all three variances this alike, as a cube's are, the principal axes mean nothing
# A surface is open if, of so many lines through it, this share cross it an odd number of times.
LINES, LEAKY = 100, 0.06
MOST_CROSSINGS = 24  # that are counted along a line; an even number, so that more count as outside
THIN_COIL = 0.2  # the spread of a coil's distances from its axis, as a share of their mean
SQUARE = 0.05  # a smaller cosine counts as a right angle


class PartShape:
    """A mesh at its size in world space. Parts that share it differ by a rigid motion or a mirror."""

    def __init__(self, mesh: Mesh, stretch: Array) -> None:
        self.mesh, self._stretch = mesh, stretch

    def cast(self, origins: Array, directions: Array) -> Array:
        """The distance along each ray to the surface, from either side; inf for a miss."""
        rays = np.empty((2, len(origins), 3), np.float32)
        rays[0], rays[1] = origins, directions
        distances = self._ray_caster.run(rays[0], rays[1], query="DISTANCE")
        distances[distances > 1e30] = np.inf
        return distances

    @cached_property
    def points(self) -> Array:
        return self.mesh.positions @ self._stretch

    @cached_property
    def area(self) -> float:
        return float(self._areas.sum())

    @cached_property
    def centroid(self) -> Array:
        """Of the surface, so an open mesh has one too."""
        return self._weights @ self._corners.mean(axis=1)

    @cached_property
    def covariance(self) -> Array:
        """(3, 3): the surface's covariance."""
        corners = self._corners - self.centroid
        points = np.concatenate([corners, corners.sum(axis=1, keepdims=True)], axis=1).reshape(-1, 3)
        return (points.T * self._weights.repeat(4)) @ points / 12

    @cached_property
    def signature(self) -> Array:
        """Lengths that no rigid motion or mirror changes. The area is scaled to weigh as the others do."""
        return np.sqrt(np.abs([*np.linalg.eigvalsh(self.covariance), self.area / 50]))

    @cached_property
    def centred_points(self) -> Array:
        """The distinct vertices, measured from the centroid."""
        return self._surface.points @ self._stretch - self.centroid

    @cached_property
    def is_closed(self) -> bool:
        """Whether it has an inside. The cracks that CAD exporters leave between faces do not open it."""
        start, end = np.sort(self._surface.ends(self._surface.borders), axis=0)
        if not (np.unique(start.astype(np.int64) << 32 | end, return_counts=True)[1] == 1).any():
            return True
        ways = unit(np.random.default_rng(0).normal(size=(LINES, 3)))
        size = np.linalg.norm(self.box[1] - self.box[0])
        origins = self.samples[np.arange(LINES) % len(self.samples)] - 1.1 * size * ways
        odd, rays = np.zeros(LINES, bool), np.arange(LINES)
        for _ in range(MOST_CROSSINGS):
            distances = self.cast(origins[rays], ways[rays])
            rays, distances = rays[np.isfinite(distances)], distances[np.isfinite(distances)]
            origins[rays] += (distances + 1e-6 + 1e-5 * size)[:, None] * ways[rays]
            odd[rays] ^= True
            if len(rays) == 0:
                break
        return bool(odd.mean() < LEAKY)

    @cached_property
    def chord_error(self) -> float:
        """How far the facets may lie from the curved surface that they stand for."""
        spans, bends = self._edges
        curved = (bends > FLAT) & (bends < CHAMFER)
        if not curved.any():
            return 0.0
        lengths = np.linalg.norm(spans[curved], axis=1)
        widths = 2 * self._areas[self._surface.edge_faces[:, curved]].min(axis=0) / np.maximum(lengths, 1e-30)
        return float(np.quantile(widths * bends[curved] / 8, 0.95))

    @cached_property
    def axes(self) -> Array:
        """(n, 3): the directions of its bores and shanks, its large flats and its long edges."""
        if self.coil is not None:
            return self.coil[None]
        spans, bends = self._edges
        lengths = np.linalg.norm(spans, axis=1)
        rough = _dominant(unit(spans), lengths * (bends > FLAT) * (bends < FACET), 2)
        rough += _dominant(unit(spans), lengths * (bends >= FACET), 2)
        values, vectors = np.linalg.eigh(self.covariance)
        if values[0] < ISOTROPIC * values[2]:
            rough += [axis for axis in vectors.T if self._is_round_about(axis)]
        return distinct([*self._flats, *map(self._refined, distinct(rough))])

    @cached_property
    def bores(self) -> Array:
        """Those of `axes` that a cylinder lies along, hollow or solid."""
        bends = self._edges[1]
        curved = np.unique(self._surface.edge_faces[:, (bends > FLAT) & (bends < FACET)])
        normals, weights = self._normals[curved], self._weights[curved]
        walls = [weights * (np.abs(normals @ axis) < SQUARE) for axis in self.axes]
        turning = [np.linalg.eigvalsh((normals.T * wall) @ normals)[1] > STRONG / 4 for wall in walls]
        return self.axes[turning].reshape(-1, 3)

    @cached_property
    def round_axes(self) -> Array:
        """Those of `axes` about which it is as wide one way as another, like a bolt, a nut or a gear."""
        if self.coil is not None:
            return self.axes
        return self.axes[[self._is_round_about(axis) for axis in self.axes]].reshape(-1, 3)

    @cached_property
    def frame(self) -> Array:
        """(3, 3): three axes at right angles, as rows, that a tight box lies along."""
        if len(self.axes) == 0:
            return np.eye(3)
        first = (self.round_axes if len(self.round_axes) else self.axes)[0]
        second = next((axis for axis in self.axes if abs(axis @ first) < 0.01), basis_along(first)[0])
        third = unit(np.cross(first, second))
        return np.array([first, np.cross(third, first), third])

    @cached_property
    def box(self) -> Array:
        """(2, 3): its extent along `frame`."""
        return bounds(self.points @ self.frame.T)

    @property
    def samples(self) -> Array:
        """(n, 3): points spread over the faces, then along the edges, then the corners."""
        return self._sampled[0]

    @property
    def sample_normals(self) -> Array:
        """They point in or out."""
        return self._sampled[1]

    @cached_property
    def _sampled(self) -> tuple[Array, Array]:
        random, surface = np.random.default_rng(0), self._surface
        count = int(np.clip(len(surface.faces) // 2, FEWEST_SAMPLES, MOST_SAMPLES))
        if len(surface.faces) == 0:
            return self.points, np.zeros_like(self.points)
        faces = _stratified(self._areas, count, random)
        on_faces = np.einsum("nc,ncx->nx", random.dirichlet(np.ones(3), count), self._corners[faces])

        edges = np.concatenate([surface.edges[0, self._edges[1] > FLAT], surface.borders, [0]])
        start, end = (surface.points[ends] @ self._stretch for ends in surface.ends(edges))
        chosen = _stratified(np.linalg.norm(end - start, axis=1), count, random)
        on_edges = start[chosen] + random.random((count, 1)) * (end - start)[chosen]

        corners = np.unique(surface.faces, return_index=True)[1]
        reach = self._corners.reshape(-1, 3)[corners] @ self.frame.T
        outermost = corners[[*reach.argmin(axis=0), *reach.argmax(axis=0)]]
        corners = np.concatenate([outermost, random.permutation(corners)[:count]])
        points = np.vstack([on_faces, on_edges, self._corners.reshape(-1, 3)[corners]])
        return points, self._normals[np.concatenate([faces, edges[chosen] // 3, corners // 3])]

    @cached_property
    def _flats(self) -> list[Array]:
        return _dominant(self._normals, self._areas, 3)

    @cached_property
    def coil(self) -> Array | None:
        """The axis of a spring. No face shows it, so a cylinder is fitted to the wire."""
        flat = sum(self._weights @ (np.abs(self._normals @ axis) > PARALLEL) for axis in self._flats)
        if flat > 4 * STRONG or len(self._areas) < FEWEST_SAMPLES:
            return None
        faces = _stratified(self._areas, FEWEST_SAMPLES, np.random.default_rng(0))
        points = self._corners[faces].mean(axis=1) - self.centroid
        spread, axis = min(
            (_cylinder(points, x) for x in np.linalg.eigh(self.covariance)[1].T), key=lambda x: x[0]
        )
        leaning = self._weights @ (np.abs(self._normals @ axis) > 0.5)  # a round wire's is two thirds
        return axis if spread < THIN_COIL and leaning > 0.55 else None

    def _refined(self, axis: Array) -> Array:
        """The axis nearby that best lies in the walls along it, and square to the faces across it."""
        for angle in np.radians([1.5, 0.2]):
            along = np.abs(self._normals @ axis)
            weights = self._weights * ((along < np.sin(angle)) * 1.0 - (along > np.cos(angle)))
            form = (self._normals.T * weights) @ self._normals - 1e-7 * np.outer(axis, axis)
            axis = np.linalg.eigh(form)[1][:, 0]
        return axis

    def _is_round_about(self, axis: Array) -> bool:
        sides = basis_along(axis)[:2]
        narrow, wide = np.linalg.eigvalsh(sides @ self.covariance @ sides.T)
        return bool(narrow > ROUND * wide and np.abs(sides @ self.covariance @ axis).max() < SQUARE * wide)

    @cached_property
    def _ray_caster(self) -> Any:
        caster = rtcore_scene.EmbreeScene(_device(), robust=True)
        mesh_construction.TriangleMesh(caster, self.points.astype(np.float32), self.mesh.faces)
        return caster

    @cached_property
    def _surface(self) -> HalfEdgeMesh:
        return weld(self.mesh.positions, self.mesh.faces)

    @cached_property
    def _corners(self) -> Array:
        return (self._surface.points @ self._stretch)[self._surface.faces]

    @cached_property
    def _crosses(self) -> Array:
        return np.cross(self._corners[:, 1] - self._corners[:, 0], self._corners[:, 2] - self._corners[:, 0])

    @cached_property
    def _areas(self) -> Array:
        return np.sqrt(dot(self._crosses, self._crosses)) / 2

    @cached_property
    def _weights(self) -> Array:
        return self._areas / max(self.area, 1e-300)

    @cached_property
    def _normals(self) -> Array:
        return unit(self._crosses)

    @cached_property
    def _edges(self) -> tuple[Array, Array]:
        """Each inner edge as a vector, and the angle by which the surface bends there."""
        surface = self._surface
        start, end = surface.ends(surface.edges[0])
        cosines = dot(*self._normals[surface.edge_faces])
        return (surface.points[end] - surface.points[start]) @ self._stretch, np.arccos(cosines.clip(-1, 1))


def basis_along(direction: Array) -> Array:
    """(3, 3): two unit vectors at right angles to `direction` and to each other, then `direction`."""
    x, y, z = direction.tolist()
    sign = 1.0 if z >= 0 else -1.0  # Duff et al. 2017, "Building an orthonormal basis, revisited"
    a = -1 / (sign + z)
    return np.array(
        [[1 + sign * x * x * a, sign * x * y * a, -sign * x], [x * y * a, sign + y * y * a, -y], [x, y, z]]
    )


def distinct(axes: Any) -> Array:
    """(n, 3): the axes, without those that are parallel to an earlier one."""
    axes = np.reshape(axes, (-1, 3))
    return axes[~np.tril(np.abs(axes @ axes.T) > PARALLEL, -1).any(axis=1)]


def _dominant(vectors: Array, weights: Array, most: int) -> list[Array]:
    """The heaviest clusters of parallel unit vectors, each as its mean."""
    least, found = STRONG * weights.sum(), []
    if least <= 0:
        return []
    vectors, weights = vectors[weights > 0], weights[weights > 0]
    vectors = vectors * np.where(vectors @ (0.81, 0.47, 0.35) < 0, -1, 1)[:, None]
    cells = np.unique(np.rint(vectors * 300) @ (1, 601, 601**2), return_inverse=True)[1]
    for _ in range(most):
        leader = vectors[np.argmax(weights * (cells == np.bincount(cells, weights).argmax()))]
        along = vectors @ leader
        cluster = weights * (np.abs(along) > 1 - 2e-6)
        if cluster.sum() < least:
            break
        found.append(unit((cluster * np.sign(along)) @ vectors))
        weights = weights * (np.abs(along) < PARALLEL)
    return found


def _cylinder(points: Array, axis: Array) -> tuple[float, Array]:
    """How well the points fit a cylinder near `axis`, and its axis, by Gauss-Newton."""
    for _ in range(6):
        basis = basis_along(axis)
        x, y, z = basis @ points.T
        terms = np.column_stack([2 * x * z, 2 * y * z, 2 * x, 2 * y, np.ones(len(x))])
        fit = np.linalg.lstsq(terms, x * x + y * y, rcond=None)[0]
        axis = unit(axis + fit[:2] @ basis[:2])
    radii = np.hypot(x - fit[2], y - fit[3])
    return float(radii.std() / (radii.mean() + 1e-30)), axis


def _stratified(weights: Array, count: int, random: np.random.Generator) -> Array:
    """Indices in proportion to their weights, with none passed over by chance, in random order."""
    totals = np.cumsum(weights)
    picks = np.searchsorted(totals, (random.permutation(count) + 0.5) / count * totals[-1])
    return np.minimum(picks, len(weights) - 1)


@cache
def _device() -> Any:
    return rtcore.EmbreeDevice()
