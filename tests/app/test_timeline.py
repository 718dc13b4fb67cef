"""Playing clips in the real window."""

import shlex
from pathlib import Path

import numpy as np
from core import arm
from PIL import Image

from npr_viewer.cli.main import main


def test_space_plays_and_pauses_and_the_command_draws_that_moment(window, capsys):
    user = window("figure", aa="off")
    assert user.settings.motion.clip is None
    user.do("key space")
    user.until(lambda: user.settings.motion.time > 0.2)
    user.do("key space")
    paused, shown = user.settings.motion, user.picture()
    user.do("key c")
    assert user.settings.motion == paused and paused.clip == "walk"
    assert main(shlex.split(capsys.readouterr().out)[1:]) == 0
    assert np.array_equal(np.asarray(Image.open("figure-toon.png"))[100:380, :, :3], shown[100:380])
    user.do("key ctrl+z")
    assert user.settings.motion.clip is None


def test_a_webp_is_the_clip_while_it_plays_and_the_pose_when_it_is_paused(window):
    user = window(arm.rigged(), aa="off", clip="bend", fps=2)
    user.until(lambda: user.settings.motion.time)
    user.app.ui.saver.export(Path("playing.webp"), (32, 32))
    user.do("key space")
    user.until(Path("playing.webp").exists)
    user.app.ui.saver.export(Path("paused.webp"), (32, 32))
    user.until(Path("paused.webp").exists)
    assert [b"ANIM" in Path(f"{x}.webp").read_bytes()[:64] for x in ("playing", "paused")] == [True, False]


def test_the_timeline_seeks_and_the_framing_holds(window):
    user = window(arm.rigged(), aa="off", clip="bend")
    assert user.viewer.playback.is_playing
    user.until(lambda: user.app.ui.staging)
    before = user.app.ui.staging.camera
    user.press("##time")
    after, middle = user.app.ui.staging.camera, user.settings.motion.time
    assert not user.viewer.playback.is_playing and abs(middle - 1) < 0.1
    assert after.scale == before.scale and np.array_equal(after.target, before.target)
    user.do("key period period comma")
    assert round(25 * user.settings.motion.time, 6) == round(25 * middle) + 1
    user.press("##play")
    assert user.viewer.playback.is_playing


def test_keys_step_through_the_clips_and_another_model_drops_them(window):
    user = window("figure", "teapot", aa="off")
    user.do("key greater greater")
    assert user.settings.motion.clip == "wave"
    user.do("key Right space")
    assert user.settings.motion.clip is None and not user.viewer.playback.is_playing and not user.news
