"""Measuring interpolation schemes against one another on the same keys."""

import operator
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from morphpose._analysis.capture import cause_of
from morphpose._analysis.comparison.measure import Experiment, measure
from morphpose._analysis.comparison.report import CompareReport, Row
from morphpose._analysis.comparison.shrinkage import Shrinkage
from morphpose._analysis.hull import Hull
from morphpose._analysis.pose_errors import sampled_clips
from morphpose._analysis.variants import Schemes, chosen_take, labelled, variant
from morphpose._animation.pose import Pose, check_pose
from morphpose._animation.take import Take
from morphpose._base.arrays import F64, finite
from morphpose._base.progress import progress
from morphpose._spaces.clips import Clips
from morphpose._spaces.space import PoseSpace
from morphpose.schemes._catalog import NAMES
from morphpose.schemes._pad import Scheme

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
    if operator.index(samples) < 1:
        raise ValueError(f"samples must be at least 1, not {samples}")
    if operator.index(seed) < 0:
        raise ValueError(f"seed must be 0 or more, not {seed}")
    if executor is not None and not hasattr(executor, "submit"):
        raise TypeError(f"executor must be a concurrent.futures.Executor, not {type(executor).__name__}")
    hull, rng = Hull(keys.sites), np.random.default_rng(operator.index(seed))
    chosen = labelled(_suitable_built_ins(hull, keys.sites.shape[1]) if schemes is None else schemes)
    line_count = 1 + samples // SAMPLES_PER_LINE
    points, ends = np.split(hull.sample(samples + 2 * line_count, rng), [samples])
    fits = min(max(KEYS_IN_ALL_FITS // len(keys), MIN_PROBED_KEYS), MAX_PROBED_KEYS)
    probed_keys = rng.permutation(np.lexsort(keys.sites.T))[:fits].astype(np.int32)
    known = None if truth is None else _known_poses(truth, keys, points)
    lines = ends.reshape(2, line_count, -1)
    replays = () if clips is None else sampled_clips(space, clips)
    experiment = Experiment(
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
    serial = (measure(experiment, label, scheme) for label, scheme in chosen.items())
    rows = serial if executor is None else _measured_by(executor, experiment, chosen)
    return CompareReport(tuple(progress(rows, len(chosen), "scheme")), int(samples), int(seed))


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


def _measured_by(executor: Executor, experiment: Experiment, schemes: dict[str, Scheme]) -> Iterator[Row]:
    futures: dict[str, Future[Row]] = {}
    try:
        for label, scheme in schemes.items():
            try:
                futures[label] = executor.submit(partial(measure, experiment, label, scheme))
            except Exception as error:  # some executors pickle the task in `submit`, and others later
                futures[label] = Future()
                futures[label].set_exception(error)
        for label, future in futures.items():
            failure = future.exception()
            yield future.result() if failure is None else Row(label, error=cause_of(failure))
    finally:
        for future in futures.values():
            future.cancel()
