"""A file that is cut off at any byte is an error, unless what is left is a whole file of its format."""

import os
import re

import numpy as np
import pytest

import morphpose as mp
from tests.formats.facts import copy_of_data
from tests.formats.fbx.builder import everything
from tests.formats.ply_files import binary_ply
from tests.formats.tga_files import examples

pytestmark = pytest.mark.filterwarnings("ignore::morphpose.MorphposeWarning")


def survivors(path, load):
    """Truncate the file at every length, and yield each prefix that still loads, with the result."""
    content = path.read_bytes()
    for size in reversed(range(len(content))):
        os.truncate(path, size)
        try:
            yield content[:size], load(path)
        except mp.FormatError as error:
            assert error.path == str(path)  # noqa: PT017 (some cuts do load)


def test_ase_loads_only_where_every_block_is_closed(tmp_path):
    path = copy_of_data(tmp_path) / "crane.ase"
    found = list(survivors(path, mp.load))
    assert {len(model.rig.names) for _, model in found} == {2, 3, 4}
    for kept, model in found:
        assert kept.count(b"{") == kept.count(b"}")
        assert kept.rstrip().endswith(b"}")
        assert len(model.rig.names) == kept.count(b"OBJECT")


def test_obj_keeps_every_statement_that_is_left(tmp_path):
    """OBJ has no end marker, so a cut after a whole statement can't be detected."""
    found = list(survivors(copy_of_data(tmp_path) / "house.obj", mp.load))
    assert found
    for kept, model in found:
        text = kept.decode().replace("\\\n", "").removesuffix("\\")
        corners = [len(face.split()) for face in re.findall(r"^f\b(.*)", text, re.MULTILINE)]
        vertices = [len(vertex.split()) for vertex in re.findall(r"^v\b(.*)", text, re.MULTILINE)]
        assert min(corners + vertices) >= 3
        assert (len(model.vertices()), len(model.faces)) == (len(vertices), sum(corners) - 2 * len(corners))


def test_a_material_library_never_costs_the_shape(tmp_path):
    library, whole = copy_of_data(tmp_path) / "house.mtl", mp.load(tmp_path / "house.obj")
    size = library.stat().st_size
    found = [model.vertices() for _, model in survivors(library, lambda _: mp.load(tmp_path / "house.obj"))]
    assert np.array_equal(found, [whole.vertices()] * size)


def test_tga_loads_only_with_all_of_its_pixels(tmp_path):
    for name, content, pixels in examples():
        (tmp_path / "a.tga").write_bytes(content)
        found = [image for _, image in survivors(tmp_path / "a.tga", mp.load_image)]
        assert len(found) == (495 + 26 if content.endswith(b"XFILE.\0") else 0), name
        assert all(np.array_equal(image, pixels) for image in found)


@pytest.mark.parametrize("form", ["as_binary", "as_text"])
def test_fbx_loads_only_when_it_is_whole(tmp_path, form):
    content = getattr(everything(), form)()
    (tmp_path / "a.fbx").write_bytes(content)
    assert [kept for kept, _ in survivors(tmp_path / "a.fbx", mp.load)] == [content.rstrip(b"\n")] * (
        form == "as_text"
    )


def test_bvh_keeps_its_whole_frames_and_says_that_some_are_missing(tmp_path):
    path = copy_of_data(tmp_path) / "arm.bvh"
    whole = mp.load(path)
    found = list(survivors(path, mp.load))
    assert found
    for kept, model in found:
        rows = [row for row in kept.splitlines()[23:] if len(row.split()) == 11]
        assert model.rest == whole.rest
        assert [clip.end for clip in model.clips.values()] == [0.04 * (len(rows) - 1)] * bool(rows)
        assert bool(model.warnings) == (len(rows) < 3)


def test_ply_loads_only_with_all_of_its_rows(tmp_path):
    (tmp_path / "a.ply").write_bytes(binary_ply())
    assert not list(survivors(tmp_path / "a.ply", mp.load))
    assert [kept[-9:] for kept, _ in survivors(copy_of_data(tmp_path) / "tile.ply", mp.load)] == [
        b"3 0 4 1 1"
    ]
