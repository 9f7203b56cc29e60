"""Working out one scheme's figures."""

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
from morphpose._analysis.pose_errors import batches, errors, mean_squares, replay_errors
from morphpose._analysis.variants import variant
from morphpose._animation.clip import Clip
from morphpose._animation.pose import Pose
from morphpose._animation.take import Take
from morphpose._base.arrays import F64, I32
from morphpose._base.blas import one_blas_thread
from morphpose._spaces.pipeline import Mixer
from morphpose._spaces.space import PoseSpace
from morphpose.schemes._pad import Scheme

Figures = dict[str, float]

NO_WEIGHT = 1e-9
TAKE_RATE = 60  # samples a second
LONGEST_TAKE = 60  # seconds


@dataclass(frozen=True, eq=False)
class Trial:
    """The test that every scheme gets. All random choices are made here, so that every process agrees."""

    keys: PoseSpace  # its own scheme is not used
    diameter: float
    points: F64  # (N, D) in the keys' hull
    lines: F64  # (2, L, D) the ends of lines to search for jumps and kinks
    singled_out: I32  # the keys that are passed through, and left out in turn
    truth: tuple[F64, Pose] | None
    take: Take | None
    clips: tuple[Clip, ...]
    shrinkage: Shrinkage


def measure(trial: Trial, label: str, scheme: Scheme) -> Row:
    warned: list[str] = []
    try:
        with collecting_warnings(warned):
            figures = _figures(trial, scheme, warned)
    except (Exception, SystemExit) as error:
        return Row(label, warnings=tuple(warned), error=cause_of(error))
    finite: dict[str, Any] = {
        name: float(value) + 0.0 for name, value in figures.items() if math.isfinite(value)
    }
    return Row(label, **finite, warnings=tuple(warned))


def _figures(trial: Trial, scheme: Scheme, warned: list[str]) -> Figures:
    keys = trial.keys
    space = variant(keys, scheme)
    figures = _weight_figures(trial, space) | trial.shrinkage(space, trial.points)
    figures["jump"], figures["kink"] = jump_and_kink(space.weights, trial.lines, trial.diameter)
    if trial.truth:
        points, poses = trial.truth
        figures |= _means("truth", errors(keys.model, space(points), poses))
    if trial.clips:
        figures |= _means("replay", replay_errors(space, trial.clips))
    if trial.take:
        figures["take_acceleration"] = _acceleration(space, trial.take)
    if len(keys.sites) > 1:
        # These go outside the hull, or need fewer keys. A scheme may refuse that and be sound.
        with _optional("the kink at the keys", warned):
            sites = keys.sites[trial.singled_out]
            inward = np.resize(trial.points, sites.shape) - sites
            figures["key_kink"] = kink_at(space.weights, sites, inward, trial.diameter)
        with _optional("leave-one-out error", warned):
            guesses = _guesses(keys, scheme, trial.singled_out)
            figures |= _means("loo", errors(keys.model, guesses, keys.poses[trial.singled_out]))
    with collecting_warnings([]):
        figures["fit_seconds"] = _best_time(lambda: scheme(keys.sites.copy()))
        figures["point_seconds"] = _best_time(partial(space.weights, trial.points)) / len(trial.points)
    return figures


def _means(kind: str, pose_errors: F64) -> Figures:
    return dict(zip((f"{kind}_degrees", f"{kind}_distance"), pose_errors.mean(axis=0), strict=True))


def _guesses(keys: PoseSpace, scheme: Scheme, left_out: I32) -> Pose:
    """At the point of each key that is `left_out`, the pose that the other keys give."""
    with one_blas_thread():
        rows = [np.insert(variant(keys, scheme, key).weights(keys.sites[key]), key, 0) for key in left_out]
    return Mixer(keys._state)(np.array(rows))


@contextmanager
def _optional(figure: str, warned: list[str]) -> Iterator[None]:
    try:
        with collecting_warnings([]):  # they would repeat those of the first fit
            yield
    except Exception as error:
        warned.append(f"{figure} can't be measured: {cause_of(error)}")


def _weight_figures(trial: Trial, space: PoseSpace) -> Figures:
    sites, points = trial.keys.sites, trial.points
    at_keys, weights = space.weights(sites), space.weights(points)
    active, center = abs(weights) > NO_WEIGHT, sites.mean(axis=0)
    misses = weights @ (sites - center) - (points - center)
    return {
        "key_error": abs(at_keys - np.eye(len(sites))).max(),
        "sum_error": max(abs(rows.sum(axis=1) - 1).max() for rows in (at_keys, weights)),
        "min_weight": min(at_keys.min(), weights.min()),
        "active_keys": active.sum(axis=1).mean(),
        "reach": cdist(points, sites)[active].max(initial=0) / trial.diameter,
        "linear_error": np.linalg.norm(misses, axis=1).max() / trial.diameter,
    }


def _acceleration(space: PoseSpace, take: Take) -> float:
    count = math.floor(min(take.duration, LONGEST_TAKE) * TAKE_RATE) + 1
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
