"""A space's keys for a page, with samples of the weights in place of the scheme."""

import numpy as np

from morphpose._animation.blend import turning_joints
from morphpose._animation.tracks import flat_poses
from morphpose._base.arrays import F32, F64, I32, unit
from morphpose._base.errors import warn
from morphpose._export.page.cycles import packable_corrections, packable_cycles
from morphpose._export.page.pad import PagePad
from morphpose._export.page.sampling import Samples, sample
from morphpose._rendering.packing import Packable
from morphpose._spaces.pipeline import Mixer
from morphpose._spaces.space import PoseSpace, state_of
from morphpose.motion._reach import Limbs
from morphpose.schemes import Barycentric
from morphpose.schemes._pad import Weigh

MOST_SAMPLES = 12_000
USUAL_NUMBERS = 2**17  # the budget of non-zero numbers in all the samples: about 400 kB of a page
FEWEST_SAMPLES, FEWEST_PER_KEY = 1500, 24  # these are taken even if they exceed that budget
MOST_NUMBERS = 2**24
ROUNDING = 2**-24
WEIGHT_STEP = 2**-16  # numbers that are rounded compress better
TURN_STEP = 2**-13
PROBES = np.linspace((-0.7, -0.5), (0.7, 0.6), 16)  # places at which to see how many keys count
NOTICEABLE = 0.02  # as a mean error in the weights


def packable_keys(space: PoseSpace, pad: PagePad) -> Packable:
    """The `Keys` of browser/keys.js.

    The page can blend rotations by the "matrix" method. For any other method, and with pins, the results are
    sampled along with the weights. Among clips they depend on the phase too; see cycles.py.
    """
    try:
        return _packable_keys(space, pad, space.weights)
    except ValueError:
        return _packable_keys(space, pad, _from_within(space))


def _packable_keys(space: PoseSpace, pad: PagePad, weigh: Weigh) -> Packable:
    state, poses, count, nodes = state_of(space), space.poses, len(space), len(space.model.rig.names)
    pinned = Limbs.of(space.model, list(map(poses.rig.index, space.pins))).moved if space.pins else []
    turning = np.union1d(turning_joints(poses.rotation), pinned).astype(np.int32)
    is_live = state.keys.has_clips or (space.rotation == "matrix" and not space.pins)
    sampled = turning[:0] if is_live else turning
    samples = _samples(space, pad, weigh, sampled)
    if samples.error > NOTICEABLE:
        warn(f"between the keys, the page's weights differ from the scheme's by about {samples.error:.2g}")

    weights, products = np.hsplit(samples.values, [count])
    rows = flat_poses(poses)
    varies = (rows != rows[0]).any(axis=0)
    varies[3 * nodes : 7 * nodes] = False
    return {
        "names": space.names,
        "nodeCount": nodes,
        "first": rows[0],
        "columns": np.flatnonzero(varies).astype(np.int32),
        "values": rows[:, varies],
        "turningColumns": 3 * nodes + 4 * turning,
        "turns": _quaternions(products, count) if len(sampled) else poses.rotation[:, turning],
        "turnsAreSampled": bool(len(sampled)),
        "places": samples.places.astype(np.float32),
        "triangles": samples.triangles.astype(np.uint16),  # `_affordable` keeps the samples that few
        "weights": np.vstack([_rounded(weights[:count], ROUNDING), _rounded(weights[count:], WEIGHT_STEP)]),
        "cycles": packable_cycles(state) if state.keys.has_clips else None,
        "corrections": packable_corrections(state, pad, weigh) if state.keys.has_clips else None,
    }


def _samples(space: PoseSpace, pad: PagePad, weigh: Weigh, joints: I32) -> Samples:
    """Sample the pad, starting at the keys.

    A sample holds the weights, and then the rotation of each of `joints`. A rotation is stored as the matrix
    q qᵀ, which is the same for q and −q and so can be interpolated safely.
    """
    mix = Mixer(state_of(space))

    def values_at(points: F64) -> F32:
        weights: F64 = weigh(points)
        if not len(joints):
            return weights.astype(np.float32)
        turns = mix(weights).rotation[:, joints]
        products = np.einsum("nja,njb->njab", turns, turns).reshape(len(points), -1)
        return np.hstack([weights, products], dtype=np.float32)

    at_keys, most = values_at(space.sites), _affordable(weigh(pad.points(PROBES)), 4 * len(joints))
    return sample(lambda places: values_at(pad.points(places)), pad.places(space.sites), at_keys, most)


def _affordable(typical_weights: F64, other_numbers: int) -> int:
    """How many samples to take at most."""
    count = typical_weights.shape[1]
    numbers = (abs(typical_weights) > WEIGHT_STEP).sum(axis=1).mean() + other_numbers
    usual = min(MOST_SAMPLES, int(USUAL_NUMBERS / max(numbers, 1)))
    return min(max(usual, FEWEST_SAMPLES, FEWEST_PER_KEY * count), MOST_NUMBERS // (count + other_numbers))


def _from_within(space: PoseSpace) -> Weigh:
    """The weights at a point just inside the keys' hull.

    This is for a user's scheme that fails outside the hull, or exactly on a key.
    """
    sites = space.sites
    in_hull = Barycentric()(sites)
    inside = np.average(
        sites, axis=0, weights=np.sqrt(2 + np.arange(len(sites)))
    )  # the plain mean could be a key
    return lambda points: space.weights(inside + (1 - 1e-9) * (in_hull(points) @ sites - inside))


def _quaternions(products: F32, keys: int) -> F32:
    """Recover quaternions from the matrices q qᵀ, whose longest row is a multiple of q.

    The first `keys` samples stay exact, and the others are rounded.
    """
    matrices = products.reshape(len(products), -1, 4, 4)
    longest = np.einsum("njaa->nja", matrices).argmax(axis=-1)
    turns = unit(np.take_along_axis(matrices, longest[..., None, None], axis=2)[:, :, 0])
    turns[keys:] = np.rint(turns[keys:] / TURN_STEP) * TURN_STEP
    return turns.astype(np.float32)


def _rounded(weights: F32, step: float) -> F32:
    """Round weights to multiples of `step`, keeping each row's sum.

    The heaviest key absorbs the error. Otherwise a figure that is far from the origin would shake.
    """
    steps = np.rint(weights / step)
    sums = np.rint(weights.sum(axis=1, dtype=np.float64) / step)
    steps[np.arange(len(steps)), weights.argmax(axis=1)] += sums - steps.sum(axis=1, dtype=np.float64)
    rounded: F32 = steps * np.float32(step)
    return rounded
