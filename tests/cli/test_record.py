"""morphpose record and morphpose demo."""

import numpy as np
import pytest

import morphpose as mp
from morphpose._cli.main import main
from morphpose._cli.video import there_and_back
from tests.video.videos import decoded

PYRAMID, CUBE = (str(mp.samples.path(name)) for name in ("pyramid.dae", "cube.dae"))


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    """A project with two takes, and a model with the same two as clips."""
    monkeypatch.chdir(tmp_path)
    model = mp.samples.pyramid()
    space = mp.PoseSpace(model)
    space.add((0, 0), model.rest)
    space.add((1, 0), model.rest.morph(cube=1))
    mp.save_project(space, "silent.json")
    space.takes = {name: mp.Take([(0, 0), (1, 0)], [0, end]) for name, end in (("short", 0.5), ("long", 1.5))}
    mp.save_project(space, "project.json")
    mp.export(space, "clips.glb")


def frames_of(tmp_path, *words):
    assert main([*words, "--size=64x48", "--fps=4", "-o", "out.gif"]) == 0
    return decoded(tmp_path / "out.gif")


@pytest.mark.parametrize("sample", [[], ["fish"], ["pyramid"]])
def test_each_demo_moves_for_at_least_four_seconds(tmp_path, capsys, sample):
    assert main(["demo", *sample, "--size=96x64", "--fps=3"]) == 0
    frames = decoded(tmp_path / "demo.mp4").astype(int)
    assert len(frames) >= 12
    assert abs(frames - frames[0]).mean() > 1
    assert capsys.readouterr().out == f"wrote demo.mp4: {len(frames)} frames\n"


@pytest.mark.parametrize(
    ("words", "count"),
    [
        (["project.json", "--take", "long", "--overlay"], 8),
        (["project.json", "--morph", "cube"], 12),
        (["clips.glb", "--clip", "short"], 4),
        (["clips.glb", "--clip", "1"], 8),
        (["clips.glb", "--morph", "cube", "--morph", "0", "--dwell", "0"], 16),
        ([PYRAMID, "--target", CUBE], 12),
    ],
)
def test_choosing_what_to_play(tmp_path, words, count):
    assert len(frames_of(tmp_path, "record", *words)) == count


@pytest.mark.filterwarnings("default::morphpose.MorphposeWarning")
@pytest.mark.parametrize("file", ["project.json", "clips.glb"])
def test_among_several_the_first_is_played_and_the_others_named(tmp_path, capsys, file):
    assert len(frames_of(tmp_path, "record", file)) == 4
    assert "chooses among 'short', 'long'" in capsys.readouterr().err


def test_another_scheme(tmp_path):
    frames = frames_of(tmp_path, "record", "project.json", "--take=long", "--scheme=nearest")
    assert len(np.unique(frames, axis=0)) == 2


def test_base_to_target_and_back_dwells_at_each_end(tmp_path):
    words = [PYRAMID, "--target", f"box={CUBE}", "--dwell=0.5", "--seconds=0.5", "--easing=linear"]
    base, *_ = frames = frames_of(tmp_path, "record", *words)
    looks = [[(frame == other).all() for other in frames].index(True) for frame in frames]
    assert looks == [0, 0, 0, 3, 4, 4, 4, 3]
    assert (frames[4] != 255).sum() > 1.5 * (base != 255).sum()


def test_morphs_take_turns():
    clip = there_and_back(mp.samples.fish(), ["wave", "bend"], dwell=1, seconds=2)
    assert clip([0.5, 2, 3.5, 6.5, 9.5, 12]).morphs.tolist() == [
        [0, 0],
        [0, 0.5],
        [0, 1],
        [0, 0],
        [1, 0],
        [0, 0],
    ]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([PYRAMID, "--dwell", "1"], "no morphs to play"),
        ([PYRAMID, "--clip=0"], "no clip at index 0"),
        ([PYRAMID, "--overlay"], "need a project"),
        (["silent.json"], "no take to play"),
        (["project.json", "--take=lung"], "did you mean 'long'"),
        (["project.json", "--take=long", "--dwell=1"], "a video plays one thing"),
        (["clips.glb", "--seconds=0"], "--seconds must be more than 0"),
        (["clips.glb", "--dwell=nan"], "--dwell must be 0 or more"),
        (["clips.glb", "--clip=0", "--fps=-1"], "fps must be"),
        pytest.param(["missing.ase"], "missing.ase: No such file", marks=pytest.mark.linux),
    ],
)
def test_unusable_input_is_one_line(tmp_path, capsys, words, message):
    assert main(["record", *words, "-o", "out.mp4"]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert not (tmp_path / "out.mp4").exists()
