"""Computing one scheme's row of metrics."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from morphpose._analysis.capture import cause_of, collecting_warnings
from morphpose._analysis.comparison.continuity import jump_and_kink, kink_at
from morphpose._analysis.comparison.report import Row
from morphpose._analysis.comparison.shrinkage import Shrinkage
from morphpose._analysis.variants import variant
from morphpose._animation.clip import Clip
from morphpose._animation.pose import Pose
from morphpose._animation.take import Take
from morphpose._base.arrays import F64, I32
from morphpose._base.blas import one_blas_thread
from morphpose._base.immutable import immutable
from morphpose._model.model import Model
from morphpose._spaces.space import PoseSpace
from morphpose.methods._replay import replay_errors
from morphpose.metrics import rotation, vertex
from morphpose.metrics._frames import batches, mean_squares
from morphpose.schemes._pad import Scheme

Metrics = dict[str, float]

ZERO_WEIGHT = 1e-9  # a key with no larger a weight isn't active
TAKE_RATE = 60  # samples a second
MAX_TAKE_SECONDS = 60  # only this much of a take is measured


@immutable
class Setup:
    """The inputs on which every scheme is measured. They include all random choices, so workers agree."""

    keys: PoseSpace  # only the keys are used, and not the scheme
    diameter: float
    points: F64  # (N, D) samples in the keys' convex hull
    lines: F64  # (2, L, D) the ends of lines to search for jumps and kinks
    probed_keys: I32  # indices of the keys for `key_kink` and leave-one-out
    truth: tuple[F64, Pose] | None
    take: Take | None
    clips: list[Clip]
    shrinkage: Shrinkage


def measure(setup: Setup, label: str, scheme: Scheme) -> Row:
    warned: list[str] = []
    try:
        with collecting_warnings(warned):
            metrics = _metrics(setup, scheme, warned)
    except (Exception, SystemExit) as error:
        return Row(label, warnings=tuple(warned), error=cause_of(error))
    finite: dict[str, Any] = {
        name: float(value) + 0.0 for name, value in metrics.items() if math.isfinite(value)
    }
    return Row(label, **finite, warnings=tuple(warned))


def _metrics(setup: Setup, scheme: Scheme, warned: list[str]) -> Metrics:
    keys = setup.keys
    space = variant(keys, scheme)
    metrics = _weight_metrics(setup, space) | setup.shrinkage(space, setup.points)
    metrics["jump"], metrics["kink"] = jump_and_kink(space.weights, setup.lines, setup.diameter)
    if setup.truth:
        points, poses = setup.truth
        metrics |= _errors("truth", keys.model, space(points), poses)
    if setup.clips:
        metrics["replay_degrees"], metrics["replay_distance"] = replay_errors(space, setup.clips)
    if setup.take:
        metrics["take_acceleration"] = _acceleration(space, setup.take)
    if len(keys.sites) > 1:
        # These evaluate outside the hull, or fit fewer keys. A valid scheme may refuse either.
        with _optional("the kink at the keys", warned):
            sites = keys.sites[setup.probed_keys]
            inward = np.resize(setup.points, sites.shape) - sites
            metrics["key_kink"] = kink_at(space.weights, sites, inward, setup.diameter)
        with _optional("leave-one-out error", warned):
            predicted = _leave_one_out_poses(keys, scheme, setup.probed_keys)
            metrics |= _errors("loo", keys.model, predicted, keys.poses[setup.probed_keys])
    with collecting_warnings([]):
        metrics["fit_seconds"] = _best_time(lambda: scheme(keys.sites.copy()))
        metrics["point_seconds"] = _best_time(partial(space.weights, setup.points)) / len(setup.points)
    return metrics


def _errors(kind: str, model: Model, poses: Pose, truth: Pose) -> Metrics:
    return {f"{kind}_degrees": rotation(model, poses, truth), f"{kind}_distance": vertex(model, poses, truth)}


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


def _weight_metrics(setup: Setup, space: PoseSpace) -> Metrics:
    sites, points = setup.keys.sites, setup.points
    at_keys, weights = space.weights(sites), space.weights(points)
    active, center = abs(weights) > ZERO_WEIGHT, sites.mean(axis=0)
    residuals = weights @ (sites - center) - (points - center)
    return {
        "key_error": abs(at_keys - np.eye(len(sites))).max(),
        "sum_error": max(abs(rows.sum(axis=1) - 1).max() for rows in (at_keys, weights)),
        "min_weight": min(at_keys.min(), weights.min()),
        "active_keys": active.sum(axis=1).mean(),
        "reach": cdist(points, sites)[active].max(initial=0) / setup.diameter,
        "linear_error": np.linalg.norm(residuals, axis=1).max() / setup.diameter,
    }


def _acceleration(space: PoseSpace, take: Take) -> float:
    count = math.floor(min(take.duration, MAX_TAKE_SECONDS) * TAKE_RATE) + 1
    clip, times = space.animate(take), take.times[0] + np.arange(count) / TAKE_RATE
    squares = [
        mean_squares(np.diff(space.model._measured_points(clip(times[batch])), 2, axis=0))
        for batch in batches(space.model, count, overlap=2)
    ]
    per_frame = math.sqrt(np.concatenate(squares).mean()) if squares else math.nan
    return per_frame * TAKE_RATE**2 * space.model.meters_per_unit


def _best_time(job: Callable[[], object]) -> float:
    """The shortest of up to five runs, or of as many as begin within a tenth of a second."""
    times: list[float] = []
    while len(times) < 5 and sum(times) < 0.1:
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)
