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
    assert exported_clips(space) == ["walk", "wave", "walk.1", "run"]


def test_ways_to_choose_clips(space, exported_clips):
    run, wave = space.model.clips["run"], space.animate("wave")
    assert exported_clips(space, []) == []
    assert exported_clips(space, "wave") == ["wave"]
    assert exported_clips(space, ["wave", run, wave]) == ["wave", "run", "clip.2"]
    assert exported_clips(space, {"a": wave, "b": space.takes["walk"]}) == ["a", "b"]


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


def test_a_trimmed_take_starts_at_0(tmp_path):
    space = mp.samples.dance()
    space.takes = {"late": space.takes["dance"].trim(1.2, 3)}
    clip = mp.load(mp.export(space, tmp_path / "a.glb")).clips["late"]
    assert (clip.start, clip.end) == (0, pytest.approx(space.takes["late"].duration))
    np.testing.assert_allclose(clip(0.5).translation, space.animate("late")(1.7).translation, atol=0.05)
    with np.load(mp.export(space, tmp_path / "a.npz")) as arrays:
        assert arrays["clip0_times"][0] == arrays["take0_times"][0] == 0


def test_gradient_morphs_that_no_clip_moves_are_said_to_become_linear(tmp_path):
    fish = mp.samples.fish().replace(morphing="gradient")
    with pytest.warns(mp.MorphposeWarning, match="straight lines"):
        mp.export(fish, tmp_path / "a.glb")
    mp.export(fish, tmp_path / "a.glb", clips=[mp.samples.swim()])


def test_the_sample_character_is_about_a_metre_tall(tmp_path):
    assert 0.9 < np.ptp(mp.load(mp.export(mp.samples.character(), tmp_path / "a.glb")).vertices()[:, 1]) < 1.1


def test_a_pages_title_keeps_its_spaces_and_joiners(tmp_path):
    title = "10\N{NO-BREAK SPACE}m a\N{ZERO WIDTH NON-JOINER}b"
    assert f"<title>{title}<" in mp.export(mp.samples.pyramid(), tmp_path / f"{title}.html").read_text(
        "utf-8"
    )
