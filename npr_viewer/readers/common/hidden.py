"""Geometry that is in a file but is not meant to be seen: colliders, levels of detail and clear faces.

Where a format has a flag for this, its reader honours the flag. This module covers what all formats share:
the names by which game engines know such meshes, and materials with no opacity.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from npr_viewer.geometry.arrays import Array, bounds
from npr_viewer.geometry.cache import cached
from npr_viewer.geometry.mesh import Material, Mesh, Texture, select_faces
from npr_viewer.readers.common.materials import material
from npr_viewer.readers.common.source import Source
from npr_viewer.scene.scene import Group, Part

_Named = Part | Group

_COPY = r"(?:[ _.-]?\d+)*"  # the numbers that modellers add to a copy's name
# Unreal's convex hulls, Godot's import hints, and the plain words.
_COLLIDER = (
    rf"(?i)^(?:UCX|MCDCX)_|[-_$](?:colonly|convcolonly|occonly)\b|(?:(?<! )colliders?|^collisions?){_COPY}$"
)
# These also name real things, such as a UCP bearing, so they count only beside the mesh that they name.
_COLLIDER_OF = r"(?i)(?:UBX|UCP|USP|collider|collision)[ _](.+)|(.+?)[ _-]?(?:collider|collision)[ _.\d]*"
_LEVEL = r"(?:^|[ _.-]|(?<=[a-z\d])(?=LOD))(?i:LOD)[ _]?(\d{1,2})(?![^\W_])"
_CLEAR = 1 / 255  # less opacity than this changes no pixel


def without_engine_helpers(parts: Sequence[Part], source: Source) -> Sequence[Part]:
    """The parts that are not, by their own name or a group's, colliders or coarser levels of detail."""
    named = _with_groups(parts)
    for kind, found in ("collision mesh", _colliders(named)), ("level of detail", _coarser_levels(named)):
        hidden = set(found)
        kept = [part for part in parts if hidden.isdisjoint(_lineage(part))] if hidden else parts
        if kept and len(kept) < len(parts):  # a file of nothing else was opened to see them
            more = f", like {len(found) - 1:,} more," if found[1:] else ""
            source.note(f"the {kind} {found[0].name!r}{more} is left out")
            parts = kept
    return parts


def _lineage(item: _Named | None) -> Iterator[_Named]:
    while item is not None:
        yield item
        item = item.parent


def _with_groups(parts: Sequence[Part]) -> list[_Named]:
    named: dict[_Named, None] = {}
    for part in parts:
        item: _Named | None = part
        while item is not None and item not in named:
            named[item], item = None, item.parent
    return list(named)


def _colliders(named: list[_Named]) -> list[_Named]:
    names = {item.name for item in named}
    # Searching for these letters first is several times as fast as the full patterns.
    suspects = set(filter(re.compile(r"(?i)col|only|^[UM]\w\w\w?\w?_").search, names))
    stems = {_stem(name) for name in names} if suspects else set()

    def is_collider(name: str) -> bool:
        match = re.fullmatch(_COLLIDER_OF, name)
        return bool(re.search(_COLLIDER, name) or (match and _stem(match[1] or match[2]) in stems))

    found = set(filter(is_collider, suspects))
    return [item for item in named if item.name in found]


def _stem(name: str) -> str:
    """A name without its level of detail or its copy number."""
    return re.split(_LEVEL, name)[0].rstrip("0123456789 _.-").casefold()


def _coarser_levels(named: list[_Named]) -> list[_Named]:
    """Siblings named rock_LOD0, rock_LOD1 and so on, all but the first. A bare rock is level 0.

    Levels stand in for each other, so one that does not overlap the first was put there to be seen.
    """
    families: dict[tuple[Group | None, str], dict[int, list[_Named]]] = defaultdict(lambda: defaultdict(list))
    for item in named:
        if "lod" in item.name.lower() and (match := re.search(_LEVEL, item.name)):
            families[item.parent, item.name[: match.start()].casefold()][int(match[1])].append(item)
    if not families:
        return []
    boxes: dict[_Named, list[Array]] = {
        item: [] for levels in families.values() for level in levels.values() for item in level
    }
    for item in named:
        if item.name and (key := (item.parent, item.name.casefold())) in families:
            families[key][0].append(item)
            boxes[item] = []
    for part in (item for item in named if isinstance(item, Part)):
        for item in filter(boxes.__contains__, _lineage(part)):
            boxes[item].append(part.box)
    coarser = []
    for levels in families.values():
        first, *others = (levels[number] for number in sorted(levels))
        low, high = bounds(np.vstack([box for item in first for box in boxes[item]]))
        for item in (item for level in others for item in level):
            own_low, own_high = bounds(np.vstack(boxes[item]))
            if (own_low <= high).all() and (own_high >= low).all():
                coarser.append(item)
    return coarser


def with_plausible_opacity(parts: Sequence[Part]) -> tuple[Part, ...]:
    """For the formats in which exporters confuse opacity with transparency: MTL, FBX and COLLADA.

    Such an exporter gives every solid material an opacity of 0. So 0 means clear only in a file that also
    has a solid material, and otherwise means solid.
    """
    materials = {each for part in parts for each in part.mesh.materials}
    if all(each.opacity for each in materials) or any(
        each.opacity == 1 and (each.color or each.texture) for each in materials
    ):
        return tuple(parts)

    def mended(each: Material) -> Material:
        if each.opacity:
            return each
        return replace(each, opacity=1.0, alpha=material(each.color, 1, each.texture).alpha)

    return _mapped(parts, lambda mesh: replace(mesh, materials=tuple(map(mended, mesh.materials))))


def without_clear_faces(parts: Sequence[Part], source: Source) -> Sequence[Part]:
    """The parts without the faces that are wholly clear, which would otherwise still be outlined."""
    if kept := _mapped(parts, _visible_faces):
        return kept
    source.note("all of it is wholly clear, so it is drawn opaque")
    return _mapped(
        parts,
        lambda mesh: replace(
            mesh, materials=tuple(replace(each, alpha="opaque", opacity=1.0) for each in mesh.materials)
        ),
    )


def _mapped(parts: Sequence[Part], change: Callable[[Mesh], Mesh | None]) -> tuple[Part, ...]:
    """Instances still share their changed mesh."""
    changed = {mesh: change(mesh) for mesh in {part.mesh for part in parts}}
    return tuple(
        part if mesh is part.mesh else replace(part, mesh=mesh)
        for part in parts
        if (mesh := changed[part.mesh])
    )


def _visible_faces(mesh: Mesh) -> Mesh | None:
    if all(each.alpha == "opaque" for each in mesh.materials):
        return mesh
    numbers = np.zeros(1, int) if mesh.face_materials is None else mesh.face_materials
    clear = np.array([_is_clear(each) for each in mesh.materials])[numbers]
    if mesh.colors is not None and not mesh.colors[:, 3].all():
        uses_alpha = np.array([each.alpha != "opaque" for each in mesh.materials])[numbers]
        clear = clear | (uses_alpha & ~mesh.colors[:, 3][mesh.faces].any(axis=1))
    return select_faces(mesh, ~np.broadcast_to(clear, len(mesh.faces))) if clear.any() else mesh


def _is_clear(material: Material) -> bool:
    if material.alpha == "opaque":
        return False
    peak = material.opacity * (_peak_alpha(material.texture) if material.texture else 1)
    return peak < (material.cutoff if material.alpha == "mask" else _CLEAR)


@cached
def _peak_alpha(texture: Texture) -> float:
    alpha = texture.pixels[..., 3]
    return (
        1.0 if alpha[::16, ::16].max() == 255 else int(alpha.max()) / 255
    )  # a sample nearly always settles it
