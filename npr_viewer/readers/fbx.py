"""Autodesk FBX 7."""

from collections import defaultdict
from functools import cache
from typing import Any

import numpy as np

from npr_viewer.readers import fbx_nodes, limits
from npr_viewer.readers.fbx_nodes import Node
from npr_viewer.readers.materials import Images, Look, displayed, material, rgba
from npr_viewer.readers.parts import Indexed, groups, join, no_surface, walk
from npr_viewer.readers.polygons import Triangulation, check_indices
from npr_viewer.readers.source import Source
from npr_viewer.readers.transforms import Skin, moving, scaling, turning, unit_name
from npr_viewer.scene.arrays import Array
from npr_viewer.scene.mesh import Mesh, Wrap
from npr_viewer.scene.scene import Part, Scene

_ORDERS = ("xyz", "xzy", "yzx", "yxz", "zxy", "zyx", "xyz")  # the first axis turns first
_COLOR_SLOTS = ("DiffuseColor", "Maya|baseColor", "Maya|TEX_color_map", "base_color_map", "diff_color_map")
_ROOT = Node("Model", [0])


def read(source: Source) -> Scene:
    file = _File(source)
    placed = list(
        walk(file.children(_ROOT), file.children, lambda model: len(file.linked(model, "Geometry")))
    )
    world = dict(placed)
    meshes: dict[tuple[Node, ...], Mesh | None] = {}
    parts = []
    for model, matrix in placed:
        if not file.number(model, "Visibility", 1):
            continue
        for geometry in file.linked(model, "Geometry"):
            if geometry.text(2) != "Mesh":
                if "Surface" in geometry.text(2) or geometry.text(2) in ("Nurb", "Nurbs", "Patch"):
                    source.note("its NURBS surfaces are left out")
                continue
            offset = file.geometric(model)
            joints = file.joints(geometry, world, offset)
            key = (geometry, *file.linked(model, "Material"))
            if key not in meshes:
                meshes[key] = file.mesh(geometry, key[1:], joints, matrix @ offset)
            if mesh := meshes[key]:
                parts.append(
                    Part(_name(model) or source.path.stem, mesh, np.eye(4) if joints else matrix @ offset)
                )
    if not parts:
        raise no_surface(sum(len(key[0]["Vertices"].array()) // 3 for key in meshes))
    settings = file.root["GlobalSettings"]
    units = unit_name(file.number(settings, "UnitScaleFactor", 1) / 100)
    return Scene(tuple(parts), up="z" if file.number(settings, "UpAxis", 1) == 2 else "y", units=units)


def _name(node: Node) -> str:
    """Binary files write "name\\0\\1Class", and ASCII files "Class::name"."""
    text = node.text(1)
    return text.partition("\0")[0] if "\0" in text else text.partition("::")[2]


def _table(node: Node) -> dict[str, list[Any]]:
    return {entry.text(): entry.values[4:] for entry in node["Properties70"].children}


def _euler(degrees: Array, order: str = "xyz") -> Array:
    first, second, third = (turning(np.eye(3)[axis], degrees[axis]) for axis in map("xyz".index, order))
    return third @ second @ first


class _File:
    """The objects, their properties and the connections between them."""

    def __init__(self, source: Source) -> None:
        self.root = fbx_nodes.load(source)
        self._images = Images(source)
        objects = {node.values[0]: node for node in self.root["Objects"].children if node.values}
        self._links: dict[int, list[tuple[Node, str]]] = defaultdict(list)
        for link in self.root["Connections"].all("C"):
            if link.values[1] in objects:
                self._links[link.values[2]].append((objects[link.values[1]], link.text(3)))
        kinds = self.root["Definitions"].all("ObjectType")
        self._defaults = {kind.text(): _table(kind["PropertyTemplate"]) for kind in kinds}
        # An image is embedded once, however many Video objects name it.
        videos = [node for node in objects.values() if node.name == "Video" and any(node["Content"].values)]
        self._embedded = {_file_name(node): node for node in videos}
        self._linear = "Blender" in self.root["FBXHeaderExtension"]["Creator"].text()
        self._triangles = 0
        self._properties = cache(_table)
        self._look = cache(self._make_look)

    def linked(self, node: Node, kind: str) -> list[Node]:
        return [child for child, _ in self._links.get(node.values[0], []) if child.name == kind]

    def _values(self, node: Node, name: str) -> list[Any] | None:
        return self._properties(node).get(name) or self._defaults.get(node.name, {}).get(name)

    def number(self, node: Node, name: str, default: float) -> float:
        return float((self._values(node, name) or [default])[0])

    def _vector(self, node: Node, name: str, default: float = 0) -> Array:
        return np.array((self._values(node, name) or [default] * 3)[:3], float).reshape(3)

    def children(self, parent: Node) -> list[tuple[Node, Array]]:
        stretch = self._vector(parent, "Lcl Scaling", 1)
        return [(child, self._local(child, stretch)) for child in self.linked(parent, "Model")]

    def _local(self, model: Node, parent_scale: Array) -> Array:
        def vector(name: str) -> Array:
            return self._vector(model, name)

        active = self.number(model, "RotationActive", 0)
        turn = _euler(
            vector("Lcl Rotation"), _ORDERS[int(self.number(model, "RotationOrder", 0))] if active else "xyz"
        )
        if active:
            turn = _euler(vector("PreRotation")) @ turn @ _euler(vector("PostRotation")).T
        pivot, scale_pivot = vector("RotationPivot"), vector("ScalingPivot")
        matrix = (
            moving(vector("Lcl Translation") + vector("RotationOffset") + pivot)
            @ turn
            @ moving(vector("ScalingOffset") + scale_pivot - pivot)
            @ scaling(self._vector(model, "Lcl Scaling", 1))
            @ moving(-scale_pivot)
        )
        # 0: the parent's scale acts along this model's own axes. 1: along the parent's. 2: not at all.
        inherit = self.number(model, "InheritType", 1)
        if inherit != 1 and parent_scale.all():
            matrix[:3, :3] *= (parent_scale if inherit == 0 else 1) / parent_scale[:, None]
        return matrix

    def geometric(self, model: Node) -> Array:
        """What places a model's own mesh, and not its children."""
        move, turn = self._vector(model, "GeometricTranslation"), self._vector(model, "GeometricRotation")
        return moving(move) @ _euler(turn) @ scaling(self._vector(model, "GeometricScaling", 1))

    def _deformers(self, geometry: Node, kind: str) -> list[Node]:
        """A mesh's clusters or blend-shape channels."""
        owners = [each for each in self.linked(geometry, "Deformer") if each.text(2) == kind]
        return [each for owner in owners for each in self.linked(owner, "Deformer")]

    def joints(self, geometry: Node, world: dict[Node, Array], offset: Array) -> list[tuple[Node, Array]]:
        """Each cluster of a skin, with the matrix that takes its vertices to where its bone stands."""
        return [
            (cluster, world[bone] @ cluster["Transform"].array().reshape(4, 4).T @ offset)
            for cluster in self._deformers(geometry, "Skin")
            for bone in self.linked(cluster, "Model")[:1]
            if bone in world and cluster["Indexes"].values
        ]

    def mesh(
        self, geometry: Node, materials: tuple[Node, ...], joints: list[tuple[Node, Array]], rest: Array
    ) -> Mesh | None:
        positions = self._morphed(geometry)
        marked = (
            geometry["PolygonVertexIndex"].array().astype(np.int64)
        )  # a polygon's last corner is inverted
        sizes = np.diff(np.flatnonzero(marked < 0), prepend=-1)
        corners = np.where(marked < 0, ~marked, marked)[: sizes.sum()]
        self._triangles += len(corners) - 2 * len(sizes)
        limits.TRIANGLES.check(self._triangles)
        cuts = Triangulation(positions, corners, sizes)
        faces = cuts.corners(corners)
        if len(faces) == 0:
            return None
        places = {
            "ByPolygonVertex": cuts.corners(np.arange(len(corners))),
            "ByPolygon": np.broadcast_to(cuts.faces(np.arange(len(sizes)))[:, None], faces.shape),
            "AllSame": np.broadcast_to(0, faces.shape),
            **dict.fromkeys(("ByVertice", "ByVertex", "ByControlPoint"), faces),
        }
        normals = _layer(geometry["LayerElementNormal"], "Normals", "NormalsIndex", 3, places)
        if joints:
            vertices = [cluster["Indexes"].array() for cluster, _ in joints]
            shares = np.concatenate([cluster["Weights"].array() for cluster, _ in joints])
            chosen = np.repeat(np.arange(len(joints)), [len(each) for each in vertices])
            matrices = np.array([matrix for _, matrix in joints])
            skin = Skin(len(positions), matrices, np.concatenate(vertices), chosen, shares, rest)
            positions, normals = skin.positions(positions), normals and skin.corner_normals(normals, faces)
        colors = _layer(geometry["LayerElementColor"], "Colors", "ColorIndex", 4, places)
        colors = colors and Indexed(rgba(colors.values[:, :3], 1), colors.indices)
        slots = _layer(geometry["LayerElementMaterial"], "Materials", "", 1, places)
        surfaces = []
        for slot, rows in groups(slots.values[slots.indices[:, 0], 0] if slots else np.zeros(len(faces))):
            look, uv_set = self._look(materials[slot]) if 0 <= slot < len(materials) else (Look(), "")
            layers = sorted(geometry.all("LayerElementUV"), key=lambda layer: layer["Name"].text() != uv_set)
            uvs = _layer(layers[0], "UV", "UVIndex", 2, places) if layers and look.material.texture else None
            surfaces.append(look.surface(positions, faces, rows, uvs, normals, colors))
        return join(surfaces)

    def _morphed(self, geometry: Node) -> Array:
        positions = geometry["Vertices"].array().reshape(-1, 3).astype(float)
        for channel in self._deformers(geometry, "BlendShape"):
            percent = self.number(channel, "DeformPercent", (channel["DeformPercent"].values or [0])[0])
            for shape in self.linked(channel, "Geometry")[-1:] if percent else []:
                moved = shape["Indexes"].array().astype(int)
                check_indices(moved, len(positions))
                positions[moved] += shape["Vertices"].array().reshape(-1, 3) * percent / 100
        return positions

    def _make_look(self, entry: Node) -> tuple[Look, str]:
        """With the name of the texture coordinates that it asks for."""
        own = self._properties(entry)
        named = [key for key in own if key.lower().endswith(("|basecolor", "|base_color"))]
        color = (own[named[0]] if named else self._values(entry, "DiffuseColor") or [])[:3] or None
        if color and self._linear:
            color = displayed(np.array(color, float)).tolist()
        clear = self.number(entry, "TransparencyFactor", 0) * self._vector(entry, "TransparentColor").mean()
        opacity = float(own["Opacity"][0]) if "Opacity" in own else 1 - clear
        plain = material(color, opacity if opacity > 0 else 1)

        links = self._links.get(entry.values[0], [])
        maps = [node for node, slot in links if slot.endswith(_COLOR_SLOTS) and "Texture" in node.name]
        node = next(iter(self.linked(maps[0], "Texture")), maps[0]) if maps else None  # a layered one's base
        pixels = None if node is None else self._pixels(node)
        if node is None or pixels is None:
            return Look(plain, plain), ""
        wraps: list[Wrap] = [
            "clamp" if self.number(node, f"WrapMode{axis}", 0) else "repeat" for axis in "UV"
        ]
        textured = material(None, plain.opacity, self._images.texture(pixels, wraps[0], wraps[1]))
        placement = (
            moving(self._vector(node, "Translation"))
            @ _euler(self._vector(node, "Rotation"))
            @ scaling(self._vector(node, "Scaling", 1))
        )
        return Look(textured, plain, placement[:2, [0, 1, 3]]), str((self._values(node, "UVSet") or [""])[0])

    def _pixels(self, texture: Node) -> Array | None:
        names = [_file_name(node) for node in (*self.linked(texture, "Video"), texture)]
        for name in names:
            if name in self._embedded:
                return self._images.embedded(name, self._embedded[name]["Content"].blob())
        name = names[-1] or names[0]
        return self._images.file(name) if name else None


def _file_name(node: Node) -> str:
    return node["RelativeFilename"].text() or node["FileName"].text() or node["Filename"].text()


def _layer(layer: Node, data: str, index: str, width: int, places: dict[str, Array]) -> Indexed | None:
    """A layer's value at each triangle corner. A corner that it leaves out gets zero."""
    rows, chosen = layer[data].array(), places.get(layer["MappingInformationType"].text())
    if len(rows) == 0 or chosen is None:
        return None
    rows = np.concatenate([rows.reshape(-1, width), np.zeros((1, width))], dtype=np.float32)
    if layer["ReferenceInformationType"].text() != "Direct" and layer[index].values:
        chosen = np.append(layer[index].array().astype(np.int64), -1).take(chosen, mode="clip")
    return Indexed.distinct(rows, np.where((chosen < 0) | (chosen >= len(rows)), len(rows) - 1, chosen))
