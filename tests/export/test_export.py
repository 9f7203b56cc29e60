import numpy as np
import pytest

import morphpose as mp
from tests.export.models import creature, wandering, with_scene


@pytest.fixture
def space(rng):
    model = creature(rng)
    space = mp.PoseSpace(with_scene(model, clips={name: wandering(rng, model) for name in ("walk", "run")}))
    space.add((0, 0), model.rest)
    space.add((1, 0), model.rest.morph(all=1))
    space.takes = {"walk": mp.Take([(0, 0), (1, 0)]), "wave": mp.Take([(1, 0), (0, 0)])}
    return space


@pytest.fixture
def exported_clips(tmp_path):
    def names(source, clips=None):
        with np.load(mp.export(source, tmp_path / "out.npz", clips=clips)) as file:
            return file["clip_names"].tolist()

    return names


def test_a_space_brings_its_takes_and_its_models_clips(space, exported_clips):
    assert exported_clips(space.model) == ["walk", "run"]
    assert exported_clips(space) == ["walk.1", "run", "walk", "wave"]


def test_ways_to_choose_clips(space, exported_clips):
    run, own = space.model.clips["run"], space.animate("wave")
    assert exported_clips(space, []) == []
    assert exported_clips(space, "wave") == ["wave"]
    assert exported_clips(space, ["wave", run, own]) == ["wave", "run", "clip.2"]
    assert exported_clips(space, {"a": own, "b": space.takes["walk"]}) == ["a", "b"]


@pytest.mark.parametrize(
    ("name", "options", "error", "message"),
    [
        ("a.fbx", {}, ValueError, "'.glb', '.html', '.obj', '.npz'"),
        ("a.glb", {"clips": ["rum"]}, KeyError, "did you mean 'run'"),
        ("a.glb", {"clips": {"a": 3}}, TypeError, "clip 'a' must be a Clip"),
        ("a.obj", {"clips": ["run"]}, ValueError, "one pose"),
        ("a.obj", {"pose": "rest"}, TypeError, "expected a Pose"),
        ("nowhere/a.glb", {}, FileNotFoundError, r"nowhere[/\\]+a.glb"),
    ],
)
def test_bad_arguments_write_nothing(space, tmp_path, name, options, error, message):
    with pytest.raises(error, match=message):
        mp.export(space, tmp_path / name, **options)
    assert not list(tmp_path.iterdir())


def test_bad_poses_and_sources(space, tmp_path):
    with pytest.raises(ValueError, match="a pose is for"):
        mp.export(space, tmp_path / "a.glb", pose=space.model.rest)
    with pytest.raises(ValueError, match="single pose"):
        mp.export(space, tmp_path / "a.obj", pose=space.poses)
    with pytest.raises(TypeError, match="Model or a PoseSpace"):
        mp.export("model.ase", tmp_path / "a.glb")
