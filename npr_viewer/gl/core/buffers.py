"""A scene's geometry, textures and table of parts on the GPU."""

from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple
from weakref import WeakKeyDictionary

import moderngl
import numpy as np

from npr_viewer.geometry.arrays import Array
from npr_viewer.geometry.blacks import lifted_rgba
from npr_viewer.geometry.cache import CacheOwner, cached
from npr_viewer.geometry.mesh import Texture
from npr_viewer.geometry.normals import welded_normals
from npr_viewer.gl.core import memory, textures
from npr_viewer.gl.core.draw_ranges import DrawRange, find_draw_ranges
from npr_viewer.gl.core.driver import Driver
from npr_viewer.gl.core.programs import Program
from npr_viewer.scene.batch import Batch, Vertices
from npr_viewer.scene.instances import Instances
from npr_viewer.scene.lighting.casters import merged_points
from npr_viewer.scene.savings.culling import seen_winding
from npr_viewer.scene.staging import Staging

SLICES = 8000, 24_000  # the least and most triangles in one of a software driver's draw calls
LEAST_SLICE = 1000  # triangles of each instance, as every draw call has a cost for each instance

# The crease angle, the smoothing, the rounding, and whether strokes follow the form.
NormalSettings = tuple[float, float, float, bool]

# A row of the table of parts, as shaders/lib/parts.glsl reads it.
PART = np.dtype(
    [
        ("matrix", "f4", (3, 4)),
        ("color", "f4", 4),
        ("offset", "f4", 3),
        ("opacity", "f4"),
        ("roughness", "f4"),
        ("flags", "f4"),
        ("shading", "f4"),
        ("ink", "f4"),
    ]
)
PAINTED, WHOLE, BARE = 1, 2, 4  # the flags


class Merged(NamedTuple):
    """Fewer faces over the same vertices."""

    faces: Array
    starts: list[int]  # of each range's faces, and their end


Picked = Array | Merged | None


class _Indices:
    """An index buffer, which holds the faces that were picked last."""

    def __init__(self, buffer: moderngl.Buffer) -> None:
        self.buffer = buffer
        self.picked: Picked = None
        self.starts: list[int] = []  # of each range's faces, and their end
        self.faces: Array | slice = slice(None)  # where in the surface they are
        self.planes: moderngl.Texture | None = None  # a table of those faces' planes, if a shader reads it
        self.arrays: WeakKeyDictionary[Program, moderngl.VertexArray] = WeakKeyDictionary()


def _vertices(batch: Batch, angle: float, smoothing: float, with_stripes: bool) -> Vertices:
    if not with_stripes:
        return batch.vertices(angle, smoothing)
    from npr_viewer.scene.striping import striped  # slow to import

    return striped(batch, batch.vertices(angle, smoothing), angle)


class BatchBuffers(CacheOwner):
    def __init__(self, driver: Driver, batch: Batch, first_part: int, normals: NormalSettings) -> None:
        self.driver, self.batch, self.first_part = driver, batch, first_part
        self.instance_count = batch.parts.shape[1]
        angle, smoothing, rounding, with_stripes = normals
        batch.start_solids()
        vertices, self._order, self._all_starts, self.ranges = find_draw_ranges(
            batch, _vertices(batch, angle, smoothing, with_stripes), driver.most_plain_ranges
        )
        self.wound = vertices.wound
        if not self.ranges:
            return

        columns = {
            "in_position": ("3f", vertices.positions),
            "in_normal": ("3f", vertices.normals),
            "in_uv": ("2f", vertices.uvs),
            "in_color": ("4f1", vertices.colors),
            "in_stripes": ("4f", vertices.stripes),
            "in_part": ("i", None if vertices.owners is None else vertices.owners * self.instance_count),
            "in_source": ("i", vertices.sources),
        }
        if rounding:
            from npr_viewer.scene.lighting.rounding import girths, rounded_normals

            if (blurs := rounding * girths(batch, angle)).any():
                own = (
                    blurs.repeat(len(vertices.normals)) if vertices.owners is None else blurs[vertices.owners]
                )
                columns["in_rounded"] = "4f", np.column_stack([rounded_normals(vertices, blurs), own])
        if any(material.mtoon and material.mtoon.outline for material in batch.materials):
            columns["in_outward"] = "3f", welded_normals(vertices.positions, vertices.normals)
        self.attributes = {
            name: (driver.context.buffer(np.ascontiguousarray(data)), layout)
            for name, (layout, data) in columns.items()
            if data is not None
        }
        self._faces = vertices.faces
        self._indices: dict[bool, _Indices] = {}

    def forget(self) -> None:
        self.derived.clear()
        self._indices.clear()

    @cached
    def caster(self, side: float) -> Merged:
        """The faces as scene/lighting/casters.py leaves them."""
        (into, left), points = merged_points(self.batch, side), self.batch.surface.faces[self._order]
        vertex_of = np.zeros(len(into), self._faces.dtype)
        vertex_of[points] = self._faces
        kept = np.flatnonzero(left[self._order])
        return Merged(
            vertex_of.take(into.take(points[kept])), np.searchsorted(kept, self._all_starts).tolist()
        )

    def draw(
        self, program: Program, faces: DrawRange, picked: Picked, again: bool, with_planes: bool
    ) -> None:
        """Draw a range of faces, or those of them that a `Selection` has picked.

        A software driver's draw is split, so that it rasterises one slice while it transforms the
        next. Smaller slices would interrupt it too often, and larger ones take more memory.
        A range that is drawn `again`, for its other side, uses a second index buffer.
        """
        indices = self._select(picked, again and picked is not None)
        if (array := indices.arrays.get(program)) is None:
            content = [(*self.attributes[name], name) for name in program.gl if name in self.attributes]
            array = self.driver.context.vertex_array(program.gl, content, indices.buffer)
            indices.arrays[program] = array
        start, end = indices.starts[faces.number : faces.number + 2]
        step = max(end - start, 1)
        with_planes = with_planes and "u_planes" in program.uniforms
        if with_planes and indices.planes is None:
            indices.planes = textures.table(self.driver.context, self.batch.surface.planes[indices.faces])
        if self.driver.culls_on_cpu:
            size = min(max((end - start) * self.instance_count // 8, SLICES[0]), SLICES[1])
            step = max(size // self.instance_count, LEAST_SLICE)
        for first in range(start, end, step):
            if first > start:
                self.driver.flush()
            if with_planes:  # gl_PrimitiveID counts only the faces of one draw call
                program.update({"u_planes": indices.planes, "u_first_face": first})
            array.render(moderngl.TRIANGLES, 3 * min(step, end - first), 3 * first, self.instance_count)

    def _select(self, picked: Picked, second: bool) -> _Indices:
        if second not in self._indices:
            memory.note(self.driver.context, self._faces.nbytes)
            self._indices[second] = _Indices(self.driver.context.buffer(reserve=self._faces.nbytes))
        indices = self._indices[second]
        if picked is not indices.picked or not indices.starts:
            indices.picked, indices.starts, faces = picked, self._all_starts, self._faces
            indices.faces, indices.planes = self._order, None
            if isinstance(picked, Merged):
                faces, indices.starts = picked
            elif picked is not None:
                turns = picked[self._order]
                kept = np.flatnonzero(turns.astype(bool, copy=False))
                indices.starts = np.searchsorted(kept, self._all_starts).tolist()
                for start, end in pairwise(indices.starts if turns.dtype != bool else ()):
                    own = kept[start:end]
                    own[:] = own.take(np.argsort(turns.take(own), kind="stable"))
                faces = faces.take(kept, axis=0)
                indices.faces = kept if isinstance(self._order, slice) else self._order.take(kept)
            indices.buffer.write(faces)
        return indices


class SceneBuffers(CacheOwner):
    """Rows of the table of parts are in the batches' order, so that a mesh's instances follow each other.

    A last row has the identity matrix, for lines that are given in world space.
    Passes cache their own tables on this object.
    """

    def __init__(self, driver: Driver, instances: Instances, normal_settings: NormalSettings) -> None:
        self.driver, self.normal_settings, batches = driver, normal_settings, instances.batches
        starts = np.cumsum([0] + [batch.parts.size for batch in batches[:-1]]).tolist()
        uploaded = (
            BatchBuffers(driver, *pair, normal_settings) for pair in zip(batches, starts, strict=True)
        )
        self.batches = [buffers for buffers in uploaded if buffers.ranges]
        # The largest parts hide the most, so they are drawn first.
        self.batches.sort(key=lambda each: -np.abs(instances.determinants[each.batch.parts]).max())
        self.part_of_row = np.concatenate([batch.parts.ravel() for batch in batches])
        self.row_of_part, self.world_row = np.argsort(self.part_of_row), len(self.part_of_row)
        materials = {material for batch in batches for material in batch.materials}
        self.has_cut_outs = any(batch.has_cut_outs for batch in batches)
        self.has_textures = any(material.texture for material in materials)
        self.has_mtoon = any(material.mtoon for material in materials)
        self.is_one_color = len(materials) == 1 and not any(
            name in buffers.attributes for buffers in self.batches for name in ("in_uv", "in_color")
        )
        # Neither of these changes when parts are moved or hidden.
        self.windings = {each.batch: seen_winding(each.batch, instances) for each in self.batches}
        self.roughness, self.most_roughness = instances.bumps, instances.bumps.max()
        self._tables: WeakKeyDictionary[Instances, tuple[object, moderngl.Texture]] = WeakKeyDictionary()
        self._images: dict[tuple[Texture, bool, bool, int], moderngl.Texture] = {}
        self._coverages: dict[tuple[Texture, float], moderngl.Texture] = {}

    def forget(self) -> None:
        """Drop all that is uploaded lazily. When memory runs out, any of those uploads may have failed."""
        for cache in self.derived, self._tables, self._images, self._coverages:
            cache.clear()
        for buffers in self.batches:
            buffers.forget()

    def image(self, texture: Texture, with_alpha: bool, lifted: bool, shrink: int) -> moderngl.Texture:
        """`lifted` makes a black image charcoal."""
        if (key := (texture, with_alpha, lifted, shrink)) not in self._images:
            pixels = texture.shrunk(shrink)
            shown = replace(texture, image=lifted_rgba(pixels) if lifted else pixels)
            uploaded = textures.upload(self.driver.context, shown, with_alpha)
            del pixels, shown
            if self.driver.spares_images and not isinstance(texture.image, np.ndarray):
                texture.image.forget()  # before the mipmaps, for which Mesa copies the image once more
            self._images[key] = textures.sampled(uploaded, texture)
        return self._images[key]

    @property
    def uploaded_textures(self) -> set[Texture]:
        return {key[0] for key in self._images}

    def coverage(self, texture: Texture, cutoff: float) -> moderngl.Texture:
        if (texture, cutoff) not in self._coverages:
            self._coverages[texture, cutoff] = textures.coverage(self.driver.context, texture, cutoff)
        return self._coverages[texture, cutoff]

    def parts(self, staging: Staging) -> moderngl.Texture:
        """Moving, hiding or recolouring parts changes only this table."""
        key = staging.palette, staging.looks, staging.clipping and staging.clipping.whole
        if staging.instances not in self._tables or self._tables[staging.instances][0] != key:
            self._tables[staging.instances] = key, self._table(staging)
        return self._tables[staging.instances][1]

    def _table(self, staging: Staging) -> moderngl.Texture:
        instances, palette, looks = staging.instances, staging.palette, staging.looks
        table, parts = np.zeros(self.world_row + 1, PART), self.part_of_row
        rows, world = table[:-1], table[-1:]
        rows["matrix"], rows["color"] = instances.matrices[parts, :3], np.array(palette)[parts % len(palette)]
        rows["offset"], rows["opacity"] = instances.offsets[parts], instances.opacity[parts]
        rows["color"][:, 3] *= rows["opacity"]
        rows["roughness"] = self.roughness[parts]
        if looks:
            painted = np.isfinite(looks.colors[parts, 0])
            rows["color"][painted, :3], rows["flags"] = looks.colors[parts[painted]], PAINTED * painted
            rows["shading"], rows["ink"] = looks.shading_of[parts], looks.ink_of[parts]
            rows["flags"] += BARE * np.array([ink.broken for ink in looks.inks])[looks.ink_of[parts]]
        if staging.clipping:
            rows["flags"] += WHOLE * np.frombuffer(staging.clipping.whole, bool)[parts]
        world["matrix"], world["opacity"] = np.eye(3, 4), 1
        return textures.table(self.driver.context, table.view("f4").reshape(-1, 4))
