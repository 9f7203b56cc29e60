"""The same figure with other joint axes, zero pose, unit, up, front and numbering gives the same result."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import morphpose as mp
from morphpose import motion
from tests.motion.humanoids import humanoid, names_of
from tests.motion.walkers import frames_of, in_upright_metres, variant, walk, walker, with_clip

NUMBERED = [
    *(f"torso_{number}" for number in range(5)),
    *(f"{limb}_L_{number}" for limb in ("arm", "leg") for number in (1, 2, 3, 4)),
    *(f"{limb}_R_{number}" for limb in ("arm", "leg") for number in (4, 3, 2, 1)),
]
# Each has the metres by which a joint may differ. An estimated neutral pose isn't exact.
VARIANTS = {
    "random axes": ({"axes": "random"}, 1e-6),
    "centimetres": ({"unit": 0.01}, 1e-6),
    "z up": ({"up": "z", "front": "-y"}, 1e-6),
    "x up, facing y": ({"up": "x", "front": "+y", "axes": "random"}, 1e-6),
    "facing backward": ({"front": "-z"}, 1e-6),
    "facing sideways": ({"front": "+x", "unit": 0.0254}, 1e-6),
    "numbered": ({"names": NUMBERED}, 1e-6),
    "hips at the origin": ({"zero": "centred"}, 0.002),
    "bones along x": ({"axes": "along x", "zero": "identity"}, 0.002),
    "everything": (
        {
            "axes": "along x",
            "zero": "identity",
            "unit": 0.1,
            "up": "z",
            "front": "-y",
            "names": names_of("Biped"),
        },
        0.002,
    ),
    "a random zero pose": ({"axes": "random", "zero": "identity"}, 0.03),
}


@pytest.fixture(scope="module")
def plain():
    return walker(), walk(walker(), turn=30, laps=2)


@pytest.fixture(params=[(name, has_clip) for name in VARIANTS for has_clip in (False, True)], ids=str)
def other(request, plain, rng):
    """The model, its clip and the tolerance. The clip is either passed alone, or is the model's own too."""
    (options, tolerance), has_clip = VARIANTS[request.param[0]], request.param[1]
    model, clip = variant(*plain, rng, **options)
    return with_clip(model, clip) if has_clip else model, clip, tolerance


@pytest.mark.parametrize(
    "tool",
    [
        motion.mirror,
        motion.in_place,
        motion.lock_feet,
        lambda model, clip: motion.travel(model, motion.in_place(model, clip)),
        lambda model, clip: motion.chain(model, [clip, clip]),
    ],
    ids=["mirror", "in_place", "lock_feet", "travel", "chain"],
)
def test_a_tool_moves_every_joint_alike(plain, other, tool):
    model, clip, tolerance = other
    expected, found = tool(*plain), tool(model, clip)
    times = frames_of(expected, 10)
    assert_allclose(
        in_upright_metres(model, found(times)), plain[0].positions(expected(times)), atol=tolerance
    )


def test_contacts_are_alike(plain, other):
    times = frames_of(plain[1])
    found, expected = (list(motion.contacts(*figure[:2], times).values()) for figure in (other, plain))
    assert np.mean(np.equal(found, expected)) > 0.99


def test_a_target_moves_alike_whichever_is_the_source(plain, other):
    (model, clip, tolerance), target, times = (
        other,
        humanoid("KayKit", leg=0.5, droop=40),
        frames_of(plain[1], 10),
    )
    found, expected = (
        target.transforms(motion.retarget(*figure, target)(times)) for figure in ((model, clip), plain)
    )
    assert_allclose(found[..., 3], expected[..., 3], atol=tolerance)
    assert_allclose(found, expected, atol=5 * tolerance)


def test_every_target_takes_the_same_poses(plain, rng):
    source, times = humanoid("CMU", leg=0.6), frames_of(plain[1], 10)
    clip = motion.retarget(*plain, source)
    expected = plain[0].positions(motion.retarget(source, clip, plain[0])(times))
    for name, (options, tolerance) in VARIANTS.items():
        target = with_clip(*variant(*plain, rng, **options))
        found = in_upright_metres(target, motion.retarget(source, clip, target)(times))
        assert_allclose(found, expected, atol=tolerance, err_msg=name)


def test_a_zero_pose_that_tells_nothing_must_be_declared(plain, rng):
    model, clip = variant(*plain, rng, axes="along x", zero="identity")
    with pytest.raises(ValueError, match=r"the target rests in a pose that nobody.*replace\(neutral="):
        motion.retarget(humanoid("CMU"), humanoid("CMU").rest, model)
    declared = model.replace(neutral=with_clip(model, clip).neutral)
    pose = motion.retarget(humanoid("CMU"), humanoid("CMU").rest, declared)
    assert_allclose(declared.positions(pose), plain[0].positions() - (0, 0.02, 0), atol=1e-6)
    assert isinstance(model.neutral, mp.Pose)
