"""glTF materials: colour and alpha, and the gloss, normal map, emission and MToon that go with them."""

from collections.abc import Callable, Iterable
from dataclasses import field, replace
from functools import partial
from urllib.parse import unquote

import numpy as np

from npr_viewer.geometry.arrays import Array
from npr_viewer.geometry.mesh import GLOSSY, Material, MaterialMap, Texture, Wrap
from npr_viewer.geometry.srgb import linear_to_srgb
from npr_viewer.readers.common.images import BLACK, LEVEL, WHITE, Encoded, ImageCache, TextureMap
from npr_viewer.readers.common.materials import emission_is_color, material, relative_transform
from npr_viewer.readers.gltf.document import GltfDocument, Json, data_uri, extension
from npr_viewer.readers.gltf.mtoon import MTOON, finite, migrated, read_mtoon, rgb
from npr_viewer.records import value_record

_WRAPS: dict[int, Wrap] = {33071: "clamp", 33648: "mirror"}
_NEAREST, _LINEAR = 9728, 9729
_GLASS = 0.3  # the opacity that stands in for full transmission: the pane and what is behind it both show


@value_record
class MaterialBinding:
    """A material, with the attribute that its textures are mapped by and a 2×3 matrix for that."""

    material: Material = field(default_factory=Material)
    blends: bool = False  # whether the alpha of vertex colours shows through
    attribute: str = ""
    uv_transform: Array | None = None


class GltfMaterials:
    def __init__(self, document: GltfDocument, used: Iterable[int | None]) -> None:
        self._document = document
        self._images = ImageCache(document.source, may_be_clear=True)
        # White is the default, so it is a choice only in a file that has other colours too.
        document.json["materials"] = migrated(document.json)
        self._colored = any(map(_has_color, document.json["materials"]))
        entries = {index: document.item("materials", index) for index in used if index is not None}
        self._encoded: dict[int | None, tuple[str, Encoded]] = {}
        maps = (_base(entry)[1] for entry in entries.values() if _may_be_clear(entry))
        self._images.decode([self._image_of(info["index"])[1] for info in maps if info])
        self.bindings: dict[int | None, MaterialBinding] = {
            index: self._binding(entry) for index, entry in entries.items()
        }
        self.bindings[None] = MaterialBinding(Material(one_sided=True))  # glTF's default material

    def _binding(self, entry: Json) -> MaterialBinding:
        factor, info, texture, glows = self._visible_color(entry)
        white = factor[:3] == [1, 1, 1] and (info or not (self._colored or extension(entry, MTOON)))
        color = None if white else linear_to_srgb(np.array(factor[:3], float))
        mode = entry.get("alphaMode", "OPAQUE").upper()
        opacity = factor[3] if mode != "OPAQUE" and len(factor) > 3 else 1
        transmission = extension(entry, "KHR_materials_transmission")
        clear = 0 if "transmissionTexture" in transmission else transmission.get("transmissionFactor", 0)
        if mode == "MASK":
            cutoff = max(0.0, float(entry.get("alphaCutoff", 0.5)))
            result = replace(material(color, opacity, texture), alpha="mask", cutoff=cutoff)
        elif mode == "BLEND" or clear:
            result = material(color, opacity * (1 - (1 - _GLASS) * clear), texture)
        else:
            result = replace(material(color if texture is None or not white else (1, 1, 1)), texture=texture)
        result = replace(result, one_sided=not entry.get("doubleSided"), name=str(entry.get("name") or ""))
        # The mesh's UVs are those of the colour's texture, or else of the first other map.
        mapping = [info] if texture else []
        result = self._with_lighting(result, entry, glows, partial(self._map, mapping))
        if mode == "BLEND" and result.mtoon and result.mtoon.queue_offset:  # a cut-out would have no queue
            result = replace(result, alpha="blend")
        if not mapping:
            return MaterialBinding(result, mode == "BLEND")
        moved = _uv_transform(mapping[0]) if extension(mapping[0], "KHR_texture_transform") else None
        return MaterialBinding(result, mode == "BLEND", _attribute(mapping[0]), moved)

    def _with_lighting(
        self, result: Material, entry: Json, glows: bool, read_map: Callable[..., MaterialMap | None]
    ) -> Material:
        """Add how the material takes the light. `glows` says that its colour is its emission."""
        mtoon = extension(entry, MTOON)
        if not mtoon and (glows or "KHR_materials_unlit" in (entry.get("extensions") or ())):
            return replace(result, unlit=True)
        result = replace(result, normal_map=read_map(entry.get("normalTexture"), LEVEL))
        strength = finite(extension(entry, "KHR_materials_emissive_strength"), "emissiveStrength", 1, 0)
        glow = tuple(strength * channel for channel in rgb(entry, "emissiveFactor", 0))
        info = _emission(entry)[1]
        if any(glow) and ((glow_map := read_map(info, BLACK)) or not info):
            result = replace(result, emission=glow, emission_map=glow_map)
        if mtoon:  # a matcap is mapped by the normal, whatever coordinates it names
            matcap = mtoon.get("matcapTexture")
            texture = matcap and self._texture(matcap["index"], BLACK)
            own = read_mtoon(mtoon, read_map)
            return replace(
                result, glossy=False, mtoon=replace(own, matcap_map=MaterialMap(texture) if texture else None)
            )
        if old := extension(entry, "KHR_materials_pbrSpecularGlossiness"):
            said = "glossinessFactor" in old and "specularGlossinessTexture" not in old
            return replace(result, glossy=1 - finite(old, "glossinessFactor", 1) < GLOSSY if said else None)
        metal = entry.get("pbrMetallicRoughness") or {}
        roughness = finite(metal, "roughnessFactor", 1)
        if roughness >= GLOSSY and (found := read_map(metal.get("metallicRoughnessTexture"))):
            return replace(result, glossy=True, roughness_map=replace(found, scale=roughness))
        return replace(result, glossy=roughness < GLOSSY if "roughnessFactor" in metal else None)

    def _map(
        self, mapping: list[Json], info: Json | None, stand_in: tuple[int, ...] = WHITE
    ) -> MaterialMap | None:
        """`mapping` holds the reference whose coordinates the mesh has. If it is empty, this is put in."""
        if not info or (texture := self._texture(info["index"], stand_in)) is None:
            return None
        if not mapping:
            mapping.append(info)
        if _attribute(info) != _attribute(mapping[0]):
            self._document.source.note(f"a map on the texture coordinates {_attribute(info)} is left out")
            return None
        moved = relative_transform(_uv_transform(info), _uv_transform(mapping[0]))
        return MaterialMap(texture, moved, finite(info, "scale", 1))

    def _visible_color(self, entry: Json) -> tuple[list[float], Json, Texture | None, bool]:
        """The linear RGBA factor, texture reference and texture, and whether they are the emission's."""
        (factor, info), (glow, glow_info) = _base(entry), _emission(entry)
        texture = self._texture(info["index"]) if info else None
        if not any(glow) or (info and any(factor[:3])) or extension(entry, MTOON):
            return factor, info, texture, False
        glow_texture = self._texture(glow_info["index"]) if glow_info else None
        base_color, glow_color = linear_to_srgb(np.array([factor[:3], glow], float)).tolist()
        if not emission_is_color(base_color, glow_color, glow_texture):
            return factor, info, texture, False
        if texture is not None and texture.pixels[..., 3].min() < 255:  # the base map is there for its alpha
            merged = self._images.with_opacity(
                TextureMap(glow_texture) if glow_texture else None, TextureMap(texture)
            )
            return glow + factor[3:], glow_info or info, merged.texture, True
        return glow + factor[3:], glow_info, glow_texture, True

    def _image_of(self, texture: int) -> tuple[str, Encoded]:
        """The name and the data of a texture's image."""
        if (source := self._source(texture)) is None:
            return str(texture), None
        if source not in self._encoded:
            self._encoded[source] = self._image(source)
        return self._encoded[source]

    def _source(self, texture: int) -> int | None:
        """Extensions offer the image in other formats. The likeliest to be read is taken."""
        entry = self._document.item("textures", texture)
        names = sorted(entry.get("extensions") or (), key=lambda name: not name.endswith(("webp", "avif")))
        owners = (entry, *(extension(entry, name) for name in names if "_texture_" in name))
        return next((owner["source"] for owner in owners if "source" in owner), None)

    def _texture(self, index: int, stand_in: tuple[int, ...] = WHITE) -> Texture | None:
        entry = self._document.item("textures", index)
        if (pixels := self._images.deferred(*self._image_of(index), stand_in)) is None:
            return None
        sampler = self._document.item("samplers", entry["sampler"]) if "sampler" in entry else {}
        across, down = (_WRAPS.get(sampler.get(key, 0), "repeat") for key in ("wrapS", "wrapT"))
        mipmaps = sampler.get("minFilter") not in (_NEAREST, _LINEAR)
        return self._images.texture(pixels, across, down, sampler.get("magFilter") == _NEAREST, mipmaps)

    def _image(self, index: int) -> tuple[str, Encoded]:
        entry = self._document.item("images", index)
        data = self._document.view(entry["bufferView"]) if "bufferView" in entry else data_uri(entry["uri"])
        if data is not None:
            return str(entry.get("name", index)), bytes(data)
        return unquote(entry["uri"]), self._images.locate(unquote(entry["uri"])) or self._images.locate(
            entry["uri"]
        )


def _base(entry: Json) -> tuple[list[float], Json]:
    """The linear RGBA factor and the texture reference of a material's base colour."""
    if glossy := extension(entry, "KHR_materials_pbrSpecularGlossiness"):
        factor, info = glossy.get("diffuseFactor"), glossy.get("diffuseTexture")
    else:
        metal = entry.get("pbrMetallicRoughness") or {}
        factor, info = metal.get("baseColorFactor"), metal.get("baseColorTexture")
    return factor or [1, 1, 1, 1], info or {}


def _emission(entry: Json) -> tuple[list[float], Json]:
    """The linear RGB factor and the texture reference of a material's emission."""
    factor = entry.get("emissiveFactor") or [0, 0, 0]
    return factor, (entry.get("emissiveTexture") or {}) if any(factor) else {}


def _may_be_clear(entry: Json) -> bool:
    """Whether the base map's alpha is needed to read the material. Other images are decoded when drawn."""
    return entry.get("alphaMode", "OPAQUE").upper() == "BLEND"


def _has_color(entry: Json) -> bool:
    factor, info = _base(entry)
    return bool(info) or factor[:3] != [1, 1, 1] or any(_emission(entry)[0])


def _attribute(info: Json) -> str:
    return f"TEXCOORD_{extension(info, 'KHR_texture_transform').get('texCoord', info.get('texCoord', 0))}"


def _uv_transform(info: Json) -> Array:
    transform = extension(info, "KHR_texture_transform")
    angle = transform.get("rotation", 0)
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    return np.column_stack([turn * transform.get("scale", 1), transform.get("offset", (0, 0))])
