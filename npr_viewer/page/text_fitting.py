"""Fitting text into a width, by shortening it or by breaking it into lines."""

from functools import cache

import numpy as np

from npr_viewer.page.fonts import text_width


def shortened(text: str, size: float, room: float, bold: bool = False) -> str:
    """With its middle left out if it is too wide, since names often differ only at the end."""
    keep, short = min(len(text), 200), text
    while keep > 1 and (len(short) > 200 or (width := text_width(short, size, bold)) > room):
        keep = min(keep - 1, int(keep * room / width) + 1) if len(short) <= 200 else keep - 1
        short = text[: keep - keep // 3].rstrip() + "…" + text[len(text) - keep // 3 :].lstrip()
    return short


def wrapped(text: str, size: float, room: float, bold: bool = False) -> list[str]:
    """In lines that fit. They break at a space or after punctuation, and within a word only if need be."""
    lines: list[str] = []
    while text := text.strip():
        widths = np.cumsum([_letter_width(letter, bold) for letter in text[:400]]) * size
        fits = max(int(np.searchsorted(widths, room, "right")), 1)
        if fits < len(text):
            space, mark = text.rfind(" ", 0, fits + 1), max(text.rfind(x, 0, fits) for x in "_-/,") + 1
            fits = space if space > 0.4 * fits else max(space, mark) or fits
        lines.append(text[:fits].rstrip())
        text = text[fits:]
    return lines


@cache
def _letter_width(letter: str, bold: bool) -> float:
    return text_width(letter, 1, bold)
