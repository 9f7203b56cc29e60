import numpy as np

import morphpose as mp
from tests.export.models import creature, random_pose, wandering

CHANNELS = ("translation", "rotation", "scale", "morphs")


def arrays_of(path):
    with np.load(path, allow_pickle=False) as file:
        return dict(file)


def test_the_arrays_build_the_model_again(rng, tmp_path):
    model = creature(rng, influences=6, up="z", meters_per_unit=0.01)
    saved = arrays_of(mp.export(model, tmp_path / "model.NPZ"))
    rig = mp.Rig(saved["names"].tolist(), saved["parents"], saved["morph_names"].tolist())
    back = mp.Model.from_arrays(
        saved["vertices"],
        saved["faces"],
        targets=saved["targets"],
        uvs=saved["uvs"],
        colors=saved["colors"],
        color=saved["material_colors"][0],
        texture=saved[f"texture{saved['material_textures'][0]}"],
        rest=mp.Pose(rig, *(saved[channel] for channel in CHANNELS)),
        skin=(saved["skin_nodes"], saved["skin_weights"]),
        up=saved["up"].item(),
        meters_per_unit=saved["meters_per_unit"],
    )
    pose = random_pose(rng, model.rest)
    np.testing.assert_allclose(back.vertices(pose), model.vertices(pose), atol=1e-4)
    ours, theirs = (
        mp.render(each, pose, size=(64, 64), shading="unlit").astype(int) for each in (model, back)
    )
    assert abs(ours - theirs).mean() < 0.05


def test_a_pose_and_a_clip(rng, tmp_path):
    model = creature(rng)
    clip = wandering(rng, model)
    saved = arrays_of(mp.export(model, tmp_path / "model.npz", pose=clip(1), clips={"é": clip}))
    np.testing.assert_array_equal(saved["vertices"], model.vertices(clip(1)))
    assert saved["clip_names"].tolist() == ["é"]
    keys = mp.Pose(model.rig, *(saved[f"clip0_{channel}"] for channel in CHANNELS))
    played = mp.Clip.from_keys(keys, saved["clip0_times"])
    np.testing.assert_allclose(model.vertices(played(0.4321)), model.vertices(clip(0.4321)), atol=0.01)


def test_a_space_brings_its_keys_and_takes(tmp_path):
    space = mp.samples.dance()
    saved = arrays_of(mp.export(space, tmp_path / "dance.npz"))
    assert tuple(saved["key_names"]) == space.names
    assert saved["take_names"].tolist() == saved["clip_names"].tolist() == ["dance"]
    np.testing.assert_array_equal(saved["sites"], space.sites)
    np.testing.assert_array_equal(saved["key_rotation"], space.poses.rotation)
    np.testing.assert_array_equal(saved["take0_points"], space.takes["dance"].points)
