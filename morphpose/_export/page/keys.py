"""A space's keys for a page, with samples of the weights in place of the scheme."""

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
from morphpose._export.page.sampling import NUMBERS_AT_ONCE, sample
from morphpose._rendering.packing import Packable
from morphpose._spaces.easing import Easing
from morphpose._spaces.morph_range import morph_bounds
from morphpose._spaces.pipeline import Mixer
from morphpose._spaces.space import PoseSpace
from morphpose.motion._reach import Limbs
from morphpose.schemes import Barycentric
from morphpose.schemes._pad import Weigh

MOST_SAMPLES = 12_000
USUAL_NUMBERS = 2**17  # the budget of non-zero numbers in all the samples: about 400 kB of a page
FEWEST_SAMPLES = 1500  # these are taken even if they exceed that budget
FEWEST_PER_KEY = 2
MOST_WEIGHED_KEYS = 48  # with more, a sample holds its pose, which doesn't grow with their number
HEAVIEST = 4  # weights that such a sample keeps, for the halos
ROUNDING = 2**-24
WEIGHT_STEP = 2**-16  # numbers that are rounded compress better
TURN_STEP = 2**-13
HALO_STEP = 2**-7
PROBES = np.linspace((-0.7, -0.5), (0.7, 0.6), 16)  # places at which to see how many keys count
NOTICEABLE = 0.02  # as a mean error in the weights, or in a pose's numbers over their ranges
LONGEST_LABEL = 18


def packable_keys(space: PoseSpace, pad: PagePad) -> Packable:
    """The `Keys` of browser/keys.js.

    The page can blend rotations by the "matrix" method. For any other method, and with pins, the results are
    sampled along with the weights. Among clips they depend on the phase too; see cycles.py.
    """
    state, poses, nodes = space._state, space.poses, len(space.model.rig.names)
    weigh, rows, has_clips = answering_everywhere(space), flat_poses(poses), state.keys.has_clips
    pinned = Limbs.of(space.model, list(map(poses.rig.index, space.pins))).moved if space.pins else []
    turning = np.union1d(turning_joints(poses.rotation), pinned).astype(np.int32)
    is_weighed = has_clips or len(space) <= MOST_WEIGHED_KEYS
    is_live = has_clips or (is_weighed and space.rotation == "matrix" and not space.pins)

    varies = (rows != rows[0]).any(axis=0)
    if not is_weighed and abs(weigh(pad.points(PROBES)).sum(axis=1) - 1).max() > ROUNDING:
        varies |= rows[0] != 0
    varies[3 * nodes : 7 * nodes] = False
    columns = np.flatnonzero(varies).astype(np.int32)
    sampler = _Sampler(space, pad, weigh, turning[:0] if is_live else turning)
    return {
        "names": space.names,
        "labels": distinct_labels(space.names, LONGEST_LABEL),
        "style": asdict(PAD_STYLE),
        "nodeCount": nodes,
        "first": rows[0],
        "columns": columns,
        "values": rows[:, columns],
        "turningColumns": 3 * nodes + 4 * turning,
        "turns": poses.rotation[:, turning],
        "turnsAreSampled": not is_live and bool(len(turning)),
        "heaviest": None,
        "morphBounds": morph_bounds(state.morph_range, state.keys),
        "easing": _packable_easing(pad.places(space.sites)),
        "cycles": packable_cycles(state) if has_clips else None,
        "corrections": packable_corrections(state, pad, weigh) if has_clips else None,
        **(sampler.weights() if is_weighed else sampler.poses(columns, rows[:, columns])),
    }


def _packable_easing(places: F64) -> Packable | None:
    """The `Easing` of browser/easing.js."""
    from scipy.spatial import ConvexHull

    if not np.ptp(places, axis=0).any():
        return None
    easing = Easing(places)
    along = places @ easing.axes[0]
    corners = [along.argmin(), along.argmax()] if easing.is_flat.any() else ConvexHull(places).vertices
    return {
        "hull": places[corners].tolist(),
        "axes": easing.axes.tolist(),
        "margins": easing.margins.tolist(),
    }


class _Sampler:
    """Samples the pad, starting at the keys. Each sample also holds the rotation of each of `joints`."""

    def __init__(self, space: PoseSpace, pad: PagePad, weigh: Weigh, joints: I32) -> None:
        self._sites, self._pad, self._weigh, self._joints = space.sites, pad, weigh, joints
        self._mix = Mixer(space._state)

    def weights(self) -> Packable:
        count = len(self._sites)
        counting = (abs(self._weigh(self._pad.points(PROBES))) > WEIGHT_STEP).sum(axis=1).mean()
        packed, weights = self._sampled(lambda weights, _: weights, count, counting)
        rounded = np.vstack([_rounded(weights[:count], ROUNDING), _rounded(weights[count:], WEIGHT_STEP)])
        return {**packed, "weights": rounded}

    def poses(self, columns: I32, at_keys: F64) -> Packable:
        """Each of `columns` is sampled as a share of its range, so that all count alike."""
        low, ranges = at_keys[0], np.ptp(at_keys, axis=0)
        ranges = np.where(ranges > 0, ranges, abs(low))
        packed, shares = self._sampled(
            lambda _, poses: (flat_poses(poses())[:, columns] - low) / ranges, len(columns), len(columns)
        )
        shares[len(at_keys) :] = np.rint(shares[len(at_keys) :] / TURN_STEP) * TURN_STEP
        points = np.vstack(
            [self._sites, self._pad.points(packed["places"][len(at_keys) :].astype(np.float64))]
        )
        batches = np.array_split(points, 1 + len(points) * len(at_keys) // NUMBERS_AT_ONCE)
        keys, weights = zip(*(_heaviest(self._weigh(batch)) for batch in batches), strict=True)
        values = (low + shares * ranges).astype(np.float32)
        return {**packed, "values": values, "heaviest": np.vstack(keys), "weights": np.vstack(weights)}

    def _sampled(
        self, numbers_of: Callable[[F64, Callable[[], Pose]], F64], width: int, cost: float
    ) -> tuple[Packable, F32]:
        """`numbers_of` takes weights and a way to their poses, and gives `width` numbers; `cost` aren't 0.

        A rotation is sampled as the matrix q qᵀ, which is the same for q and −q and so can be interpolated.
        """
        joints, pad, count = self._joints, self._pad, len(self._sites)

        def values_at(points: F64) -> F32:
            poses = cache(partial(self._mix, weights := self._weigh(points)))
            turns = poses().rotation[:, joints] if len(joints) else np.empty((len(points), 0, 4))
            products = np.einsum("nja,njb->njab", turns, turns).reshape(len(points), 16 * len(joints))
            return np.hstack([numbers_of(weights, poses), products], dtype=np.float32)

        usual = min(MOST_SAMPLES, int(USUAL_NUMBERS / max(cost + 4 * len(joints), 1)))
        most = max(usual, FEWEST_SAMPLES, FEWEST_PER_KEY * count)
        samples = sample(
            lambda places: values_at(pad.points(places)),
            pad.places(self._sites),
            values_at(self._sites),
            most,
        )
        if samples.error > NOTICEABLE:
            warn(f"between the keys, the page's blends differ from the scheme's by about {samples.error:.2g}")
        packed: Packable = {
            "places": samples.places.astype(np.float32),
            "triangles": samples.triangles.astype(np.uint16),  # the limit on keys keeps the samples that few
        }
        if len(joints):
            packed["turns"] = _quaternions(samples.values[:, width:], count)
        return packed, samples.values[:, :width]


def _heaviest(weights: F64) -> tuple[NDArray[np.uint16], F32]:
    keys = np.argpartition(-abs(weights), HEAVIEST, axis=1)[:, :HEAVIEST]
    kept = np.rint(np.take_along_axis(weights, keys, axis=1) / HALO_STEP) * HALO_STEP
    return (keys * (kept != 0)).astype(np.uint16), kept.astype(np.float32)


def answering_everywhere(space: PoseSpace) -> Weigh:
    """A user's scheme may have no answer exactly on a key, or outside the keys' hull.

    Such a point, and no other, takes the weights from just beside it, or else from just inside the hull.
    """
    sites, lenient = space.sites, space._store.pipeline.weigher.lenient
    inside = np.average(sites, axis=0, weights=np.sqrt(2 + np.arange(len(sites))))  # the mean could be a key
    in_hull = cache(partial(Barycentric(), sites))

    def nudged(points: F64) -> F64:
        return np.array(inside + (1 - 1e-9) * (points - inside))

    def weigh(points: F64) -> F64:
        weights, open_rows = np.empty((len(points), len(sites))), np.arange(len(points))
        for moved in (np.asarray, nudged):
            with suppress(ValueError):
                weights[open_rows] = lenient(moved(points[open_rows]))
                open_rows = open_rows[~np.isfinite(weights[open_rows]).all(axis=1)]
            if not open_rows.size:
                return weights
        weights[open_rows] = space.weights(nudged(in_hull()(points[open_rows]) @ sites))
        return weights

    return weigh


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
