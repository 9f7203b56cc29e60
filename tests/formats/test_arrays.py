import io
import pickle
import zipfile

import numpy as np
import pytest

import morphpose as mp
from morphpose._cli.main import main
from tests.autodiff.figures import creature, near_the_corrective, scattered
from tests.export.models import every_real_model
from tests.motion.smpl_captures import amass_arrays, cmu_joints, humanml3d_features, smpl_poses


def saved(path, arrays):
    if isinstance(arrays, dict):
        np.savez_compressed(path, **arrays)
    else:
        np.save(path, arrays)
    return path


def played(model):
    (clip,) = model.clips.values()
    return clip(clip.times())


@pytest.mark.parametrize("joints", [22, 24, 52, 55])
def test_the_skeleton_has_smpls_order_and_rests_in_a_t(joints):
    model = mp.samples.smpl(joints)
    names, points = model.rig.names, dict(zip(model.rig.names, model.positions(), strict=True))
    assert model.rig.parents[:22].tolist() == [
        -1,
        0,
        0,
        0,
        1,
        2,
        3,
        4,
        5,
        6,
        7,
        8,
        9,
        9,
        9,
        12,
        13,
        14,
        16,
        17,
        18,
        19,
    ]
    assert (len(names), model.up, model.front, model.neutral) == (joints, "y", "+z", model.rest)
    assert points["left_wrist"][1] == points["left_shoulder"][1] > 1.3 > points["left_wrist"][0] > 0.6
    expected = {
        22: (),
        24: ("left_hand", "right_hand"),
        52: ("left_index1", "left_index2"),
        55: ("jaw", "left_eye"),
    }
    assert names[22:24] == expected[joints]
    if joints > 24:
        assert names[-18::3] == (
            "left_thumb1",
            *(f"right_{each}1" for each in ("index", "middle", "pinky", "ring", "thumb")),
        )


@pytest.mark.parametrize("joints", [24, 52, 55])
def test_amass_keeps_its_rotations_and_stands_on_the_floor(corpus, tmp_path, joints):
    truth = smpl_poses(corpus, joints)
    arrays = amass_arrays(truth) | {"markers": np.array([{"never": "read"}])}
    if joints == 55:
        arrays["mocap_frame_rate"] = arrays.pop("mocap_framerate")
    model = mp.load(saved(tmp_path / "jump_poses.npz", arrays))
    assert (model.up, model.front, model.clips["jump_poses"].fps) == ("z", "-y", 60)
    np.testing.assert_allclose(
        played(model).rotations("axis-angle").reshape(len(truth), -1), arrays["poses"], atol=1e-9
    )
    heights = model.positions(played(model))[..., 2]
    assert abs(np.median(heights.min(axis=1))) < 0.03
    np.testing.assert_allclose(heights, mp.samples.smpl(joints).positions(truth)[..., 1], atol=0.02)


def test_amass_written_y_up_is_told_from_someone_lying_down(corpus, tmp_path):
    truth = smpl_poses(corpus, 24)
    y_up = amass_arrays(truth) | {"poses": truth.rotations("axis-angle"), "trans": truth.translation[:, 0]}
    assert mp.load(saved(tmp_path / "a.npz", y_up)).up == "y"
    lying = y_up | {"poses": np.zeros((50, 72)), "trans": np.zeros((50, 3))}
    assert mp.load(saved(tmp_path / "b.npz", lying)).up == "z"


@pytest.mark.parametrize("form", ["positions", "features", "batch"])
def test_humanml3d_is_followed_with_its_own_proportions(corpus, tmp_path, rng, form):
    points = cmu_joints(corpus)
    points -= points[0, 0] * (1, 0, 1)
    array = {"positions": points, "features": humanml3d_features(points, rng), "batch": points[None]}[form]
    model = mp.load(saved(tmp_path / "sample.npy", array.astype(np.float32)))
    assert (model.up, model.meters_per_unit, model.clips["sample"].fps) == ("y", 1, 20)
    assert model.rig == mp.samples.smpl(22).rig
    distances = np.linalg.norm(model.positions(played(model)) - points, axis=2)
    assert distances.mean() < 0.002
    assert distances.max() < 0.02


@pytest.mark.parametrize("name", ["jump.npy", "jump.npz"])
def test_a_motion_plays_on_a_character(corpus, tmp_path, name):
    points = 1.1 * mp.samples.smpl(22).positions(smpl_poses(corpus, 22, fps=20))
    arrays = points if name.endswith("npy") else amass_arrays(smpl_poses(corpus, 52))
    path, file = saved(tmp_path / name, arrays), corpus / "characters/fbx/pab_arnaud.fbx"
    hero, source = mp.load(file, clips=[path]), mp.load(corpus / "characters/bvh/cmu_01_01.bvh")
    times, joints = np.arange(0, 9.9, 0.25), list(hero._body.bones.values())
    expected = mp.motion.retarget(source, source.clips["cmu_01_01"](times + 1 / 120), hero)
    ours, theirs = (
        hero.positions(poses)[:, joints] * hero.meters_per_unit
        for poses in (hero.clips["jump"](times), expected)
    )
    gaps = ours - theirs
    assert np.linalg.norm(gaps - gaps.mean(axis=1, keepdims=True), axis=2).mean() < 0.04
    assert abs(gaps @ hero._body.up).mean() < 0.03
    assert main(["retarget", str(path), str(file), "-o", str(tmp_path / "hero.bvh")]) == 0


def header_only(shape, descr="<f8"):
    file = io.BytesIO()
    np.lib.format.write_array_header_1_0(file, {"descr": descr, "fortran_order": False, "shape": shape})
    return file.getvalue()


STILL = {"poses": np.zeros((3, 156)), "trans": np.zeros((3, 3)), "mocap_framerate": 30}


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        (np.zeros((5, 251)), r"shape \(5, 251\).*\(T, 22, 3\).*\(T, 263\).*AMASS"),
        (np.zeros((0, 22, 3)), "no frames"),
        (np.zeros((5, 22, 3)), "don't give a body"),
        (np.full((5, 22, 3), np.nan), "don't give a body"),
        (np.full((5, 22, 3), np.inf), "finite"),
        (np.zeros((5, 22, 3), complex), "real numbers"),
        (np.random.default_rng(0).normal(size=(50, 263)), "normalised"),
        (np.array({"motion": 1}), "pickled"),
        ({"betas": np.zeros(16)}, "holds 'betas'.*AMASS"),
        (STILL | {"poses": np.zeros((3, 69))}, r"shape \(3, 69\).*156"),
        (STILL | {"poses": np.full((3, 72), np.nan)}, "poses must be finite"),
        (STILL | {"poses": np.zeros((3, 72), object)}, "pickled"),
        (STILL | {"trans": np.zeros((4, 3))}, r"trans must have shape \(3, 3\)"),
        (STILL | {"mocap_framerate": 0}, "positive"),
        ({"poses": STILL["poses"], "trans": STILL["trans"]}, "no mocap_framerate"),
    ],
)
def test_other_arrays_are_refused_with_the_cause(tmp_path, arrays, message):
    with pytest.raises(mp.FormatError, match=message):
        mp.load(saved(tmp_path / ("a.npz" if isinstance(arrays, dict) else "a.npy"), arrays))


def test_a_header_is_checked_before_anything_is_allocated(tmp_path):
    (tmp_path / "short.npy").write_bytes(header_only((1_000_000, 22, 3)))
    with pytest.raises(mp.FormatError, match="cut off"):
        mp.load(tmp_path / "short.npy")
    with zipfile.ZipFile(tmp_path / "huge.npz", "w") as archive:
        archive.writestr("poses.npy", header_only((10**8, 156)))
    with pytest.raises(mp.LimitError):
        mp.load(tmp_path / "huge.npz")
    for name in ("pickle.npy", "pickle.npz"):
        (tmp_path / name).write_bytes(pickle.dumps(STILL))
        with pytest.raises(mp.FormatError, match="NumPy didn't write it"):
            mp.load(tmp_path / name)


@pytest.mark.parametrize("skinning", ["linear", "dual-quaternion"])
def test_our_own_file_deforms_as_its_model_did(tmp_path, rng, skinning):
    model = creature(rng, skinning)
    clip = mp.Clip.from_keys(scattered(model.rest, rng, 5), np.arange(5) / 24)
    back = mp.load(mp.export(model, tmp_path / "a.npz", clips={"wander": clip}))
    poses = mp.Pose.concatenate([scattered(model.rest, rng, 4), near_the_corrective(model, rng, 4)])
    np.testing.assert_allclose(back.vertices(poses), model.vertices(poses), atol=1e-5)
    assert (back.rest, back.skinning, back.clips["wander"].fps) == (model.rest, skinning, 24)
    mp.testing.assert_poses_close(back.clips["wander"]([0.05, 0.1]), clip([0.05, 0.1]))


def test_every_real_model_comes_back_and_can_be_skinned_from_the_arrays_alone(corpus, tmp_path, rng):
    for name, model in every_real_model(corpus):
        back, pose = (
            mp.load(mp.export(model, tmp_path / "a.npz", clips=[])),
            scattered(model.rest, rng, spread=0.1),
        )
        expected = model.vertices(pose)
        tolerance = 1e-5 * np.nanmax(abs(expected), initial=0)
        np.testing.assert_allclose(back.vertices(pose), expected, atol=tolerance, err_msg=name)
        assert (back.parts, back.rig.morph_groups, back.front) == (
            model.parts,
            model.rig.morph_groups,
            model.front,
        )
        np.testing.assert_array_equal(back.faces, model.faces)
        with np.load(tmp_path / "a.npz") as arrays:
            if len(arrays["bind_deltas"]) == len(pose.morphs) and "dual_weights" not in arrays:
                world = np.concatenate([model.transforms(pose), arrays["root_transform"][None]])
                bones = world[arrays["bone_nodes"]] @ arrays["inverse_bind_matrices"]
                matrices = np.einsum("vi,viab->vab", arrays["skin_weights"], bones[arrays["skin_bones"]])
                points = arrays["bind_vertices"] + np.tensordot(pose.morphs, arrays["bind_deltas"], 1)
                skinned = np.einsum("vab,vb->va", matrices[:, :3, :3], points) + matrices[:, :3, 3]
                np.testing.assert_allclose(skinned, expected, atol=tolerance, err_msg=name)


def test_our_own_file_looks_the_same(tmp_path):
    for model in (mp.samples.character(), mp.samples.fish()):
        back = mp.load(mp.export(model, tmp_path / "a.npz"))
        assert abs(mp.render(back, size=(96, 96)).astype(int) - mp.render(model, size=(96, 96))).max() <= 1


def test_any_damaged_array_of_our_own_file_is_an_error_or_harmless(tmp_path, rng):
    model = creature(rng, "dual-quaternion")
    with np.load(
        mp.export(model, tmp_path / "a.npz", clips={"still": mp.Clip.from_keys([model.rest] * 2, [0, 1])})
    ) as file:
        arrays = dict(file)
    refused = 0
    for name, array in arrays.items():
        shifted = array + 1000 if array.dtype.kind in "if" else np.zeros(array.shape)
        for damaged in (shifted, array[None], array[1:] if array.ndim else np.array("text")):
            np.savez(tmp_path / "b.npz", **arrays | {name: damaged})
            try:
                with pytest.MonkeyPatch.context() as patch:
                    patch.setattr("morphpose._formats.load.warn", print)
                    back = mp.load(tmp_path / "b.npz")
                mp.render(back, size=(8, 8))
            except mp.FormatError:
                refused += 1
    assert refused > 1.5 * len(arrays)
