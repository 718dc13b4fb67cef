"""Easing the explosion, so that parts come apart gradually."""

import time

SECONDS = 0.8  # that the parts take to come apart


class Glide:
    """Its clock starts at the first frame, as the plan may take a while to work out."""

    def __init__(self, start: float) -> None:
        self._start = start  # how far apart the parts were
        self._since: float | None = None

    def towards(self, end: float) -> float | None:
        """How far apart the parts are now, by a smoothstep, or None once they have arrived."""
        self._since = self._since or time.monotonic()
        share = (time.monotonic() - self._since) / SECONDS
        return self._start + (end - self._start) * share * share * (3 - 2 * share) if share < 1 else None
