"""`contacts` and `lock_feet`, and keys that are gaits."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose

import morphpose as mp
from morphpose.motion import contacts, lock_feet, root, travel
from tests.motion.walkers import ANKLES, HIPS, TOES, frames_of, slide, walk, walker

MODEL = walker()
KNIGHTS_TOES = ["toes.l", "toes.r"]


def knee_degrees(model, clip, leg=(9, 10, 11)):
    thigh, shin = np.moveaxis(
        np.diff(model.positions(clip(frames_of(clip)))[:, list(map(model.rig.index, leg))], axis=1), 1, 0
    )
    return np.degrees(np.arctan2(np.linalg.norm(np.cross(thigh, shin), axis=1), (thigh * shin).sum(axis=1)))


def drifting(clip, **offsets):
    times = clip._span.key_times
    return mp.Clip.from_keys(
        clip(times).translate(HIPS, **{axis: at(times) for axis, at in offsets.items()}), times
    )


@pytest.mark.parametrize("travels", [True, False])
def test_a_foot_is_planted_for_its_stance(travels):
    times = np.linspace(0, 3, 600).reshape(2, -1)
    found = contacts(MODEL, walk(MODEL, laps=3, travels=travels), times)
    assert list(found) == ["mixamorig:LeftFoot", "mixamorig:RightFoot"]
    for planted, offset in zip(found.values(), (0, 0.5), strict=True):
        assert np.mean(planted == ((times + offset) % 1 < 0.6)) > 0.95
    assert list(contacts(MODEL, walk(MODEL), 0.3, feet=TOES[0]).items()) == [("mixamorig:LeftToeBase", True)]


def test_no_foot_is_planted_in_a_jump_and_both_are_on_a_step():
    times = np.linspace(0, 3, 181)
    heights = np.maximum(0.5 - 5 * (times - 1.3) ** 2, 0.3 * (times > 1.3))
    jump = mp.Clip.from_keys(MODEL.rest.translate(HIPS, y=heights), times)
    for planted in contacts(MODEL, jump, [0.5, 1.1, 1.3, 2.5]).values():
        assert planted.tolist() == [True, False, False, True]
    assert_allclose(*(MODEL.positions(clip(2.5)) for clip in (lock_feet(MODEL, jump), jump)), atol=1e-3)


def test_locked_feet_stand_still_on_the_ground_and_no_knee_pops():
    clip = drifting(
        walk(MODEL, laps=4),
        z=lambda t: 0.2 * t,
        x=lambda t: 0.03 * np.sin(5 * t),
        y=lambda t: 0.02 * np.sin(3 * t),
    )
    locked, times = lock_feet(MODEL, clip), frames_of(clip)
    assert slide(MODEL, locked) < 0.02 < 0.2 < slide(MODEL, clip)
    for toes, planted in zip(TOES, contacts(MODEL, clip, times).values(), strict=True):
        assert_allclose(MODEL.positions(locked(times[planted]))[:, toes, 1], 0.02, atol=1e-3)
    assert (
        abs(np.diff(knee_degrees(MODEL, locked))).max() < 1.5 * abs(np.diff(knee_degrees(MODEL, clip))).max()
    )
    assert_allclose(locked(times).translation[:, 1:], clip(times).translation[:, 1:])
    assert pickle.loads(pickle.dumps(locked))(1.7) == locked(1.7)


@pytest.mark.parametrize("travels", [True, False])
def test_a_clean_walk_is_left_nearly_alone(travels):
    clip = walk(MODEL, laps=3, travels=travels)
    assert_allclose(
        *(MODEL.positions(each(frames_of(clip))) for each in (lock_feet(MODEL, clip), clip)), atol=0.005
    )


def test_a_cycle_is_still_seamless():
    locked = lock_feet(
        MODEL, drifting(walk(MODEL, travels=False, phase=0.3), x=lambda t: 0.04 * np.sin(2 * np.pi * t))
    )
    mp.testing.assert_poses_close(locked(0), locked(1))


def test_feet_that_cannot_be_locked_say_what_to_declare():
    with pytest.raises(ValueError, match="no feet; name the nodes"):
        lock_feet(mp.samples.fish(), mp.samples.swim())
    with pytest.raises(ValueError, match=r"has no leg with a knee.*feet="):
        lock_feet(MODEL, walk(MODEL), feet=[9])
    with pytest.raises(TypeError, match="expected a Clip"):
        contacts(MODEL, MODEL.rest, 0)


def gaits(*clips, **options):
    space = mp.PoseSpace(MODEL)
    for point, clip in enumerate(clips):
        space.add(point, clip, **options)
    return space


def held_at(space, point, seconds=4):
    return travel(space.model, space.animate(mp.Take([point, point], [0, seconds], loop=None)))


@pytest.mark.parametrize("phase", [0.13, 0.5, 0.81])
def test_gaits_line_up_unless_told_otherwise(phase):
    idle = mp.Clip.from_keys(MODEL.rest.translate(HIPS, y=[-0.1, -0.11, -0.1]), [0, 1, 2])
    clips = idle, walk(MODEL, stride=0.8), walk(MODEL, period=0.7, phase=phase)
    space = gaits(*clips)
    shifts = np.array([cycle.phase for cycle in space._state.keys.cycles])
    assert_allclose((shifts + (0, 0, phase) + 0.5) % 1, 0.5, atol=0.01)
    assert slide(MODEL, held_at(space, 1.5)) < 0.1
    assert [cycle.phase for cycle in gaits(*clips, phase=0)._state.keys.cycles] == [0, 0, 0]


def test_a_walk_backward_plants_the_same_foot():
    space = gaits(walk(MODEL), walk(MODEL, stride=-0.8, phase=0.3))
    lifted = MODEL.positions(space([[0], [1]], 0.8))[:, ANKLES, 1]
    assert_allclose(lifted, [(0.2, 0.08)] * 2, atol=0.01)


def test_a_key_that_travels_plays_in_place_and_keeps_its_speed_and_turn(tmp_path):
    space = gaits(walk(MODEL), walk(MODEL, stride=1, period=0.8, turn=40))
    assert (
        abs(MODEL.positions(space([[0], [0.5], [1]], np.linspace(0, 2, 50)[:, None]))[..., HIPS, ::2]).max()
        < 0.05
    )
    assert mp.check(space).ok
    for each in (space, mp.load_project(mp.save_project(space, tmp_path / "gaits.json"))):
        straight, curved = (root(MODEL, held_at(each, point), [0.8, 3.2]) for point in (0, 1))
        assert_allclose(np.diff(straight[:, :3, 3], axis=0), [(0, 0, 2.4 * 1.2)], atol=0.02)
        change = np.linalg.inv(curved[0]) @ curved[1]
        assert np.degrees(np.arctan2(change[0, 2], change[2, 2])) == pytest.approx(120, abs=2)
        assert np.linalg.norm(change[:3, 3]) == pytest.approx(
            2 * np.sin(np.radians(60)) / np.radians(40), rel=0.03
        )
    mirrored = travel(MODEL, mp.motion.mirror(MODEL, space.animate(mp.Take([1, 1], [0, 2], loop=None))))
    assert MODEL.positions(mirrored(2))[HIPS, 0] < -1


def test_a_real_capture_on_the_knight_slides_less_than_half_as_much(corpus):
    source, knight = (
        mp.load(corpus / "characters" / name) for name in ("bvh/cmu_01_01.bvh", "gltf/Knight.glb")
    )
    clip = mp.motion.retarget(source, source.clips["cmu_01_01"].trim(0.1), knight)
    locked, leg = lock_feet(knight, clip), ("upperleg.l", "lowerleg.l", "foot.l")
    assert slide(knight, locked, KNIGHTS_TOES, 0.01) < slide(knight, clip, KNIGHTS_TOES, 0.01) / 4
    assert (
        abs(np.diff(knee_degrees(knight, locked, leg))).max()
        < 1.3 * abs(np.diff(knee_degrees(knight, clip, leg))).max()
    )


def test_a_real_man_starts_and_stops_without_sliding(corpus):
    folder = corpus / "characters/fbx"
    man = mp.load(folder / "pab_arnaud.fbx", clips=[folder / "pab_walk.fbx", folder / "pab_run.fbx"])
    space, toes = mp.PoseSpace(man, "barycentric"), ["LeftFootThumb1", "RightFootThumb1"]
    for point, key in enumerate([man.rest, man.clips["pab_walk"], man.clips["pab_run"]]):
        space.add(point, key)
    assert slide(man, held_at(space, 1.5), toes, 0.01) < 0.1
    trip = travel(man, space.animate(mp.Take([0, 0, 2, 2, 0, 0], [0, 0.5, 3, 4, 6.5, 7], loop=None)))
    assert slide(man, lock_feet(man, trip), toes, 0.01) < 0.1


def test_the_knights_gaits_are_in_step_already(corpus):
    knight = mp.load(corpus / "characters/gltf/Knight.glb")
    space = mp.PoseSpace(knight)
    for point, name in enumerate(["Idle", "Walking_A", "Walking_B", "Walking_C", "Running_A"]):
        space.add(point, knight.clips[name])
    assert max(abs(cycle.phase) for cycle in space._state.keys.cycles) < 0.02
    assert all(cycle.clip is cycle.source for cycle in space._state.keys.cycles)
