"""The best point of the whole pad for each goal: a survey finds the valleys, and each is descended."""

from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.spatial import Delaunay, KDTree

from morphpose._animation.pose import Pose, check_pose, flattened
from morphpose._base.arrays import F64, finite, unit
from morphpose._geometry.model import Model
from morphpose._spaces.fitting.search import (
    MARGIN,
    NUMBERS_AT_ONCE,
    Measure,
    Search,
    Survey,
    spread_over,
    squared,
)
from morphpose._spaces.fitting.yardstick import yardstick_of
from morphpose._spaces.pipeline import Pipeline
from morphpose.motion._in_place import in_place

SURVEYED, SURVEYED_PER_KEY, MOST_SURVEYED = 4000, 100, 20_000
PER_CELL = 60  # further points in each triangle of keys, since a thin one can fall between a grid's
RINGS = np.geomspace(0.02, 0.2, 12)  # and around each key, as shares of the way to its neighbour
ALIKE, APART = 0.05, 0.12  # in weights: between surveyed points, and between two starts
SHORTLIST, STARTS = 16, 4  # the best surveyed points, and the most that are descended from
SAME = 2e-3  # of the keys' extent, between descents that have met
ROUNDS, STEPS = 4, 3  # after each round, a descent is given up unless it is contending or gaining
ALL_BUT, EXACT = 0.5, 1e-14  # a cost over the survey's best, and over the spread of all poses
CONTENDING, GAINING = 1.1, 0.7  # its cost over the best one's, and over its own before the round


class Chart(NamedTuple):
    nodes: tuple[int, ...]  # that were measured; none for whole poses
    survey: Survey
    weights: F64  # (G, K)


_charts: WeakKeyDictionary[Pipeline, Chart] = WeakKeyDictionary()


def locate(pipeline: Pipeline, goal: Pose | Mapping[Any, ArrayLike]) -> F64:
    state = pipeline.state
    model, dims = state.model, state.keys.sites.shape[1]
    if isinstance(goal, Mapping):
        nodes, places = _places(model, goal)
        goals, measure = places.reshape(-1, 3 * len(nodes)), partial(_node_rows, model, nodes)
        return _best(pipeline, measure, nodes, goals).reshape(*places.shape[:-1], dims)
    if not isinstance(goal, Pose):
        raise TypeError(
            f"the goal must be poses, or a mapping from nodes to points, not {type(goal).__name__}; "
            "track takes a clip"
        )
    check_pose(goal, model.rig)
    yardstick = yardstick_of(model)
    goals = yardstick(flattened(in_place(model, goal) if state.is_in_place else goal))
    return _best(pipeline, yardstick, (), goals).reshape(*goal.shape, dims)


def _places(model: Model, goal: Mapping[Any, ArrayLike]) -> tuple[tuple[int, ...], F64]:
    if not goal:
        raise ValueError("the goal must name at least one node")
    points = (finite(point, f"the goal for {node!r}", "...", 3) for node, point in goal.items())
    return tuple(map(model.rig.index, goal)), np.concatenate(np.broadcast_arrays(*points), axis=-1)


def _node_rows(model: Model, nodes: tuple[int, ...], poses: Pose) -> F64:
    return model._node_positions(poses, nodes).reshape(len(poses), 3 * len(nodes))


def _best(pipeline: Pipeline, measure: Measure, nodes: tuple[int, ...], goals: F64) -> F64:
    search, chart = Search(pipeline, measure), _charts.get(pipeline)
    if chart is None or chart.nodes != nodes:
        survey = search.survey(_distinct_points(pipeline, search))
        chart = _charts[pipeline] = Chart(nodes, survey, pipeline.weigher.lenient(survey.points))
    step = 1 + min(2 * NUMBERS_AT_ONCE // len(chart.weights), search.batch // 2)
    found = (_located(search, chart, goals[first : first + step]) for first in range(0, len(goals), step))
    return np.vstack([search.sites[:0], *found])


def _distinct_points(pipeline: Pipeline, search: Search) -> F64:
    """Where many points give much the same weights, as under "nearest", the one closest to a key is kept."""
    sites, (keys, dims) = search.sites, search.sites.shape
    count = min(max(SURVEYED, SURVEYED_PER_KEY * keys) * max(dims - 1, 1) ** 2, MOST_SURVEYED)
    points = np.vstack([spread_over(sites, count, MARGIN), _within_cells(sites, search.extent)])
    points = points[np.argsort(KDTree(sites / search.extent).query(points / search.extent)[0], kind="stable")]
    runs = np.array_split(points, 1 + len(points) * keys // NUMBERS_AT_ONCE)
    mixing = np.random.default_rng(0).random(keys)  # a sum tells rows apart as well as sorting them would
    labels = np.concatenate([np.rint(pipeline.weigher.lenient(run) / ALIKE) @ mixing for run in runs])
    return np.vstack([points[np.sort(np.unique(labels.round(9), return_index=True)[1])], _around_keys(sites)])


def _around_keys(sites: F64) -> F64:
    """Weights may be flat at a key, and a descent that started there would find no way down."""
    gaps = np.nan_to_num(KDTree(sites).query(sites, [2])[0], posinf=0)
    ways = unit(np.random.default_rng(0).normal(size=(len(sites), len(RINGS), sites.shape[1])))
    points: F64 = (sites[:, None] + (gaps * RINGS)[..., None] * ways).reshape(-1, sites.shape[1])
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
    shares = np.random.default_rng(0).dirichlet(np.full(cells.shape[1], 0.7), count)
    points: F64 = (shares @ sites[cells]).reshape(-1, dims)
    return points


def _located(search: Search, chart: Chart, goals: F64) -> F64:
    """A goal that the space all but gives may lie on a fold, in a valley too narrow for the survey."""
    starts, surveyed = _starts(chart, goals, STARTS, APART)
    points, costs = _descended(search, starts, surveyed.copy(), goals)
    again = np.flatnonzero((costs < ALL_BUT * surveyed[:, 0]) & (costs > EXACT * chart.survey.squares.mean()))
    others, other_costs = _descended(search, *_starts(chart, goals[again], SHORTLIST, 1e-12), goals[again])
    points[again] = np.where((other_costs < costs[again])[:, None], others, points[again])
    return points


def _descended(search: Search, points: F64, costs: F64, goals: F64) -> tuple[F64, F64]:
    """The best end for each goal, and its cost, of descents from `points` (N, S, D)."""
    is_going = np.isfinite(costs)
    for steps, gain in (*[(STEPS, 1e-3)] * ROUNDS, (60, 1e-5)):
        before, is_best = costs.copy(), costs <= CONTENDING * costs.min(axis=1, keepdims=True)
        chosen = is_going if steps == STEPS else (is_going | is_best) & ~_repeats(search, points, costs)
        points[chosen], costs[chosen] = search.descend(
            points[chosen], goals[np.nonzero(chosen)[0]], steps, gain
        )
        is_going &= (costs < GAINING * before) & ~_repeats(search, points, costs)
    # Of starts that do equally well, the first was the survey's own choice.
    best = np.arange(len(goals)), (costs * (1 + 1e-9 * np.arange(costs.shape[1]))).argmin(axis=1)
    return points[best], costs[best]


def _repeats(search: Search, points: F64, costs: F64) -> NDArray[np.bool_]:
    """Which of `points` (N, S, D) have run into a better one."""
    are_near = squared((points[:, :, None] - points[:, None]) / search.extent) < SAME**2
    return np.asarray((are_near & (costs[:, None] < costs[:, :, None])).any(axis=2))


def _starts(chart: Chart, goals: F64, count: int, apart: float) -> tuple[F64, F64]:
    """The best surveyed points with weights `apart` (N, S, D), and their costs, or infinity for none."""
    costs, rows = chart.survey.costs(goals), np.arange(len(goals))
    shortlist = np.argpartition(costs, min(SHORTLIST, costs.shape[1] - 1), axis=1)[:, :SHORTLIST]
    costs, weights = costs[rows[:, None], shortlist], chart.weights[shortlist]
    chosen, chosen_costs = [], []
    for _ in range(count):
        best = costs.argmin(axis=1)
        chosen.append(shortlist[rows, best])
        chosen_costs.append(costs[rows, best])
        costs[squared(weights - weights[rows, best, None]) < apart**2] = np.inf
    return chart.survey.points[np.transpose(chosen)], np.transpose(chosen_costs)
