"""A triangle mesh and its materials, as readers hand them over."""

import math
from collections.abc import Sequence
from dataclasses import field, replace
from typing import TYPE_CHECKING, Any, Literal, Protocol

import numpy as np

from npr_viewer.errors import ModelError
from npr_viewer.geometry.arrays import CHUNK, Array, bounds, compacted, distinct_corners, in_chunks, is_among
from npr_viewer.geometry.binding import Binding
from npr_viewer.geometry.cache import CacheOwner
from npr_viewer.records import record, value_record

if TYPE_CHECKING:
    from npr_viewer.geometry.mtoon import MToon

Wrap = Literal["repeat", "clamp", "mirror"]

GLOSSY = 0.45  # a rougher surface is matte. It is just under 0.5, which Blender gives every new material
GLOSSES = (None, False, True)  # the values of Material.glossy
_TINY = 2.0**-12  # of a mesh's size: half of a float32's 24 bits would go on the distance to its middle
LARGE_IMAGE = 3000**2  # texels: more than most pictures can show, and worth some work to avoid


class EncodedImage(Protocol):
    """An image that is decoded only when it is needed."""

    @property
    def size(self) -> tuple[int, int]: ...

    @property
    def has_alpha(self) -> bool: ...

    def decoded(self, shrink: int = 1) -> Array:
        """Its pixels, with each square of `shrink` to a side averaged. They are decoded once, and kept."""

    def forget(self) -> None:
        """Free the pixels, if there are many."""


@record
class Texture(CacheOwner):
    """An image, and how it is sampled."""

    image: Array | EncodedImage
    wrap: tuple[Wrap, Wrap] = ("repeat", "repeat")
    nearest: bool = False  # magnify without blending, as pixel art and palettes ask
    mipmaps: bool = True  # False where the file asks for none, as an atlas does to keep its tiles apart

    @property
    def pixels(self) -> Array:
        """uint8 (height, width, 4), straight alpha, with v = 0 at row 0, the top."""
        return self.shrunk(1)

    @property
    def size(self) -> tuple[int, int]:
        """The width and the height."""
        image = self.image
        return (image.shape[1], image.shape[0]) if isinstance(image, np.ndarray) else image.size

    @property
    def may_be_clear(self) -> bool:
        """False where a file's header says that it has no alpha."""
        return isinstance(self.image, np.ndarray) or self.image.has_alpha

    def shrunk(self, shrink: int) -> Array:
        """`pixels`, with each square of `shrink` to a side averaged."""
        if not isinstance(self.image, np.ndarray):
            return self.image.decoded(shrink)
        if shrink == 1:
            return self.image
        from PIL import Image

        return np.asarray(shrunk_image(Image.fromarray(self.image), shrink))


def shrunk_image(image: Any, shrink: int) -> Any:
    """A Pillow image. Its channels are averaged apart, as an opaque material ignores the alpha."""
    from PIL import Image

    return Image.merge(image.mode, [image.getchannel(band).reduce(shrink) for band in image.getbands()])


@value_record
class MaterialMap:
    """A texture other than the colour's."""

    texture: Texture
    uv_transform: tuple[float, ...] = (1, 0, 0, 0, 1, 0)  # two rows, from `Mesh.uvs` to its own coordinates
    scale: float = 1.0  # multiplies its values, or a normal map's slopes


@value_record
class Material:
    """Colours are 0..1 as displayed (sRGB). `color` multiplies the texture and the vertex colours."""

    color: tuple[float, float, float] | None = None  # None: the file gives none
    opacity: float = 1.0
    texture: Texture | None = None
    alpha: Literal["opaque", "mask", "blend"] = "opaque"
    cutoff: float = 0.5
    one_sided: bool = False  # the file says that only the front (counter-clockwise) side shows
    shading: int = 0  # which of `Looks.shadings` a rule gives it; 0 leaves that to its part
    name: str = field(default="", compare=False)  # materials that look alike are drawn as one
    glossy: bool | None = None  # None: the file does not say
    roughness_map: MaterialMap | None = None  # the surface is glossy where its green is under GLOSSY
    normal_map: MaterialMap | None = None  # in tangent space, with green pointing up the image
    unlit: bool = False  # whether its colour shows as it is, whatever the light
    emission: tuple[float, ...] | None = None  # linear RGB, which is added to the shaded colour
    emission_map: MaterialMap | None = None  # multiplies that
    mtoon: "MToon | None" = None
    is_cap: bool = False  # of a section, which hatches it in its own way

    @property
    def has_maps(self) -> bool:
        """Whether anything but its colour needs texture coordinates."""
        own = self.roughness_map or self.normal_map or self.emission_map
        return bool(own or (self.mtoon and any(self.mtoon.maps)))

    @property
    def needs_uvs(self) -> bool:
        return self.texture is not None or self.has_maps

    @property
    def is_simple(self) -> bool:
        """Whether a colour, an alpha and a gloss are all that there is to it."""
        return not (self.needs_uvs or self.unlit or self.emission or self.mtoon)

    def without_maps(self) -> "Material":
        """For faces with no texture coordinates. What a map would have masked is left out with it."""
        return replace(
            self,
            glossy=None if self.roughness_map else self.glossy,
            roughness_map=None,
            normal_map=None,
            emission=None if self.emission_map else self.emission,
            emission_map=None,
            mtoon=None if self.mtoon and any(self.mtoon.maps) else self.mtoon,
        )

    @property
    def cuts_out(self) -> bool:
        """Whether alpha can leave holes in a face."""
        return self.alpha == "mask" or (self.alpha == "blend" and self.texture is not None)


@record
class Mesh:
    """Triangles that several parts may share. Make one with `build_mesh`."""

    positions: Array  # float32 (V, 3), within ±1; every vertex is finite and used
    frame: Array  # float64 (4, 4): from `positions` to the file's coordinates
    faces: Array  # int32 (F, 3)
    normals: Array | None  # float32 (V, 3), of any length; zero where the file has none
    uvs: Array | None  # float32 (V, 2)
    colors: Array | None  # uint8 (V, 4), as displayed
    materials: tuple[Material, ...]
    face_materials: Array | None  # int32 (F,) into `materials`; None where there is one material
    binding: Binding | None = None  # a mesh that has one belongs to a single part
    is_subdivided: bool = False  # if so it is known to have no noise, and every contour of it is meant
    is_exact: bool = False  # whether it comes from CAD surfaces, so that its normals part only at true edges


def build_mesh(
    positions: Array,
    faces: Array,
    *,
    normals: Array | None = None,
    uvs: Array | None = None,
    colors: Array | None = None,
    materials: Sequence[Material] = (Material(),),
    face_materials: Array | None = None,
    binding: Binding | None = None,
    is_exact: bool = False,
) -> Mesh | None:
    """Check and tidy a file's triangles. None if no triangle is left.

    Triangles with a corner that is not finite, or with one vertex twice, are dropped, and so are
    unused vertices. The rest is centred before it is narrowed to float32, so a model far from the
    origin keeps its shape. Vertices need not be welded, nor the winding consistent.
    """
    if len(faces) == 0:
        return None
    if faces.min() < 0 or faces.max() >= len(positions):
        raise ModelError(f"a face uses a vertex that does not exist (there are {len(positions)})")
    faces = np.ascontiguousarray(faces, np.int32)
    keep = distinct_corners(faces)
    if not np.isfinite(positions).all():
        keep &= np.isfinite(positions[faces]).all(axis=(1, 2))
    if not keep.all():
        faces, face_materials = faces[keep], _rows(face_materials, keep)
        if len(faces) == 0:
            return None

    used = is_among(len(positions), faces)
    if not used.all():
        faces = (np.cumsum(used, dtype=np.int32) - 1).take(faces)
        positions = positions[used]
        normals, uvs, colors = _rows(normals, used), _rows(uvs, used), _rows(colors, used)
        binding = binding and binding.take(np.flatnonzero(used))

    positions, frame = _normalised(positions)
    return Mesh(
        positions,
        frame,
        faces,
        _finite(normals),
        _finite(uvs),
        None if colors is None else np.ascontiguousarray(colors, np.uint8),
        tuple(materials),
        None if face_materials is None or len(materials) == 1 else face_materials.astype(np.int32),
        binding,
        is_exact=is_exact,
    )


def select_faces(mesh: Mesh, keep: Array) -> Mesh | None:
    """The mesh with only the faces where `keep` is true, and only the materials that those use."""
    materials, face_materials = mesh.materials, None
    if mesh.face_materials is not None:
        used, face_materials = compacted(len(materials), mesh.face_materials[keep])
        materials = tuple(materials[number] for number in used)
    result = build_mesh(
        mesh.positions,
        mesh.faces[keep],
        normals=mesh.normals,
        uvs=mesh.uvs,
        colors=mesh.colors,
        materials=materials,
        face_materials=face_materials,
        binding=mesh.binding,
        is_exact=mesh.is_exact,
    )
    return result and replace(result, frame=mesh.frame @ result.frame)


def _rows(values: Array | None, keep: Array) -> Array | None:
    return None if values is None else values[keep]


def _finite(values: Array | None) -> Array | None:
    if values is None:
        return None
    with np.errstate(over="ignore"):
        values = np.ascontiguousarray(values, np.float32)
    return values if np.isfinite(values).all() else np.nan_to_num(values, posinf=0, neginf=0)


def _normalised(positions: Array) -> tuple[Array, Array]:
    """Positions within ±1, and the matrix that undoes that. Scaling by a power of two rounds nothing."""
    low, high = bounds(positions) / 2
    centre, reach = low + high, (high - low).max()
    # One stray vertex can put the middle of the box far from all the others, where float32 would lose
    # their shape. Two vertices from different parts of the list show that, and one becomes the origin.
    one, other = positions[len(positions) * 3 // 8].tolist(), positions[len(positions) * 5 // 8].tolist()
    if 0 < math.dist(one, other) < reach * _TINY:
        centre, reach = np.array(one), 2 * reach
    centre = centre.astype(np.result_type(positions, np.float32))
    exponent = max(math.frexp(reach)[1], -1000)
    factor = 2.0**-exponent if abs(exponent) < 100 else np.float64(2.0**-exponent)  # may not fit a float32
    frame = np.eye(4) * 2.0 ** min(exponent, 1023)
    frame[:3, 3], frame[3, 3] = centre, 1
    if len(positions) <= CHUNK:
        return ((positions - centre) * factor).astype(np.float32, "C"), frame
    result, centres = np.empty(positions.shape, np.float32), np.tile(centre, CHUNK)

    def normalise(rows: slice) -> None:  # flat, as numpy is slow on rows of three
        flat = positions[rows].ravel()
        result[rows].ravel()[:] = (flat - centres[: len(flat)]) * factor

    in_chunks(normalise, len(positions))
    return result, frame
