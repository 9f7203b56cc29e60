import pytest
from numpy.testing import assert_allclose
from PIL import Image

import morphpose as mp
from tests.formats.facts import at_corners, face_materials
from tests.formats.gltf.builder import seen
from tests.formats.tga_files import tga

POINTS = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0.5 0.25\n"
FACE = "f 1/1 2/1 3/1\n"


def load(folder, statements, **libraries):
    for stem, text in libraries.items():
        (folder / f"{stem}.mtl").write_text(text, "utf-8")
    (folder / "my map.tga").write_bytes(tga([[(255, 0, 0)]]))
    (folder / "model.obj").write_text(POINTS + statements, "utf-8")
    return mp.load(folder / "model.obj")


def painted(folder, lines):
    return load(folder, f"mtllib lib.mtl\nusemtl paint\n{FACE}", lib=f"newmtl paint\n{lines}\n")


@pytest.mark.parametrize(
    ("lines", "color"),
    [
        ("", (0.8, 0.8, 0.8, 1)),
        ("\tKD 0,25 0,5 2 # bright", (0.25, 0.5, 1, 1)),
        ("Kd 0.5\nd 0.25", (0.5, 0.5, 0.5, 0.25)),
        ("Kd 1\nTr 0.25", (1, 1, 1, 0.75)),
        ("Kd 1\nd 1\nTr 0.5", (1, 1, 1, 1)),
        ("Kd 1\nTr 1", (1, 1, 1, 1)),
        ("Kd 1\nTf 0.25 0.25 0.25", (1, 1, 1, 0.25)),
        ("Kd 1\nTf 0 0 0", (1, 1, 1, 1)),
        ("Kd 0 0 0\nmap_Kd my map.tga", (1, 1, 1, 1)),
        ("Kd 0.6 0.6 0.6\nmap_Kd my map.tga", (1, 1, 1, 1)),
        ("Kd 0.5 0.25 0\nmap_Kd my map.tga", (1, 0.5, 0, 1)),
    ],
)
def test_colour_and_opacity(tmp_path, lines, color):
    assert face_materials(painted(tmp_path, lines))[0].color == color


@pytest.mark.parametrize(
    ("options", "uv", "wrap"),
    [
        ("", (0.5, 0.75), "repeat"),
        ("-bm 1.0 -blendu off -mm 0 1", (0.5, 0.75), "repeat"),
        ("-s 2 3 1 -o -0.25 0.5 0", (0.75, -0.25), "repeat"),
        ("-clamp on -s 4", (2, 0.75), "clamp"),
    ],
)
def test_options_come_before_the_name_of_a_map(tmp_path, options, uv, wrap):
    model = painted(tmp_path, f'map_Kd {options} "my map.tga"')
    texture = face_materials(model)[0].texture
    assert (texture.name, texture.wrap) == ("my map.tga", (wrap, wrap))
    assert_allclose(at_corners(model._asset.parts[0].uvs)[0, 0], uv)


def test_each_run_of_faces_has_its_material_and_its_scale(tmp_path):
    library = "newmtl Mat #1\nmap_Kd -s 2 1 my map.tga\nnewmtl é\nmap_Kd my map.tga\n"
    model = load(tmp_path, f"{FACE}usemtl é\n{FACE}usemtl Mat #1\n{FACE}mtllib lib.mtl\n", lib=library)
    assert [material.name for material in face_materials(model)] == ["", "é", "Mat #1"]
    assert at_corners(model._asset.parts[0].uvs)[:, 0, 0].tolist() == [0.5, 0.5, 1]


@pytest.mark.parametrize(
    "written", ["a.mtl b.mtl", "a.mtl\nmtllib b.mtl", "both of them.mtl", r"C:\x\BOTH OF THEM"]
)
def test_libraries_are_found_and_the_first_definition_wins(tmp_path, written):
    red, green = "newmtl red\nKd 1 0 0\n", "newmtl green\nKd 0 1 0\n"
    libraries = {"a": red, "b": green + "newmtl red\nKd 0\n", "both of them": red + green}
    model = load(tmp_path, f"mtllib {written}\nusemtl red\n{FACE}usemtl green\n{FACE}", **libraries)
    assert [material.color[:2] for material in face_materials(model)] == [(1, 0), (0, 1)]


def test_a_map_is_first_sought_beside_its_library(tmp_path):
    (tmp_path / "looks").mkdir()
    (tmp_path / "looks/my map.tga").write_bytes(tga([[(0, 255, 0)]]))
    library = {"looks/lib": "newmtl a\nmap_Kd my map.tga"}
    model = load(tmp_path, f"mtllib looks/lib.mtl\nusemtl a\n{FACE}", **library)
    assert face_materials(model)[0].texture.pixels.tolist() == [[[0, 255, 0, 255]]]


def test_without_uvs_a_map_is_not_drawn_but_is_still_sought(tmp_path):
    library = "newmtl a\nKd 1 0 0\nmap_Kd my map.tga\nnewmtl b\nmap_Kd gone.png"
    with pytest.warns(mp.MorphposeWarning, match="'gone.png' was not found"):
        a, b = face_materials(
            load(tmp_path, "mtllib lib.mtl\nusemtl a\nf 1 2 3\nusemtl b\nf 1 2 3", lib=library)
        )
    assert (a.texture, a.color, b.missing_texture) == (None, (1, 0, 0, 1), "gone.png")


def test_a_library_that_was_renamed_with_its_model_is_found(tmp_path):
    with pytest.warns(mp.MorphposeWarning, match="'old.mtl' was not found, so 'model.mtl' was read"):
        model = load(tmp_path, f"mtllib old.mtl\nusemtl a\n{FACE}", model="newmtl a\nKd 1 0 0")
    assert face_materials(model)[0].color == (1, 0, 0, 1)


@pytest.mark.parametrize(
    ("statements", "library", "warning"),
    [
        ("mtllib gone.mtl\nusemtl a", "", "material library 'gone.mtl' was not found"),
        ("mtllib lib.mtl\nusemtl b", "newmtl a", "no material library defines 'b'"),
        ("mtllib lib.mtl\nusemtl a", "newmtl a\n\nKd spectral x.rfl", "lib.mtl, line 3: 'Kd spectral x.rfl'"),
        ("mtllib lib.mtl\nusemtl a", "newmtl a\nKd 0 nan 0", "lib.mtl, line 2"),
        ("mtllib lib.mtl\nusemtl a", "newmtl a\nKd 0\nmap_Kd gone.png", "texture 'gone.png' was not found"),
    ],
)
def test_a_fault_gives_one_warning_and_a_grey_model(tmp_path, statements, library, warning):
    with pytest.warns(mp.MorphposeWarning, match=warning):
        model = load(tmp_path, f"{statements}\n{FACE}", lib=library)
    assert (len(model.warnings), face_materials(model)[0].color) == (1, (0.8, 0.8, 0.8, 1))


def test_a_tf_that_d_overrules_is_warned_of(tmp_path):
    with pytest.warns(mp.MorphposeWarning, match="the Tf of material 'paint' was left out"):
        assert seen(painted(tmp_path, "d 1\nTf 0.25"))[3] == 255


def test_ke_glows(tmp_path):
    assert seen(painted(tmp_path, "Kd 0 0 1\nKe 1 0 0")).tolist() == [255, 0, 255, 255]


@pytest.mark.parametrize(("model", "is_shaded"), [(0, False), (2, True)])
def test_illum_0_is_not_shaded(tmp_path, model, is_shaded):
    color = seen(painted(tmp_path, f"Kd 0.4\nillum {model}"), "flat")
    assert (color.tolist() != [102, 102, 102, 255]) == is_shaded


@pytest.mark.parametrize(("channel", "alpha"), [("r", 200), ("g", 100), ("b", 50), ("m", 150)])
def test_imfchan_picks_an_opacity_maps_channel(tmp_path, channel, alpha):
    Image.new("RGBA", (2, 2), (200, 100, 50, 150)).save(tmp_path / "mask.png")
    assert seen(painted(tmp_path, f"map_d -imfchan {channel} mask.png"))[3] == alpha
