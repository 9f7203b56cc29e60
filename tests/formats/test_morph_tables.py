"""A CSV of morph weights: its time column, and the columns that turn joints."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

import morphpose as mp
from morphpose import _core
from morphpose._formats.common.source import Source
from morphpose._formats.morph_table import read


@pytest.fixture
def table(tmp_path):
    def load(header, rows):
        (tmp_path / "take.csv").write_text("\n".join([header, *rows]))
        asset = read(Source(tmp_path / "take.csv"))
        return asset.rest.rig.morph_names, asset.clips["take"]

    return load


def timecode(frame, rate):
    seconds, frames = divmod(frame, rate)
    return f"{seconds // 3600 % 24:02}:{seconds // 60 % 60:02}:{seconds % 60:02}:{frames:02}.000"


@pytest.mark.parametrize("rate", [24, 25, 30, 48, 50, 60, 120])
@pytest.mark.parametrize(("step", "dropped"), [(1, 0), (1, 0.2), (2, 0)])
def test_the_rate_of_timecodes_is_found(table, rng, rate, step, dropped):
    frames = np.arange(0, 6 * rate, step)
    frames = frames[(rng.random(len(frames)) >= dropped) | (frames == 0)]
    first = 86_398 * rate + 7  # it passes midnight
    _, clip = table("Timecode,jaw", [f"{timecode(first + frame, rate)},{frame / rate}" for frame in frames])
    assert_allclose(clip(frames / rate).morphs[:, 0], frames / rate, atol=1e-9)


@pytest.mark.parametrize("header", ["Timestamp", "time", "Time (ms)"])
@pytest.mark.parametrize("per_second", [1000, 10**6, 10**9])
def test_times_since_1970_start_at_0(table, header, per_second):
    _, clip = table(f"{header},jaw", [f"{(1_700_000_000 + second) * per_second},0" for second in range(4)])
    assert (clip.start, clip.end) == (0, pytest.approx(3))


def test_seconds_since_1970_and_since_the_start(table):
    assert table("Time,jaw", ["1700000000.5,0", "1700000003.5,1"])[1].end == 3
    assert table("Time,jaw", ["2.5,0", "3.5,1"])[1].start == 2.5


@pytest.mark.parametrize(
    ("header", "morphs", "end"),
    [
        ("Frame,T,aa", ("T", "aa"), 1),
        ("Frame,aa,t", ("aa", "t"), 1),
        ("Time,t,T", ("t", "T"), 60),
        ("Time,t1,t2", ("t1", "t2"), 60),
        ("t,T,aa", ("T", "aa"), 60),
        ("T,aa,oh", ("aa", "oh"), 60),
        ("Frame,t,aa", ("aa",), 0.5),
    ],
)
def test_t_is_the_time_only_for_want_of_a_better(table, header, morphs, end):
    names, clip = table(header, ["0,0,0", "60,0.5,1"])
    assert (names, clip.end) == (morphs, end)


def test_visemes_alone_have_no_time(table):
    with pytest.raises(mp.FormatError, match="no header"):
        table("aa,T,oh", ["0,0,0", "0,1,0"])


def test_a_table_past_the_limit_is_refused_before_its_rows_are_read(table, monkeypatch):
    monkeypatch.setattr(_core, "MAX_ANIMATION_VALUES", 100)
    with pytest.raises(mp.LimitError, match="102 animation values"):
        table("Time,a,b", ["not,a,row"] * 51)
    assert table("Time,a,b", ["0,0,0"] * 50)[0] == ("a", "b")


def face_rig(folder, rng, eyes_have_morphs=False):
    """A Z-up head on joints with random axes, and a triangle on the left eye."""
    rig = mp.Rig(["Neck", "Head", "LeftEye", "RightEye"], [-1, 0, 1, 1])
    rest = mp.Pose(rig, rng.normal(size=(4, 3)), Rotation.random(4, rng).as_quat())
    targets = {"eyeLookUpLeft": np.eye(3) + eyes_have_morphs * 0.1}
    skin = np.full((3, 1), 2), np.ones((3, 1))
    model = mp.Model.from_arrays(np.eye(3), [(0, 1, 2)], targets=targets, rest=rest, up="z", skin=skin)
    return mp.export(model, folder / "head.npz")


def turns_of(model, time):
    now, rest = (model.transforms(pose)[:, :3, :3] for pose in (model.clips["take"](time), model.rest))
    return now @ rest.swapaxes(1, 2)


@pytest.mark.parametrize("eyes_have_morphs", [False, True])
def test_live_links_turns_drive_the_head_and_eyes_that_morphs_do_not_turn(tmp_path, rng, eyes_have_morphs):
    rows = [
        "0,0,0.5,0,0,0,0,0",
        "1,0,0,0.5,0,0,0,0",
        "2,0,0,0,0.5,0,0,0",
        "3,0,0,0,0,0.5,0,0.5",
        "4,0,0,0,0,0,0.5,0",
    ]
    header = "Time,EyeLookUpLeft,HeadYaw,HeadPitch,HeadRoll,LeftEyeYaw,LeftEyePitch,RightEyeYaw"
    (tmp_path / "take.csv").write_text("\n".join([header, *rows]))
    model = mp.load(face_rig(tmp_path, rng, eyes_have_morphs), clips=[tmp_path / "take.csv"])
    left, front, up, sine = *np.array([(1, 0, 0), (0, -1, 0), (0, 0, 1)]), pytest.approx(np.sin(0.5))
    assert turns_of(model, 0)[1] @ front @ left == sine
    assert turns_of(model, 1)[1] @ front @ up == sine
    assert turns_of(model, 2)[1] @ left @ up == sine
    assert turns_of(model, 3)[3] @ front @ -left == sine
    eye = pytest.approx(0, abs=1e-9) if eyes_have_morphs else sine
    assert (turns_of(model, 3)[2] @ front @ -left, turns_of(model, 4)[2] @ front @ -up) == (eye, eye)


def test_a_real_takes_eyes_turn_the_way_that_its_morphs_look(tmp_path, rng, corpus):
    path = corpus / "characters/face/take.csv"
    with pytest.warns(mp.MorphposeWarning, match="match no morph"):
        model = mp.load(face_rig(tmp_path, rng), clips=[path])
    table = read(Source(path))
    times = table.clips["take"].times()[::10]
    weights = dict(zip(table.rest.rig.morph_names, table.clips["take"](times).morphs.T, strict=True))
    left, _, up = np.transpose([turns_of(model, time)[2] @ (0, -1, 0) for time in times])
    assert np.corrcoef(left, weights["EyeLookOutLeft"] - weights["EyeLookInLeft"])[0, 1] > 0.99
    assert np.corrcoef(up, weights["EyeLookUpLeft"] - weights["EyeLookDownLeft"])[0, 1] > 0.99
