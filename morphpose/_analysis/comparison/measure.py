"""Computing one scheme's row of metrics."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from morphpose._analysis.capture import cause_of, collecting_warnings
from morphpose._analysis.comparison.continuity import jump_and_kink, kink_at
from morphpose._analysis.comparison.report import Row
from morphpose._analysis.comparison.shrinkage import Shrinkage
from morphpose._analysis.pose_errors import batches, mean_squares, pose_errors_between, replay_errors
from morphpose._analysis.variants import variant
from morphpose._animation.clip import Clip
from morphpose._animation.pose import Pose
from morphpose._animation.take import Take
from morphpose._base.arrays import F64, I32
from morphpose._base.blas import one_blas_thread
from morphpose._spaces.space import PoseSpace
from morphpose.schemes._pad import Scheme

Metrics = dict[str, float]

ZERO_WEIGHT = 1e-9  # a key with no larger a weight isn't active
TAKE_RATE = 60  # samples a second
MAX_TAKE_SECONDS = 60  # only this much of a take is measured


@dataclass(frozen=True, eq=False)
class Experiment:
    """The inputs on which every scheme is measured. They include all random choices, so workers agree."""

    keys: PoseSpace  # only the keys are used, and not the scheme
    diameter: float
    points: F64  # (N, D) samples in the keys' convex hull
    lines: F64  # (2, L, D) the ends of lines to search for jumps and kinks
    probed_keys: I32  # indices of the keys for `key_kink` and leave-one-out
    truth: tuple[F64, Pose] | None
    take: Take | None
    clips: tuple[Clip, ...]
    shrinkage: Shrinkage


def measure(experiment: Experiment, label: str, scheme: Scheme) -> Row:
    warned: list[str] = []
    try:
        with collecting_warnings(warned):
            metrics = _metrics(experiment, scheme, warned)
    except (Exception, SystemExit) as error:
        return Row(label, warnings=tuple(warned), error=cause_of(error))
    finite: dict[str, Any] = {
        name: float(value) + 0.0 for name, value in metrics.items() if math.isfinite(value)
    }
    return Row(label, **finite, warnings=tuple(warned))


def _metrics(experiment: Experiment, scheme: Scheme, warned: list[str]) -> Metrics:
    keys = experiment.keys
    space = variant(keys, scheme)
    metrics = _weight_metrics(experiment, space) | experiment.shrinkage(space, experiment.points)
    metrics["jump"], metrics["kink"] = jump_and_kink(space.weights, experiment.lines, experiment.diameter)
    if experiment.truth:
        points, poses = experiment.truth
        metrics |= _means("truth", pose_errors_between(keys.model, space(points), poses))
    if experiment.clips:
        metrics |= _means("replay", replay_errors(space, experiment.clips))
    if experiment.take:
        metrics["take_acceleration"] = _acceleration(space, experiment.take)
    if len(keys.sites) > 1:
        # These evaluate outside the hull, or fit fewer keys. A valid scheme may refuse either.
        with _optional("the kink at the keys", warned):
            sites = keys.sites[experiment.probed_keys]
            inward = np.resize(experiment.points, sites.shape) - sites
            metrics["key_kink"] = kink_at(space.weights, sites, inward, experiment.diameter)
        with _optional("leave-one-out error", warned):
            predicted = _leave_one_out_poses(keys, scheme, experiment.probed_keys)
            metrics |= _means(
                "loo", pose_errors_between(keys.model, predicted, keys.poses[experiment.probed_keys])
            )
    with collecting_warnings([]):
        metrics["fit_seconds"] = _best_time(lambda: scheme(keys.sites.copy()))
        metrics["point_seconds"] = _best_time(partial(space.weights, experiment.points)) / len(
            experiment.points
        )
    return metrics


def _means(kind: str, pose_errors: F64) -> Metrics:
    return dict(zip((f"{kind}_degrees", f"{kind}_distance"), pose_errors.mean(axis=0), strict=True))


def _leave_one_out_poses(keys: PoseSpace, scheme: Scheme, left_out: I32) -> Pose:
    """For each key in `left_out`, the pose at its point when the scheme is fitted to the other keys."""
    with one_blas_thread():
        rows = [np.insert(variant(keys, scheme, key).weights(keys.sites[key]), key, 0) for key in left_out]
    return keys._pipeline.blend(np.array(rows))


@contextmanager
def _optional(metric: str, warned: list[str]) -> Iterator[None]:
    """Record an exception in the block as a warning that `metric` is missing, and carry on."""
    try:
        with collecting_warnings([]):  # discard warnings, which would repeat those of the first fit
            yield
    except Exception as error:
        warned.append(f"{metric} can't be measured: {cause_of(error)}")


def _weight_metrics(experiment: Experiment, space: PoseSpace) -> Metrics:
    sites, points = experiment.keys.sites, experiment.points
    at_keys, weights = space.weights(sites), space.weights(points)
    active, center = abs(weights) > ZERO_WEIGHT, sites.mean(axis=0)
    residuals = weights @ (sites - center) - (points - center)
    return {
        "key_error": abs(at_keys - np.eye(len(sites))).max(),
        "sum_error": max(abs(rows.sum(axis=1) - 1).max() for rows in (at_keys, weights)),
        "min_weight": min(at_keys.min(), weights.min()),
        "active_keys": active.sum(axis=1).mean(),
        "reach": cdist(points, sites)[active].max(initial=0) / experiment.diameter,
        "linear_error": np.linalg.norm(residuals, axis=1).max() / experiment.diameter,
    }


def _acceleration(space: PoseSpace, take: Take) -> float:
    count = math.floor(min(take.duration, MAX_TAKE_SECONDS) * TAKE_RATE) + 1
    clip, times = space.animate(take), take.times[0] + np.arange(count) / TAKE_RATE
    squares = [
        mean_squares(np.diff(space.model._measured_points(clip(times[batch])), 2, axis=0))
        for batch in batches(space.model, count, overlap=2)
    ]
    return math.sqrt(np.concatenate(squares).mean()) * TAKE_RATE**2 if squares else math.nan


def _best_time(job: Callable[[], object]) -> float:
    """The shortest of up to five runs, or of as many as begin within a tenth of a second."""
    times: list[float] = []
    while len(times) < 5 and sum(times) < 0.1:
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)
