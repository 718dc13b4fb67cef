"""Flat tones as filled paths."""

from npr_viewer.drawing.page import Layer
from npr_viewer.scene.staging import Staging


def flat_fills(staging: Staging) -> Layer | None:
    """None where the look cannot be shown in flat tones."""
    return None
