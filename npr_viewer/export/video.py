"""Animations as GIF, WebP and MP4. Each frame is drawn, encoded and let go before the next."""

import io
import struct
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import numpy as np
from PIL import GifImagePlugin, Image
from tqdm import tqdm

from npr_viewer.errors import OutputError
from npr_viewer.export.files import whole_file, whole_path
from npr_viewer.export.picture import over_white, write_webp
from npr_viewer.export.video_palette import CLEAR, Palette
from npr_viewer.scene.arrays import Array

MOST_SIDE = 8192
GIF_FPS = 50  # browsers slow a quicker GIF down to 10
PALETTE_FRAMES = 12


@dataclass(frozen=True)
class Film:
    size: tuple[int, int]
    count: int
    fps: float
    clear: bool  # whether pixels may be transparent
    draw: Callable[[int], Array]  # a frame by its index, as `Picture.pixels`

    def frames(self) -> Iterator[Array]:
        """With a progress bar, if there is a terminal and a wait."""
        quiet = not (sys.stderr and sys.stderr.isatty())
        with tqdm(range(self.count), unit="frame", leave=False, delay=0.7, disable=quiet) as indices:
            yield from map(self.draw, indices)

    def duration(self, index: int, ticks: int) -> int:
        """A frame's, with `ticks` to the second. Rounding errors do not add up."""
        return round((index + 1) * ticks / self.fps) - round(index * ticks / self.fps)


def save_film(film: Film, path: Path) -> None:
    """By the name's ending. The file loops for ever where its format can say so."""
    if max(film.size) > MOST_SIDE:
        raise OutputError(f"{path}: an animation has at most {MOST_SIDE} pixels a side")
    _WRITERS[path.suffix.lower()](film, path)


def _write_gif(film: Film, path: Path) -> None:
    """Pillow's `save_all` would hold every frame, so its encoder is called for one at a time."""
    if film.fps > GIF_FPS:
        raise OutputError(f"{path}: a GIF shows at most {GIF_FPS} frames a second; use .mp4 or .webp")
    samples = min(film.count, PALETTE_FRAMES)
    palette = Palette(film.draw(sample * film.count // samples) for sample in range(samples))
    with whole_file(path) as file:
        file.write(b"GIF89a" + struct.pack("<HHBBB", *film.size, 0xF7, CLEAR, 0) + palette.table())
        file.write(b"!\xff\x0bNETSCAPE2.0\x03\x01\0\0\0")  # loop for ever
        before = None
        for index, indices in enumerate(map(palette.indices, film.frames())):
            rows, columns = _changed(indices, before)
            patch = indices[rows, columns]
            if before is not None:  # what stays the same shows through, and packs well
                patch = np.where(patch == before[rows, columns], np.uint8(CLEAR), patch)
            # Only wiping a whole frame makes a pixel clear again.
            before, disposal = (None, 2) if film.clear else (indices, 1)
            details = {
                "duration": 10 * film.duration(index, 100),
                "disposal": disposal,
                "transparency": CLEAR,
            }
            image = Image.fromarray(patch)
            file.writelines(GifImagePlugin.getdata(image, (columns.start, rows.start), **details))
        file.write(b";")


def _write_webp(film: Film, path: Path) -> None:
    """Still WebP images, each of what has changed, in the container's animation chunks."""

    def chunk(kind: bytes, data: bytes) -> None:
        file.write(kind + struct.pack("<I", len(data)) + data)

    def numbers(*values: int) -> bytes:
        return b"".join(value.to_bytes(3, "little") for value in values)

    with whole_file(path) as file:
        chunk(b"RIFF", b"WEBP")
        chunk(b"VP8X", b"\x12\0\0\0" + numbers(film.size[0] - 1, film.size[1] - 1))  # animated, with alpha
        chunk(b"ANIM", bytes(6))  # on a clear background, for ever
        before = None
        for index, pixels in enumerate(film.frames()):
            words = pixels.view(np.uint32)[..., 0]
            (rows, columns), before, still = _changed(words, before), words, io.BytesIO()
            patch = pixels[rows, columns]
            write_webp([patch], (patch.shape[1], patch.shape[0]), still)
            place = numbers(columns.start // 2, rows.start // 2, patch.shape[1] - 1, patch.shape[0] - 1)
            timing = numbers(film.duration(index, 1000)) + b"\x02"  # replaces what is under it
            chunk(b"ANMF", place + timing + still.getvalue()[12:])
        length = file.tell() - 8
        if length >= 1 << 32:
            raise OSError("WebP holds at most 4 GB; use .mp4")
        file.seek(4)
        file.write(struct.pack("<I", length))


def _write_mp4(film: Film, path: Path) -> None:
    """H.264 as browsers play it: 4:2:0, BT.709, even sides, and the index at the start of the file."""
    try:
        import av
    except ImportError as error:
        raise OutputError(f"{path}: MP4 needs the extra [video]: pip install av") from error

    padding = (0, film.size[1] % 2), (0, film.size[0] % 2), (0, 0)
    with whole_path(path) as partial:
        try:
            with av.open(str(partial), "w", "mp4", {"movflags": "+faststart"}) as movie:
                rate = Fraction(film.fps).limit_denominator(1001)
                stream = movie.add_stream("libx264", rate, {"crf": "17", "preset": "veryfast"})
                stream.width, stream.height = (side + side % 2 for side in film.size)
                codec = stream.codec_context
                codec.pix_fmt = "yuv420p"
                codec.colorspace = codec.color_primaries = codec.color_range = 1  # BT.709, limited range
                codec.color_trc = 13  # sRGB
                for pixels in film.frames():
                    even = np.pad(over_white(pixels), padding, "edge")
                    frame = av.VideoFrame.from_ndarray(even, "rgba")
                    movie.mux(stream.encode(frame.reformat(format="yuv420p", dst_colorspace="ITU709")))
                movie.mux(stream.encode())
        except av.FFmpegError as error:
            raise OSError(error.errno, error.strerror) from error


def _changed(now: Array, before: Array | None) -> tuple[slice, slice]:
    """The rows and columns around what differs. Never empty, and from even places, as WebP needs."""
    if before is None:
        return slice(0, None), slice(0, None)
    differs = now != before
    rows, columns = (np.flatnonzero(differs.any(axis)).tolist() or [0] for axis in (1, 0))
    return slice(rows[0] // 2 * 2, rows[-1] + 1), slice(columns[0] // 2 * 2, columns[-1] + 1)


_WRITERS = {".gif": _write_gif, ".webp": _write_webp, ".mp4": _write_mp4}
