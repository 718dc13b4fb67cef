import numpy as np
import pytest
from readers.model_files import FACES, POINTS, POLYGONS, TILES, mapped_obj, obj, png, table
from readers.read_back import (
    assert_block,
    assert_mapped,
    assert_refused,
    color_at,
    corners,
    extent,
    face_colors,
    load,
    load_with_warning,
    save,
)

from npr_viewer.readers.common import text


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model" / "block.obj"


def with_material(path, entry, model=None):
    save(path.parent / "block.mtl", f"newmtl tiles\n{entry}\n")
    save(path.parent / "tiles.png", png())
    return load(path, model or mapped_obj())


@pytest.mark.parametrize("block", [17, 1000])
def test_negative_indices_count_back_from_their_line(path, monkeypatch, block):
    monkeypatch.setattr(text, "_BLOCK", block)
    scene = load(path, f"o near\n{obj(first=-12)}o far\n{obj(POINTS + 4, first=-12)}")
    assert [(part.name, part.matrix[0, 3]) for part in scene.parts] == [("near", 1.5), ("far", 5.5)]


@pytest.mark.parametrize(
    ("first", "second", "names"),
    [
        ("g left arm", "g tête", ["left arm", "tête"]),
        ("o padded\0\0", "o plain", ["padded", "plain"]),
        ("o same", "o same", ["same", "same"]),
        ("g same", "g other\ng same", ["same"]),
        ("o car\ng car_mesh", "o van # new\ng van_mesh", ["car", "van"]),
        ("o car\ng body", "g door #2", ["body", "door #2"]),
        ("usemtl a", "usemtl b", ["block"]),
    ],
)
def test_parts_and_their_names(path, first, second, names):
    scene = load(path, f"{first}\n{obj()}{second}\n{obj(POINTS + 4, first=13)}")
    assert [part.name for part in scene.parts] == names
    assert len(corners(scene)) == 40


@pytest.mark.parametrize("block", [7, 1000])
def test_continued_lines(path, monkeypatch, block):
    monkeypatch.setattr(text, "_BLOCK", block)
    assert_block(load(path, obj().replace(" ", " \\\n")))


def test_corner_forms_may_be_mixed(path):
    forms = ["{}", "{}/1", "{}//1", "{}/1/1", "{}/", "{}//"]
    faces = "".join(
        "f " + " ".join(forms[n % 6].format(v + 1) for v in face) + "\n" for n, face in enumerate(FACES)
    )
    assert_block(load(path, table(POINTS, "v ") + "vt 0 0\nvn 0 0 1\n" + faces))


def test_a_vertex_is_doubled_only_where_its_normals_differ(path):
    model = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nvn 0 0 1\nvn 1 0 0\nf 1//1 2//1 3//1\nf 1//2 3//1 4//2\n"
    mesh = load(path, model).parts[0].mesh
    assert len(mesh.positions) == 5
    assert mesh.normals[mesh.faces][..., 0].tolist() == [[0, 0, 0], [1, 0, 1]]


@pytest.mark.parametrize("start", range(4))
def test_a_concave_quad_is_cut_inside(path, start):
    dart = [(0, 0, 0), (2, 1, 0), (0, 2, 0), (1, 1, 0)]
    triangles = corners(load(path, obj(dart, [np.roll(range(4), start)])))
    assert np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])[:, 2].tolist() == [
        1,
        1,
    ]


@pytest.mark.parametrize("nan", ["nan", "-nan(ind)", "1.#QNAN0", "-1.#IND00", "inf", "1e999"])
def test_faces_without_a_shape_are_dropped(path, nan):
    assert_block(load(path, f"{obj()}v {nan} 0 0\nf 1 2 13\nf 1 1 2\nf 1 2\nl 1 2\np 3\n"))


@pytest.mark.parametrize("full", [1, 255])
def test_vertex_colours(path, full):
    scene = load(path, obj(np.hstack([POINTS, np.tile([full, 0.2 * full, 0], (12, 1))])))
    assert face_colors(scene.parts[0]) == [[255, 51, 0]] * 20


@pytest.mark.parametrize(
    ("entry", "shown"),
    [("Kd .8 .8 .8", [255, 51, 0]), ("Kd 0 0 1", [0, 0, 255]), ("map_Kd tiles.png", [255, 255, 255])],
)
def test_vertex_colours_stand_in_for_a_material(path, entry, shown):
    model = mapped_obj().replace(table(POINTS, "v "), table([[*point, 1, 0.2, 0] for point in POINTS], "v "))
    painted, plain = with_material(path, entry, f"{model}o plain\nusemtl\n{obj(first=13)}").parts
    assert face_colors(painted) == [shown] * 20
    assert plain.mesh.colors is None


def test_faces_keep_their_materials(path):
    save(path.parent / "a b.mtl", "newmtl Material #1\nKd 1 0 0 # red\n")
    save(path.parent / "c.mtl", "\ufeffNEWMTL Material #2\r\n\tKD 0 0 1\r\n")
    walls = table(np.add(POLYGONS[2:], 1), "f ")
    model = f"mtllib a b.mtl c.mtl\nusemtl Material #1\n{obj(faces=POLYGONS[:2])}usemtl Material #2\n{walls}"
    assert face_colors(load(path, model).parts[0]) == [[255, 0, 0]] * 8 + [[0, 0, 255]] * 12


@pytest.mark.parametrize(
    ("entry", "color", "opacity", "alpha"),
    [
        ("Ns 10", None, 1, "opaque"),
        ("Kd 0.5", (0.5, 0.5, 0.5), 1, "opaque"),
        ("Kd 0 0 0\nmap_Kd tiles.png", (1, 1, 1), 1, "opaque"),
        ("Kd .8 .8 .8\nmap_Kd tiles.png", (1, 1, 1), 1, "opaque"),
        ("Kd 1 .5 0\nmap_Kd tiles.png", (1, 0.5, 0), 1, "opaque"),
        ("d 0.25\nTr 0.25", None, 0.25, "blend"),
        ("Tr 0.25", None, 0.75, "blend"),
        ("Tr 1", None, 1, "opaque"),
        ("d 0", None, 1, "opaque"),
    ],
)
def test_material_statements(path, entry, color, opacity, alpha):
    (material,) = with_material(path, entry).parts[0].mesh.materials
    assert (material.color, material.opacity, material.alpha) == (color, opacity, alpha)


def test_map_options(path):
    mesh = with_material(path, "map_Kd -s 2 4 1 -o 0.5 0 -clamp on -bm 1 tiles.png").parts[0].mesh
    assert mesh.materials[0].texture.wrap == ("clamp", "clamp")
    assert [mesh.uvs.min(axis=0).tolist(), mesh.uvs.max(axis=0).tolist()] == [[0.5, -3], [2.5, 1]]


def test_an_opacity_map_cuts_out(path):
    save(path.parent / "mask.png", png(np.array([[0, 255]], np.uint8)))
    (material,) = with_material(path, "map_Kd tiles.png\nmap_d mask.png").parts[0].mesh.materials
    assert (material.alpha, material.texture.pixels[..., 3].tolist()) == ("mask", [[0, 255], [0, 255]])


def test_a_map_needs_texture_coordinates(path):
    scene = with_material(path, "Kd .5 .5 .5\nmap_Kd tiles.png", f"mtllib block.mtl\nusemtl tiles\n{obj()}")
    (material,) = scene.parts[0].mesh.materials
    assert (material.color, material.texture) == ((0.5, 0.5, 0.5), None)


def test_materials_share_an_image(path):
    model = mapped_obj() + "o other\nusemtl red\nf 1/1 2/2 3/3\n"
    first, second = with_material(path, "map_Kd tiles.png\nnewmtl red\nmap_Kd ./TILES.png", model).parts
    assert first.mesh.materials[0].texture is second.mesh.materials[0].texture


@pytest.mark.parametrize(
    "written",
    [
        b"maps\\my til\xc3\xa9s.png",
        b'"./maps/my til\xc3\xa9s.png"',
        b"C:\\Users\\Ann\\Maps\\MY TIL\xc3\x89S.PNG",
        b"/home/ann/maps/my tile\xcc\x81s.png",
        b"file:///C:/maps/my%20til%C3%A9s.png",
        b"maps/my til\xe9s.png",
    ],
)
def test_texture_paths_as_authors_write_them(path, written):
    save(path.parent / "art" / "maps" / "my tilés.png", png())
    save(path.parent / "a" / "my tilés.png", png(TILES[::-1]))
    save(path.parent / "Block.MTL", b"newmtl tiles\nmap_Kd " + written)
    assert_mapped(load(path, mapped_obj("D:\\work\\block.mtl")))


def test_a_library_that_was_renamed_with_its_model(path):
    load_with_warning(path, mapped_obj("untitled.mtl"), "untitled.mtl was not found")
    save(path.parent / "tiles.png", png())
    save(path.parent / "block.mtl", "newmtl tiles\nmap_Kd tiles.png")
    assert_mapped(load(path, mapped_obj("untitled.mtl")))


def test_the_library_that_is_named_comes_before_the_models_namesake(path):
    save(path.parent / "block.mtl", "newmtl tiles\nKd 1 0 0")
    save(path.parent / "paints.mtl", "newmtl tiles\nKd 0 0 1")
    assert load(path, mapped_obj("paints.mtl")).parts[0].mesh.materials[0].color == (0, 0, 1)


def test_a_namesake_with_other_materials_gets_a_warning(path):
    save(path.parent / "block.mtl", "newmtl wood\nKd 1 0 0")
    scene = load_with_warning(path, mapped_obj("untitled.mtl"), "tiles is not in its library")
    assert scene.parts[0].mesh.materials[0].color is None


def test_images_and_libraries_may_lie_outside_the_folder(path):
    save(path.parent.parent / "common" / "block.mtl", "newmtl tiles\nmap_Kd tiles.tga")
    save(path.parent.parent / "common" / "tiles.tga", png(kind="TGA"))
    assert_mapped(load(path, mapped_obj("../common/block.mtl")))


def test_other_files_outside_the_folder_are_not_read(path):
    save(path.parent.parent / "notes.txt", "newmtl tiles\nKd 1 0 0")
    scene = load_with_warning(path, mapped_obj("../notes.txt"), "notes.txt was not found")
    assert scene.parts[0].mesh.materials[0].color is None
    save(path.parent.parent / "scan.dat", png())
    save(path.parent / "block.mtl", "newmtl tiles\nmap_Kd ../scan.dat")
    assert load_with_warning(path, mapped_obj(), "scan.dat was not found").parts[0].mesh.uvs is None


@pytest.mark.parametrize(("image", "cause"), [("gone.png", "not found"), ("cut.png", "damaged")])
def test_a_lost_texture_is_one_warning(path, image, cause):
    save(path.parent / "cut.png", png()[:50])
    save(path.parent / "block.mtl", f"newmtl tiles\nKd 0 0 0\nmap_Kd {image}\nnewmtl b\nmap_Kd other.png")
    scene = load_with_warning(
        path, mapped_obj() + "usemtl b\nf 1/1 2/2 3/3\n", f"{image} .*{cause}.*other.png"
    )
    assert extent(scene) == [[0, 0, 0], [3, 2, 1]]
    assert scene.parts[0].mesh.materials[0].color is None


@pytest.mark.parametrize(
    ("pixels", "expected"),
    [
        (np.full((1, 1), 0x8080, np.uint16), [128, 128, 128, 255]),
        (np.array([[[1, 2, 3, 0]]], np.uint8), [1, 2, 3, 255]),
    ],
)
def test_deep_grey_and_unfilled_alpha(path, pixels, expected):
    save(path.parent / "odd.png", png(pixels))
    assert with_material(path, "map_Kd odd.png").parts[0].mesh.materials[0].texture.pixels.tolist() == [
        [expected]
    ]


def test_a_cut_between_digits_is_noticed(path):
    model = obj(np.random.default_rng(0).random((300, 3)), np.arange(300).reshape(-1, 3))
    assert len(corners(load_with_warning(path, model[: model.index("\nf 31 ") - 1], "may be cut off"))) == 10


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (table(POINTS, "v "), "point cloud"),
        (obj() + "f 1 2 13\n", "vertex that does not exist"),
        (obj() + "f 1 2 -13\n", "vertex that does not exist"),
        (obj(first=0), "vertex that does not exist"),
        (obj() + "f 1 2 x\n", "line 21: expected indices in 'f 1 2 x'"),
        ("\n# a\nv 0 \\\n0 0\nv 1 1O 0\n", "line 5: expected numbers in 'v 1 1O 0'"),
        ("v 0 0 0\nv 1 0", "line 2: expected 3 numbers"),
        (obj() + "f 1 2", "cut off"),
        ("v 0 0 0\ncstype bspline\nsurf 0 1 0 1 1\n", "NURBS"),
    ],
    ids=lambda value: value[-20:],
)
def test_refusals(path, model, cause):
    assert_refused(path, model, cause)


@pytest.mark.parametrize("corner", ["{:.18e}", "{},", "{},0", "{}/18446744073709551615"])
def test_indices_as_tables_of_numbers_spell_them(path, corner):
    faces = "".join(f"f {' '.join(map(corner.format, face))}\n" for face in (FACES + 1).tolist())
    assert_block(load(path, obj(faces=[]) + faces))


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ("Kd 0 0 0\nKe 0 1 0", [0, 255, 0, 255]),
        ("Kd .8 .8 .8\nKe 0.2 0 0", [204, 204, 204, 255]),
        ("Kd .8 .8 .8\nKe 0 0 0\nmap_Ke tiles.png", [0, 0, 255, 255]),
        ("Kd 1 0 0\nmap_Ke tiles.png", [255, 0, 0, 255]),
        ("Kd 1 0 0\nmap_d mask.png", [255, 0, 0, 51]),
        ("map_Kd -s 8 1 tiles.png\nmap_d mask.png", [255, 255, 0, 51]),
        ("map_Kd tiles.png\nmap_d -s 8 1 mask.png", [0, 0, 255, 255]),
    ],
)
def test_where_a_material_keeps_its_colour_and_opacity(path, entry, expected):
    save(path.parent / "mask.png", png(np.array([[51, 255]], np.uint8)))
    assert color_at(with_material(path, entry), 0.3, 0.5) == expected


@pytest.mark.parametrize(
    ("header", "green"),
    [("Blender MTL File: 'None'", 128), ("Blender 4.2.1 LTS MTL File: 'a'", 128), ("Max", 55)],
)
def test_blender_writes_linear_colours(path, header, green):
    save(path.parent / "block.mtl", f"# {header}\nnewmtl tiles\nKd 1 0.2158 0\n")
    assert face_colors(load(path, mapped_obj()).parts[0])[0] == [255, green, 0]


@pytest.mark.parametrize(("more", "color"), [("", (1, 0, 0)), ("newmtl Other\nKd 0 1 0", None)])
def test_an_only_material_needs_no_usemtl(path, more, color):
    save(path.parent / "block.mtl", f"newmtl Scan\nKd 1 0 0\n{more}")
    assert load(path, f"mtllib block.mtl\n{obj()}").parts[0].mesh.materials[0].color == color
