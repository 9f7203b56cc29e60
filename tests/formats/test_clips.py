"""Clips from separate files, including CSV tables of morph weights."""

import shutil

import numpy as np
import pytest
from numpy.testing import assert_allclose

import morphpose as mp
from morphpose._cli.main import main
from tests.formats.facts import DATA
from tests.formats.gltf.builder import TRIANGLE, Gltf
from tests.formats.test_cases import CASES

TABLE = """Timecode,BlendShapeCount,EyeBlinkLeft,JawOpen
23:59:59:30.000,61,0.25,0
00:00:00:15.600,61,0.75,1.5e-1
"""


@pytest.fixture
def with_table(tmp_path):
    targets = dict.fromkeys(["blendShape1.jawOpen", "blendShape1.eyeBlink_L"], 2 * TRIANGLE)
    face = mp.export(mp.Model.from_arrays(TRIANGLE, [(0, 1, 2)], targets=targets), tmp_path / "face.glb")

    def load(text, encoding="utf-8"):
        (tmp_path / "take.csv").write_bytes(text.encode(encoding))
        return mp.load(face, clips=[tmp_path / "take.csv"]).clips["take"]

    return load


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (TABLE, "utf-8"),
        (TABLE.replace("\n", "\r\n"), "utf-8-sig"),
        (TABLE.replace(",", "\t").replace("\n", "\r"), "utf-16"),
        ("sep=;\n" + TABLE.replace(",", ";").replace(".", ",").replace("\n", ";\n;;;\n"), "utf-8"),
        ("Take 3, by day\n\n" + TABLE.upper().replace(",", ", ").replace("0.25", '"0,25"'), "utf-8"),
        ("time (s),jaw_open,eye_blink_left\n0,0,.25\n0.76,0.15,0.75", "utf-8"),
        (",JawOpen,Frame,EyeBlinkLeft\n0,0,0,0.25\n1,0.15,45.6,0.75\n", "utf-8"),
    ],
)
def test_tables_as_people_save_them(with_table, text, encoding):
    clip = with_table(text, encoding)
    assert (clip.start, clip.end) == (0, pytest.approx(0.76))
    assert_allclose(clip([0, 0.38, 0.76]).morphs, [(0, 0.25), (0.075, 0.5), (0.15, 0.75)])


def test_one_warning_lists_what_is_unmatched_on_both_sides(with_table):
    with pytest.warns(mp.MorphposeWarning, match="no morph: 'HeadYaw'; .* no column: 'blendShape1.jawOpen'$"):
        with_table(TABLE.replace("JawOpen", "HeadYaw"))


def test_a_column_of_remarks(with_table):
    with pytest.warns(mp.MorphposeWarning, match="no numbers, and were left out: 'ok'"):
        assert with_table(TABLE.replace("\n", ",ok\n"))(0).morphs.tolist() == [0, 0.25]


def test_rows_in_which_the_face_was_lost(with_table):
    with pytest.warns(mp.MorphposeWarning, match="1 row with no face, from line 4"):
        assert with_table(TABLE + "00:00:01:00.000,0\n").end == pytest.approx(0.76)


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("Timecode", "Moment", 1, "no header"),
        ("0.75", "#N/A", 3, "'EyeBlinkLeft' needs a finite number, not '#N/A'"),
        ("0.75", "0,75", 3, "has 5 cells, but the header has 4"),
        (",0.75", "", 3, "has 3 cells"),
        ("00:00:00:15", "23:59:58:15", 3, "earlier than"),
        ("EyeBlinkLeft,JawOpen", "a,b", None, "names no node or morph of the model"),
    ],
)
def test_a_fault_in_a_table_has_its_line(with_table, old, new, line, cause):
    with pytest.raises(mp.FormatError, match=cause) as caught:
        with_table(TABLE.replace(old, new))
    assert (caught.value.line, caught.value.path[-8:]) == (line, "take.csv")


def test_names_of_clips(tmp_path):
    body = mp.load(CASES / "body.glb", clips=CASES / "wave.glb")
    wave = body.clips["wave"]
    both = mp.export(body, tmp_path / "both.glb", clips={"a": wave, "b": wave})
    assert list(mp.load(both, clips=[both, CASES / "wave.glb"]).clips) == ["a.1", "b.1", "a", "b", "wave"]
    assert list(mp.load(CASES / "body.glb", clips={"hi": CASES / "wave.glb", "x": both}).clips) == [
        "hi",
        "x.a",
        "x.b",
    ]


def test_nodes_that_are_only_names_leave_the_bones_their_lengths(tmp_path):
    file = Gltf()
    file.node.update(name="arm", translation=[0, 0, 5])
    file.load(tmp_path)
    model = mp.load(next(tmp_path.iterdir()), clips=[CASES / "wave.glb"])
    assert_allclose(model.vertices(model.clips["wave"](1))[1], (0, 1, 5), atol=1e-6)


@pytest.mark.parametrize(
    ("path", "cause"), [(CASES / "body.glb", "has no animation"), (DATA / "arm.bvh", "retarget")]
)
def test_a_file_that_gives_the_model_nothing(path, cause):
    with pytest.raises(mp.FormatError, match=cause):
        mp.load(CASES / "body.glb", clips=[path])


def test_clips_are_saved_in_a_project_and_follow_their_model(tmp_path):
    (tmp_path / "art").mkdir()
    body, wave = (shutil.copy(CASES / name, tmp_path / "art") for name in ("body.glb", "wave.glb"))
    model = mp.load(body, clips={"hello": wave})
    mp.save_project(mp.PoseSpace(model), tmp_path / "a.json")
    (tmp_path / "art").rename(tmp_path / "moved")
    again = mp.load_project(tmp_path / "a.json", model=tmp_path / "moved/body.glb").model
    assert again.clips["hello"](0.3) == model.clips["hello"](0.3)


def test_the_command_line(tmp_path):
    words = [str(CASES / "body.glb"), "--clips", f"hi={CASES / 'wave.glb'}", "-o"]
    assert main(["export", *words, str(tmp_path / "a.glb")]) == 0
    assert list(mp.load(tmp_path / "a.glb").clips) == ["hi"]
    assert main(["record", *words, str(tmp_path / "a.png"), "--size=16x16", "--fps=2"]) == 0
    assert not np.array_equal(*map(mp.load_image, tmp_path.glob("*.png")))
