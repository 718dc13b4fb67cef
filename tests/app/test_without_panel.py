"""The window where slimgui cannot be installed, as on an Intel Mac."""

import subprocess
import sys

import numpy as np

from npr_viewer.app import window as loop
from npr_viewer.app.state.session import written
from npr_viewer.app.ui.plain import PlainInterface
from npr_viewer.app.viewport.selection import SELECTED
from npr_viewer.settings.tree import DEFAULTS

EVERY_KEY = """
import sys
sys.modules["slimgui"] = None  # so that importing it fails
from npr_viewer.app.input.keys import ACTIONS
from npr_viewer.app.window import App

with App(["sphere"], "none", {"size": "200x150", "aa": "off"}) as app:
    while not app.canvas.finished:
        app.step()
    for key in ACTIONS.keys() - {"e", "n", "b", "f11", "f12"}:  # these only take time
        with app.ui.reporting():
            ACTIONS[key](app.ui)
    app.ui.help = True
    app.interface.lay_out((200, 150), 1, None, True)
    print(app.screen.size)
"""


def test_it_opens_and_takes_every_key_without_slimgui(display, tmp_path):
    done = subprocess.run([sys.executable, "-c", EVERY_KEY], capture_output=True, text=True, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert "has no panel" in done.stderr and "save a PNG" in done.stdout
    assert "(200, 150)\n" in done.stdout  # a picture that is being saved is named later


def test_the_mouse_does_what_it_does_beside_the_panel(window, monkeypatch):
    def work():
        user = window("assembly", style="none", aa="off", size="300x240")
        user.drag((100, 120), (150, 100))
        user.drag((100, 120), (110, 130), button=2)
        user.drag((100, 120), (200, 60), button=3)
        user.do("mousemove 150 125 click 4 click 1")
        result = user.settings, user.viewer.selected, user.picture()
        user.app.close()
        return result

    settings, selected, _ = work()
    monkeypatch.setattr(loop, "Interface", PlainInterface)
    plain_settings, plain_selected, plain_picture = work()
    assert written(plain_settings, DEFAULTS) == written(settings, DEFAULTS)
    assert {"camera.view", "camera.target", "camera.zoom"} < written(settings, DEFAULTS).keys()
    assert plain_selected == selected != set()
    assert (plain_picture == np.rint(255 * np.array(SELECTED))).all(axis=2).sum() > 20
