"""A file with many objects is parsed in parallel, and must give the same result as on one thread."""

import io

import numpy as np
import pytest

import morphpose as mp
from benchmarks.loading import write_ase
from morphpose import _core

KEYS = "*TM_ANIMATION { *CONTROL_POS_TRACK { *CONTROL_POS_SAMPLE 0 1 2 3 } }\n\t*MESH {"
LATE = '*GEOMOBJECT {\n\t*NODE_NAME "terrain30"'


@pytest.fixture(scope="module")
def text():
    file = io.StringIO()
    write_ase(file, meshes=40, side=9)
    return file.getvalue().replace("*MESH {", KEYS)


def outcome(text):
    try:
        tables = _core.parse_ase(text.encode())
    except mp.FormatError as error:
        return str(error)
    return {name: np.asarray(table).tobytes() for name, table in tables.items()}


@pytest.mark.parametrize(
    ("old", "new", "fails"),
    [
        ("\n", "\r\n", False),
        (LATE, "}\n" + LATE, False),
        (LATE, "*SCENE { *SCENE_FRAMESPEED 24 }\n" + LATE, False),
        (LATE, '*MATERIAL_LIST { *MATERIAL 0 { *MATERIAL_NAME "late" } }\n' + LATE, False),
        ("\t200\n", '\t200\n*GROUP "never closed" {\n', True),
        (LATE, LATE + " *MATERIAL_REF x", True),
    ],
    ids=["plain", "a note", "late settings", "late materials", "a group", "an error"],
)
def test_it_is_the_same_as_in_one_piece(text, monkeypatch, plainest, old, new, fails):
    changed = text.replace(old, new)
    with plainest():
        expected = outcome(changed)
    monkeypatch.setenv("MORPHPOSE_THREADS", "4")
    assert changed != text
    assert isinstance(expected, str) == fails
    assert outcome(changed) == expected
