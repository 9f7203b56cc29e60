"""Non-linear deformation from end to end: projects, exports, pictures, reports and the command line."""

import json
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial import KDTree

import morphpose as mp
from morphpose._cli.main import main
from tests.geometry.test_gradient import in_polar_coordinates, turning_ring
from tests.geometry.tubes import arm, curling_fish
from tests.gl.pictures import agreement, decibels


def pad_of(model, *poses):
    space = mp.PoseSpace(model)
    for point, pose in zip([(0, 0), (1, 0), (0, 1)], [model.rest, *poses], strict=False):
        space.add(point, pose)
    space.takes["take"] = mp.Take([(0, 0), (1, 0), (0, 1)], times=[0, 1, 2])
    return space


def curling():
    fish = curling_fish()
    return pad_of(fish, fish.rest.morph(curl=1), fish.rest.morph(bend=1))


def twisting():
    model = arm({"curl": (0, 60, 0)}, radius=0.1).replace(skinning="dual-quaternion", morphing="gradient")
    return pad_of(model, model.rest.rotate("elbow", x=130), model.rest.rotate("elbow", z=110).morph(curl=1))


def correcting():
    model = arm({"curl": (0, 30, 0)}, radius=0.1)
    poses = model.rest.rotate("elbow", z=90), model.rest.rotate("elbow", z=50).morph(curl=1)
    for pose in poses:
        model = mp.edit.add_corrective(model, pose, model.vertices(pose) * (1, 1, 2))
    return pad_of(model, *poses)


def turning():
    model = turning_ring()
    return pad_of(model, model.rest.morph(turn=1), model.rest.morph(turn=-0.3))


SPACES = [curling, twisting, correcting, turning]
POINT = (0.6, 0.2)


@pytest.fixture(params=SPACES)
def space(request):
    return request.param()


def frozen(model, pose):
    return mp.Model.from_arrays(model.vertices(pose), model.faces)


def test_both_backends_draw_the_true_shape(space, opengl):
    model, pose = space.model, space(POINT)
    for options in ({}, {"skeleton": True, "ground": True}):
        assert agreement(model, pose, **options) > 33
    assert (
        decibels(
            *(
                mp.render(*shown, shading="clay", background="transparent")
                for shown in [(model, pose), [frozen(model, pose)]]
            )
        )
        > 33
    )


def test_on_a_stage_each_actor_keeps_its_deformation(opengl):
    shown = [(space.model, space(POINT)) for space in (make() for make in SPACES)]
    shown.insert(1, (shown[0][0].replace(morphing="linear"), shown[0][1]))
    options = {"size": (400, 300), "shading": "clay", "background": "transparent"}
    stage, plain = (
        mp.Stage(
            [mp.Actor(*actor, offset=(0, 0, index / 2)) for index, actor in enumerate(actors)], ground=False
        )
        for actors in (shown, [[frozen(*actor)] for actor in shown])
    )
    assert decibels(stage.render(**options), plain.render(**options)) > 35
    assert decibels(stage.render(**options), stage.render(**options, backend="gl")) > 30


def test_other_processes_record_the_same(tmp_path):
    space = twisting()
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        for name, executor in (("here.gif", None), ("there.gif", pool)):
            mp.record(
                space.model, space.animate("take"), tmp_path / name, size=(64, 64), fps=3, executor=executor
            )
    assert (tmp_path / "here.gif").read_bytes() == (tmp_path / "there.gif").read_bytes()


def test_a_glb_plays_within_a_thousandth_of_the_size(space, tmp_path, rng):
    model, clip = space.model, space.animate("take")
    for source, name in ((space, "take"), (mp.Stage([mp.Actor(model, clip)]), "stage")):
        loaded = mp.load(mp.export(source, tmp_path / "baked.glb"))
        for time in rng.uniform(0, 2, 12):
            true, pose = model.vertices(clip(time)), loaded.clips[name](time)
            gaps, nearest = KDTree(true).query(loaded.vertices(pose))
            assert gaps.max() < 1e-3 * np.ptp(model.vertices(), axis=0).max()
            if model.skinning == "linear" and model.morphing != "linear":
                assert (
                    np.median((loaded.normals(pose) * model.normals(clip(time))[nearest]).sum(axis=1)) > 0.999
                )


def test_a_glb_warns_of_a_twist_that_it_cant_hold(tmp_path):
    model = arm().replace(skinning="dual-quaternion")
    with pytest.warns(mp.MorphposeWarning, match="pinches"):
        mp.export(
            model,
            tmp_path / "a.glb",
            clips={"a": mp.Clip.from_keys(model.rest.rotate("elbow", x=[170, 180]), [0, 1])},
        )


@pytest.mark.parametrize("is_linked", [False, True])
def test_a_project_keeps_it_all(tmp_path, is_linked):
    model = arm({"curl": (0, 0, 200)})
    if is_linked:
        model = mp.load(mp.export(model, tmp_path / "arm.glb"))
    model = model.replace(morphing="gradient", skinning="dual-quaternion")
    pose = model.rest.rotate("elbow", x=120).morph(curl=0.5)
    space = pad_of(mp.edit.add_corrective(model, pose, model.vertices(pose) * 1.1), pose, model.rest)
    space.morph_range = (0, None)
    mp.save_project(space, tmp_path / "a.json")
    loaded, points = mp.load_project(tmp_path / "a.json"), [POINT, (-1, 0)]
    assert json.loads((tmp_path / "a.json").read_text("utf-8"))["model"]["kind"] == (
        "file" if is_linked else "packed"
    )
    assert loaded.morph_range == (0, np.inf)
    assert_array_equal(loaded.model.vertices(loaded(points)), space.model.vertices(space(points)))


def test_a_project_asks_for_a_custom_morphing(tmp_path, capsys):
    space, path = turning(), tmp_path / "a.json"
    mp.save_project(space, path)
    with pytest.raises(mp.FormatError, match=r"'in_polar_coordinates'.*morphing=\.\.\..*--morphing"):
        mp.load_project(path)
    loaded = mp.load_project(path, morphing=in_polar_coordinates)
    assert_array_equal(loaded.model.vertices(space(POINT)), space.model.vertices(space(POINT)))
    assert main(["info", str(path), "--morphing", "tests.geometry.test_gradient:in_polar_coordinates"]) == 0
    assert "morphing: in_polar_coordinates" in capsys.readouterr().out


def test_compare_measures_what_is_lost():
    model = arm({"curl": (0, 0, 180)}, radius=0.01)
    rows = {}
    for morphing in ("linear", "gradient"):
        space = mp.PoseSpace(model.replace(morphing=morphing))
        space.add(0, model.rest)
        space.add(1, model.rest.morph(curl=1))
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            rows[morphing] = mp.compare(space, ["barycentric"], executor=pool).rows[0]

    def total(amount):
        edges = np.unique(np.sort(model.faces[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)), axis=0)
        return np.linalg.norm(
            np.diff(model.vertices(model.rest.morph(curl=amount))[edges], axis=1), axis=2
        ).sum()

    assert rows["linear"].length_loss == pytest.approx(1 - 2 * total(0.5) / (total(0) + total(1)), abs=1e-3)
    assert rows["linear"].volume_loss == pytest.approx(0.5, abs=0.02)
    assert max(rows["gradient"].length_loss, rows["gradient"].volume_loss) < 0.01
    flat = mp.Model.from_arrays(np.eye(3), [(0, 1, 2)], targets=[2 * np.eye(3)])
    assert (
        mp.compare(pad_of(flat, flat.rest.morph({0: 1}), flat.rest), ["nearest"]).rows[0].volume_loss is None
    )


def test_the_command_line_and_check(tmp_path, capsys):
    fish = [str(mp.samples.path("fish.dae")), "--target", f"curl={mp.samples.path('fish_curl.dae')}"]
    assert main(["check", *fish, "--fail-on", "warning"]) == 1
    assert "gradient morphing" in capsys.readouterr().out
    assert main(["check", *fish, "--morphing", "gradient", "--fail-on", "info"]) == 0
    assert not mp.check(mp.samples.fish()).findings
    mp.save_project(correcting(), tmp_path / "arm.json")
    capsys.readouterr()
    assert main(["info", str(tmp_path / "arm.json"), "--skinning", "dual-quaternion", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["skinning"] == "dual-quaternion"


def test_a_range_bounds_every_blend():
    space = curling()
    space.morph_range, points = None, np.random.default_rng(0).uniform(-1, 2, (50, 2))
    free = space(points).morphs
    assert free.min() < -0.05
    space.morph_range = [0, 1]
    assert space.morph_range == (0, 1)
    assert_allclose(space(points).morphs, free.clip(0, 1))
    assert_allclose(
        space.animate(mp.Take(points, np.arange(50)))(np.arange(50)).morphs, free.clip(0, 1), atol=1e-12
    )
    for wrong in [(1, 0), (0, np.nan), ("a", 1), 1]:
        with pytest.raises((ValueError, TypeError), match="morph_range"):
            space.morph_range = wrong
    space.morph_range = None
    assert_allclose(space(points).morphs, free)
