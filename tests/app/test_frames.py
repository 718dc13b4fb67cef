"""The frames in the middle of a drag: what they show, and what they ask of the driver."""

import builtins
from collections import Counter

import moderngl
import numpy as np
import pytest
from core import arm, shapes
from core.looking import differing, gpu_renderer

from npr_viewer.app.state.request import PictureRequest
from npr_viewer.app.viewport.live import LiveFrames
from npr_viewer.gl.core import driver
from npr_viewer.gl.core.context import with_renderer
from npr_viewer.pipeline.stage import stage
from npr_viewer.settings.styles import resolve

SIZE = 240, 180
MOTIONS = {
    "orbit": lambda step: {"view": (20 + 7 * step, 25)},
    "light": lambda step: {"light": (-40 + 9 * step, 30)},
    "explode": lambda step: {"explode": 0.2 + 0.1 * step},
    "walk": lambda step: {"eye": (0.03, 0.05, 0.06 - 0.004 * step), "target": (0, 0.05, -1)},
    "section": lambda step: {"section": f"z={0.1 + 0.05 * step}"},
}


@pytest.fixture(scope="module")
def live():
    """The window's frames, on a driver that is taken for a GPU."""
    with_renderer(lambda _: None)  # the renderer that other tests share must not be made under the patch
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(driver, "SOFTWARE", ())
        return with_renderer(lambda shared: LiveFrames(shared.context, 1 / 60))


def request(scene, style, **changes):
    return PictureRequest(scene, None, resolve(style, {"size": SIZE, "aa": "fast"} | changes), 0)


def moving(live, asked):
    data = with_renderer(lambda _: live.draw(asked)[0].read(components=4))
    return np.frombuffer(data, np.uint8).reshape(SIZE[1], SIZE[0], 4).astype(int)


def resting(asked):
    shot = stage(asked.scene, asked.settings)
    return with_renderer(lambda shared: gpu_renderer(shared.context).pixels(shot)).astype(int)


@pytest.mark.parametrize(("style", "hidden"), [("sumi-e", "off"), ("technical", "dashed"), ("toon", "off")])
def test_what_moves_is_the_picture_that_rests(live, style, hidden):
    scene = shapes.bundled("assembly")
    frames = [request(scene, style, hidden=hidden, **MOTIONS["orbit"](step)) for step in range(3)]
    pictures = [moving(live, each) for each in frames]
    assert differing(pictures[-1], pictures[-2]) > 1000
    assert differing(pictures[-1], resting(frames[-1])) == 0


def test_a_moving_section_is_capped_like_the_exact_one(live):
    scene = shapes.scene(shapes.box(), shapes.ball(centre=(2.5, 0, 0)))
    plain = {"view": (20, 20), "outline": "none", "lines.hatch.weight": 0, "shadow.kind": "off"}
    asked = request(scene, "technical", section="z=0.2", **plain)
    exact, uncut = resting(asked), resting(request(scene, "technical", **plain))
    assert differing(moving(live, asked), exact, by=20) < 0.15 * differing(uncut, exact, by=20)


class Traffic(Counter):
    """Counts what stalls a frame, and the bytes that are sent to the driver."""

    STALLS = (
        (moderngl.Context, "finish"),
        (moderngl.Framebuffer, "read"),
        (moderngl.Framebuffer, "read_into"),
        (moderngl.Texture, "read"),
        (moderngl.Texture, "read_into"),
        (moderngl.Buffer, "read"),
        (moderngl.Query, "__enter__"),
        (builtins, "open"),
    )
    UPLOADS = (
        (moderngl.Context, "buffer"),
        (moderngl.Context, "texture"),
        (moderngl.Buffer, "write"),
        (moderngl.Texture, "write"),
    )

    def watch(self, patch):
        for owner, name in self.STALLS + self.UPLOADS:
            patch.setattr(owner, name, self._counting(getattr(owner, name), (owner, name) in self.STALLS))

    def _counting(self, method, stalls):
        def call(*arguments, **options):
            data = [each for each in (*arguments, *options.values()) if isinstance(each, bytes | np.ndarray)]
            self["stalls"] += stalls
            self["bytes"] += 0 if stalls else sum(memoryview(each).nbytes for each in data)
            return method(*arguments, **options)

        return call


def traffic(live, scene, style, motion):
    frames, counted = [request(scene, style, **motion(step)) for step in range(4)], Traffic()
    for each in frames[:2]:
        with_renderer(lambda _, each=each: live.draw(each))
    with pytest.MonkeyPatch.context() as patch:
        counted.watch(patch)
        for each in frames[2:]:
            with_renderer(lambda _, each=each: live.draw(each))
    return counted


@pytest.mark.parametrize(
    ("style", "motion"), [*(("technical", each) for each in MOTIONS), ("toon", "orbit"), ("sumi-e", "orbit")]
)
def test_a_frame_never_stalls_and_uploads_nothing_that_grows_with_the_model(live, style, motion):
    scenes = (shapes.scene(shapes.ball(rings), shapes.ball(rings, centre=(2, 0, 0))) for rings in (12, 48))
    small, large = (traffic(live, scene, style, MOTIONS[motion]) for scene in scenes)
    assert small["stalls"] == large["stalls"] == 0
    assert small["bytes"] == large["bytes"] < 4096


@pytest.mark.parametrize("style", ["toon", "technical", "pencil"])
def test_playing_uploads_only_the_joints_and_the_parts(live, style):
    small, large = (
        traffic(live, arm.rigged(rings=rings), style, lambda step: {"time": step / 4, "motion.steady": True})
        for rings in (12, 48)
    )
    assert small["stalls"] == large["stalls"] == 0
    assert small["bytes"] == large["bytes"] < 4096


def test_the_count_sees_a_read_back_and_an_upload(live):
    counted = Traffic()
    with pytest.MonkeyPatch.context() as patch:
        counted.watch(patch)
        moving(live, request(shapes.scene(shapes.ball(48)), "toon"))
    assert counted["stalls"] > 0
    assert counted["bytes"] > 50_000
