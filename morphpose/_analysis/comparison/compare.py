"""Measuring interpolation schemes against one another on the same keys."""

from collections.abc import Callable
from concurrent.futures import Executor
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from morphpose._analysis.comparison.measure import Setup, measure
from morphpose._analysis.comparison.report import CompareReport, Row
from morphpose._analysis.comparison.shrinkage import Shrinkage
from morphpose._analysis.hull import Hull
from morphpose._analysis.tasks import check_executor, clips_for_tasks, run_tasks
from morphpose._analysis.variants import Schemes, chosen_take, labelled, variant
from morphpose._animation.pose import Pose, check_pose
from morphpose._animation.take import Take
from morphpose._base.arguments import check_count
from morphpose._base.arrays import F64, finite
from morphpose._spaces.clips import Clips
from morphpose._spaces.space import PoseSpace
from morphpose.schemes._catalog import NAMES

Truth = Callable[[F64], Pose] | tuple[ArrayLike, Pose]

SAMPLES_PER_LINE = 8  # one line is searched for discontinuities for every this many samples
# Leaving a key out costs a fit. So past 256 keys fewer are probed, to bound the total size of the fits.
MAX_PROBED_KEYS, MIN_PROBED_KEYS, KEYS_IN_ALL_FITS = 64, 8, 64 * 256


def compare(
    space: PoseSpace,
    schemes: Schemes | None = None,
    *,
    truth: Truth | None = None,
    take: Take | str | None = None,
    clips: Clips | None = None,
    samples: int = 2000,
    seed: int = 0,
    executor: Executor | None = None,
) -> CompareReport:
    """Measure interpolation schemes on the same keys.

    Parameters
    ----------
    space : PoseSpace
        The space whose keys are used. It isn't changed.
    schemes : iterable or mapping, optional
        Names or callables, or a mapping from labels to them. By default, every built-in scheme that suits the
        pad.
    truth : callable or tuple, optional
        The true poses: a function from points (N, D) to a batch of N poses, or a pair of points and poses.
    take : Take or str, optional
        The take to measure smoothness along, or its name. By default, the space's first.
    clips : Clip, str, iterable or mapping, optional
        One or more clips, or names from `model.clips`. Each scheme tracks them, to measure its replay error.
    samples : int
        How many random points in the keys' hull to measure at.
    seed : int
        Seeds those points. The same seed gives the same metrics, except for the timings.
    executor : concurrent.futures.Executor, optional
        Runs the measurements, as one task for each scheme.

    Returns
    -------
    CompareReport
        A `Row` of metrics for each scheme. A scheme that raises, or returns a wrong shape or NaN, has only an
        `error` in its row.

    Examples
    --------
    >>> import morphpose as mp
    >>> report = mp.compare(mp.samples.dance(), ["barycentric", "nearest"])
    >>> report["barycentric"].active_keys, report["nearest"].jump
    (3.0, 1.0)
    """
    keys = variant(space, "heightfield")  # the space's scheme isn't measured, and may not pickle
    samples, seed = check_count(samples, "samples", 1), check_count(seed, "seed", 0)
    check_executor(executor)
    hull, rng = Hull(keys.sites), np.random.default_rng(seed)
    chosen = labelled(_suitable_built_ins(hull, keys.sites.shape[1]) if schemes is None else schemes)
    line_count = 1 + samples // SAMPLES_PER_LINE
    points, ends = np.split(hull.sample(samples + 2 * line_count, rng), [samples])
    fits = min(max(KEYS_IN_ALL_FITS // len(keys), MIN_PROBED_KEYS), MAX_PROBED_KEYS)
    probed_keys = rng.permutation(np.lexsort(keys.sites.T))[:fits].astype(np.int32)
    known = None if truth is None else _known_poses(truth, keys, points)
    lines = ends.reshape(2, line_count, -1)
    replays = [] if clips is None else list(clips_for_tasks(space.model, clips).values())
    setup = Setup(
        keys,
        hull.diameter,
        points,
        lines,
        probed_keys,
        known,
        chosen_take(space, take),
        replays,
        Shrinkage.of(keys),
    )
    results = run_tasks([partial(measure, setup, *item) for item in chosen.items()], executor, "scheme")
    rows = (
        Row(label, error=one) if isinstance(one, str) else one
        for label, one in zip(chosen, results, strict=True)
    )
    return CompareReport(tuple(rows), samples, seed)


def _suitable_built_ins(hull: Hull, dims: int) -> list[str]:
    suits = {"natural-neighbor": hull.rank <= 2, "polar-band": dims <= 2}
    return [name for name in NAMES if suits.get(name, True)]


def _known_poses(truth: Truth, keys: PoseSpace, points: F64) -> tuple[F64, Pose]:
    if not callable(truth) and not (isinstance(truth, tuple | list) and len(truth) == 2):
        raise TypeError(f"truth must be a function or a pair of points and poses, not {type(truth).__name__}")
    given, poses = (points, truth(points.copy())) if callable(truth) else truth
    truth_points = finite(given, "truth's points", "N", keys.sites.shape[1])
    batch = poses if isinstance(poses, Pose) else Pose.stack(poses)
    check_pose(batch, keys.model.rig)
    if batch.shape != (len(truth_points),) or not len(truth_points):
        raise ValueError(
            f"truth must give a batch of {len(truth_points)} poses, not one of shape {batch.shape}"
        )
    return truth_points, batch
