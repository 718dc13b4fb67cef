"""The JSON, buffers and accessors of a glTF file."""

import base64
import json
import struct
from collections.abc import Iterable
from typing import Any, TypeAlias
from urllib.parse import unquote

import numpy as np

from npr_viewer.errors import ModelError
from npr_viewer.readers import limits
from npr_viewer.readers.source import Source
from npr_viewer.scene.arrays import Array

Json: TypeAlias = dict[str, Any]

DRACO = "KHR_draco_mesh_compression"
_COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5124: "<i4", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}


def extension(owner: Json, name: str) -> Json:
    return (owner.get("extensions") or {}).get(name) or {}


def data_uri(uri: str) -> bytes | None:
    return base64.b64decode(unquote(uri.partition(",")[2]) + "==") if uri[:5].lower() == "data:" else None


class Document:
    """Buffers and accessors are read when first asked for."""

    def __init__(self, source: Source, data: Array) -> None:
        self.source = source
        self._buffers: dict[int, memoryview] = {}
        self._accessors: dict[int, Array] = {}
        self._unpacked = 0
        text, self._binary = _chunks(data.data) if bytes(data[:4]) == b"glTF" else (data.data, None)
        try:
            self.json: Json = json.loads(bytes(text).rstrip(b"\0") if self._binary else bytes(text))
        except ValueError as error:
            if bytes(text[:64]).lstrip(b"\xef\xbb\xbf \t\r\n")[:1] != b"{":
                raise ModelError("this is not a glTF file: it is neither GLB nor JSON") from error
            raise ModelError(f"its JSON is cut off or damaged ({error})") from error
        version = str(self.json.get("asset", {}).get("version", "2"))
        if not version.startswith("2") or isinstance(self.json.get("meshes"), dict):
            raise ModelError("only glTF 2 can be read; export the model again as glTF 2")

    def item(self, kind: str, index: int) -> Json:
        items = self.json.get(kind, [])
        if not isinstance(index, int) or not 0 <= index < len(items):
            raise ModelError(f"it refers to {kind}[{index}], which does not exist")
        return items[index]

    def count(self, accessor: int) -> int:
        count = self.item("accessors", accessor)["count"]
        if not isinstance(count, int) or count < 0:
            raise ModelError(f"accessor {accessor} has a count of {count}")
        return count

    def view(self, index: int) -> memoryview:
        view = self.item("bufferViews", index)
        buffer = self._buffer(view["buffer"])
        start, length = view.get("byteOffset", 0), view["byteLength"]
        if min(start, length) < 0 or start + length > len(buffer):
            raise ModelError(f"its data is cut off: buffer {view['buffer']} ends before view {index} does")
        return buffer[start : start + length]

    def stored(self, index: int) -> Array:
        """An accessor's rows as they are stored."""
        if index not in self._accessors:
            self._accessors[index] = self._read(index)
        return self._accessors[index]

    def floats(self, index: int, rows: Array | None = None) -> Array:
        """An accessor's rows as the numbers that they stand for. `rows` replaces its own."""
        values = self.stored(index) if rows is None else rows
        if values.dtype.kind == "f":
            return values
        if self.item("accessors", index).get("normalized"):
            return np.maximum(values / np.float32(np.iinfo(values.dtype).max), -1)
        return values.astype(np.float32)

    def spend(self, size: int) -> None:
        """Count bytes that are about to be made. Many meshes may be made from the same few."""
        self._unpacked += size
        limits.UNPACKED.check(self._unpacked)

    def draco(self, primitives: Iterable[Json], triangles: int) -> dict[int, tuple[Array, dict[int, Array]]]:
        """For each Draco buffer view: its faces, and its attributes by their IDs."""
        views = {extension(each, DRACO)["bufferView"] for each in primitives if extension(each, DRACO)}
        if not views:
            return {}
        from npr_viewer.readers import draco

        return dict(
            zip(views, draco.decode([bytes(self.view(view)) for view in views], triangles), strict=True)
        )

    def _read(self, index: int) -> Array:
        accessor, count = self.item("accessors", index), self.count(index)
        kind, width = _COMPONENTS[accessor["componentType"]], _WIDTHS[accessor["type"]]
        if "bufferView" in accessor:
            values = self._rows(accessor, kind, count, width)
        else:
            # Zeros take no room in the file, but they stand beside data that does.
            if count > 100 * (self.source.size + sum(map(len, self._buffers.values()))):
                raise ModelError(f"accessor {index} declares {count:,} values and holds none")
            values = np.broadcast_to(np.zeros(1, kind), (count, width))
        if sparse := accessor.get("sparse"):
            self.spend(values.nbytes)
            where = self._rows(
                sparse["indices"], _COMPONENTS[sparse["indices"]["componentType"]], sparse["count"], 1
            )
            values = values.copy()
            values[where[:, 0]] = self._rows(sparse["values"], kind, sparse["count"], width)
        return values

    def _rows(self, place: Json, kind: str, count: int, width: int) -> Array:
        data, size = self.view(place["bufferView"]), np.dtype(kind).itemsize
        stride = self.item("bufferViews", place["bufferView"]).get("byteStride") or size * width
        start = place.get("byteOffset", 0)
        if count == 0:
            return np.empty((0, width), kind)
        if stride < size * width or start < 0 or start + (count - 1) * stride + size * width > len(data):
            raise ModelError(f"an accessor declares {count:,} values, more than its buffer view holds")
        return np.ndarray((count, width), kind, data, start, (stride, size))

    def _buffer(self, index: int) -> memoryview:
        if index not in self._buffers:
            uri = self.item("buffers", index).get("uri")
            if uri is None:
                if self._binary is None:
                    raise ModelError(f"buffer {index} has no data")
                self._buffers[index] = self._binary
            elif (data := data_uri(uri)) is not None:
                self._buffers[index] = memoryview(data)
            elif path := self.source.find(unquote(uri)) or self.source.find(uri):
                self.spend(path.stat().st_size)
                self._buffers[index] = np.fromfile(path, np.uint8).data
            else:
                raise ModelError(f"its data file {uri[:200]} is not in the model's folder")
        return self._buffers[index]


def _chunks(data: memoryview) -> tuple[memoryview, memoryview | None]:
    """The JSON and binary chunks of a GLB file."""
    if len(data) < 20:
        raise ModelError("the file is cut off inside its header")
    version, total = struct.unpack_from("<II", data, 4)
    if version != 2:
        raise ModelError("only glTF 2 can be read; export the model again as glTF 2")
    chunks: dict[bytes, memoryview] = {}
    at = 12
    while at + 8 <= min(total, len(data)) and b"BIN\0" not in chunks:
        size, kind = struct.unpack_from("<I4s", data, at)
        if at + 8 + size > len(data):
            raise ModelError(
                f"the file is cut off: it has {len(data):,} of {max(total, at + 8 + size):,} bytes"
            )
        chunks.setdefault(kind, data[at + 8 : at + 8 + size])
        at += 8 + size
    if b"JSON" not in chunks:
        raise ModelError("it has no JSON chunk")
    return chunks[b"JSON"], chunks.get(b"BIN\0")
