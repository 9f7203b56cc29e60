"""Finding the pad's best point for each goal: a coarse survey, then descent from its best points."""

from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.spatial import Delaunay, KDTree

from morphpose._animation.pose import Pose, check_pose, flattened
from morphpose._base.arrays import F64, finite, unit
from morphpose._model.model import Model
from morphpose._spaces.fitting.embedding import embedding_of
from morphpose._spaces.fitting.search import (
    MARGIN,
    NUMBERS_AT_ONCE,
    Measure,
    Search,
    Survey,
    spread_over,
    squared,
)
from morphpose._spaces.pipeline import Pipeline
from morphpose.motion._in_place import in_place

SURVEYED, SURVEYED_PER_KEY, MOST_SURVEYED = 4000, 100, 20_000  # points in the survey
PER_CELL = 60  # further points in each triangle of keys, since a thin one can fall between a grid's
# Radii of further points around each key, as fractions of the distance to its neighbour.
RINGS = np.geomspace(0.02, 0.2, 12)
# The least distances in weight space between surveyed points, and between two starts.
ALIKE, APART = 0.05, 0.12
# The surveyed points that are considered for a goal, and the most that start a descent.
SHORTLIST, STARTS = 16, 4
SAME = 2e-3  # of the keys' extent; descents that are closer than this have converged on one point
ROUNDS, STEPS = 4, 3  # after each round, a descent is given up unless it is contending or gaining
# A goal is searched again if its cost is below NEARLY_EXACT times the survey's best, but above EXACT times
# the variance of all poses.
NEARLY_EXACT, EXACT = 0.5, 1e-14
CONTENDING, GAINING = 1.1, 0.7  # a descent's cost relative to the best one's, and to its own before the round


class CachedSurvey(NamedTuple):
    nodes: tuple[int, ...]  # the nodes that were measured; empty for whole poses
    survey: Survey
    weights: F64  # (G, K)


def locate(pipeline: Pipeline, goal: Pose | Mapping[Any, ArrayLike]) -> F64:
    state = pipeline.state
    model, dims = state.model, state.keys.sites.shape[1]
    if isinstance(goal, Mapping):
        nodes, positions = _goal_positions(model, goal)
        goals, measure = positions.reshape(-1, 3 * len(nodes)), partial(_node_rows, model, nodes)
        return _best(pipeline, measure, nodes, goals).reshape(*positions.shape[:-1], dims)
    if not isinstance(goal, Pose):
        raise TypeError(
            f"the goal must be poses, or a mapping from nodes to points, not {type(goal).__name__}; "
            "track takes a clip"
        )
    check_pose(goal, model.rig)
    embedding = partial(_centred_features, model) if state.is_in_place else embedding_of(model)
    return _best(pipeline, embedding, (), embedding(flattened(goal))).reshape(*goal.shape, dims)


def _centred_features(model: Model, poses: Pose) -> F64:
    """A lone pose has no root path, so goals and the space's poses are both centred on their hips."""
    return embedding_of(model)(in_place(model, poses))


def _goal_positions(model: Model, goal: Mapping[Any, ArrayLike]) -> tuple[tuple[int, ...], F64]:
    if not goal:
        raise ValueError("the goal must name at least one node")
    points = (finite(point, f"the goal for {node!r}", "...", 3) for node, point in goal.items())
    return tuple(map(model.rig.index, goal)), np.concatenate(np.broadcast_arrays(*points), axis=-1)


def _node_rows(model: Model, nodes: tuple[int, ...], poses: Pose) -> F64:
    return model._node_positions(poses, nodes).reshape(len(poses), 3 * len(nodes))


def _best(pipeline: Pipeline, measure: Measure, nodes: tuple[int, ...], goals: F64) -> F64:
    search, cached = Search(pipeline, measure), pipeline.last_survey
    if cached is None or cached.nodes != nodes:
        survey = search.survey(_distinct_points(pipeline, search))
        cached = pipeline.last_survey = CachedSurvey(nodes, survey, pipeline.weigher.lenient(survey.points))
    step = 1 + min(2 * NUMBERS_AT_ONCE // len(cached.weights), search.batch // 2)
    found = (_located(search, cached, goals[first : first + step]) for first in range(0, len(goals), step))
    return np.vstack([search.sites[:0], *found])


def _distinct_points(pipeline: Pipeline, search: Search) -> F64:
    """The points to survey. Of those with nearly equal weights, as under "nearest", the closest to a key
    stays.
    """
    sites, (keys, dims) = search.sites, search.sites.shape
    count = min(max(SURVEYED, SURVEYED_PER_KEY * keys) * max(dims - 1, 1) ** 2, MOST_SURVEYED)
    points = np.vstack([spread_over(sites, count, MARGIN), _within_cells(sites, search.extent)])
    points = points[np.argsort(KDTree(sites / search.extent).query(points / search.extent)[0], kind="stable")]
    runs = np.array_split(points, 1 + len(points) * keys // NUMBERS_AT_ONCE)
    # A random projection tells rows apart, and is quicker than sorting them.
    mixing = np.random.default_rng(0).random(keys)
    labels = np.concatenate([np.rint(pipeline.weigher.lenient(run) / ALIKE) @ mixing for run in runs])
    return np.vstack([points[np.sort(np.unique(labels.round(9), return_index=True)[1])], _around_keys(sites)])


def _around_keys(sites: F64) -> F64:
    """Points around each key. Weights may be flat at the key itself, where a descent would stall."""
    gaps = np.nan_to_num(KDTree(sites).query(sites, [2])[0], posinf=0)
    directions = unit(np.random.default_rng(0).normal(size=(len(sites), len(RINGS), sites.shape[1])))
    points: F64 = (sites[:, None] + (gaps * RINGS)[..., None] * directions).reshape(-1, sites.shape[1])
    return points


def _within_cells(sites: F64, extent: F64) -> F64:
    """Points in each Delaunay triangle, or between each two neighbours on a line."""
    keys, dims = sites.shape
    if dims > 2 or keys < 2:
        return sites[:0]
    order = np.lexsort(sites.T)
    cells = (
        Delaunay(sites / extent.max(), qhull_options="QJ").simplices
        if dims == 2 and keys > 3
        else np.column_stack([order[:-1], order[1:]])
    )
    count = min(PER_CELL, 1 + MOST_SURVEYED // len(cells))
    barycentric = np.random.default_rng(0).dirichlet(np.full(cells.shape[1], 0.7), count)
    points: F64 = (barycentric @ sites[cells]).reshape(-1, dims)
    return points


def _located(search: Search, cached: CachedSurvey, goals: F64) -> F64:
    """A goal that is nearly matched may lie in a valley too narrow for the survey, so it is retried."""
    starts, surveyed = _starts(cached, goals, STARTS, APART)
    points, costs = _descended(search, starts, surveyed.copy(), goals)
    again = np.flatnonzero(
        (costs < NEARLY_EXACT * surveyed[:, 0]) & (costs > EXACT * cached.survey.squares.mean())
    )
    others, other_costs = _descended(search, *_starts(cached, goals[again], SHORTLIST, 1e-12), goals[again])
    points[again] = np.where((other_costs < costs[again])[:, None], others, points[again])
    return points


def _descended(search: Search, points: F64, costs: F64, goals: F64) -> tuple[F64, F64]:
    """The best end for each goal, and its cost, of descents from `points` (N, S, D)."""
    is_active = np.isfinite(costs)
    for steps, gain in (*[(STEPS, 1e-3)] * ROUNDS, (60, 1e-5)):
        before, is_best = costs.copy(), costs <= CONTENDING * costs.min(axis=1, keepdims=True)
        chosen = is_active if steps == STEPS else (is_active | is_best) & ~_duplicates(search, points, costs)
        points[chosen], costs[chosen] = search.descend(
            points[chosen], goals[np.nonzero(chosen)[0]], steps, gain
        )
        is_active &= (costs < GAINING * before) & ~_duplicates(search, points, costs)
    # Ties go to the first start, which was the survey's best.
    best = np.arange(len(goals)), (costs * (1 + 1e-9 * np.arange(costs.shape[1]))).argmin(axis=1)
    return points[best], costs[best]


def _duplicates(search: Search, points: F64, costs: F64) -> NDArray[np.bool_]:
    """Which of `points` (N, S, D) have converged on another that has a lower cost."""
    are_near = squared((points[:, :, None] - points[:, None]) / search.extent) < SAME**2
    return np.asarray((are_near & (costs[:, None] < costs[:, :, None])).any(axis=2))


def _starts(cached: CachedSurvey, goals: F64, count: int, apart: float) -> tuple[F64, F64]:
    """The best surveyed points with weights `apart` (N, S, D), and their costs, or infinity for none."""
    costs, rows = cached.survey.costs(goals), np.arange(len(goals))
    shortlist = np.argpartition(costs, min(SHORTLIST, costs.shape[1] - 1), axis=1)[:, :SHORTLIST]
    costs, weights = costs[rows[:, None], shortlist], cached.weights[shortlist]
    chosen, chosen_costs = [], []
    for _ in range(count):
        best = costs.argmin(axis=1)
        chosen.append(shortlist[rows, best])
        chosen_costs.append(costs[rows, best])
        costs[squared(weights - weights[rows, best, None]) < apart**2] = np.inf
    return cached.survey.points[np.transpose(chosen)], np.transpose(chosen_costs)
