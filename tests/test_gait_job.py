"""A space with clips as keys and with pins, through every feature that takes a space."""

import json
import zipfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pytest

import morphpose as mp
from morphpose._cli.main import main
from morphpose.testing import assert_poses_close
from tests.editor.driving import User
from tests.export.test_glb import document

POINTS, PHASES = np.random.default_rng(0).random((20, 2)), np.linspace(0, 1, 20)


def gait(model=None):
    panda = model or mp.samples.character()
    space = mp.PoseSpace(panda, "barycentric")
    space.add((0, 0), panda.rest.rotate("head", z=20), "idle")
    space.add((1, 0), panda.clips.get("stroll") or mp.samples.walk(), "walk")
    space.add((0, 1), mp.motion.mirror(panda, mp.samples.run()).looped(), "run", phase=0.5)
    space.pins = ["left_foot", "right_foot"]
    space.takes["trip"] = mp.Take([(0, 0), (1, 0), (0, 1)], [0, 1, 2])
    return space


@pytest.fixture
def project(tmp_path):
    path = mp.export(mp.samples.character(), tmp_path / "panda.glb", clips={"stroll": mp.samples.walk()})
    mp.save_project(gait(mp.load(path)), tmp_path / "gait.json")
    return tmp_path / "gait.json"


def test_a_project_names_the_models_clips_and_holds_the_others(project):
    saved, opened = json.loads(project.read_text("utf-8")), mp.load_project(project)
    assert [key.get("clip") for key in saved["keys"]] == [None, "stroll", 0]
    assert opened.pins == ("left_foot", "right_foot")
    assert opened(POINTS, PHASES) == gait(opened.model)(POINTS, PHASES)
    before = project.read_bytes()
    mp.save_project(opened, project)
    assert project.read_bytes() == before


def test_tools_results_are_saved_exactly_and_a_formula_is_baked(tmp_path):
    panda, walk = mp.samples.character(), mp.samples.walk()
    trip = mp.motion.travel(panda, walk)
    long = walk
    for _ in range(70):
        long = long.then(walk.trim(0, 0.1))
    clips = [
        trip,
        mp.motion.mirror(panda, mp.motion.in_place(panda, trip)),
        long,
        mp.Clip(lambda t: walk(t * t), 0, 0.9),
    ]
    for clip, degrees in zip(clips, (0, 0, 1e-6, 0.03), strict=True):
        space = mp.PoseSpace(panda)
        space.add(0, clip)
        mp.save_project(space, tmp_path / "a.json")
        found = mp.load_project(tmp_path / "a.json")(0, PHASES)
        assert_poses_close(found, space(0, PHASES), degrees=degrees, atol=degrees)


def test_saved_clips_apply_by_name_to_a_changed_model(project):
    model = mp.load_project(project).model
    other = mp.edit.add_targets(model, {"wide": model.vertices() * 2})
    found = mp.load_project(project, model=other)(POINTS, PHASES)
    np.testing.assert_allclose(
        other.positions(found), model.positions(gait(model)(POINTS, PHASES)), atol=1e-6
    )


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"stroll"', '"strol"', r"keys\[1\]: no clip named 'strol'; did you mean 'stroll'"),
        ('"clip": 0', '"clip": 7', r"keys\[2\]: there is no saved clip 7"),
        ('"left_foot"', '"hips"', "pins: no limb"),
        (".clips.zip", ".gone.zip", "clips.path"),
    ],
)
def test_a_damaged_project_names_the_location(project, old, new, words):
    project.write_text(project.read_text("utf-8").replace(old, new))
    with pytest.raises(mp.FormatError, match=words):
        mp.load_project(project)


@pytest.mark.filterwarnings("ignore::morphpose.MorphposeWarning")
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"looped"', '"lopped"'),
        ('"end": 0.5', '"end": 0.0'),
        ('"end": 0.5}]', '"end": 1e300}]'),
        ('"version": 3', '"version": 1'),
    ],
)
def test_damaged_clips_are_refused(project, old, new):
    (path,) = project.parent.glob("*.clips.zip")
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    members["clips.json"] = members["clips.json"].replace(old.encode(), new.encode())
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    with pytest.raises(mp.FormatError, match=r"clips\.zip"):
        mp.load_project(project)


def test_a_glb_has_the_pad_its_clips_and_the_take(project):
    space = mp.load_project(project)
    path = mp.export(space, project.with_suffix(".glb"))
    pad = document(path)["extras"]["morphpose"]["pad"]
    assert (pad["scheme"]["kind"], pad["pins"]) == ("Barycentric", ["left_foot", "right_foot"])
    assert list(pad["keys"][0]["nodes"]) == ["head"]
    assert pad["keys"][2] == {"name": "run", "point": [0, 1], "animation": "run", "period": 0.5, "phase": 0.5}
    model, times = mp.load(path), np.linspace(0, 2.5, 40)
    assert list(model.clips) == ["trip", "stroll", "run"]
    np.testing.assert_allclose(
        model.vertices(model.clips["trip"](times)),
        space.model.vertices(space.animate("trip")(times)),
        atol=0.1,
    )
    assert "extras" not in document(mp.export(model, path))  # a model alone has no pad


def test_an_npz_numbers_the_keys_clips(tmp_path):
    with np.load(mp.export(gait(), tmp_path / "a.npz")) as arrays:
        assert arrays["clip_names"][arrays["key_clips"][1:]].tolist() == ["walk", "run"]
        assert (arrays["key_clips"][0], arrays["key_phases"].tolist()) == (-1, [0, 0, 0.5])
        assert arrays["pins"].tolist() == ["left_foot", "right_foot"]


def test_the_editor_plays_clips_under_the_pointer_and_does_not_pose_them():
    space = gait()
    user = User(space)
    marker = user.marker("walk")
    user.move(marker)
    assert user.frame.redraw_in == 0
    user.wait(0.3)
    assert_poses_close(user.frame.pose, mp.samples.walk()(0.3))
    before = space(POINTS, PHASES)
    user.click(marker)
    user.drag((400, 300), (450, 330))
    assert user.reads("walk is a clip")
    assert space(POINTS, PHASES) == before


def test_check_finds_a_cycle_that_jumps():
    space = gait()
    assert mp.check(space, fail_on="warning").ok
    space.add((1, 0), mp.samples.walk().trim(0, 0.3))
    assert [(found.code, found.where) for found in mp.check(space).findings] == [
        ("open-cycle", {"key": "walk"})
    ]


def test_a_process_pool_compares_schemes_on_the_moving_figure():
    space = gait()
    space.takes["trip"] = mp.Take([(1, 0), (1, 0)], [0, 1])
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        (row,) = mp.compare(space, ["barycentric"], samples=64, executor=pool).rows
    assert row.error is None
    assert row.take_acceleration > 10 * space.model.meters_per_unit


def test_the_command_line_lists_and_records_it(project, capsys):
    assert main(["info", str(project)]) == 0
    assert "run at (0, 1): a clip of 0.5 s\n2 pins" in capsys.readouterr().out
    video = project.with_suffix(".gif")
    assert main(["record", str(project), "-o", str(video), "--size", "48x48", "--fps", "2"]) == 0
    assert video.exists()
