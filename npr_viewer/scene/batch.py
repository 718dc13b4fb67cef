"""Meshes merged into a few large arrays, so that 10,000 parts cost little more than one."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from npr_viewer.geometry.arrays import THREADED, Array, dot, first_equal, gather, pair_keys, renumber, unit
from npr_viewer.geometry.blacks import lifted_rgba
from npr_viewer.geometry.cache import CacheOwner, ahead, cached
from npr_viewer.geometry.creases import Creases, find_creases
from npr_viewer.geometry.mesh import Material, Mesh
from npr_viewer.geometry.normals import Wedges, evened_out, find_wedges
from npr_viewer.geometry.roughness import UNEVEN, find_roughness
from npr_viewer.geometry.sides import find_exposed
from npr_viewer.geometry.solids import Solids, find_solids
from npr_viewer.geometry.topology import HalfEdgeMesh, Twins, weld
from npr_viewer.records import record

LARGE = 20_000  # a mesh of this many triangles is a batch by itself


@record
class Vertices:
    """A batch ready to shade. `faces` has the rows of `HalfEdgeMesh.faces`."""

    faces: Array
    positions: Array
    normals: Array
    uvs: Array | None
    colors: Array | None
    owners: Array | None  # each vertex's mesh; None where the batch has one
    wound: bool = True  # whether normals are sure to be on the side from which faces look anticlockwise
    sources: Array | None = None  # in a bound batch, each vertex's row in `Batch.positions`
    stripes: Array | None = None  # rows of `Stripes.values`, where strokes follow the form


class Batch(CacheOwner):
    """Meshes that have the same attributes and the same number of instances.

    Whatever is derived from them is computed when it is first asked for, and kept.
    """

    def __init__(self, meshes: Sequence[Mesh], parts: Array) -> None:
        self.meshes = meshes
        self.parts = parts  # (meshes, instances): indices into Scene.parts
        self.materials: tuple[Material, ...] = tuple(dict.fromkeys(m for x in meshes for m in x.materials))

    @cached_property
    def is_subdivided(self) -> bool:
        """Whether it holds a subdivision surface. Only a coarse model does, so nothing in it is noise."""
        return any(mesh.is_subdivided for mesh in self.meshes)

    @cached_property
    def is_exact(self) -> bool:
        return all(mesh.is_exact for mesh in self.meshes)

    @cached_property
    def has_cut_outs(self) -> bool:
        return any(material.cuts_out for material in self.materials)

    @property
    def is_bound(self) -> bool:
        """Whether its meshes have skins or morph targets."""
        return self.meshes[0].binding is not None

    @cached_property
    def positions(self) -> Array:
        return _joined([mesh.positions for mesh in self.meshes])

    @cached_property
    def owners(self) -> Array | None:
        """The mesh that each of `positions` is from; None where there is one mesh."""
        counts = [len(mesh.positions) for mesh in self.meshes]
        return np.arange(len(counts), dtype=np.int32).repeat(counts) if len(counts) > 1 else None

    @cached_property
    def surface(self) -> HalfEdgeMesh:
        starts = np.cumsum([0] + [len(mesh.positions) for mesh in self.meshes[:-1]]).tolist()
        faces = [m.faces + start if start else m.faces for m, start in zip(self.meshes, starts, strict=True)]
        motions = [mesh.binding.signatures() for mesh in self.meshes if mesh.binding]
        return weld(self.positions, _joined(faces), self.owners, _joined(motions) if motions else None)

    @cached_property
    def face_owners(self) -> Array:
        """The mesh that each of the surface's faces is from."""
        if self.owners is None:
            return np.broadcast_to(np.int32(0), len(self.surface.faces))
        return self.owners.take(self.surface.corners[:, 0])

    @cached_property
    def point_owners(self) -> Array:
        """The same for the surface's points."""
        owners = np.zeros(len(self.surface.points), np.int32)
        owners[self.surface.faces] = self.face_owners[:, None]
        return owners

    @cached_property
    def roughness(self) -> float:
        return find_roughness(self.surface) if len(self.meshes) == 1 else 0.0

    @cached_property
    def is_scan(self) -> bool:
        """The uneven triangles of a CAD surface could pass for a scan's."""
        return len(self.meshes) == 1 and not self.is_exact and find_roughness(self.surface, UNEVEN) > 0

    @cached_property
    def solids(self) -> Solids:
        """A piece that is one-sided and faces inward is a room, and has no outside."""
        solids = self._solids()
        if self.exposed is None:
            return solids
        return replace(solids, outward=solids.outward * ~(self.exposed & (solids.outward < 0)), all_outward=0)

    @cached_property
    def exposed(self) -> Array | None:
        """Whether each of the surface's faces is exposed (see geometry/sides.py); None if none is.

        Plain glass hides nothing, so it is drawn alike from both sides.
        """
        one_sided = np.array([m.one_sided and (m.alpha == "opaque" or m.cuts_out) for m in self.materials])
        opaque = np.array([m.alpha == "opaque" for m in self.materials])
        if not one_sided.any() or (opaque.all() and self._solids().all_outward == 1):
            return None
        numbers = self.face_materials
        exposed = find_exposed(self.surface, one_sided[numbers], opaque[numbers], self.face_owners)
        return exposed if exposed.any() else None

    def is_exposed(self, faces: Array | slice = slice(None)) -> Array:
        none = np.broadcast_to(False, len(self.surface.faces))
        return (none if self.exposed is None else self.exposed)[faces]

    @cached_property
    def twins(self) -> Twins:
        """Those of the surface's twins that differ from their faces in material, UVs or colours."""
        twins = self.surface.twins
        if len(twins.faces) == 0:
            return twins
        differ = self.back_materials[twins.faces] != self.face_materials[twins.faces]
        for values in self.attribute("uvs"), self.attribute("colors"):
            if values is not None:
                differ |= (values[twins.corners] != values[self.surface.corners[twins.faces]]).any(
                    axis=(1, 2)
                )
        return Twins(*(column[differ] for column in twins))

    @cached_property
    def face_materials(self) -> Array:
        """Each of the surface's faces' index into `materials`."""
        if len(self.materials) == 1:
            return np.broadcast_to(np.int32(0), len(self.surface.faces))
        return self.input_materials[slice(None) if self.surface.source is None else self.surface.source]

    @cached_property
    def back_materials(self) -> Array:
        """The same for the faces' backs, which differ where they have twins."""
        surface = self.surface
        if len(surface.twins.faces) == 0:
            return self.face_materials
        numbers = self.face_materials.copy()
        numbers[surface.twins.faces] = self.input_materials[surface.twins.source]
        numbers[len(numbers) - len(surface.filled) :] = numbers[surface.filled]
        return numbers

    @cached_property
    def input_materials(self) -> Array:
        """The same for the meshes' triangles before welding."""
        number = {material: index for index, material in enumerate(self.materials)}
        columns = []
        for mesh in self.meshes:
            own = np.array([number[material] for material in mesh.materials], np.int32)
            columns.append(
                own.repeat(len(mesh.faces)) if mesh.face_materials is None else own[mesh.face_materials]
            )
        return _joined(columns)

    @cached
    def creases(self, angle: float) -> Creases:
        return find_creases(self.surface, angle, self.attribute("normals"), self.is_exact)

    @cached
    def wedges(self, angle: float) -> Wedges:
        return find_wedges(self.surface, self.creases(angle))

    def vertices(self, angle: float, smoothing: float = 0) -> Vertices:
        """With the file's normals where it has them, and elsewhere smooth up to `angle` degrees.

        With `smoothing`, a fine mesh gets normals that are evened out over that share of its size, and a
        scan loses its noise.
        """
        given, uvs, colors = (self.attribute(name) for name in ("normals", "uvs", "colors"))
        evened = self._evened(angle, smoothing) if smoothing else None
        given = None if evened else given
        corners, valid = self.surface.corners, given is not None and dot(given, given) > 1e-20
        if given is not None and np.all(valid):
            sources = np.arange(len(given), dtype=np.int32) if self.is_bound else None
            return Vertices(corners, self.positions, unit(given), uvs, colors, self.owners, False, sources)

        wedges = evened or self.wedges(angle)
        if given is None and uvs is None and colors is None and self.owners is None and not self.is_bound:
            positions = gather(self.surface.points, wedges.points)
            return Vertices(wedges.faces, positions, wedges.normals, None, None, None)

        leaders, faces = renumber(first_equal(pair_keys(wedges.faces.ravel(), corners.ravel())))
        vertex, normals = corners.ravel()[leaders], wedges.normals[wedges.faces.ravel()[leaders]]
        if given is not None:
            own = unit(given[vertex])  # turned to the side of the computed ones, which it is blended with
            own[dot(own, normals) < 0] *= -1
            normals = np.where(np.take(valid, vertex)[:, None], own, normals)
        uvs, colors, owners = (None if x is None else x[vertex] for x in (uvs, colors, self.owners))
        sources = vertex if self.is_bound else None
        return Vertices(
            faces.reshape(-1, 3), self.positions[vertex], normals, uvs, colors, owners, True, sources
        )

    def _evened(self, angle: float, smoothing: float) -> Wedges | None:
        if not self.is_scan:
            return evened_out(self.surface, self.wedges(angle), smoothing)
        from npr_viewer.geometry.denoising import denoised

        wedges = denoised(self.surface, self.wedges(angle))
        return evened_out(self.surface, wedges, smoothing) or wedges

    def with_twins(self, vertices: Vertices) -> tuple[Vertices, Array]:
        """`vertices` with the `twins` after their faces, and the material of each of all those faces."""
        twins = self.twins
        if len(twins.faces) == 0:
            return vertices, self.face_materials
        fronts, own = vertices.faces[twins.faces, ::-1].ravel(), twins.corners[:, ::-1].ravel()
        leaders, faces = renumber(first_equal(pair_keys(fronts, own)))
        fronts, own = fronts[leaders], own[leaders]

        def extended(column: Array | None, values: Array | None) -> Array | None:
            return None if column is None or values is None else np.concatenate([column, values[own]])

        both = Vertices(
            np.vstack([vertices.faces, len(vertices.positions) + faces.reshape(-1, 3)]),
            np.vstack([vertices.positions, vertices.positions[fronts]]),
            np.vstack([vertices.normals, -vertices.normals[fronts]]),
            extended(vertices.uvs, self.attribute("uvs")),
            extended(vertices.colors, self.attribute("colors")),
            extended(vertices.owners, self.owners),
            vertices.wound,
            None if vertices.sources is None else np.append(vertices.sources, vertices.sources[fronts]),
            None if vertices.stripes is None else np.vstack([vertices.stripes, vertices.stripes[fronts]]),
        )
        return both, np.append(self.face_materials, self.back_materials[twins.faces])

    def start_solids(self) -> None:
        """Have a large mesh's `solids` found on another core, while the caller finds its normals."""
        if len(self.surface.faces) >= THREADED:
            self.surface.planes  # noqa: B018  (both need these)
            ahead(self._solids)

    @cached
    def _solids(self) -> Solids:
        return find_solids(self.surface, len(self.meshes))

    def attribute(self, name: str) -> Array | None:
        columns = [getattr(mesh, name) for mesh in self.meshes]
        if columns[0] is None:
            return None
        return _joined(list(map(lifted_rgba, columns)) if name == "colors" else columns)


def make_batches(meshes: Sequence[Mesh]) -> list[Batch]:
    """Batches for parts that have these meshes, in this order."""
    users: dict[Mesh, list[int]] = {}
    for index, mesh in enumerate(meshes):
        users.setdefault(mesh, []).append(index)
    groups: dict[object, list[Mesh]] = {}
    for mesh, parts in users.items():
        kind = (len(parts), mesh.normals is None, mesh.uvs is None, mesh.colors is None, not mesh.binding)
        groups.setdefault(mesh if len(mesh.faces) >= LARGE else kind, []).append(mesh)
    return [Batch(group, np.array([users[mesh] for mesh in group], np.int32)) for group in groups.values()]


def _joined(arrays: list[Array]) -> Array:
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)
