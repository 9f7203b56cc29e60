import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

import morphpose as mp
from tests.formats.facts import DATA

ARM = (DATA / "arm.bvh").read_text("utf-8")


def loaded(tmp_path, text, encoding="utf-8"):
    (tmp_path / "arm.bvh").write_bytes(text.encode(encoding))
    return mp.load(tmp_path / "arm.bvh")


def facts(model):
    clip = model.clips["arm"]
    return model.rig, model.rest, clip.end, clip([0, 0.04, 0.08])


def test_the_rest_pose_is_the_offsets():
    model = mp.load(DATA / "arm.bvh")
    assert (model.rig.names, model.rig.parents.tolist()) == (
        ("Upper arm", "Hand", "Hand.end", "Ball"),
        [-1, 0, 1, -1],
    )
    assert model.positions().tolist() == [[1.5, 0, 0], [1.5, 2, 0], [1.5, 2.5, 0.25], [0, 0, 3]]
    assert (model.vertices().shape, model.up, model.meters_per_unit, model.warnings) == ((0, 3), "y", 1, ())


def test_channels_compose_in_their_own_order_and_positions_replace_offsets():
    model = mp.load(DATA / "arm.bvh")
    upper, hand = (
        Rotation.from_euler("ZXY", [10, 20.5, 30], degrees=True),
        Rotation.from_euler("YXZ", [-40, 50, 60], degrees=True),
    )
    wrist = upper.apply((0, 2, 0.75)) + np.array([1.5, 2.5, -3.5])
    expected = [(1.5, 2.5, -3.5), wrist, wrist + (upper * hand).apply((0, 0.5, 0.25)), (0, 4, 3)]
    assert_allclose(model.positions(model.clips["arm"](0.04)), expected)


def spreadsheet(text):
    head, _, rows = text.partition("0.04\n")
    return (head + "0.04\n").replace("\t", ";").replace("\n", ";;\n").replace(".", ",") + rows.replace(
        " ", ";"
    ).replace(".", ",")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (ARM.replace("\n", "\r\n"), "utf-8-sig"),
        (ARM.replace("\n", "\r"), "utf-16"),
        (ARM.replace("\n", " \n\n").rstrip(), "utf-8"),
        (ARM.replace("\n{", " {").replace("End Site", "End site").replace("OFFSET", "Offset"), "utf-8"),
        (ARM.replace("Frames:", "Frames :\t").replace(" 0.75 ", "\n7.5e-1\t"), "utf-8"),
        (spreadsheet(ARM) + ";;;\n", "utf-8"),
    ],
)
def test_files_as_people_save_them(tmp_path, text, encoding):
    assert facts(loaded(tmp_path, text, encoding)) == facts(mp.load(DATA / "arm.bvh"))


@pytest.mark.parametrize("declared", [2, 7])
def test_every_row_counts_whatever_frames_says(tmp_path, declared):
    with pytest.warns(mp.MorphposeWarning, match=f"line 22: Frames: says {declared}, but the file has 3"):
        assert loaded(tmp_path, ARM.replace("Frames: 3", f"Frames: {declared}")).clips["arm"].end == 0.08


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("HIERARCHY", "solid", 1, "start with HIERARCHY"),
        ("4 Yrotation", "4 Wrotation", 9, "not 'Wrotation'"),
        ("0 2 0", "0 nan 0", 8, "OFFSET needs a finite number"),
        ("\t}\n}\nROOT", "\t}\nROOT", 15, "closing }"),
        ("0.04", "0", 23, "more than 0"),
        (" 50 60", " 50", 25, "fewer numbers than the joints' 11"),
        (" 50 60", " 50 60 70", 25, "more numbers"),
        (" 50 60", " 50 6o", 25, "not '6o'"),
    ],
)
def test_a_fault_has_its_line(tmp_path, old, new, line, cause):
    with pytest.raises(mp.FormatError, match=cause) as caught:
        loaded(tmp_path, ARM.replace(old, new))
    assert caught.value.line == line
