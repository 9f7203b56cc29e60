"""Sampled tables, which stand in for what a page can't run: a user's code, or a scheme too large to send.

They take positions in the page's square, and are linear between samples; see csrc/core/weights/sampled.h.
The first samples are at the keys.
"""

from collections.abc import Callable

import numpy as np

from morphpose import _core
from morphpose._animation.pose import Pose, channels, unchecked_pose
from morphpose._animation.tracks import flat_poses
from morphpose._base.arrays import F32, F64, I32, U8, rounded_up, starts_of
from morphpose._base.errors import warn
from morphpose._base.tables import table
from morphpose._export.page.sampling import BATCH_NUMBERS, Samples, sample
from morphpose._spaces.compiler import keys_table
from morphpose._spaces.projection import PadProjection
from morphpose._spaces.space import PoseSpace

MAX_SAMPLES = 12_000
NUMBER_BUDGET = 2**17  # of non-zero numbers in all the samples: about 400 kB of a page
MIN_SAMPLES, MIN_SAMPLES_PER_KEY = 1500, 2  # these are allowed even if they exceed that budget
HALO_KEYS = 4  # how many of its largest weights a sample of poses keeps, to draw the halos
# Samples are rounded to multiples of these, so that they compress better.
KEY_STEP, WEIGHT_STEP, POSE_STEP, HALO_STEP = 2**-24, 2**-16, 2**-13, 2**-7
ROUNDING = 1e-9  # of a pose's largest number; one that varies by less is constant
PROBES = np.linspace((-0.7, -0.5), (0.7, 0.6), 16)  # positions at which to see what weights a scheme gives
WARNING_ERROR = 0.02  # the mean error in the weights, or in a pose's normalised numbers, that gives a warning


def sampled_scheme(space: PoseSpace, pad: PadProjection) -> U8:
    """A scheme's table for the space's own keys."""
    weigh, count = space.weights, len(space)
    nonzero = (abs(weigh(pad.from_square(PROBES))) > WEIGHT_STEP).sum(axis=1).mean()
    samples = _sampled(space, pad, lambda points: weigh(points).astype(np.float32), nonzero)
    weights = np.vstack(
        [_rounded(samples.values[:count], KEY_STEP), _rounded(samples.values[count:], WEIGHT_STEP)]
    )
    return _scheme_table(samples, count, np.broadcast_to(np.arange(count), weights.shape), weights)


def sampled_poses(space: PoseSpace, pad: PadProjection) -> tuple[U8, U8, U8]:
    """A scheme's table and a keys' table, in which each sample is a key; and a scheme for the halos."""
    weigh, count, blend = space.weights, len(space), space._pipeline.blend
    some = blend(weigh(np.vstack([space.sites, pad.from_square(PROBES)])))
    # Each number is normalised by its range, so that errors compare.
    ranges, rotations = np.ptp(rows := _comparable(some), axis=0), 16 * some.rotation.shape[1]
    varies = ranges > ROUNDING * abs(rows).max(initial=0)
    ranges[:rotations] = 1
    first = rows[0, varies]

    def values_at(points: F64) -> F32:
        return np.asarray((_comparable(blend(weigh(points)))[:, varies] - first) / ranges[varies], np.float32)

    samples = _sampled(space, pad, values_at, int(np.count_nonzero(np.ptp(flat_poses(some), axis=0))))
    points = np.vstack([space.sites, pad.from_square(samples.positions[count:])])
    poses, keys, halos = [], [], []
    for batch in np.array_split(points, 1 + len(points) * count // BATCH_NUMBERS):
        poses.append(blend(weights := weigh(batch)))
        keys.append(np.argsort(-abs(weights), axis=1, kind="stable")[:, :HALO_KEYS])
        halos.append(np.rint(np.take_along_axis(weights, keys[-1], axis=1) / HALO_STEP) * HALO_STEP)
    itself = np.arange(len(points))[:, None]
    return (
        _scheme_table(samples, len(points), itself, np.ones(itself.shape)),
        keys_table(_coarse(Pose.concatenate(poses), count), "matrix"),
        _scheme_table(samples, count, np.vstack(keys), np.vstack(halos)),
    )


def _comparable(poses: Pose) -> F64:
    """A row for each pose. A rotation comes first, as q qᵀ, which is the same for q and −q."""
    products = np.einsum("nja,njb->njab", poses.rotation, poses.rotation)
    parts = products, poses.translation, poses.scale, poses.morphs
    return np.hstack([part.reshape(len(poses), -1) for part in parts])


def _coarse(poses: Pose, keys: int) -> Pose:
    """Each number rounded by a power of two that suits its range; finely in the first `keys` poses."""
    arrays = []
    for array in channels(poses):
        ranges = np.ptp(array, axis=0)
        units = np.ones_like(ranges) if array is poses.rotation else np.ldexp(0.5, np.frexp(ranges)[1])
        steps = np.multiply.outer(np.where(np.arange(len(array)) < keys, KEY_STEP, POSE_STEP), units)
        varies = ranges > ROUNDING * abs(array).max(initial=0)
        arrays.append(np.where(varies, np.rint(array / steps) * steps + 0.0, array[0]))
    return unchecked_pose(poses.rig, *arrays)


def _sampled(space: PoseSpace, pad: PadProjection, values_at: Callable[[F64], F32], cost: float) -> Samples:
    """Sample a function of the pad's points. Each sample is to store about `cost` numbers."""
    affordable = min(MAX_SAMPLES, int(NUMBER_BUDGET / max(cost, 1)))
    samples = sample(
        lambda positions: values_at(pad.from_square(positions)),
        pad.to_square(space.sites),
        values_at(space.sites),
        max(affordable, MIN_SAMPLES, MIN_SAMPLES_PER_KEY * len(space)),
    )
    if samples.error > WARNING_ERROR:
        warn(f"between the keys, the page's blends differ from the scheme's by about {samples.error:.2g}")
    return samples


def _scheme_table(samples: Samples, count: int, keys: I32 | np.ndarray, weights: F64 | F32) -> U8:
    """For `count` keys, of which each sample has the `weights` (N, W) of some `keys` (N, W)."""
    no_sites, is_kept = np.zeros((2, rounded_up(count, _core.KEY_PADDING))), weights != 0
    return table(
        "scheme",
        _core.SCHEME_KINDS.index("sampled"),
        *(count, 1.0, np.zeros(2), np.eye(2), no_sites, no_sites, True),
        samples.positions.astype(np.float32),
        samples.triangles.astype(np.uint16),  # the limit on keys keeps indices in range
        starts_of(is_kept.sum(axis=1)),
        keys[is_kept].astype(np.uint16),
        weights[is_kept].astype(np.float32),
    )


def _rounded(weights: F32, step: float) -> F32:
    """Round weights to multiples of `step`, keeping each row's sum.

    The largest weight absorbs the error. Otherwise a figure that is far from the origin would shake.
    """
    steps = np.rint(weights / step)
    sums = np.rint(weights.sum(axis=1, dtype=np.float64) / step)
    steps[np.arange(len(steps)), weights.argmax(axis=1)] += sums - steps.sum(axis=1, dtype=np.float64)
    rounded: F32 = steps * np.float32(step)
    return rounded
