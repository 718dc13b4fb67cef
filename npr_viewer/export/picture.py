"""A rendered picture, and the image files that it is saved as."""

import io
import os
import struct
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import numpy as np

from npr_viewer.errors import OutputError
from npr_viewer.export.files import whole_file
from npr_viewer.geometry.arrays import Array
from npr_viewer.records import record

if TYPE_CHECKING:
    from PIL import Image

WEBP_SIDE = 16383  # the format's limit
Size = tuple[int, int]
Bands = Iterable[Array]  # a picture's rows from the top, some at a time, each band as `Picture.pixels`


@record
class Picture:
    """`pixels` is uint8 (height, width, 4): RGBA with straight alpha, rows from the top."""

    pixels: Array

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write PNG, JPEG or WebP, by the name's ending. JPEG has no alpha, so it is laid over white."""
        save_bands([self.pixels], self._size, path)

    def png(self) -> bytes:
        file = io.BytesIO()
        _write_png([self.pixels], self._size, file)
        return file.getvalue()

    def _repr_png_(self) -> bytes:
        return self.png()

    def __repr__(self) -> str:
        return "<Picture {}x{}>".format(*self._size)

    @property
    def _size(self) -> Size:
        return self.pixels.shape[1], self.pixels.shape[0]


def save_bands(bands: Bands, size: Size, path: str | os.PathLike[str]) -> None:
    """As `Picture.save`. A PNG is written as the bands come, and a band is done with before the next."""
    path = Path(path)
    check_picture(path, size)
    bands = iter(bands)
    bands = chain([next(bands)], bands)  # a picture that cannot be drawn makes no folder
    with whole_file(path) as file:
        _WRITERS[path.suffix.lower()](bands, size, file)


def check_picture(path: Path, size: Size = (1, 1)) -> None:
    """Raise, if no format of this name's ending holds a picture of this size."""
    if path.suffix.lower() not in _WRITERS:
        raise OutputError(f"{path}: a picture's name must end in {', '.join(_WRITERS)}")
    if path.suffix.lower() == ".webp" and max(size) > WEBP_SIDE:
        raise OutputError(f"{path}: WebP holds at most {WEBP_SIDE} pixels a side; use PNG")


def over_white(pixels: Array) -> Array:
    """Opaque, for a format that has no alpha."""
    if pixels[..., 3].min() == 255:
        return pixels
    from PIL import Image

    image = Image.fromarray(pixels)
    return np.asarray(Image.alpha_composite(Image.new("RGBA", image.size, "white"), image))


def unpremultiply(pixels: Array) -> None:
    """In place. Only edges and transparent surfaces need the division."""
    for band in np.array_split(pixels.reshape(-1, 4), pixels.size // (1 << 22) + 1):
        partly = np.flatnonzero(band[:, 3] - np.uint8(1) < 254)
        values = band[partly].astype(np.uint32)
        band[partly, :3] = np.minimum((values[:, :3] * 255 + values[:, 3:] // 2) // values[:, 3:], 255)


def write_webp(bands: Bands, size: Size, file: BinaryIO) -> None:
    """Lossless: lossy WebP halves the colours' resolution, which frays lines."""
    from PIL import WebPImagePlugin

    kind = WebPImagePlugin.WebPImageFile.format  # or Pillow would import all its plug-ins to find this one
    _joined(bands, size, "RGBA").save(file, kind, lossless=True, quality=20, method=1)


def _write_jpeg(bands: Bands, size: Size, file: BinaryIO) -> None:
    encoded = io.BytesIO()  # given a real file, Pillow does not notice a write that a full disk cuts short
    _joined(map(over_white, bands), size, "RGBX").save(encoded, "JPEG", quality=93, subsampling=0)
    file.write(encoded.getbuffer())


def _write_png(bands: Bands, size: Size, file: BinaryIO) -> None:
    """Pillow tries five filters on each row, and takes many times as long as this does with one."""
    from isal import isal_zlib

    def chunk(kind: bytes, data: bytes) -> None:
        check = isal_zlib.crc32(data, isal_zlib.crc32(kind))
        file.writelines([struct.pack(">I4s", len(data), kind), data, struct.pack(">I", check)])

    file.write(b"\x89PNG\r\n\x1a\n")
    chunk(b"IHDR", struct.pack(">IIBBBBB", *size, 8, 6, 0, 0, 0))
    compressor, step = isal_zlib.compressobj(2), max(1, (1 << 16) // size[0])
    for band in bands:
        for top in range(0, len(band), step):
            if data := compressor.compress(_filtered(band[top : top + step]).data):
                chunk(b"IDAT", data)
    chunk(b"IDAT", compressor.flush())
    chunk(b"IEND", b"")


def _filtered(band: Array) -> Array:
    """PNG's filter 1: each byte less the one a pixel to its left."""
    rows = band.reshape(len(band), -1)
    filtered = np.empty((len(rows), 1 + rows.shape[1]), np.uint8)
    filtered[:, 0], filtered[:, 1:5] = 1, rows[:, :4]
    np.subtract(rows[:, 4:], rows[:, :-4], out=filtered[:, 5:])
    return filtered


def _joined(bands: Bands, size: Size, mode: str) -> "Image.Image":
    """The image shares the pixels' memory, so the picture is held once."""
    from PIL import Image

    pixels, top = np.empty((size[1], size[0], 4), np.uint8), 0
    for band in bands:
        if len(band) == len(pixels):
            pixels = np.ascontiguousarray(band)
        else:
            pixels[top : top + len(band)] = band
            top += len(band)
    return Image.frombuffer(mode, size, pixels, "raw", mode, 0, 1)


_WRITERS = {".png": _write_png, ".jpg": _write_jpeg, ".jpeg": _write_jpeg, ".webp": write_webp}
