import re

import numpy as np
import pytest

import morphpose as mp
from tests.formats.ase.builder import TRIANGLE, block, load, load_text, mesh, node
from tests.formats.facts import DATA, copy_of_data, everything

CRANE = (DATA / "crane.ase").read_text("utf-8")


@pytest.fixture
def folder(tmp_path):
    return copy_of_data(tmp_path)


def line_of(piece):
    return CRANE[: CRANE.index(piece)].count("\n") + 1


@pytest.mark.parametrize(
    "change",
    [
        pytest.param(lambda text: re.sub(r"\s+", " ", text), id="one line"),
        pytest.param(lambda text: re.sub(r"\s+(?=[-\d{])", "\n", text), id="a word a line"),
        pytest.param(lambda text: re.sub(r"(?<=\d)\.(?=[\d#])", ",", text), id="decimal commas"),
        pytest.param(lambda text: re.sub(r" AB: \d BC: \d CA: \d", "", text), id="no edge flags"),
        pytest.param(lambda text: re.sub(r"([ABC]): +", r"\1:", text), id="tight labels"),
        pytest.param(lambda text: re.sub(r"\s*([{}])\s*", r"\1", text), id="tight braces"),
        pytest.param(lambda text: text.split("\n", 2)[2], id="no header"),
        pytest.param(lambda text: text.replace("\n", " // a } note\n"), id="comments"),
        pytest.param(lambda text: text.replace("{\n", '{\n*NEW 1 "}" { *MESH { } }\n'), id="unknown blocks"),
        pytest.param(lambda text: text.replace("-1.#IND", "-1.#IND *NEW"), id="no comment in a NaN"),
        pytest.param(lambda text: text + "\x1a\0\0", id="padding"),
    ],
)
def test_layout_does_not_matter(folder, change):
    assert change(CRANE) != CRANE
    assert everything(load_text(folder, change(CRANE))) == everything(load_text(folder, CRANE))


def test_a_mesh_is_all_that_a_file_needs(tmp_path):
    model = load_text(tmp_path, block("GEOMOBJECT", mesh()))
    assert np.array_equal(model.vertices(), TRIANGLE)
    assert (model.up, model.rig.names, dict(model.clips)) == ("z", ("node.0",), {})


@pytest.mark.parametrize("name", ["a { b", "*MESH }", 'the "big" one', "Box #1", "C:\\", "// no", " "])
def test_a_name_may_hold_anything(tmp_path, name):
    assert load(tmp_path, node(name, mesh())).rig.names == (name,)


def test_any_missing_closing_brace_is_an_error_that_names_a_block_and_its_line(folder):
    lines = CRANE.splitlines()
    for brace in re.finditer("}", CRANE):
        with pytest.raises(mp.FormatError, match="has no closing }") as caught:
            load_text(folder, CRANE[: brace.start()] + CRANE[brace.end() :])
        keyword, line = re.match(r"(\*\w+), which opens on line (\d+)", caught.value.cause).groups()
        assert lines[int(line) - 1].split()[0] == keyword
        assert int(line) <= CRANE[: brace.start()].count("\n")


def test_any_missing_opening_brace_is_an_error(folder):
    for brace in re.finditer("{", CRANE):
        with pytest.raises(mp.FormatError, match=r"scene\.ase, line \d+"):
            load_text(folder, CRANE[: brace.start()] + CRANE[brace.end() :])


def test_an_unknown_block_that_never_closes_is_named(tmp_path):
    with pytest.raises(mp.FormatError, match=r"\*SOUND, which opens on line 2, has no closing"):
        load(tmp_path, '*SOUND "x" {', node("box", mesh()))


def test_an_extra_brace_at_the_end_only_warns(folder):
    with pytest.warns(mp.MorphposeWarning, match=f"line {CRANE.count(chr(10)) + 1}: a }} closes no block"):
        assert len(load_text(folder, CRANE + "}").faces) == 3


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("right", "wrong", "cause"),
    [
        ("*MESH_VERTEX 1\t3.5000", "*MESH_VERTEX 1\t3.5x", r"\*MESH_VERTEX needs another number, not '3.5x'"),
        ("*MESH_VERTEX 1\t3.5000", "*MESH_VERTEX 1", "needs another number, but the line ends"),
        ("*MESH_VERTEX 1\t3.5000", "*MESH_VERTEX 0 1", r"\*MESH_VERTEX 0 is given twice"),
        ("*MESH_VERTEX 1\t3.5000", "*MESH_VERTEX 40000000 1", "the file can't hold so many"),
        ("B: 1 C: 2 AB", "B: 4 C: 2 AB", "vertex index 4, but the mesh has 4 vertices"),
        ("B: 1 C: 2 AB", "B: 4294967297 C: 2 AB", "vertex index 4294967297"),
        ("B: 1 C: 2 AB", "B: -1 C: 2 AB", "negative number -1"),
        ("B: 1 C: 2 AB", "B: 1.5 C: 2 AB", "needs a whole number, not '1.5'"),
        ("*MESH_SMOOTHING 1,3", "*MESH_SMOOTHING on", "needs whole numbers, not 'on'"),
        ("*TM_ROW1 -1.0000", "*TM_ROW1 1.#QNAN", r"\*TM_ROW1 holds NaN or infinity"),
        ("4800\t2.0 0.0 1.0", "4800\t2.0 inf 1.0", "POS_KEY holds NaN or infinity"),
    ],
)
def test_an_error_has_its_file_line_and_cause(folder, right, wrong, cause, line_end):
    (folder / "bad.ase").write_bytes(CRANE.replace(right, wrong).replace("\n", line_end).encode())
    with pytest.raises(mp.FormatError, match=cause) as caught:
        mp.load(folder / "bad.ase")
    assert (caught.value.path, caught.value.line) == (str(folder / "bad.ase"), line_of(right))


@pytest.mark.parametrize(
    ("right", "wrong", "cause"),
    [
        ("*MESH_NUMVERTEX 4", "*MESH_NUMVERTEX 40000000", "should have 40000000 vertices, but lists 4"),
        ("*MESH_NUMFACES 2", "*MESH_NUMFACES 3", "should have 3 faces, but lists 2"),
        ("*MESH_FACE 1:", "*MESH_FACE 2:", "should have 3 faces, but lists 2"),
        ("FRAMESPEED 25", "FRAMESPEED 0", "give 0 ticks a second"),
    ],
)
def test_counts_must_add_up(folder, right, wrong, cause):
    with pytest.raises(mp.FormatError, match=cause):
        load_text(folder, CRANE.replace(right, wrong))


@pytest.mark.parametrize(
    ("unsupported", "warning"),
    [
        (node("path", block("SHAPE_LINE 0"), kind="SHAPEOBJECT"), "SHAPEOBJECT"),
        (node("ghost", block("NODE_VISIBILITY_TRACK")), "animated visibility"),
        (node("limb", mesh(TRIANGLE, [(0, 1, 2)], block("MESH_WEIGHTS"))), "skin weights"),
    ],
)
def test_what_is_left_out_is_named(tmp_path, unsupported, warning):
    with pytest.warns(mp.MorphposeWarning, match=warning):
        assert len(load(tmp_path, node("box", mesh()), unsupported).rig.names) == 2


def test_a_file_of_another_kind_is_refused(tmp_path):
    with pytest.raises(mp.FormatError, match="not a 3ds Max ASCII scene"):
        load_text(tmp_path, "v 0 0 0\n")
    with pytest.raises(mp.FormatError, match="offset 4: a zero byte: the file is binary"):
        load_text(tmp_path, "ASEF\0\1\0\0swatches")
    with pytest.raises(mp.FormatError, match=r"no triangles \(it holds 0 vertices, 1 node"):
        load(tmp_path, node("dummy", kind="HELPEROBJECT"))
