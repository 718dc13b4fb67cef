"""What a material asks of the surface program. A map that the picture does not use is never decoded."""

import math
from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np

from npr_viewer.geometry.arrays import THREADED, together
from npr_viewer.geometry.blacks import lifted_color
from npr_viewer.geometry.cache import cached
from npr_viewer.geometry.mesh import GLOSSY, LARGE_IMAGE, Material, MaterialMap, Texture
from npr_viewer.gl.core import textures
from npr_viewer.gl.core.buffers import SceneBuffers
from npr_viewer.gl.core.frame import SceneFrame
from npr_viewer.scene.materials import MaterialUse, material_use

Inputs = dict[str, Any]  # uniforms, and defines in capitals

_WHITE = MaterialMap(Texture(np.full((1, 1, 4), 255, np.uint8), mipmaps=False))  # for a map that is not given
LEAST_OUTLINE = 1.0  # in samples: a thinner ring of faces would break up, so it is drawn this wide, and paler
_LEAST_TINT = 8  # of 255: a normal map's blue differs from its red and green by far more than this


def frame_use(frame: SceneFrame) -> MaterialUse:
    return material_use(frame.settings)


def decode_images(materials: Iterable[Material], use: MaterialUse, frame: SceneFrame | None = None) -> None:
    """On several cores, ahead of their upload. With a `frame`, only as finely as it shows them."""
    used = {each for material in materials for each in use.textures(material)}
    used -= frame.buffers.uploaded_textures if frame else set()
    images = {id(each.image): each for each in used if not isinstance(each.image, np.ndarray)}
    together([partial(x.shrunk, _shrink(frame, x) if frame else 1) for x in images.values()], THREADED)


def _shrink(frame: SceneFrame, texture: Texture) -> int:
    """A pose may stretch an image, and MToon or a user's shader may read it in other ways."""
    is_free = frame.staging.pose or frame.settings.shader.file or frame.buffers.has_mtoon
    if is_free or not frame.driver.spares_images or math.prod(texture.size) < LARGE_IMAGE:
        return 1
    from npr_viewer.scene.savings.texel_density import shrink_for

    return shrink_for(frame.staging.scene, texture, frame.camera, frame.samples)


@cached
def _decoded_uses(buffers: SceneBuffers) -> set[MaterialUse]:
    return set()


def material_inputs(frame: SceneFrame, material: Material, has_uvs: bool) -> Inputs:
    use = frame.once(frame_use)
    if use not in (done := _decoded_uses(frame.buffers)):
        decode_images({faces.material for each in frame.buffers.batches for faces in each.ranges}, use, frame)
        done.add(use)
    inked = material.texture if has_uvs and frame.inks_textures else None
    material = use.seen(material if has_uvs or not material.has_maps else material.without_maps())
    texture, exact = material.texture if has_uvs else None, bool(material.unlit or material.mtoon)
    color = (material.color or (1, 1, 1)) if exact else lifted_color(material.color)
    inputs: Inputs = {
        "u_material": (*color, material.opacity),
        "u_cutoff": material.cutoff,
        "u_blended": material.alpha == "blend",
        "u_material_roughness": float(not use.is_glossy(material.glossy)),
    }
    if texture is not None:
        inputs |= {"TEXTURED": True, "MAPPED": True, "u_uv_scale": textures.uv_scale(texture)}
        shrink = _shrink(frame, texture)
        inputs["u_texture"] = frame.buffers.image(texture, material.alpha != "opaque", not exact, shrink)
        if texture.mipmaps and material.alpha == "mask":
            level = material.cutoff / max(material.opacity, 1e-6)
            inputs |= {"COVERAGE": True, "u_coverage": frame.buffers.coverage(texture, level)}
    elif inked or (has_uvs and material.has_maps):
        inputs |= {"MAPPED": True, "u_uv_scale": textures.uv_scale(inked) if inked else (1, 1)}
    if inked:
        from npr_viewer.gl.core.texture_ink import ink_inputs

        inputs |= ink_inputs(frame, inked)
    sampler = partial(_sampler, frame, inputs.get("u_uv_scale", (1, 1)))
    if material.unlit:
        inputs["UNLIT"] = True
    if rough := material.roughness_map:
        inputs |= sampler("roughness", rough) | {"ROUGHNESS_MAP": True, "GLOSSY": GLOSSY}
        inputs["u_material_roughness"] = rough.scale
    if (bumps := material.normal_map) and _holds_normals(bumps.texture, _shrink(frame, bumps.texture)):
        inputs |= sampler("normal", bumps) | {"NORMAL_MAP": True}
        inputs["u_normal_scale"] = bumps.scale * frame.settings.shading.normal_maps
    if material.emission:
        inputs |= sampler("emission", material.emission_map)
        inputs |= {"EMISSIVE": True, "u_emission": material.emission}
    if own := material.mtoon:
        inputs |= sampler("shade", own.shade_map) | sampler("shift", own.shift_map)
        inputs |= sampler("rim", own.rim_map) | sampler("matcap", own.matcap_map)
        if own.shade_map and own.shade_map.texture is texture:  # premultiplied, so a cut-out has no fringe
            inputs["u_shade_map"] = inputs["u_texture"]
        inputs |= {
            "MTOON": True,
            "u_shade": own.shade,
            "u_shift": (own.shift, own.shift_map.scale if own.shift_map else 0, own.toony),
            "u_rim": own.rim,
            "u_rim_shape": (own.rim_power, own.rim_lift, own.rim_lighting_mix),
            "u_matcap_color": own.matcap if own.matcap_map else (0, 0, 0),
        }
        if line := own.outline:
            inputs |= sampler("width", line.width_map)
            inputs["u_own_ink"] = (*line.color, line.lighting_mix)
            inputs["u_inflation"] = (*outline_widths(frame, material), LEAST_OUTLINE)
    return inputs


def outline_widths(frame: SceneFrame, material: Material) -> tuple[float, float]:
    """Of an MToon outline: in world units, and in samples. One of the two is 0."""
    assert material.mtoon is not None
    assert material.mtoon.outline is not None
    width = material.mtoon.outline.width * frame.settings.mtoon.outline
    if material.mtoon.outline.on_screen:
        return 0, width * frame.camera.size[1] * frame.samples
    return width * float(frame.instances.file_unit), 0


def _sampler(frame: SceneFrame, uv_scale: tuple[float, ...], name: str, given: MaterialMap | None) -> Inputs:
    """A map and its matrix. The shader's UVs have been multiplied by the colour map's `uv_scale`."""
    given = given or _WHITE
    (a, b, c, d, e, f), (x, y), (u, v) = given.uv_transform, textures.uv_scale(given.texture), uv_scale
    return {
        f"u_{name}_map": frame.buffers.image(given.texture, False, False, _shrink(frame, given.texture)),
        f"u_{name}_uv": (x * a / u, y * d / u, 0, x * b / v, y * e / v, 0, x * c, y * f, 1),
    }


@cached
def _holds_normals(texture: Texture, shrink: int) -> bool:
    """A grey image in a normal map's place is a height map, whose scale no file gives."""
    pixels = texture.shrunk(shrink)
    step = min(pixels.shape[:2]) // 32 + 1
    return bool(np.ptp(pixels[::step, ::step, :3], axis=2).mean() > _LEAST_TINT)
