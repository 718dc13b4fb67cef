"""What holds for every format."""

import gc
import json
import re
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
import pytest
from readers.model_files import FACES, POINTS, Fbx, ascii_stl, dae, model_3mf, obj, off, package, ply, samples
from readers.read_back import (
    assert_block,
    assert_closed,
    assert_refused,
    corners,
    load,
    load_with_warning,
    save,
)

from npr_viewer.errors import ModelError
from npr_viewer.readers import EXTENSIONS, read
from npr_viewer.readers.common import limits, numerals, text

ROOT = Path(__file__).parents[2]
CASES = ROOT.parent / "shared" / "cases" / "cases.json"
SAMPLES = samples()
TEXTS = {"a.obj": obj(), "a.stl": ascii_stl(), "a.off": off(), "a.ply": ply().decode()}
SAVINGS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "bom": lambda text: "\ufeff" + text,
    "utf-16": lambda text: text.encode("utf-16"),
    "tabs": lambda text: text.replace(" ", "\t"),
    "padded": lambda text: text.replace(" ", "   ").replace("\n", " \n  "),
    "no-break spaces": lambda text: text.replace(" ", "\xa0"),
    "blank lines": lambda text: "\n" + text.replace("\n", "\n\n"),
    "no last line end": str.rstrip,
    "upper case": str.upper,
    "comments": lambda text: text.replace("\n", " # 3 notes\n# v 9 9 9 in C:\\models\\\n"),
    "latin-1 comment": lambda text: text.replace("\n", "\n# modèle\n", 1).encode("latin-1"),
    "dos end": lambda text: text + "\x1a",
}


@pytest.mark.parametrize("name", SAMPLES)
def test_each_format_gives_the_block(tmp_path, name):
    scene = load(tmp_path / f"Mön {name}".upper(), SAMPLES[name])
    assert_block(scene)
    assert scene.name == f"Mön {Path(name).stem}".upper()
    assert scene.up == ("z" if name.endswith((".stl", ".3mf")) else "y")


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("name", TEXTS)
def test_how_text_is_saved_makes_no_difference(tmp_path, name, saving):
    assert_block(load(tmp_path / name, SAVINGS[saving](TEXTS[name])))


@pytest.mark.parametrize("name", TEXTS)
def test_blocks_may_end_anywhere(tmp_path, monkeypatch, name):
    monkeypatch.setattr(text, "_BLOCK", 17)
    assert_block(load(tmp_path / name, SAVINGS["comments"](TEXTS[name])))


@pytest.mark.parametrize(
    "three", ["3.", "+3", "3e0", "0.3E+001", "30e-1", ".3e1", "3.0D+00", "3,0", "003.000", "3." + "0" * 40]
)
def test_spellings_of_a_number(tmp_path, three):
    assert_block(load(tmp_path / "a.obj", obj().replace("v 3 ", f"v {three} ")))


def test_numbers_are_the_nearest_doubles():
    rng = np.random.default_rng(1)
    for most in 3, 9, 25:
        spelled = [f"{rng.normal() * 1000:.{rng.integers(most)}f}" for _ in range(2000)]
        assert numerals.numbers(" ".join(spelled).encode()).tolist() == [float(each) for each in spelled]
    values = (rng.normal(size=5000) * 10.0 ** rng.integers(-25, 25, 5000)).tolist()
    for form in "", ".6e", ".18E", ".0f", "+.12g":
        spelled = [format(each, form) for each in values]
        assert numerals.numbers(" ".join(spelled).encode()).tolist() == [float(each) for each in spelled]
    assert numerals.numbers(b"1" + b"0" * 30).tolist() == [1e30]


def test_whole_numbers_stay_whole_across_blocks():
    values = np.random.default_rng(1).integers(-(10**18), 10**18, 50_000) >> np.arange(50_000) % 60
    assert np.array_equal(numerals.numbers(" ".join(map(str, values.tolist())).encode()), values)


@pytest.mark.parametrize("others", [0, 3000])
@pytest.mark.parametrize(
    "bad", [b"1 - 2", b"1 2 -", b"1.2.3 4", b"1-2", b"1 . 2", b"0x10", b"1.5mm", b"1e", b"e1", b"1_0", b"1:"]
)
def test_what_is_not_a_number(bad, others):
    assert numerals.numbers(b"7 " * others + bad) is None


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.obj", "v 0 0 x\n" + obj(faces=FACES)),
        ("a.stl", ascii_stl().replace("vertex 3", "vertex x")),
        ("a.ply", ply(faces=FACES.tolist()).replace(b"\n3 0 0", b"\nx 0 0")),
        ("a.off", off(FACES).replace("\n3 0 0", "\nx 0 0")),
        ("a.dae", dae(faces='<triangles material="a" count="20"></broken>')),
        ("a.fbx", Fbx().ascii().replace("a: 3,", "a: x,")),
        ("a.3mf", package(model_3mf().replace('v1="4"', 'v1="99"'))),
    ],
    ids=lambda value: value[:5] if value[:2] == "a." else "",
)
def test_too_many_triangles_are_refused_before_any_is_read(tmp_path, monkeypatch, name, data):
    """Each file is damaged too, which reading it would show first."""
    monkeypatch.setattr(limits, "TRIANGLES", limits.Limit(10, "triangles"))
    assert_refused(tmp_path / name, data, "limit of 10 triangles")


@pytest.mark.parametrize("name", SAMPLES)
def test_nothing_is_left_open_or_to_the_garbage_collector(tmp_path, name):
    """Windows cannot replace an open file, and a cycle would keep all that was parsed while it is drawn."""
    path = save(tmp_path / name, SAMPLES[name])
    read(path)
    gc.freeze()
    gc.disable()
    try:
        read(path)
        assert_closed(path)
        left = [type(each) for each in gc.get_objects()]
    finally:
        gc.enable()
        gc.unfreeze()
    assert not [kind for kind in left if str(kind.__module__).startswith("npr_viewer.readers")]


def test_a_missing_file_is_a_source_too(tmp_path):
    scene = load_with_warning(tmp_path / "a.obj", "mtllib new.mtl\nmtllib ../far.mtl\n" + obj(), "not found")
    assert scene.sources == (tmp_path / "a.obj", tmp_path.resolve() / "new.mtl", tmp_path.resolve() / "a.mtl")


@pytest.mark.parametrize(("scale", "offset"), [(1e-9, 0), (1e12, 0), (1, 4e9)])
def test_size_and_distance_make_no_difference(tmp_path, scale, offset):
    assert_block(load(tmp_path / "a.obj", obj(POINTS * scale + offset)), scale)


@pytest.mark.parametrize("extension", EXTENSIONS)
@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("", "empty"),
        ("\n<!DOCTYPE html><html><body>Sign in</body></html>", "web page"),
        ("version https://git-lfs.example.invalid/spec/v1\noid sha256:00\nsize 9\n", "Git LFS pointer"),
        ("\0\5\x16\7\0\2\0\0Mac OS X", "macOS"),
        ("Nothing here\nbut words.\n" * 9, ""),
    ],
)
def test_what_is_saved_in_place_of_a_model(tmp_path, extension, data, cause):
    assert_refused(tmp_path / f"a{extension}", data, cause)


@pytest.mark.parametrize("name", [name for name in SAMPLES if name != "text.obj"])
def test_a_cut_off_download_is_named(tmp_path, name):
    assert_refused(tmp_path / name, SAMPLES[name][: int(len(SAMPLES[name]) * 0.85)], "cut off")


def test_paths_that_are_not_models(tmp_path):
    assert_refused(tmp_path / "a.blend", "x", ".blend is not a known format")
    with pytest.raises(ModelError, match="no such file"):
        read(tmp_path / "gone.obj")
    with pytest.raises(ModelError, match="folder"):
        read(tmp_path)


def test_only_what_a_file_needs_is_imported(tmp_path):
    paths = [
        str(save(tmp_path / name, SAMPLES[name]))
        for name in ("text.obj", "binary.stl", "big.ply", "avatar.vrm")
    ]
    script = (
        "import sys, pathlib; from npr_viewer.readers import read; print('numpy' in sys.modules);"
        "[read(pathlib.Path(path)) for path in sys.argv[1:]];"
        "print(any(map(sys.modules.get, ('trimesh', 'PIL'))))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, *paths], text=True).split() == [
        "False",
        "False",
    ]


def test_the_manual_lists_every_extension_and_limit():
    manual = (ROOT / "docs" / "formats.md").read_text(encoding="utf-8")
    assert set(EXTENSIONS) <= set(re.findall(r"`(\.\w+)`", manual))
    for limit in vars(limits).values():
        if isinstance(limit, limits.Limit):
            assert f"| {limit.what} | {limit.most:,} |" in manual


@pytest.mark.skipif(not CASES.exists(), reason="needs the shared sample files")
def test_the_shared_cases():
    for case in json.loads(CASES.read_text(encoding="utf-8")):
        try:
            with warnings.catch_warnings(action="ignore"):
                scene = read(CASES.parent / case["file"])
        except ModelError:
            assert case["expect"] != "ok", case["file"]
            continue
        triangles = corners(scene)
        assert (len(triangles), len(scene.parts)) == (case["triangles"], case["parts"]), case["file"]
        assert np.ptp(triangles, axis=(0, 1)) == pytest.approx(case["size"], abs=1e-3), case["file"]
