"""A page's data for a space's keys. A page can't run the scheme, so it gets samples of the weights."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from functools import cache, partial

import numpy as np
from numpy.typing import NDArray

from morphpose._animation.blend import turning_joints
from morphpose._animation.pose import Pose
from morphpose._animation.tracks import flat_poses
from morphpose._base.arrays import F32, F64, I32, unit
from morphpose._base.errors import warn
from morphpose._base.labels import distinct_labels
from morphpose._base.pad_style import PAD_STYLE
from morphpose._export.page.cycles import packable_corrections, packable_cycles
from morphpose._export.page.pad import PagePad
from morphpose._export.page.sampling import BATCH_NUMBERS, sample
from morphpose._rendering.packing import Packable
from morphpose._spaces.easing import Easing
from morphpose._spaces.morph_range import morph_bounds
from morphpose._spaces.pipeline import Mixer
from morphpose._spaces.space import PoseSpace
from morphpose.motion._limbs import Limbs
from morphpose.schemes import Barycentric
from morphpose.schemes._pad import Weigh

MAX_SAMPLES = 12_000
NUMBER_BUDGET = 2**17  # of non-zero numbers in all the samples: about 400 kB of a page
MIN_SAMPLES, MIN_SAMPLES_PER_KEY = 1500, 2  # these are allowed even if they exceed that budget
MAX_WEIGHED_KEYS = 48  # with more keys, a sample stores its pose instead of every key's weight
HALO_KEYS = 4  # how many of its largest weights such a sample keeps, to draw the halos
KEY_WEIGHT_STEP = 2**-24  # the weights at the keys are rounded only to single precision
# Other samples are rounded to multiples of these, so that they compress better.
WEIGHT_STEP, POSE_STEP, HALO_STEP = 2**-16, 2**-13, 2**-7
PROBES = np.linspace((-0.7, -0.5), (0.7, 0.6), 16)  # positions at which to see what weights a scheme gives
WARNING_ERROR = 0.02  # the mean error in the weights, or in a pose's normalised numbers, that gives a warning
MAX_LABEL_LENGTH = 18


def packable_keys(space: PoseSpace, pad: PagePad) -> Packable:
    """The `Keys` of browser/keys.js.

    The page can blend rotations by the "matrix" method. For any other method, and with pins, the blended
    rotations are sampled with the weights. If keys are clips, they also depend on the phase; see cycles.py.
    """
    state, poses, nodes = space._state, space.poses, len(space.model.rig.names)
    weigh, rows, has_clips = weights_without_gaps(space), flat_poses(poses), state.keys.has_clips
    pinned = Limbs.of(space.model._body, list(map(poses.rig.index, space.pins))).moved if space.pins else []
    rotating = np.union1d(turning_joints(poses.rotation), pinned).astype(np.int32)
    is_weighed = has_clips or len(space) <= MAX_WEIGHED_KEYS
    page_blends_rotations = has_clips or (is_weighed and space.rotation == "matrix" and not space.pins)

    varies = (rows != rows[0]).any(axis=0)
    if not is_weighed and abs(weigh(pad.from_square(PROBES)).sum(axis=1) - 1).max() > KEY_WEIGHT_STEP:
        varies |= rows[0] != 0
    varies[3 * nodes : 7 * nodes] = False
    columns = np.flatnonzero(varies).astype(np.int32)
    sampler = _Sampler(space, pad, weigh, rotating[:0] if page_blends_rotations else rotating)
    return {
        "names": space.names,
        "labels": distinct_labels(space.names, MAX_LABEL_LENGTH),
        "style": asdict(PAD_STYLE),
        "nodeCount": nodes,
        "firstPose": rows[0],
        "columns": columns,
        "values": rows[:, columns],
        "rotationColumns": 3 * nodes + 4 * rotating,
        "rotations": poses.rotation[:, rotating],
        "rotationsAreSampled": not page_blends_rotations and bool(len(rotating)),
        "haloKeys": None,
        "morphBounds": morph_bounds(state.morph_range, state.keys),
        "easing": _packable_easing(pad.to_square(space.sites)),
        "cycles": packable_cycles(state) if has_clips else None,
        "corrections": packable_corrections(state, pad, weigh) if has_clips else None,
        **(sampler.weights() if is_weighed else sampler.poses(columns, rows[:, columns])),
    }


def _packable_easing(positions: F64) -> Packable | None:
    """The `Easing` of browser/easing.js."""
    from scipy.spatial import ConvexHull

    if not np.ptp(positions, axis=0).any():
        return None
    easing = Easing(positions)
    along = positions @ easing.axes[0]
    corners = [along.argmin(), along.argmax()] if easing.is_flat.any() else ConvexHull(positions).vertices
    return {
        "hull": positions[corners].tolist(),
        "axes": easing.axes.tolist(),
        "margins": easing.margins.tolist(),
    }


class _Sampler:
    """Samples the pad. The first samples are at the keys, and all include the rotations of `joints`."""

    def __init__(self, space: PoseSpace, pad: PagePad, weigh: Weigh, joints: I32) -> None:
        self._sites, self._pad, self._weigh, self._joints = space.sites, pad, weigh, joints
        self._mix = Mixer(space._state)

    def weights(self) -> Packable:
        count = len(self._sites)
        nonzero = (abs(self._weigh(self._pad.from_square(PROBES))) > WEIGHT_STEP).sum(axis=1).mean()
        packed, weights = self._sampled(lambda weights, _: weights, count, nonzero)
        rounded = np.vstack(
            [_rounded(weights[:count], KEY_WEIGHT_STEP), _rounded(weights[count:], WEIGHT_STEP)]
        )
        return {**packed, "weights": rounded}

    def poses(self, columns: I32, at_keys: F64) -> Packable:
        """Sample `columns` of the flat pose. Each is normalised by its range, so that errors compare."""
        low, ranges = at_keys[0], np.ptp(at_keys, axis=0)
        ranges = np.where(ranges > 0, ranges, abs(low))
        packed, normalised = self._sampled(
            lambda _, poses: (flat_poses(poses())[:, columns] - low) / ranges, len(columns), len(columns)
        )
        normalised[len(at_keys) :] = np.rint(normalised[len(at_keys) :] / POSE_STEP) * POSE_STEP
        points = np.vstack(
            [self._sites, self._pad.from_square(packed["positions"][len(at_keys) :].astype(np.float64))]
        )
        batches = np.array_split(points, 1 + len(points) * len(at_keys) // BATCH_NUMBERS)
        keys, weights = zip(*(_largest_weights(self._weigh(batch)) for batch in batches), strict=True)
        values = (low + normalised * ranges).astype(np.float32)
        return {**packed, "values": values, "haloKeys": np.vstack(keys), "weights": np.vstack(weights)}

    def _sampled(
        self, numbers_of: Callable[[F64, Callable[[], Pose]], F64], width: int, cost: float
    ) -> tuple[Packable, F32]:
        """Sample `numbers_of(weights, get_poses)`, which gives `width` numbers, about `cost` of them not 0.

        A rotation is sampled as the matrix q qᵀ, which is the same for q and −q and so can be interpolated.
        """
        joints, pad, count = self._joints, self._pad, len(self._sites)

        def values_at(points: F64) -> F32:
            poses = cache(partial(self._mix, weights := self._weigh(points)))
            rotations = poses().rotation[:, joints] if len(joints) else np.empty((len(points), 0, 4))
            products = np.einsum("nja,njb->njab", rotations, rotations).reshape(len(points), 16 * len(joints))
            return np.hstack([numbers_of(weights, poses), products], dtype=np.float32)

        affordable = min(MAX_SAMPLES, int(NUMBER_BUDGET / max(cost + 4 * len(joints), 1)))
        limit = max(affordable, MIN_SAMPLES, MIN_SAMPLES_PER_KEY * count)
        samples = sample(
            lambda positions: values_at(pad.from_square(positions)),
            pad.to_square(self._sites),
            values_at(self._sites),
            limit,
        )
        if samples.error > WARNING_ERROR:
            warn(f"between the keys, the page's blends differ from the scheme's by about {samples.error:.2g}")
        packed: Packable = {
            "positions": samples.positions.astype(np.float32),
            "triangles": samples.triangles.astype(np.uint16),  # the limit on keys keeps indices in range
        }
        if len(joints):
            packed["rotations"] = _quaternions(samples.values[:, width:], count)
        return packed, samples.values[:, :width]


def _largest_weights(weights: F64) -> tuple[NDArray[np.uint16], F32]:
    """The indices and rounded values of each row's `HALO_KEYS` largest weights, by magnitude."""
    keys = np.argpartition(-abs(weights), HALO_KEYS, axis=1)[:, :HALO_KEYS]
    kept = np.rint(np.take_along_axis(weights, keys, axis=1) / HALO_STEP) * HALO_STEP
    return (keys * (kept != 0)).astype(np.uint16), kept.astype(np.float32)


def weights_without_gaps(space: PoseSpace) -> Weigh:
    """The space's weights, with the gaps filled where a user's scheme raises or isn't finite.

    That can happen exactly on a key, or outside the keys' hull. Only such a point takes the weights from just
    beside it, or else from just inside the hull.
    """
    sites, lenient = space.sites, space._store.pipeline.weigher.lenient
    inside = np.average(
        sites, axis=0, weights=np.sqrt(2 + np.arange(len(sites)))
    )  # the plain mean may be a key
    in_hull = cache(partial(Barycentric(), sites))

    def nudged(points: F64) -> F64:
        return np.array(inside + (1 - 1e-9) * (points - inside))

    def weigh(points: F64) -> F64:
        weights, missing = np.empty((len(points), len(sites))), np.arange(len(points))
        for moved in (np.asarray, nudged):
            with suppress(ValueError):
                weights[missing] = lenient(moved(points[missing]))
                missing = missing[~np.isfinite(weights[missing]).all(axis=1)]
            if not missing.size:
                return weights
        weights[missing] = space.weights(nudged(in_hull()(points[missing]) @ sites))
        return weights

    return weigh


def _quaternions(products: F32, keys: int) -> F32:
    """Recover quaternions from the matrices q qᵀ, whose longest row is a multiple of q.

    The first `keys` samples stay exact, and the others are rounded.
    """
    matrices = products.reshape(len(products), -1, 4, 4)
    longest = np.einsum("njaa->nja", matrices).argmax(axis=-1)
    rotations = unit(np.take_along_axis(matrices, longest[..., None, None], axis=2)[:, :, 0])
    rotations[keys:] = np.rint(rotations[keys:] / POSE_STEP) * POSE_STEP
    return rotations.astype(np.float32)


def _rounded(weights: F32, step: float) -> F32:
    """Round weights to multiples of `step`, keeping each row's sum.

    The largest weight absorbs the error. Otherwise a figure that is far from the origin would shake.
    """
    steps = np.rint(weights / step)
    sums = np.rint(weights.sum(axis=1, dtype=np.float64) / step)
    steps[np.arange(len(steps)), weights.argmax(axis=1)] += sums - steps.sum(axis=1, dtype=np.float64)
    rounded: F32 = steps * np.float32(step)
    return rounded
