import base64
import io
from pathlib import Path

import nbclient
import nbformat
from batch.setting import pixels


def test_the_example_notebook_runs_and_shows_its_pictures(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    notebook = nbformat.read(Path(__file__).parents[2] / "examples" / "tour.ipynb", 4)
    nbclient.execute(notebook, cwd=str(tmp_path), timeout=120)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    shown = [output.data for output in outputs if "data" in output]

    pictures = [pixels(io.BytesIO(base64.b64decode(d["image/png"]))) for d in shown if "image/png" in d]
    assert [picture.shape[:2] for picture in pictures] == [(360, 480)] * 3 + [(160, 480)]
    assert all((picture != picture[0, 0]).any(axis=2).mean() > 0.1 for picture in pictures)
    assert sum("<path" in data.get("image/svg+xml", "") for data in shown) == 1
    assert "did you mean 'gooch'?" in outputs[-1].text
