"""A rendered picture, and the image files that it is saved as."""

import io
import os
import struct
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import numpy as np
from zlib_ng import zlib_ng

from npr_viewer.errors import OutputError
from npr_viewer.export.files import whole_file
from npr_viewer.scene.arrays import Array

SUFFIXES = (".png", ".jpg", ".jpeg", ".webp")
WEBP_SIDE = 16383


@dataclass(frozen=True, eq=False)
class Picture:
    """`pixels` is uint8 (height, width, 4): RGBA with straight alpha, rows from the top."""

    pixels: Array

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write PNG, JPEG or WebP, by the name's ending. JPEG has no alpha, so it is laid over white."""
        path = Path(path)
        suffix = path.suffix.lower()
        if suffix not in SUFFIXES:
            raise OutputError(f"{path}: a picture's name must end in {', '.join(SUFFIXES)}")
        if suffix == ".webp" and max(self.pixels.shape) > WEBP_SIDE:
            raise OutputError(f"{path}: WebP holds at most {WEBP_SIDE} pixels a side; use PNG")
        with whole_file(path) as file:
            if suffix == ".png":
                _write_png(self.pixels, file)
                return
            from PIL import Image

            image = Image.fromarray(self.pixels)
            if suffix == ".webp":  # lossy WebP halves the colours' resolution, which frays lines
                image.save(file, "WEBP", lossless=True, quality=20, method=1)
            else:
                page = Image.new("RGB", image.size, "white")
                page.paste(image, mask=image)
                page.save(file, "JPEG", quality=93, subsampling=0)

    def png(self) -> bytes:
        file = io.BytesIO()
        _write_png(self.pixels, file)
        return file.getvalue()

    def _repr_png_(self) -> bytes:
        return self.png()

    def __repr__(self) -> str:
        return f"<Picture {self.pixels.shape[1]}x{self.pixels.shape[0]}>"


def unpremultiply(pixels: Array) -> None:
    """In place. Only edges and glass need the division."""
    for band in np.array_split(pixels.reshape(-1, 4), pixels.size // (1 << 22) + 1):
        partly = np.flatnonzero(band[:, 3] - np.uint8(1) < 254)
        values = band[partly].astype(np.uint32)
        band[partly, :3] = np.minimum((values[:, :3] * 255 + values[:, 3:] // 2) // values[:, 3:], 255)


def _write_png(pixels: Array, file: BinaryIO) -> None:
    """Pillow tries five filters on each row, and takes several times as long as this does with one."""

    def chunk(kind: bytes, data: bytes) -> None:
        file.write(struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib_ng.crc32(kind + data)))

    height, width = pixels.shape[:2]
    file.write(b"\x89PNG\r\n\x1a\n")
    chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 6, 0, 0, 0))
    rows, compressor = pixels.reshape(height, -1), zlib_ng.compressobj(2)
    step = max(1, (1 << 18) // width)
    for top in range(0, height, step):
        band = rows[top : top + step]
        filtered = np.empty((len(band), 1 + 4 * width), np.uint8)
        filtered[:, 0], filtered[:, 1:5] = (
            1,
            band[:, :4],
        )  # filter 1: each byte less the one a pixel to its left
        np.subtract(band[:, 4:], band[:, :-4], out=filtered[:, 5:])
        if data := compressor.compress(filtered.data):
            chunk(b"IDAT", data)
    chunk(b"IDAT", compressor.flush())
    chunk(b"IEND", b"")
