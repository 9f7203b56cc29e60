import numpy as np
import pytest
from numpy.testing import assert_allclose

import morphpose as mp
from tests.formats.facts import DATA, area_vectors, at_corners, everything
from tests.formats.gltf.builder import PIXELS, png
from tests.formats.ply_files import CORNERS, NAMES, binary_ply

TILE = (DATA / "tile.ply").read_text("utf-8")


def loaded(tmp_path, content, **options):
    (tmp_path / "a.ply").write_bytes(content.encode() if isinstance(content, str) else content)
    return mp.load(tmp_path / "a.ply", **options)


def test_text_with_colours_and_properties_that_we_do_not_know():
    model = mp.load(DATA / "tile.ply")
    assert model.vertices().tolist() == [*map(list, CORNERS), [0.5, 0, 1.25]]
    assert area_vectors(model.vertices(), model.faces[:2]).tolist() == [[0, 0, 0.5]] * 2
    assert_allclose(model._asset.parts[0].colors.values[[1, 3]], [(0, 1, 0, 1), (0.2, 0.2, 0.2, 1)])


@pytest.mark.parametrize(
    "content",
    [
        TILE.replace("\n", "\r\n").encode("utf-8-sig"),
        TILE.encode("utf-16"),
        TILE.replace("\n", " \n\n").replace(".", ","),
    ],
)
def test_files_as_people_save_them(tmp_path, content):
    assert everything(loaded(tmp_path, content)) == everything(mp.load(DATA / "tile.ply"))


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("order", "<>")
def test_binary_of_every_type(tmp_path, order, end):
    for kind in NAMES:
        model = loaded(tmp_path, binary_ply(order, kind, kind, end=end))
        assert (model.vertices().tolist(), len(model.faces)) == (list(map(list, CORNERS)), 2)


def test_strips(tmp_path):
    model = loaded(tmp_path, binary_ply(faces=[(0, 1, 2, 3, -1, 3, 1, 0)], element="tristrips"))
    assert model.faces.tolist() == [[0, 1, 2], [2, 1, 3], [3, 1, 0]]


def test_a_texture_with_uvs_at_the_corners(tmp_path):
    (tmp_path / "my scan.png").write_bytes(png())
    text = TILE.replace("made for these tests", "TextureFile my scan.png").replace(
        "float quality", "list uchar float texcoord"
    )
    asset = loaded(
        tmp_path, text.replace("3 0.5\n", "3 0\n").replace("4 1 1\n", "4 1 6 0 0 1 0 1 0.25\n")
    )._asset
    assert np.array_equal(asset.materials[0].texture.pixels, PIXELS)
    assert at_corners(asset.parts[0].uvs)[2].tolist() == [[0, 1], [1, 1], [1, 0.75]]


def test_scans_with_no_faces_are_targets_but_not_models(tmp_path):
    (tmp_path / "frame1.ply").write_bytes(binary_ply(vertices=np.multiply(CORNERS, 3), faces=[]))
    model = loaded(tmp_path, binary_ply(), targets=[tmp_path / "frame1.ply"])
    assert_allclose(model.vertices(model.rest.morph(frame1=0.5)), np.multiply(CORNERS, 2))
    with pytest.raises(mp.FormatError, match="no triangles"):
        mp.load(tmp_path / "frame1.ply")


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("ply\n", "obj\n", 1, "start with ply"),
        ("ascii", "morse", 2, "not 'morse'"),
        ("float y", "real y", 6, "not 'real'"),
        ("float y", "float w", 17, "no x, y and z"),
        ("1 1 0 0 51 51 51", "1 1 0 0 51 51", 21, "another number"),
        ("1 1 0 0 51 51 51", "1 1 0 0 51 51 51 51", 21, "more numbers"),
        ("3 0 4 1", "3 0 5 1", 24, "vertex index 5, but the file has 5"),
        ("face 2", "face 3", 25, "cut off"),
    ],
)
def test_a_fault_has_its_line(tmp_path, old, new, line, cause):
    with pytest.raises(mp.FormatError, match=cause) as caught:
        loaded(tmp_path, TILE.replace(old, new))
    assert caught.value.line == line


def test_a_fault_in_binary_has_the_offset_of_its_row(tmp_path):
    content = binary_ply(faces=[(0, 1, 9)])
    with pytest.raises(mp.FormatError, match="vertex index 9") as caught:
        loaded(tmp_path, content)
    assert caught.value.offset == len(content) - 13
