"""Naming the keys that are pressed. A letter goes by the character that it types, in the user's layout."""

import glfw
from moderngl_window.context.glfw import Keys

from npr_viewer.app.input.events import NO_MODIFIERS, Event, KeyEvent, TextEvent

NAMED = {
    Keys.LEFT: "left",
    Keys.RIGHT: "right",
    Keys.UP: "up",
    Keys.ENTER: "enter",
    glfw.KEY_KP_ENTER: "enter",
    Keys.TAB: "tab",
    Keys.ESCAPE: "escape",
    Keys.DELETE: "delete",
    Keys.BACKSPACE: "delete",
    Keys.F1: "h",
    Keys.F11: "f11",
    Keys.F12: "f12",
}
# These keys act again while they are held.
REPEATING = ("left", "right", "[", "]", ",", ".", "+", "=", "-", "ctrl-z", "ctrl-y", "ctrl-Z")


class Keyboard:
    """Turns key and text events into the names that `keys.ACTIONS` has."""

    def __init__(self) -> None:
        self._last = KeyEvent(0, True, False, NO_MODIFIERS)  # the key press that any text event comes from

    def name(self, event: Event) -> str | None:
        if isinstance(event, KeyEvent) and event.down:
            self._last = event
            name = self._pressed(event)
        elif isinstance(event, TextEvent) and not self._is_shortcut:
            name = self._typed(event.character)
        else:
            return None
        return name if name in REPEATING or not self._last.repeat else None

    @property
    def _is_shortcut(self) -> bool:
        """Windows reports AltGr as Ctrl with Alt, and that types a character."""
        held = self._last.modifiers
        return (held.ctrl or held.command) and not held.alt

    def _pressed(self, event: KeyEvent) -> str | None:
        if self._is_shortcut and Keys.SPACE < event.key <= Keys.Z:
            letter = self._latin(glfw.get_key_name(event.key, 0) or "")
            return f"ctrl-{letter.upper() if event.modifiers.shift and letter == 'z' else letter}"
        return None if event.modifiers.alt else NAMED.get(event.key)

    def _typed(self, character: str) -> str:
        """A digit's key counts as that digit, also on a French keyboard, which types & é " ' ( there."""
        on_a_digit = Keys.NUMBER_0 <= self._last.key <= Keys.NUMBER_9
        if on_a_digit and not self._last.modifiers.shift and character not in "[]":
            return chr(self._last.key)
        return self._latin(character)

    def _latin(self, character: str) -> str:
        """Replace a letter of another alphabet with the one that its key types on a US keyboard."""
        foreign = not character.isascii() and Keys.SPACE < self._last.key <= glfw.KEY_GRAVE_ACCENT
        return (chr(self._last.key) if foreign else character).lower()
