"""A file that is cut off at any byte is an error, unless what is left is a whole file of its format."""

import os
import re

import numpy as np
import pytest

import morphpose as mp
from tests.formats.facts import copy_of_data
from tests.formats.tga_files import examples

pytestmark = pytest.mark.filterwarnings("ignore::morphpose.MorphposeWarning")


def survivors(path, load):
    """Cuts the file shorter and shorter, and yields the bytes that still load, with the result."""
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
    """The format marks no end, so a cut after a whole statement can't be known."""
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
