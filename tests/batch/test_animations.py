import sys
import weakref
from pathlib import Path

import numpy as np
import pytest
from batch.setting import pixels, pyramid
from PIL import Image, ImageSequence

import npr_viewer as npr
from npr_viewer.export.video import Film, save_film
from npr_viewer.pipeline.output import render_pixels
from npr_viewer.pipeline.sequence import Shots
from npr_viewer.settings.styles import resolve


def frames_of(model, style="none", **changes):
    settings = resolve(style, {"size": "96x64", "background": "transparent"} | changes)
    shots = Shots(npr.load(model), settings)
    return [
        render_pixels(shots.staging(index)) for index in range(shots.timing.count + 1)
    ]  # and the one that follows the last


def box(frame):
    rows, columns = np.nonzero(frame[..., 3] > 127)
    return np.array([columns.min(), rows.min(), columns.max() + 1, rows.max() + 1])


def read(path):
    with Image.open(path) as image:
        frames = [(np.asarray(f.convert("RGBA")), f.info["duration"]) for f in ImageSequence.Iterator(image)]
        assert image.info["loop"] == 0
    return [frame for frame, _ in frames], [duration for _, duration in frames]


def moving_square(background, count=7, size=(33, 21)):
    frames = np.full((count, size[1], size[0], 4), background, np.uint8)
    for index, frame in enumerate(frames):
        step = min(index, count - 2)  # the last two are the same
        frame[3 + step : 11 + step, 3 * step + 1 : 3 * step + 9] = 250, 30 * step, 21, 255
    return frames, Film(size, count, 30, background[3] == 0, frames.__getitem__)


@pytest.mark.parametrize(
    ("model", "changes"),
    [("teapot", {}), ("house", {"fov": 100, "view": "10,60"}), ("bracket", {"ortho": True, "up": "z"})],
)
def test_a_turntable_loops_and_fills_the_picture_up_to_the_margin(model, changes):
    frames = frames_of(model, frames=8, **changes)
    assert np.array_equal(frames[0], frames[8]) and not np.array_equal(frames[0], frames[7])
    boxes = np.array([box(frame) for frame in frames])
    assert min(*boxes[:, :2].min(axis=0), *((96, 64) - boxes[:, 2:].max(axis=0))) == pytest.approx(5, abs=1.5)


def test_the_scale_holds_steady(tmp_path):
    """A pyramid that is seen from the side is as high at every turn, and 1.41 times as wide at a corner."""
    frames = frames_of(pyramid(tmp_path / "a.obj"), frames=8, view="front", ortho=True, size="200x200")
    boxes = np.array([box(frame) for frame in frames])
    assert np.ptp(boxes[:, [1, 3]], axis=0).max() <= 1
    widths = boxes[:, 2] - boxes[:, 0]
    assert widths[1] / widths[0] == pytest.approx(2**0.5, abs=0.03)


def test_a_section_keeps_its_half_all_the_way_round():
    frames = frames_of("sphere", frames=4, view="80,0", ortho=True, section="x", size="64x64")
    lefts = [box(frame)[0] for frame in frames]
    assert lefts[1] > 20 > lefts[3] or lefts[3] > 20 > lefts[1]


def test_an_assembly_comes_apart_and_together_inside_the_picture():
    frames = frames_of("assembly", frames=6, explode=1)
    assert np.array_equal(frames[0], frames[6]) and np.array_equal(frames[2], frames[4])
    boxes = np.array([box(frame) for frame in frames])
    assert np.ptp(boxes[3, ::2]) > 1.3 * np.ptp(boxes[0, ::2])
    assert boxes[:, :2].min() >= 4 and (boxes[:, 2:] <= (92, 60)).all()


@pytest.mark.parametrize("background", [(251, 247, 239, 255), (0, 0, 0, 0)])
@pytest.mark.parametrize("suffix", [".gif", ".webp"])
def test_flat_frames_come_back_exactly_and_on_time(tmp_path, suffix, background):
    frames, made = moving_square(background)
    save_film(made, tmp_path / f"a{suffix}")
    back, durations = read(tmp_path / f"a{suffix}")
    assert np.array_equal(np.array(back) * (np.array(back)[..., 3:] > 0), frames)
    assert sum(durations) == pytest.approx(7000 / 30, abs=5)


def test_a_gif_gives_each_colour_one_stand_in_and_keeps_the_background(tmp_path):
    frames = np.array(frames_of("knot", "gooch", frames=16, background="#fbf7ef")[:16])
    save_film(Film((96, 64), 16, 25, False, frames.__getitem__), tmp_path / "a.gif")
    back = np.array(read(tmp_path / "a.gif")[0])
    drawn, shown = frames.view(np.uint32).ravel(), back.view(np.uint32).ravel()
    assert len(np.unique(drawn)) > 1000 and len(np.unique(shown)) <= 255
    assert len(np.unique(drawn.astype(np.uint64) << 32 | shown)) == len(np.unique(drawn))
    assert (back[:, 0, 0] == (251, 247, 239, 255)).all()
    assert np.abs(back.astype(int) - frames)[(frames != frames[0, 0, 0]).any(axis=3)].mean() < 3


def test_an_mp4_is_what_browsers_play(tmp_path):
    av = pytest.importorskip("av")
    save_film(moving_square((20, 150, 220, 255))[1], tmp_path / "a.mp4")
    data = (tmp_path / "a.mp4").read_bytes()
    assert data.index(b"moov") < data.index(b"mdat")
    with av.open(str(tmp_path / "a.mp4")) as movie:
        stream = movie.streams.video[0]
        assert (stream.codec_context.name, stream.codec_context.pix_fmt, stream.average_rate) == (
            "h264",
            "yuv420p",
            30,
        )
        back = np.array([frame.to_ndarray(format="rgb24") for frame in movie.decode(stream)])
    assert back.shape == (7, 22, 34, 3)
    assert np.abs(back[0, -1, -1].astype(int) - (20, 150, 220)).max() <= 4


@pytest.mark.parametrize("suffix", [".gif", ".webp", ".mp4"])
def test_frames_are_let_go_as_they_are_written(tmp_path, suffix):
    if suffix == ".mp4":
        pytest.importorskip("av")
    drawn, alive = [], []

    def draw(index):
        frame = np.full((16, 16, 4), (index, 0, 0, 255), np.uint8)
        drawn.append(weakref.ref(frame))
        alive.append(sum(earlier() is not None for earlier in drawn))
        return frame

    save_film(Film((16, 16), 40, 25, False, draw), tmp_path / f"a{suffix}")
    assert len(alive) >= 40 and max(alive) <= 3


def test_webp_is_a_still_unless_motion_is_asked_for_and_then_it_is_smaller(command):
    pyramid("a.obj")
    for name, *words in ["still"], ["film", "--frames", 2], ["big", "--frames", 1, "--size", "1600x1200"]:
        assert command("render", "a.obj", "-o", f"{name}.webp", *words) == (0, "", "")
    assert pixels("still.webp").shape == pixels("big.webp").shape == (1200, 1600, 4)
    assert b"ANIM" not in Path("still.webp").read_bytes()[:64]
    assert np.shape(read("film.webp")[0]) == (2, 600, 800, 4)


@pytest.mark.parametrize(
    ("words", "moves"),
    [
        ("--clip walk --fps 4", True),
        ("--turn 90 --fps 1", True),
        ("--clip walk --time 0.2 --turn 90 --fps 4", True),
        ("--clip walk --time 0", False),
        ("--clip walk --paper A5", False),
        ("--clip walk --contact", False),
    ],
)
def test_a_clip_or_a_turn_makes_a_webp_move(command, words, moves):
    assert command("render", "figure", "--size", "96x96", "-o", "a.webp", *words.split()) == (0, "", "")
    assert (b"ANIM" in Path("a.webp").read_bytes()[:64]) == moves


def test_mp4_without_its_extra_says_how_to_install_it(command, monkeypatch):
    monkeypatch.setitem(sys.modules, "av", None)
    expected = "npr-viewer: a.mp4: MP4 needs the extra [video]: pip install av\n"
    assert command("render", "house", "-o", "a.mp4") == (1, "", expected)
    assert not list(Path().iterdir())
