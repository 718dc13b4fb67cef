"""The panel's colours, sizes and fonts."""

import fontpkg_arimo
from slimgui import imgui

from npr_viewer.errors import printable
from npr_viewer.settings.kinds import RGBA

FONT_SIZE = 15
ARIMO_HEIGHT = 1117  # Arimo's ascender less its descender, in thousandths of an em
PANEL_WIDTH = 336


def _rgba(code: int, alpha: float = 1.0) -> RGBA:
    return (code >> 16) / 255, (code >> 8 & 255) / 255, (code & 255) / 255, alpha


PANEL, WELL, RAISED, HOVERED = _rgba(0x1F2229), _rgba(0x15171C), _rgba(0x30343E), _rgba(0x404552)
TEXT, QUIET, CARD, CLEAR = _rgba(0xE8EAEE), _rgba(0x9AA0AC), _rgba(0x1F2229, 0.97), _rgba(0, 0)
ACCENT, BRIGHT, TINT = _rgba(0xFFA24D), _rgba(0xFFB875), _rgba(0xFFA24D, 0.25)
AXES = _rgba(0xF2606C), _rgba(0x7CC242), _rgba(0x5A9CF8)
PLANE = _rgba(0xD6409F)
LEVELS = {"note": CARD, "warning": _rgba(0x6B5210, 0.96), "error": _rgba(0x8F2420, 0.96)}

COLORS = {
    PANEL: "WINDOW_BG TITLE_BG TITLE_BG_ACTIVE TAB",
    WELL: "FRAME_BG CHECKBOX_SELECTED_BG",
    RAISED: "BUTTON HEADER FRAME_BG_HOVERED FRAME_BG_ACTIVE SEPARATOR TAB_SELECTED",
    HOVERED: "BUTTON_HOVERED BUTTON_ACTIVE HEADER_HOVERED HEADER_ACTIVE TAB_HOVERED SCROLLBAR_GRAB BORDER",
    TEXT: "TEXT INPUT_TEXT_CURSOR",
    QUIET: "TEXT_DISABLED SCROLLBAR_GRAB_HOVERED SCROLLBAR_GRAB_ACTIVE",
    ACCENT: "CHECK_MARK DRAG_DROP_TARGET PLOT_HISTOGRAM TAB_SELECTED_OVERLINE",
    TINT: "TEXT_SELECTED_BG",
    CLEAR: "SCROLLBAR_BG NAV_CURSOR",
    _rgba(0x272B33): "POPUP_BG",
    _rgba(0xFFA24D, 0.5): "SLIDER_GRAB SLIDER_GRAB_ACTIVE",
    _rgba(0x000000, 0.45): "MODAL_WINDOW_DIM_BG",
}
PAIRS = {
    "window_padding": (12, 10),
    "frame_padding": (8, 4),
    "item_spacing": (6, 6),
    "item_inner_spacing": (4, 4),
}
LENGTHS = {
    "window_rounding": 7,
    "popup_rounding": 5,
    "child_rounding": 4,
    "frame_rounding": 4,
    "grab_rounding": 3,
    "tab_rounding": 4,
    "grab_min_size": 8,
    "scrollbar_size": 11,
    "indent_spacing": 12,
    "separator_text_border_size": 1,
    "window_border_size": 0,
}

_wanted: set[str] = set()  # characters outside ASCII that have been shown


def apply(scale: float) -> None:
    style = imgui.get_style()
    style.font_scale_main = scale
    for color, names in COLORS.items():
        for name in names.split():
            style.colors[imgui.Col[name]] = color
    for name, (x, y) in PAIRS.items():
        setattr(style, name, (round(x * scale), round(y * scale)))
    for name, length in LENGTHS.items():
        setattr(style, name, round(length * scale))
    style.window_min_size = 1, 1


def px(length: float) -> float:
    """A length at a content scale of 1, in framebuffer pixels."""
    return round(length * imgui.get_style().font_scale_main)


def legible(text: str) -> str:
    """Escape the control characters in a user's text, and note its letters so that `Fonts` loads them."""
    text = printable(text)
    if not text.isascii():
        _wanted.update(character for character in text if not character.isascii())
    return text


class Fonts:
    """Arimo, as in drawings, and the system's fonts for letters that it lacks."""

    def __init__(self) -> None:
        # ImGui reads the files' bytes later, so they are kept alive here.
        self._files = [(fontpkg_arimo.ROOT / "files" / "Arimo[wght].ttf").read_bytes()]
        self._tried: set[str] = set()
        imgui.get_io().fonts.add_font_from_memory_ttf(self._files[0], FONT_SIZE)

    def complete(self) -> None:
        """Load fallback fonts for the letters that are new. Call this between ImGui frames."""
        if new := "".join(sorted(_wanted - self._tried)):
            from npr_viewer.page.fonts import shape

            self._tried.update(new)
            for font in dict.fromkeys(cluster.font for cluster in shape(new, False)):
                face, config = font.shaper.face, imgui.FontConfig()
                if (data := face.blob.data) not in self._files:
                    config.merge_mode, config.font_no = True, face.index
                    self._files.append(data)
                    lines = font.shaper.get_font_extents("ltr")  # ImGui sizes a font by its lines, not its em
                    size = FONT_SIZE * (lines.ascender - lines.descender) / ARIMO_HEIGHT
                    imgui.get_io().fonts.add_font_from_memory_ttf(data, size, config)
