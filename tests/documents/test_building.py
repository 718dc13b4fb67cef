"""`build`: pages and scales, what is drawn again, and mistakes."""

import random
import tomllib
from pathlib import Path

import numpy as np
import pytest
import shapely
import tomlkit
from documents.blocks import STACK, TOP, extent, lines, pdf_texts, record_pages, save, text_boxes, texts
from PIL import Image
from readers.step_files import Step

import npr_viewer as npr
from npr_viewer.document.reading import read_document
from npr_viewer.document.tables import KEYS
from npr_viewer.errors import NprError
from npr_viewer.settings.notes import NOTE_KEYS

FRONT = '[[figures]]\nname = "front"\nview = "front"\northo = true\n'
SIDE = '[[figures]]\nname = "side"\nview = "right"\northo = true\n'


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save()


def build(text, **options):
    Path("doc.toml").write_text(TOP + text, "utf-8")
    return npr.build("doc.toml", **options)


def names(paths=None):
    return sorted(path.name for path in (Path().rglob("*") if paths is None else paths))


def outlines(page):
    """The boxes of a page's figures, which are each one closed profile."""
    return [np.array([line.min(axis=0), line.max(axis=0)]) for line in lines(page, "profile")]


def test_a_group_shares_a_page_a_scale_and_a_level(monkeypatch):
    pages = record_pages(monkeypatch)
    note = 'notes = [{part = "post", text = "Top", offset = [3, 14]}]\n'
    build(f'caption = "Figure {{n}}"\n{FRONT}group = "a"\nscale = "1:2"\n{note}{SIDE}group = "a"\n')
    (page,) = pages
    front, side = outlines(page)
    assert [*np.ptp(front, axis=0), *np.ptp(side, axis=0)] == pytest.approx([40, 25, 20, 25], abs=0.01)
    assert front[:, 1] == pytest.approx(side[:, 1], abs=0.1)
    assert [text.text for text in texts(page, "captions")] == ["Figure 1", "Figure 2"]


def test_a_figure_with_no_scale_is_drawn_true_to_that_of_its_group(monkeypatch):
    pages = record_pages(monkeypatch)
    build(f'{FRONT}group = "a"\nscale = "1:2"\n[[figures]]\nview = "right"\ngroup = "a"\n')
    assert np.ptp(outlines(pages[0])[1], axis=0) == pytest.approx([20, 25], abs=0.01)


def test_a_true_scale_takes_the_pages_that_it_needs(monkeypatch):
    pages = record_pages(monkeypatch)
    build(f'per_page = 6\nscale = "2:1"\n{FRONT}group = "a"\n{SIDE}group = "a"\n')
    assert [np.ptp(box[:, 0]) for page in pages for box in outlines(page)] == pytest.approx(
        [160, 80], abs=0.01
    )


@pytest.mark.parametrize("width", [94, 170])
def test_notes_take_the_room_that_a_true_scale_leaves(monkeypatch, width):
    pages = record_pages(monkeypatch)
    save({"plate": [(0, 0, 0), (width, 60, 5)]})
    build(f'{FRONT}scale = "1:1"\nnotes = [{{part = "plate", text = "Deburr and anodise all over"}}]\n')
    (page,) = pages
    (plate,), written = outlines(page), shapely.union_all(text_boxes(page, "leaders"))
    assert np.ptp(plate[:, 0]) == pytest.approx(width, abs=0.01)
    assert (shapely.box(15, 15, 195, 282) - shapely.box(*plate.ravel())).contains(written)


@pytest.mark.parametrize("units", ["auto", "in", "mm"])
def test_a_step_file_in_inches_keeps_its_true_size(monkeypatch, units):
    pages, step = record_pages(monkeypatch), Step(inches=True)
    step.product("pin", [step.cylinder(0.25, 0, 2)])
    Path("pin.step").write_text(step.text())
    build(f'{FRONT}model = "pin.step"\nscale = "1:1"\nset = {{"drafting.units" = "{units}"}}\n')
    (pin,) = outlines(pages[0])
    assert np.ptp(pin, axis=0) == pytest.approx([12.7, 50.8], abs=0.02)


def test_two_models_in_a_group_keep_their_true_sizes(monkeypatch):
    pages = record_pages(monkeypatch)
    save({"cube": [(0, 0, 0), (20, 20, 20)]}, "cube.glb")
    build(f'{FRONT}group = "a"\n{SIDE}group = "a"\nmodel = "cube.glb"\n')
    stack, cube = outlines(pages[0])
    assert np.ptp(stack[:, 0]) / np.ptp(cube[:, 0]) == pytest.approx(4, rel=1e-3)


def test_figures_sheets_and_manuals_are_written_beside_the_document(command, monkeypatch):
    text = (
        f'date = 2031-05-06\n{FRONT}{SIDE}output = "out/side.png"\nsize = "80x60"\n'
        '[[sheets]]\nnumber = "A-17"\n[[manuals]]\noutput = "out/parts.csv"\n'
    )
    Path("doc.toml").write_text(TOP + text)
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    status, out, err = command("build", "../doc.toml")
    assert (status, out.count("wrote"), err, names()) == (0, 3, "", [])
    _, sheet = pdf_texts("../doc.pdf")
    assert {"A-17", "2031-05-06"} <= set(sheet.split())
    assert np.shape(Image.open("../out/side.png"))[:2] == (60, 80)
    assert Path("../out/parts.csv").read_text("utf-8-sig").startswith("item,name,quantity")
    monkeypatch.chdir("..")
    assert command("build", "doc.toml")[1].count("unchanged") == 3


def test_only_what_changed_is_drawn_again():
    save({"cube": [(0, 0, 0), (20, 20, 20)]}, "cube.glb")
    text = f'output = "{{figure}}.svg"\n{FRONT}notes = [{{part = "lid"}}]\n{SIDE}model = "cube.glb"\n'

    def again(text, **options):
        built = build(text, **options)
        return built.drawn, names(built.written)

    assert again(text) == (["front", "side"], ["front.svg", "side.svg"])
    assert again(f"# A comment\n{text}") == ([], [])
    assert again(text := text.replace('"lid"', '"lid", offset = [4, 9]')) == ([], ["front.svg"])
    assert again(text := text.replace('"right"', '"top"')) == (["side"], ["side.svg"])
    save(STACK | {"post": [(10, 10, 10), (20, 60, 30)]})
    assert again(text) == (["front"], ["front.svg"])
    kept = Path("front.svg").read_bytes()
    Path("side.svg").unlink()
    assert again(text) == ([], ["side.svg"])
    assert again(text, force=True) == (["front", "side"], ["front.svg", "side.svg"])
    assert Path("front.svg").read_bytes() == kept


def test_a_kept_figure_still_warns():
    text = f'{FRONT}hide = "lid"\nnotes = [{{part = "lid", text = "Lid"}}]\n'
    for more in "", SIDE:
        with pytest.warns(npr.NprWarning, match="doc.toml:6: figure 1: .*nothing shows of note 1"):
            build(text + more)


def test_only_its_own_stale_files_are_removed():
    Path("mine.svg").write_text("mine")
    own = '[[figures]]\noutput = "own.svg"\n'
    build(f'output = "{{figure}}.svg"\n{own}{FRONT}{SIDE}')
    build(f'output = "{{figure}}.svg"\n{own}{FRONT}')
    assert names(Path().glob("*.svg")) == ["front.svg", "mine.svg", "own.svg"]


def test_a_detail_is_the_next_figure(monkeypatch):
    pages = record_pages(monkeypatch)
    note = '{kind = "detail", part = "lid", at = [30, 12, 30], radius = 8, enlarge = 3}'
    build(f'caption = "Figure {{n}}: a stack"\n{FRONT}scale = "1:1"\nnotes = [{note}]\n')
    (page,) = pages
    assert [x.text for x in texts(page)] == ["Figure 2", "Figure 1: a stack", "Figure 2"]
    rings = [line for line in lines(page, "details") if (line[0] == line[-1]).all()]
    assert [np.ptp(ring[:, 0]) for ring in rings] == pytest.approx([16, 48], abs=0.01)
    assert (extent(page) > 14.9).all()


def test_only_printed_numbers_are_used_up_and_messages_give_them(monkeypatch):
    pages = record_pages(monkeypatch)
    text = (
        'caption = "Figure {n}"\nper_page = 6\n[[figures]]\noutput = "own.svg"\n'
        f'[[figures]]\ncaption = "Cover"\n{FRONT}'
        f'notes = [{{kind = "detail", part = "lid", text = "A"}}, {{kind = "detail", part = "post"}}]\n{SIDE}'
    )
    build(text)
    captions = [x.text for page in pages for x in texts(page, "captions")]
    assert captions == ["Cover", "Figure 1", "Detail A", "Figure 2", "Figure 3"]
    for mistake in "veiw = 1", 'hide = "lids"':
        with pytest.raises(npr.SettingsError, match=": figure 3: "):
            build(text + mistake)


def test_two_braces_print_one(monkeypatch):
    pages = record_pages(monkeypatch)
    note = '{kind = "measure", at = [0, 0, 0], to = [80, 0, 0], text = "{{{}}}"}'
    build(f'{SIDE}caption = "{{{{n}}}}"\n{FRONT}caption = "{{{{a}}}} {{n}}"\nnotes = [{note}]\n')
    assert [x.text for page in pages for x in texts(page, "captions", "measures")] == ["{n}", "{80}", "{a} 1"]


def test_a_numbered_detail_that_cannot_be_drawn_leaves_no_gap():
    view = "[[figures]]\neye = [30, 30, 20]\ntarget = [0, 30, 20]\n"
    with pytest.raises(npr.SettingsError, match="note 1 is behind the eye"):
        build(f'caption = "Figure {{n}}"\n{view}notes = [{{kind = "detail", part = "lid"}}]\n')


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ('[[figures]]\nveiw = "top"', 2, "figure 2: there is no key 'veiw': did you mean 'view'?"),
        ("[[figure]]", 1, "there is no key 'figure': did you mean 'figures'?"),
        ("[[figures]]\n[figures.camera]\nfvo = 3", 3, "did you mean 'camera.fov'?"),
        ('[[sheets]]\nrevison = "B"', 2, "sheet 1: there is no key 'revison': did you mean 'revision'?"),
        (
            '[[figures]]\nnotes = [\n{part = "lid"},\n{part = "lid", txet = "a"},\n]',
            4,
            "figure 2: in note 2, there",
        ),
        (
            '[[figures]]\n[[figures.notes]]\ntext = "a"\npart = "lids"',
            4,
            "matches 'lids': did you mean 'lid'?",
        ),
        ('[[figures]]\ntext = "a"', 2, "`text` belongs in a [[figures.notes]] table"),
        ('[[figures]]\nscale = "10:1"', 2, "at 10:1 it does not fit on A4: 2:1 does"),
        (
            '[[figures]]\ncaption = "' + "a\\n" * 90 + '"',
            1,
            "with its caption and notes it does not fit on A4",
        ),
        ('[[figures]]\ncaption = "Figure {number}"', 2, "no field '{number}': did you mean '{n}'? Write {{"),
        (
            '[[figures]]\nnotes = [{kind = "measure", at = [0, 0, 0], to = [9, 0, 0], text = "{length}"}]',
            2,
            "no field '{length}': did you mean '{}'?",
        ),
        ('[[figures]]\nmodel = "gone.stl"', 2, "gone.stl: no such file"),
        ('[[figures]]\noutput = "first.svg"', 2, "first.svg is written twice"),
        ('[[figures]]\noutput = "FIRST.svg"', 2, "FIRST.svg is written twice"),
        ('[[figures]]\noutput = "a.xyz"', 2, "the name must end in"),
    ],
)
def test_a_mistake_gets_one_line_with_its_place_and_nothing_is_written(command, text, line, message):
    before = f'{TOP}[[figures]]\noutput = "first.svg"\n'
    Path("doc.toml").write_text(before + text)
    status, out, err = command("build", "doc.toml")
    assert (bool(status), out, err.count("\n")) == (True, "", 1)
    assert err.startswith(f"npr-viewer: doc.toml:{before.count(chr(10)) + line}: ")
    assert message in err
    assert names() == ["doc.toml", "stack.glb"]


def test_a_later_version_is_refused_before_its_keys_are():
    Path("doc.toml").write_text("novelty = 1\nversion = 2\n")
    with pytest.raises(npr.SettingsError, match=r"doc\.toml:2: version is 2, and"):
        npr.build("doc.toml")


def test_a_file_that_cannot_be_written_stops_the_others():
    Path("side.svg").mkdir()
    with pytest.raises(npr.OutputError, match="it is a folder"):
        build(f'output = "{{figure}}.svg"\n{FRONT}{SIDE}')
    assert names() == ["doc.toml", "side.svg", "stack.glb"]


def test_an_input_is_never_replaced():
    Image.new("RGB", (4, 4)).save("front.png")
    kept = Path("front.png").read_bytes()
    with pytest.raises(npr.OutputError, match="one of the inputs"):
        build(f'output = "{{figure}}.png"\n{FRONT}matcap = "front.png"\nstyle = "toon"\nper_page = 24\n')
    assert Path("front.png").read_bytes() == kept


VALUES = [
    0,
    -1,
    2.5,
    1e308,
    float("nan"),
    True,
    "",
    "lid",
    "a\0b",
    "{page}",
    "1:2",
    "50%",
    [],
    [1, 2, 3],
    [[]],
    {},
]


def mutated(seed):
    """A good document with some keys added or changed at random."""
    chance = random.Random(seed)
    data = tomllib.loads(f'{TOP}{FRONT}notes = [{{part = "lid"}}]\n[[sheets]]\n[[manuals]]\noutput = "m.pdf"')
    tables = [data, *data["figures"], *data["figures"][0]["notes"], *data["sheets"], *data["manuals"]]
    keys = [
        *KEYS["document"],
        *KEYS["figure"],
        *NOTE_KEYS,
        "figures",
        "notes",
        "rules",
        "set",
        "camera",
        "scale",
    ]
    for _ in range(chance.randint(1, 2)):
        value = chance.choice(VALUES)
        wrapped = chance.choice([value, value, {chance.choice(keys): value}, [{chance.choice(keys): value}]])
        chance.choice(tables)[chance.choice(keys)] = wrapped
    return tomlkit.dumps(data)


def test_any_document_is_read_or_refused_in_one_line():
    refusals = []
    for seed in range(150):
        Path("doc.toml").write_text(mutated(seed))
        try:
            read_document("doc.toml")
        except NprError as error:
            refusals.append(str(error))
    assert 50 < len(refusals) < 150
    assert [x for x in refusals if "\n" in x or not x.startswith("doc.toml")] == []
