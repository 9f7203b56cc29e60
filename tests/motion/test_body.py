"""What is worked out about a figure: its bones, axes, unit and neutral pose, and the tools that use them."""

import json
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

import morphpose as mp
from morphpose._cli.main import main
from morphpose.motion import adopt, mirror, retarget
from tests.motion.humanoids import PARENTS, flailing, humanoid, names_of
from tests.motion.test_mirror import FLIP, TWINS
from tests.motion.walkers import frames_of, variant, walk, walker

pytestmark = pytest.mark.filterwarnings("ignore:Gimbal lock")

MODEL = walker()
WALK = walk(MODEL, laps=2)
TIMES = frames_of(WALK, 10)


def bvh_text(model, clip):
    """A BVH with zero angles at rest, whose Euler angles come from SciPy."""

    def joint(node):
        offset = numbers(model.rest.translation[node] * bool(node))
        head = f"{'JOINT' if node else 'ROOT'} {model.rig.names[node]}\n{{\nOFFSET {offset}"
        channels = (
            f"CHANNELS {'3' if node else '6 Xposition Yposition Zposition'} Zrotation Xrotation Yrotation"
        )
        return "\n".join([head, channels, *(joint(child) for child in order if PARENTS[child] == node), "}"])

    def numbers(values):
        return " ".join(f"{value:.7g}" for value in np.ravel(values))

    order = [0, 1, 2, 3, 4, 5, 6, 7, 8, 13, 14, 15, 16, 9, 10, 11, 12, 17, 18, 19, 20]
    rows = [
        numbers(
            [
                *pose.translation[0],
                *Rotation.from_quat(pose.rotation[order]).as_euler("ZXY", degrees=True).ravel(),
            ]
        )
        for pose in clip(frames_of(clip, 30))
    ]
    return "\n".join(
        ["HIERARCHY", joint(0), "MOTION", f"Frames: {len(rows)}", f"Frame Time: {1 / 30}", *rows]
    )


@pytest.mark.parametrize("unit", [0.001, 0.01, 0.0254, 0.0254 / 0.45, 0.1, 1])
@pytest.mark.parametrize(
    ("up", "front", "axes"), [("y", "+z", "world"), ("z", "-y", "world"), ("z", "-y", "along x")]
)
def test_a_bvhs_up_and_unit_are_inferred_and_info_says_so(tmp_path, rng, capsys, unit, up, front, axes):
    path = tmp_path / "walk.bvh"
    path.write_text(
        bvh_text(*variant(MODEL, WALK, rng, unit=unit, up=up, front=front, axes=axes, zero="identity"))
    )
    model = mp.load(path)
    assert (model.up, model.front, model.meters_per_unit) == (up, front, pytest.approx(unit))
    assert main(["info", str(path)]) == 0
    assert capsys.readouterr().out.count("(inferred)") == 2
    assert main(["info", str(path), "--up=x", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["inferred"] == ["meters_per_unit"]


def test_a_capture_of_someone_who_lies_down_is_still_y_up(tmp_path):
    lying = MODEL.rest.translate(0, y=-0.9).rotate(0, x=90).rotate(6, z=[-60, -20])
    (tmp_path / "nap.bvh").write_text(bvh_text(MODEL, mp.Clip.from_keys(lying, [0, 1])))
    assert mp.load(tmp_path / "nap.bvh").up == "y"


def test_the_neutral_pose_is_the_rest_pose_if_that_stands_and_otherwise_is_stood_up():
    assert MODEL.neutral is MODEL.rest
    lying = mp.Model.from_arrays([], [], rest=MODEL.rest.rotate(0, x=-90))
    assert_allclose(lying.positions(lying.neutral), MODEL.positions() - (0, 0.02, 0), atol=1e-9)


def skinned(model):
    """The figure with a small triangle on each joint."""
    vertices = (model.positions()[:, None] + 0.02 * np.array([(1, 0, 0), (-1, 0, 0), (0, 0, 1)])).reshape(
        -1, 3
    )
    skin = np.repeat(np.eye(len(PARENTS)), 3, axis=0)
    return mp.Model.from_arrays(vertices, np.arange(len(vertices)).reshape(-1, 3), rest=model.rest, skin=skin)


@pytest.mark.parametrize("has_skin", [False, True])
def test_a_figure_that_rests_in_a_fighting_stance_is_mirrored_about_its_front(has_skin):
    stance = (
        MODEL.rest.rotate(0, y=29)
        .rotate(9, x=-30)
        .rotate(10, x=30)
        .rotate(17, x=20)
        .rotate(7, y=-110)
        .rotate(4, y=-29)
    )
    model = mp.Model(replace((skinned(MODEL) if has_skin else MODEL)._asset, rest=stance))
    assert model.front == "+z"
    assert_allclose(
        model.positions(mirror(model, WALK)(TIMES)), MODEL.positions(WALK(TIMES))[:, TWINS] * FLIP, atol=1e-6
    )
    assert_allclose(model.positions(model.neutral)[:, ::2], MODEL.positions()[:, ::2], atol=1e-6)


def test_lopsided_wings_keep_their_bones(rng):
    names = ["body", "wing.L.003", "wing.L.002", "wing.L.001", "wing.R.001", "wing.R.002", "wing.R.003"]
    spread = mp.Pose(mp.Rig(names, [-1, 0, 1, 2, 0, 4, 5]), np.outer([0, 1, 2, 3, -1, -2, -3], (1, 0, 0)))
    bird = mp.Model.from_arrays([], [], rest=spread.rotate(1, z=30).rotate(2, z=20).rotate(5, y=25))
    found = mirror(bird, bird.rest)
    assert_allclose(bird.positions(found), bird.positions()[[0, 4, 5, 6, 1, 2, 3]] * FLIP, atol=1e-9)


def test_the_front_turns_cameras_exports_and_stages(tmp_path):
    model = skinned(MODEL)
    backward = mp.Model(replace(model._asset, rest=model.rest.rotate(0, y=180)))
    assert (model.front, backward.front, backward.replace(front="+x").front) == ("+z", "-z", "+x")
    for camera in (None, mp.Camera(azimuth=0)):
        ours, theirs = (
            mp.render(each, size=(90, 90), camera=camera, ground=True).astype(int)
            for each in (backward, model)
        )
        assert abs(ours - theirs).mean() < 0.05
    exported = mp.load(mp.export(backward, tmp_path / "a.glb"))
    assert exported.front == "+z"
    assert_allclose(exported.vertices(), model.vertices(), atol=1e-5)
    with pytest.raises(ValueError, match="front must be one of '\\+x', '-x', '\\+z', '-z'"):
        model.replace(front="+y")


def test_a_camera_that_is_placed_in_the_world_stays_there_whatever_the_front(tmp_path):
    model, camera = skinned(MODEL), mp.Camera.look_at((2, 2, 4), (0, 1, 0))
    space = mp.PoseSpace(model.replace(front="-x"))
    space.camera = camera
    reopened = mp.load_project(mp.save_project(space, tmp_path / "a.json"))
    views = (model, camera), (space.model, camera), (reopened.model, reopened.camera)
    first, *others = (mp.render(each, size=(90, 90), camera=view).astype(int) for each, view in views)
    assert max(abs(other - first).mean() for other in others) < 0.05


@pytest.mark.parametrize("is_linked", [False, True])
def test_a_declared_front_and_neutral_pose_outlast_edits_and_projects(tmp_path, is_linked):
    model = mp.load(mp.export(skinned(MODEL), tmp_path / "a.glb")) if is_linked else skinned(MODEL)
    neutral = model.rest.rotate("mixamorig:LeftArm", z=-40)
    model = model.replace(front="-x", neutral=neutral)
    model = mp.edit.set_pivot(
        mp.edit.add_targets(model, {"wide": 2 * model.vertices()}), "mixamorig:Head", (0, 2, 0)
    )
    reopened = mp.load_project(mp.save_project(mp.PoseSpace(model), tmp_path / "a.json")).model
    assert reopened.front == "-x"
    assert_allclose(
        reopened.vertices(reopened.neutral), skinned(MODEL).vertices(MODEL.rest.rotate(6, z=-40)), atol=1e-5
    )


def with_extra_joints(model, names, added):
    """The figure with other `names`, and a new joint halfway along the bone above each of `added`."""
    order = sorted([*range(len(PARENTS)), *(node - 0.5 for node in added)])
    parent_of = {node: node - 0.5 if node in added else PARENTS[node] for node in range(len(PARENTS))}
    parent_of |= {node - 0.5: PARENTS[node] for node in added}
    rig = mp.Rig(
        [added.get(node + 0.5) or names[node] for node in order],
        [-1, *(order.index(parent_of[node]) for node in order[1:])],
    )
    offsets = [
        model.rest.translation[int(node + 0.5)] / (2 if int(node + 0.5) in added else 1) for node in order
    ]
    return mp.Model.from_arrays([], [], rest=mp.Pose(rig, offsets)), [
        order.index(node) for node in range(len(PARENTS))
    ]


@pytest.mark.parametrize(
    ("arm", "twists"),
    [
        ("clavicle shoulder elbow wrist", ("bicep", "forearm")),
        ("scapula shoulder elbow wrist", ("bicep", "forearm")),
        ("shoulder arm forearm hand", ("arm_roll", "forearm_roll")),
        ("clavicle upperarm01 lowerarm01 wrist", ("upperarm02", "lowerarm02")),
    ],
)
def test_an_arm_bends_at_its_elbow_and_not_at_a_twist_bone(arm, twists):
    names = names_of("CMU")
    names[5:9], names[13:17] = ([f"{side}_{name}" for name in arm.split()] for side in "LR")
    added = {
        first + index: f"{side}_{name}"
        for side, first in (("L", 7), ("R", 15))
        for index, name in enumerate(twists)
    }
    target, nodes = with_extra_joints(MODEL, names, added)
    assert_allclose(
        target.positions(retarget(MODEL, WALK(TIMES), target))[:, nodes],
        MODEL.positions(WALK(TIMES)),
        atol=1e-3,
    )


@pytest.mark.parametrize("pattern", ["{side}{name}", "{name}.{letter}"])
def test_mikumikudance_names_are_known(pattern):
    limbs = ["肩", "腕", "ひじ", "手首", "足", "ひざ", "足首", "つま先"]
    sided = [
        pattern.format(side=side, letter=letter, name=name)
        for side, letter in ("左L", "右R")
        for name in limbs
    ]
    target = mp.Model.from_arrays(
        [],
        [],
        rest=mp.Pose(
            mp.Rig(["下半身", "上半身", "上半身２", "首", "頭", *sided], PARENTS), MODEL.rest.translation
        ),
    )
    assert_allclose(
        target.positions(retarget(MODEL, WALK(TIMES), target)), MODEL.positions(WALK(TIMES)), atol=1e-3
    )


def test_a_limb_of_one_piece_points_along_the_whole_limb():
    rig = mp.Rig(
        ["root", "leg-left", "leg-right", "torso", "arm-left", "arm-right", "head"], [-1, 0, 0, 0, 3, 3, 3]
    )
    rest = mp.Pose(
        rig,
        [(0, 0, 0), (0.1, 0.4, 0), (-0.1, 0.4, 0), (0, 0.4, 0), (0.2, 0.3, 0), (-0.2, 0.3, 0), (0, 0.4, 0)],
    )
    tips = np.array([(0.1, 0, 0), (-0.1, 0, 0), (0.5, 0.7, 0), (-0.5, 0.7, 0)])
    toy = mp.Model.from_arrays(
        tips.repeat(3, axis=0),
        np.arange(12).reshape(4, 3),
        rest=rest,
        skin=np.eye(7)[[1, 2, 4, 5]].repeat(3, axis=0),
    )
    poses, source = retarget(MODEL, WALK(TIMES), toy), MODEL.positions(WALK(TIMES))
    ours, theirs = (
        toy.vertices(poses)[:, ::3] - toy.positions(poses)[:, [1, 2, 4, 5]],
        source[:, [11, 19, 8, 16]] - source[:, [9, 17, 6, 14]],
    )
    assert_allclose(
        *(limbs / np.linalg.norm(limbs, axis=2, keepdims=True) for limbs in (ours, theirs)), atol=1e-5
    )
    assert_allclose(toy.vertices(poses)[..., 1].min(axis=1), 0, atol=1e-3)


def test_a_bare_head_takes_a_bodys_morphs():
    body, head = (
        mp.edit.add_targets(model, {"smile": model.vertices() + 1})
        for model in (skinned(MODEL), mp.samples.pyramid())
    )
    assert retarget(body, body.rest.morph(smile=0.5).translate(0, z=3), head) == head.rest.morph(smile=0.5)


def under_an_armature(model, scale, degrees):
    """The same figure in the world, below a node that is scaled and rotated, as Blender exports it."""
    turn = Rotation.from_euler("x", degrees, degrees=True)
    translation, rotation = model.rest.translation / scale, model.rest.rotation.copy()
    translation[0], rotation[0] = (
        turn.inv().apply(translation[0]),
        (turn.inv() * Rotation.from_quat(rotation[0])).as_quat(),
    )
    rig = mp.Rig(["Armature", *model.rig.names], [-1, *np.add(PARENTS, 1)])
    scales = np.vstack([[scale] * 3, model.rest.scale])
    return mp.Model.from_arrays(
        [], [], rest=mp.Pose(rig, [(0, 0, 0), *translation], [turn.as_quat(), *rotation], scales)
    )


@pytest.mark.parametrize(("scale", "degrees"), [(1, 0), (0.01, 90), (100, -90)])
def test_clips_from_a_file_are_converted_exactly_to_the_same_skeleton(tmp_path, rng, scale, degrees):
    (tmp_path / "walk.bvh").write_text(bvh_text(*variant(MODEL, WALK, rng, unit=0.01, zero="identity")))
    model = mp.load(
        mp.export(under_an_armature(MODEL, scale, degrees), tmp_path / "a.glb"), clips=[tmp_path / "walk.bvh"]
    )
    assert model.clips["walk"]._span.exact_tracks
    nodes = list(map(model.rig.index, MODEL.rig.names))
    assert_allclose(
        model.positions(model.clips["walk"](TIMES))[:, nodes], MODEL.positions(WALK(TIMES)), atol=1e-4
    )


def test_two_armatures_of_one_name_may_differ_in_scale(rng):
    source, target = under_an_armature(MODEL, 100, -90), under_an_armature(MODEL, 0.01, 90)
    poses = source.rest.replace(rotation=source.rest.rotation + rng.normal(0, 0.2, (6, 22, 4))).translate(
        1, x=0.01
    )
    assert_allclose(target.positions(retarget(source, poses, target)), source.positions(poses), atol=1e-9)


def test_clips_from_another_skeleton_are_retargeted(tmp_path, rng):
    (tmp_path / "walk.bvh").write_text(bvh_text(MODEL, WALK))
    figure = mp.export(humanoid("Mixamo", rng, leg=0.4, droop=40), tmp_path / "a.glb")
    model, capture = mp.load(figure, clips=[tmp_path / "walk.bvh"]), mp.load(tmp_path / "walk.bvh")
    mp.testing.assert_poses_close(
        model.clips["walk"](TIMES), retarget(capture, capture.clips["walk"], mp.load(figure))(TIMES)
    )


def test_adopt_warns_of_other_lengths_and_may_take_only_some_nodes(rng):
    poses, short = flailing(MODEL, rng), humanoid("Mixamo", leg=0.4)
    with pytest.warns(mp.MorphposeWarning, match="lengths of the model's bones by 2\\d%"):
        adopt(short, poses)
    assert adopt(short, poses[0], nodes=[]) == short.rest
    taken = adopt(short, poses[0], nodes="mixamorig:Head").rotation
    assert np.flatnonzero((taken != short.rest.rotation).any(axis=1)).tolist() == [4]


@pytest.mark.filterwarnings("ignore::morphpose.MorphposeWarning")
@pytest.mark.parametrize("name", ["characters/gltf/Knight.glb", "gltf/Fox.glb", "gltf/RobotExpressive.glb"])
def test_a_real_model_retargeted_onto_itself_is_unchanged(corpus, name):
    model, again = mp.load(corpus / name), mp.load(corpus / name)
    for clip in model.clips.values():
        assert retarget(model, clip, again)(frames_of(clip, 3)) == clip(frames_of(clip, 3))


@pytest.mark.filterwarnings("ignore::morphpose.MorphposeWarning")
@pytest.mark.parametrize(
    ("name", "up", "unit"),
    [
        ("rokoko_dance", "y", 0.01),
        ("fair_dab", "z", 0.0254),
        ("cmu_01_01", "y", 0.0254 / 0.45),
        ("makehuman_walk", "z", 0.1),
    ],
)
def test_a_real_captures_hips_and_shoulders_carry_over(corpus, name, up, unit):
    source, knight = (
        mp.load(corpus / "characters" / file) for file in (f"bvh/{name}.bvh", "gltf/Knight.glb")
    )
    assert (source.up, source.meters_per_unit) == (up, pytest.approx(unit))
    poses = source.clips[name](frames_of(source.clips[name], 5))
    theirs, ours = (
        source.positions(poses) @ source._axes.matrix.T,
        knight.positions(retarget(source, poses, knight)),
    )
    for kind in ("thigh", "upper arm"):
        a, b = source._body.humanoid.across(theirs, kind), knight._body.humanoid.across(ours, kind)
        assert (
            np.sum(a * b, axis=1) / np.linalg.norm([a, b], axis=2).prod(axis=0) > np.cos(np.radians(2))
        ).all()


def test_a_real_capture_that_rests_flat_is_mirrored(corpus):
    model = mp.load(corpus / "characters/bvh/rokoko_dance.bvh")
    poses = model.clips["rokoko_dance"](np.linspace(0, 10, 30))
    swapped = [
        name.replace("Left", "?").replace("Right", "Left").replace("?", "Right") for name in model.rig.names
    ]
    joints = [node for node, name in enumerate(model.rig.names) if not name.endswith(".end")]
    images = model.positions(poses)[:, list(map(model.rig.index, swapped))] * FLIP
    assert_allclose(model.positions(mirror(model, poses))[:, joints], images[:, joints], atol=1)
