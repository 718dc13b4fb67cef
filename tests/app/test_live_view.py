"""The notebook's view, with this test in the browser's place. tests/browser has a real one."""

import base64
import gc
import io
import time
import weakref

import nbclient
import numpy as np
import pytest
from nbformat.v4 import new_code_cell, new_notebook
from PIL import Image

import npr_viewer as npr
from npr_viewer.app import notebook
from npr_viewer.app.notebook.painter import painter

PATIENCE = 90  # seconds after which a test that waits has failed


class Browser:
    def __init__(self, view):
        self.view, self.controls = view, view._controls

    def send(self, kind, **fields):
        self.controls.frames.handle_event({"type": kind, "button": 1, "modifiers": ()} | fields)

    def drag(self, start, end, **fields):
        for kind, (x, y) in (("pointer_down", start), ("pointer_move", end), ("pointer_up", end)):
            self.send(kind, x=x, y=y, **fields)

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not painter().call(condition):
            assert time.monotonic() < deadline, self.controls.status.value
            time.sleep(0.02)

    def picture(self):
        self.until(lambda: painter().is_finished(self.controls))
        return self.controls.frames.get_frame()

    def shows(self, model, style, **options):
        expected = npr.render(model, style, aa="off", **{"size": (160, 120)} | options)
        return np.abs(self.picture() - expected.pixels[..., :3].astype(int)).mean() < 0.05


@pytest.fixture
def show(monkeypatch):
    monkeypatch.setattr(notebook, "is_wanted", lambda: True)
    views = []

    def show(model, style="toon", **options):
        views.append(npr.show(model, style, **{"size": (160, 120), "aa": "off"} | options))
        return Browser(views[-1])

    yield show
    for view in views:
        view.close()


def test_it_orbits_and_switches_style_and_render_gives_the_same_picture(show):
    browser = show("bracket", view=(0, 0))
    assert browser.shows("bracket", "toon", view=(0, 0))
    browser.send("wheel", x=80, y=60, dy=-100)
    browser.until(lambda: browser.controls.viewer.settings.camera.zoom == pytest.approx(1.15, abs=0.01))
    browser.drag((50, 60), (80, 75))
    browser.controls.styles.value = "gooch"
    picture, camera = browser.picture(), browser.controls.viewer.settings.camera
    assert camera.view == (-50, 25)  # 200 degrees for the picture's height
    assert browser.shows("bracket", "gooch", view=camera.view, zoom=camera.zoom, target=camera.target)
    assert np.abs(browser.view.render().pixels[..., :3].astype(int) - picture).mean() < 0.05
    assert "--style gooch" in browser.view.command()
    browser.controls.reset.click()
    assert browser.shows("bracket", "gooch", view=(0, 0))


def test_views_of_two_sizes_share_the_painter_and_follow_the_screens_density(show):
    first, second = show("sphere"), show("bracket", size=(100, 80))
    first.send("resize", width=120, height=60, ratio=2)
    second.view.change("gooch", view="top")
    assert first.shows("sphere", "toon", size=(240, 120))
    assert second.shows("bracket", "gooch", size=(100, 80), view="top")
    assert second.controls.styles.value == "gooch"


def test_a_jelly_settles_and_is_then_traced(show):
    browser = show("sphere", "jello", size=(48, 36), set={"trace.samples": 2})
    browser.drag((10, 10), (20, 10))
    browser.controls.reset.click()
    assert browser.shows("sphere", "jello", size=(48, 36), set={"trace.samples": 2})


def test_a_mistake_is_raised_in_the_cell_and_changes_nothing(show):
    with pytest.raises(npr.ModelError, match="missing"):
        show("missing.obj")
    browser = show("sphere")
    with pytest.raises(npr.SettingsError, match="zoom"):
        browser.view.change("gooch", zoom=-1)
    with pytest.raises(npr.SettingsError, match="lid"):
        browser.view.change("gooch", hide="lid")
    assert browser.shows("sphere", "toon")


def test_its_arguments_are_taken_as_render_takes_them(show):
    browser = show("sphere", zoom=0.5, section="x")
    browser.view.change(section=None, view="top")
    assert browser.shows("sphere", "toon", zoom=0.5, view="top")
    assert browser.view.render(size=None).pixels.shape[:2] == (120, 160)
    for call in browser.view.change, browser.view.render:
        with pytest.raises(npr.SettingsError, match="expected a dict"):
            call(set="toon.bands=3")


def test_a_clip_plays_only_while_the_browser_takes_frames(show):
    browser = show("figure", "none", clip="walk")
    viewer = browser.controls.viewer
    browser.until(lambda: browser.controls.is_behind and painter().is_finished(browser.controls))
    stalled = viewer.settings.motion.time
    time.sleep(0.2)
    assert viewer.settings.motion.time == stalled
    browser.until(
        lambda: browser.controls.frames.get_frame().any() and viewer.settings.motion.time != stalled
    )


def test_closing_frees_the_model(show):
    scene = npr.load("sphere")
    view, held = show(scene).view, weakref.ref(scene)
    view.close()
    del scene
    show("bracket").picture()  # the canvas holds its last picture's model
    gc.collect()
    assert held() is None
    with pytest.raises(npr.NprError, match="closed"):
        view.render()


def test_in_a_kernel_it_is_displayed_once_with_a_finished_still(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.delenv("DISPLAY", raising=False)
    call = "npr.show('sphere', 'none', size=(160, 120), section='z', view='front', aa='off')"
    patient = "import npr_viewer.app.notebook.view as view; view.PATIENCE = 90"
    book = new_notebook(cells=[new_code_cell(f"import npr_viewer as npr\n{patient}\n{call}")])
    nbclient.execute(book, cwd=str(tmp_path), timeout=120)
    (shown,) = [output.data for output in book.cells[0].outputs if "image/png" in output.get("data", ())]
    assert "application/vnd.jupyter.widget-view+json" in shown
    still = np.asarray(Image.open(io.BytesIO(base64.b64decode(shown["image/png"]))), int)
    expected = npr.render("sphere", "none", size=(160, 120), section="z", view="front", aa="off")
    assert np.abs(still - expected.pixels[..., :3]).mean() < 0.05
