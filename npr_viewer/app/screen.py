"""The native window and its events, from moderngl-window. Sizes and positions are in framebuffer pixels.

GLFW is called directly only where moderngl-window has no API: content scale, the clipboard,
dropped files, exposure, sleeping until an event, and a second context.
"""

import os
import sys
import threading
from collections import deque
from collections.abc import Callable
from typing import Any

import glfw
import moderngl
from moderngl_window.context.glfw import Window

from npr_viewer.app.display import Display
from npr_viewer.app.input.events import (
    ButtonEvent,
    DropEvent,
    Event,
    ExposeEvent,
    KeyEvent,
    Modifiers,
    PointerEvent,
    ScrollEvent,
    TextEvent,
)
from npr_viewer.errors import GraphicsError
from npr_viewer.gl.core.context import INSTALL_HINT

# macOS and Windows run an event loop of their own while the user drags the window's edge.
RESIZE_BLOCKS = sys.platform in ("darwin", "win32")


class _Functions:
    """Gives moderngl the current context's functions, whether GLFW made it by GLX, EGL, WGL or Cocoa."""

    def load_opengl_function(self, name: str) -> Any:
        return glfw.get_proc_address(name) or 0

    def release(self) -> None:
        """GLFW owns the context."""


def _current_context() -> moderngl.Context:
    """Wrap the current GLFW context, and keep moderngl's default context for a program that called `show`."""
    store = moderngl._store  # type: ignore[attr-defined]
    callers = store.default_context
    context = moderngl.create_context(330, context=_Functions())  # type: ignore[arg-type]
    store.default_context = callers
    return context


def _open(display: Display, size: tuple[int, int]) -> Window:
    """The system multiplies the size of a new window by the monitor's content scale."""
    width, height = (max(round(side / display.monitor.scale), 1) for side in size)
    try:
        return Window(
            title="npr-viewer",
            size=(width, height),
            visible=False,
            vsync=True,
            context_creation_func=_current_context,
        )
    except ValueError as error:
        glfw.terminate()
        cause = " ".join((display.last_error or str(error)).split())
        raise GraphicsError(f"the display has no OpenGL 3.3 ({cause}): {INSTALL_HINT}") from None


class Screen:
    def __init__(self, display: Display, size: tuple[int, int], redraw: Callable[[], None]) -> None:
        """The window stays hidden until `show`. `redraw` is called where a resize blocks the main loop."""
        self.events: deque[Event] = deque()
        self.idle = threading.Event()  # set while the main loop sleeps
        self._redraw, self._polling = redraw, False
        self._window = _open(display, size)
        self.context, self._handle = self._window.ctx, glfw.get_current_context()
        self._hidden = glfw.create_window(1, 1, "", None, None)  # holds the second context
        glfw.default_window_hints()
        self._listen()
        # A Wayland window has the right size already, and learns its pixel ratio only when it shows.
        if glfw.get_platform() != glfw.PLATFORM_WAYLAND:
            self.resize(size)

    @property
    def size(self) -> tuple[int, int]:
        """moderngl-window's `buffer_size` misses a change of content scale that keeps the window's size."""
        return glfw.get_framebuffer_size(self._handle)

    @property
    def scale(self) -> float:
        """The window's content scale, which changes as it is moved between monitors."""
        return glfw.get_window_content_scale(self._handle)[0] or 1.0

    @property
    def closing(self) -> bool:
        return self._window.is_closing

    def resize(self, size: tuple[int, int]) -> None:
        width, height = (max(round(side / self._pixel_ratio), 1) for side in size)
        self._window.size = width, height

    def show(self) -> None:
        self._window.show()

    def set_title(self, title: str) -> None:
        if title != self._window.title:
            self._window.title = title

    def second_context(self) -> moderngl.Context:
        """Make the second context current on the calling thread, which must not be the main loop's."""
        glfw.make_context_current(self._hidden)
        return _current_context()

    def release_context(self) -> None:
        glfw.make_context_current(None)  # type: ignore[arg-type]

    def wait(self, seconds: float) -> None:
        """Add the pending events to `events`. If there are none, sleep up to `seconds` for one."""
        self._polling = True
        if seconds <= 0:
            glfw.poll_events()
        else:
            self.idle.set()
            glfw.wait_events_timeout(seconds)
            self.idle.clear()
        self._polling = False

    def swap(self) -> None:
        """Present the frame at the display's next refresh.

        moderngl-window's `swap_buffers` also polls events, which GLFW forbids within the refresh callback.
        """
        glfw.swap_buffers(self._handle)

    def copy(self, text: str) -> None:
        glfw.set_clipboard_string(None, text.encode(errors="replace").decode())  # type: ignore[arg-type]

    def paste(self) -> str:
        return os.fsdecode(glfw.get_clipboard_string(None) or "")  # type: ignore[arg-type]

    def toggle_fullscreen(self) -> None:
        if glfw.get_primary_monitor():
            self._window.fullscreen = not self._window.fullscreen

    def quit(self) -> None:
        self._window.close()

    def hide(self) -> None:
        self._window.hide()
        self.idle.set()

    def destroy(self) -> None:
        """moderngl-window's `destroy` would also close the windows of a program that called `show`."""
        glfw.destroy_window(self._hidden)
        glfw.destroy_window(self._handle)
        glfw.poll_events()  # macOS removes a window only when events are polled

    @property
    def _pixel_ratio(self) -> float:
        """Pixels to a window coordinate: 2 on a Retina display, and always 1 on Windows and X11."""
        return self.size[0] / max(glfw.get_window_size(self._handle)[0], 1) or 1.0

    def _listen(self) -> None:
        window, keys, queue = self._window, self._window.keys, self.events.append

        def modifiers() -> Modifiers:
            command = any(map(window.is_key_pressed, (glfw.KEY_LEFT_SUPER, glfw.KEY_RIGHT_SUPER)))  # type: ignore[arg-type]
            return Modifiers(window.modifiers.shift, window.modifiers.ctrl, window.modifiers.alt, command)

        def on_pointer(x: int, y: int, *_: int) -> None:
            ratio = self._pixel_ratio
            queue(PointerEvent(x * ratio, y * ratio))

        def on_key(key: Any, action: int, _: object) -> None:
            repeat = action not in (keys.ACTION_PRESS, keys.ACTION_RELEASE)
            queue(KeyEvent(key, action != keys.ACTION_RELEASE, repeat, modifiers()))

        window.exit_key = window.fullscreen_key = None  # Esc and F11 are bound with the other keys
        window.mouse_position_event_func = window.mouse_drag_event_func = on_pointer
        window.mouse_press_event_func = lambda x, y, button: queue(ButtonEvent(button, True, modifiers()))
        window.mouse_release_event_func = lambda x, y, button: queue(ButtonEvent(button, False, modifiers()))
        window.mouse_scroll_event_func = lambda x, y: queue(ScrollEvent(x, y))
        window.key_event_func = on_key
        window.unicode_char_entered_func = lambda character: queue(TextEvent(character))
        window.resize_func = lambda *_: queue(ExposeEvent())
        glfw.set_drop_callback(self._handle, lambda _, paths: queue(DropEvent(paths)))  # type: ignore[arg-type, misc]
        glfw.set_window_content_scale_callback(self._handle, lambda *_: queue(ExposeEvent()))
        glfw.set_window_refresh_callback(self._handle, self._on_refresh)

    def _on_refresh(self, _: object) -> None:
        # GLFW also calls this from within our own calls, such as `show`, where a frame may be half made.
        if not (RESIZE_BLOCKS and self._polling):
            self.events.append(ExposeEvent())
            return
        self._polling = False
        self.idle.clear()
        self._redraw()
        self._polling = True
