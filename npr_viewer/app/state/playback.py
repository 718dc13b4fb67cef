"""Playing a clip. It only changes `motion.time`, so a command can draw any moment that the window shows."""

import time
from collections.abc import Mapping
from typing import Any

from npr_viewer.app.state.session import Session
from npr_viewer.scene.animation.clips import clip_of, clips
from npr_viewer.scene.animation.rig import Clip
from npr_viewer.scene.scene import Scene

DIGITS = 3  # of a time in seconds, so that it is short enough to type


class Playback:
    def __init__(self, session: Session) -> None:
        motion, self._session = session.settings.motion, session
        self.is_playing = motion.plays
        self._clock: tuple[float, float] | None = None  # when it was last read, and the unrounded time then
        if motion.poses and not session.asks_for("motion.steady"):
            session.change({"motion.steady": True})

    def clip(self, scene: Scene) -> Clip | None:
        return clip_of(scene, self._session.settings)

    def tick(self, scene: Scene) -> None:
        """Move on by the time that has passed, so a slow driver drops frames and keeps the speed."""
        settings, now, clock = self._session.settings, time.monotonic(), self._clock
        playing, self.is_playing, self._clock = self.is_playing, False, None  # they stay so if the clip fails
        if playing and (clip := self.clip(scene)) and clip.seconds and not settings.assembly.is_planned:
            at = settings.motion.time or 0
            if clock and round(clock[1], DIGITS) == at:  # else it was moved by hand
                at = (clock[1] + (now - clock[0]) * settings.motion.speed) % clip.seconds
            self._session.change({"motion.time": round(at, DIGITS)})
            self.is_playing, self._clock = True, (now, at)

    def toggle(self, scene: Scene) -> None:
        if self.clip(scene) is None:
            self.pick(scene, 0)
        else:
            self.is_playing = not self.is_playing

    def pick(self, scene: Scene, number: int | None) -> None:
        """Play one of the scene's clips from its start. None goes back to the file's own pose."""
        if number is None:
            self._session.reset("motion.clip", "motion.time", "motion.steady")
        elif own := clips(scene):
            number %= len(own)
            is_first = next(clip for clip in own if clip.name == own[number].name) is own[number]
            name = own[number].name if is_first and own[number].name not in ("", "none") else str(number)
            self._change({"motion.clip": name, "motion.time": 0})
            self.is_playing = True

    def step_clip(self, scene: Scene, by: int) -> None:
        own, clip = list(clips(scene)), self.clip(scene)
        self.pick(scene, own.index(clip) + by if clip in own else min(by, 0))

    def seek(self, seconds: float) -> None:
        self.is_playing = False
        self._change({"motion.time": round(seconds, DIGITS)})

    def step_frame(self, scene: Scene, by: int) -> None:
        if (clip := self.clip(scene)) and clip.seconds:
            motion = self._session.settings.motion
            count = int(clip.seconds * motion.rate + 1e-6) + 1
            self.seek((round((motion.time or 0) * motion.rate) + by) % count / motion.rate)

    def _change(self, changes: Mapping[str, Any]) -> None:
        """The whole clip is framed, so that the picture holds still as the time moves."""
        self._session.change({**changes, "motion.steady": True})
