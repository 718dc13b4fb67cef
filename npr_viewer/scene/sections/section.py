"""A section: some regions are cut out of the model, and the cuts are capped and hatched."""

from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np
import shapely

from npr_viewer.geometry.arrays import Array, bounds, unit
from npr_viewer.geometry.cache import CacheOwner, cached
from npr_viewer.geometry.cutting.clip import NO_BOXES, Neighbours, Remains, cut_mesh
from npr_viewer.geometry.cutting.hatch import PATTERNS, CutFace, arrange, hatch
from npr_viewer.geometry.cutting.shells import Shells
from npr_viewer.geometry.mesh import Mesh
from npr_viewer.geometry.polylines import Polylines
from npr_viewer.geometry.spans import where_positive
from npr_viewer.records import record
from npr_viewer.scene.instances import Instances
from npr_viewer.scene.looks import Looks
from npr_viewer.scene.scene import Part, Scene
from npr_viewer.scene.sections.cutouts import Cutout, cutouts
from npr_viewer.scene.sections.shafts import lying_along
from npr_viewer.scene.staging import Clipping, Staging
from npr_viewer.scene.viewing.camera import UPRIGHT

# In world space. Where parts overlap, the smaller one's cap stands this far proud, or the two would flicker.
STEP, MOST_STEPS = 1e-3, 4
FINEST_HATCH = 1e-3  # however far the picture is zoomed
FAR = 100  # the model is within ±1
KEPT = 2  # cuts that are remembered: an orbit goes from one side of a plane to the other


class CutKey(NamedTuple):
    """All that decides the geometry of a section."""

    cutouts: tuple[Cutout, ...]
    whole: bytes  # a mask of the parts that are not cut
    beyond: bool  # whether more is left than the cut faces


def cut(staging: Staging) -> Staging:
    """The parts keep their order. They are cut where the file puts them, and then moved as in `staging`."""
    if staging.settings.drafting.section is None:
        return staging
    key, made = cut_key(staging, recut=True), _made(staging.scene)
    made[key] = found = made.pop(key, None) or _Cutaway(staging.scene, key)
    for old in list(made)[:-KEPT]:
        del made[old]
    found.hatch_at(tuple(_spacings(staging, face.axes) for face in found.faces))
    return found.staged(staging)


def cut_again(staging: Staging) -> Staging | None:
    """The same for a moving picture, if this cut is made already. Its hatching stays as it was."""
    found = None if staging.pose else _made(staging.scene).get(cut_key(staging))
    return found.staged(staging) if found else None


def clipped(staging: Staging) -> Staging:
    """For a moving plane: nothing is cut, and shaders clip the model instead. Windows then have no steps."""
    key = cut_key(staging)
    return replace(staging, clipping=Clipping(tuple(each.planes for each in key.cutouts), key.whole))


def cut_key(staging: Staging, recut: bool = False) -> CutKey:
    """See `cutouts` for `recut`."""
    regions, drafting = cutouts(staging, recut), staging.settings.drafting
    shafts = drafting.cut_shafts or not drafting.beyond
    return CutKey(
        regions, _whole(staging.uncut or staging.scene, regions, staging.looks, shafts), drafting.beyond
    )


def hatch_spacing(staging: Staging, normal: Array) -> float:
    """Of the first pattern on a plane, in world space."""
    return _spacings(staging, _axes(normal))[0]


@cached
def _made(scene: Scene) -> dict[CutKey, "_Cutaway"]:
    """The latest cuts, from the oldest."""
    return {}


@cached
def _whole(scene: Scene, regions: tuple[Cutout, ...], looks: Looks | None, cut_shafts: bool) -> bytes:
    """Shafts are left whole only beside another part that is cut, or a section of one would show nothing."""
    whole, planes = np.ones(len(scene.parts), bool), list[tuple[float, ...]]()
    for region in regions:
        if region.margins is None:
            whole[:], planes = False, [*planes, *region.planes]
        else:
            whole[[part for part, _ in region.margins]] = False
    if planes and len(whole) > 1 and not cut_shafts:
        rows = np.array(planes)
        heights, reaches = _heights(scene, rows)
        crossed = (np.abs(heights) < reaches).any(axis=0)
        shafts = lying_along(scene, rows) & (looks is None or looks.cut <= 0)
        if (crossed & ~shafts & (looks is None or looks.opacity > 0)).any():
            whole |= shafts & ~_swallowed(scene, regions)
    return (whole | (looks is not None and looks.cut < 0)).tobytes()


def _swallowed(scene: Scene, regions: tuple[Cutout, ...]) -> Array:
    """Whether each part's box is wholly within one of the regions."""
    inside = np.zeros(len(scene.parts), bool)
    for rows in (np.array(region.planes) for region in regions if region.margins is None):
        inside |= np.greater(*_heights(scene, rows)).all(axis=0)
    return inside


def _heights(scene: Scene, planes: Array) -> tuple[Array, Array]:
    """Each (planes, parts): the height of a box's middle over a plane, and how far it reaches from that."""
    middles, halves = _middles_and_halves(scene)
    return planes[:, :3] @ middles + planes[:, 3:], np.abs(planes[:, :3]) @ halves


@cached
def _middles_and_halves(scene: Scene) -> tuple[Array, Array]:
    """Each (3, parts). A moving plane needs them for every frame."""
    low, high = _boxes(scene).transpose(1, 2, 0).copy()
    return (low + high) / 2, (high - low) / 2


@cached
def _own_boxes(scene: Scene) -> Array:
    """(parts, 2, 3): the bounds of each part in its mesh's coordinates."""
    own = {mesh: bounds(mesh.positions) for mesh in _shells(scene)}
    return np.array([own[part.mesh] for part in scene.parts])


@cached
def _boxes(scene: Scene) -> Array:
    """The same in world space."""
    return _moved(_own_boxes(scene), scene.instances.matrices)


@cached
def _shells(scene: Scene) -> dict[Mesh, Shells]:
    """They do not depend on the plane, so they last while it moves."""
    return {part.mesh: Shells(part.mesh) for part in scene.parts}


def _moved(boxes: Array, matrices: Array) -> Array:
    """The bounds of (..., 2, 3) boxes after a transform."""
    linear = matrices[..., :3, :3]
    middle = (linear @ boxes.mean(axis=-2)[..., None])[..., 0] + matrices[..., :3, 3]
    reach = (np.abs(linear) @ np.ptp(boxes, axis=-2)[..., None])[..., 0] / 2
    return np.stack([middle - reach, middle + reach], axis=-2)


def _axes(normal: Array) -> Array:
    """(2, 3): x and y in a plane, as seen from its positive side."""
    across = np.eye(3)[(np.abs(normal).argmax() + 1) % 3]
    across = unit(across - normal * (normal @ across))
    return np.array([across, np.cross(normal, across)])


def _spacings(staging: Staging, axes: Array) -> tuple[float, ...]:
    """Of each pattern, in world space: wider where a slanted view would crowd its lines."""
    camera, side = staging.camera, min(staging.camera.size)
    pixels = max(side / 60, min(4 * staging.line_width, side / 8), 7)
    seen, angles = axes @ camera.axes[:2].T, np.radians([angle for angle, _ in PATTERNS])
    lengths = np.linalg.norm(np.c_[np.cos(angles), np.sin(angles)] @ seen, axis=1)
    crowding = np.clip(lengths / max(abs(np.linalg.det(seen)), 1e-6), 1, 3)
    steps = np.round(2 * np.log2(pixels * crowding / camera.scale))  # so that lines do not crawl in a window
    return tuple(np.maximum(2 ** (steps / 2), FINEST_HATCH).tolist())


@record
class _Hatching:
    spacings: tuple[tuple[float, ...], ...]  # on each plane
    points: Array  # (2n, 3): the ends of the lines, where the file puts their parts
    parts: Array  # of each point


class _Face(NamedTuple):
    """The caps that lie in one plane of one region."""

    region: int
    plane: int
    axes: Array
    parts: list[int]
    caps: list[CutFace]


class _Cutaway(CacheOwner):
    """What a section leaves of a scene. It holds no reference to the whole scene."""

    def __init__(self, scene: Scene, key: CutKey) -> None:
        count, matrices, shells = len(scene.parts), scene.instances.matrices, _shells(scene)
        self._planes = [_planes_by_part(region, np.frombuffer(key.whole, bool)) for region in key.cutouts]
        local = [planes @ matrices for planes in self._planes]
        stretches = [np.maximum(np.linalg.norm(x[..., :3], axis=2, keepdims=True), 1e-30) for x in local]
        local = [(planes / stretch).round(9) for planes, stretch in zip(local, stretches, strict=True)]

        own, boxes = _own_boxes(scene), _boxes(scene)
        middles, axis = boxes.mean(axis=1), int(np.ptp(boxes.mean(axis=1), axis=0).argmin())
        tree = shapely.STRtree(shapely.points(np.delete(middles, axis, axis=1)))

        def neighbours(index: int) -> Array:
            """The bounds, in a part's own coordinates, of the other parts whose middles are within it."""
            near = tree.query(shapely.box(*np.delete(boxes[index], axis, axis=1).ravel()))
            low, high = boxes[index, :, axis]
            near = near[(near != index) & (low < middles[near, axis]) & (middles[near, axis] < high)]
            if not len(near):
                return NO_BOXES
            return _moved(own[near], np.linalg.pinv(matrices[index]) @ matrices[near]).round(6) + 0.0

        @cache
        def shared(
            mesh: Mesh, regions: tuple[bytes, ...], lift: float, others: bytes, down: tuple[float, ...]
        ) -> Remains:
            planes = [np.frombuffer(region).reshape(-1, 4) for region in regions]
            near = np.frombuffer(others).reshape(-1, 2, 3)
            beside = Neighbours(near, shells[mesh].on_floor(near, np.array(down)))
            return cut_mesh(shells[mesh], planes, lift, beside, key.beyond)

        # Most parts' boxes are wholly outside every region, or wholly inside one.
        missed, gone = np.ones(count, bool), np.zeros(count, bool)
        for planes in local:
            reach = np.abs(planes[..., :3]).sum(axis=2)
            missed &= (planes[..., 3] < -reach).any(axis=1)
            gone |= (planes[..., 3] > reach).all(axis=1)

        def remains(index: int, lift: float = 0) -> Remains:
            mesh = scene.parts[index].mesh
            if missed[index] or gone[index]:
                return Remains(None if gone[index] or not key.beyond else mesh)
            regions = tuple((planes[index] + 0.0).tobytes() for planes in local)
            stretch = max(float(each[index].max()) for each in stretches)
            others = neighbours(index).tobytes()
            down = tuple(-UPRIGHT[scene.up][:, 1] @ matrices[index, :3, :3]) if others else ()
            return shared(mesh, regions, lift / stretch, others, down)

        left = [remains(index) for index in range(count)]
        self.faces, self._patterns, self._lifts = list[_Face](), np.full(count, -1), np.zeros(count)
        for place in sorted({place for rest in left for place in rest.rings}):
            axes = _axes(np.array(key.cutouts[place[0]].planes[place[1]][:3]))
            capped = [index for index, rest in enumerate(left) if place in rest.rings]
            caps = [_cap(left[index].rings[place], matrices[index], axes) for index in capped]
            self._patterns[capped], levels = arrange(caps, self._patterns[capped])
            self._lifts[capped] = np.maximum(self._lifts[capped], STEP * np.minimum(levels, MOST_STEPS))
            self.faces.append(_Face(*place, axes, capped, caps))
        for index in np.flatnonzero(self._lifts).tolist():
            left[index] = remains(index, self._lifts[index])

        parts = [
            part
            if rest.mesh is None or rest.mesh is part.mesh
            else Part(part.name, rest.mesh, part.matrix, part.parent)
            for part, rest in zip(scene.parts, left, strict=True)
        ]
        self.scene = replace(scene, parts=tuple(parts), from_file=scene.instances.from_file)
        self.instances = self.scene.instances.showing(np.array([x.mesh is not None for x in left], float))
        self._hatching = _Hatching((), np.empty((0, 3)), np.empty(0, int))

    def hatch_at(self, spacings: tuple[tuple[float, ...], ...]) -> None:
        if spacings == self._hatching.spacings:
            return
        all_ends, all_parts = [np.empty((0, 2, 3))], [np.empty(0, int)]
        for face, own in zip(self.faces, spacings, strict=True):
            patterns = self._patterns[face.parts]
            flat = [hatch(cap, n, own[n]) for cap, n in zip(face.caps, patterns, strict=True)]
            parts = np.repeat(face.parts, [len(lines) for lines in flat])
            plane = self._planes[face.region][parts, face.plane]
            origins = plane[:, :3] * (self._lifts[parts] - plane[:, 3])[:, None]
            ends, parts = self._trimmed(np.concatenate(flat) @ face.axes + origins[:, None], parts, face)
            all_ends.append(ends)
            all_parts.append(parts)
        points, owners = np.concatenate(all_ends).reshape(-1, 3), np.concatenate(all_parts).repeat(2)
        self._hatching = _Hatching(spacings, points, owners)

    def _trimmed(self, ends: Array, parts: Array, face: _Face) -> tuple[Array, Array]:
        """What the planes that cut after a face's own leave of (n, 2, 3) lines on it, and their parts."""
        for number, region in list(enumerate(self._planes))[face.region :]:
            is_own = number == face.region
            planes = region[parts, face.plane + 1 if is_own else 0 :]
            heights = planes[..., :3] @ ends.swapaxes(1, 2) + planes[..., 3:] - self._lifts[parts, None, None]
            start, end = where_positive(*heights.T)
            if not is_own:  # a later region takes this stretch, and leaves those before and after it
                start, end = np.where(start < end, [start, end], 1)
                start, end = np.append(0 * start, end), np.append(start, 0 * end + 1)
                ends, parts = np.concatenate([ends, ends]), np.tile(parts, 2)
            shares, kept = np.c_[start, end][..., None], start < end
            ends, parts = (ends[:, :1] * (1 - shares) + ends[:, 1:] * shares)[kept], parts[kept]
        return ends, parts

    def staged(self, whole: Staging) -> Staging:
        instances, lines = self._placed(whole.instances, self._hatching)
        marks = {**whole.marks, "hatch": lines}
        return replace(
            whole, scene=self.scene, instances=instances, marks=marks, uncut=whole.uncut or whole.scene
        )

    @cached
    def _placed(self, like: Instances, hatching: _Hatching) -> tuple[Instances, Polylines]:
        """They are the same objects for as long as nothing changes."""
        instances = self.instances.moved(like.offsets).showing(like.opacity * self.instances.opacity)
        points = (hatching.points + like.offsets[hatching.parts])[instances.opacity[hatching.parts] == 1]
        return instances, Polylines(points, np.arange(0, len(points) + 1, 2))


def _planes_by_part(region: Cutout, whole: Array) -> Array:
    """(parts, planes, 4). For a part that the region does not cut, they are far beyond the model."""
    planes = np.tile(region.planes, (len(whole), 1, 1))
    if region.margins is not None:
        parts, margins = map(list, zip(*region.margins, strict=True))
        planes[parts, 1:, 3] += np.array(margins)[:, None]
        whole = whole | ~np.isin(np.arange(len(whole)), parts)
    planes[whole, :, 3] = -FAR
    return planes


def _cap(rings: list[Array], matrix: Array, axes: Array) -> CutFace:
    turn = 1 if np.linalg.det(matrix[:3, :3]) > 0 else -1
    return CutFace([(ring[::turn] @ matrix[:3, :3].T + matrix[:3, 3]) @ axes.T for ring in rings])
