"""Finding the continuous path over a pad that best replays a clip.

Viterbi's algorithm finds the cheapest path through a survey of the pad, so a frame takes a worse point if
that avoids a jump. Each frame then descends to its local optimum, with a weak spring to its neighbours.
"""

import math
from functools import partial

import numpy as np
from scipy.spatial.distance import cdist

from morphpose import _core
from morphpose._animation.changes import check_motion
from morphpose._animation.clip import Clip, check_clip
from morphpose._animation.take import Take
from morphpose._base.arrays import F64, I32
from morphpose._base.errors import check_limit
from morphpose._base.progress import progress
from morphpose._spaces.cycles import goes_somewhere
from morphpose._spaces.fitting.embedding import embedding_of
from morphpose._spaces.fitting.search import Search, Survey, spread_over, squared
from morphpose._spaces.pipeline import Pipeline
from morphpose._spaces.state import State
from morphpose.motion._in_place import in_place

RATE = 30  # frames a second, unless the clip's own rate is within NATIVE_RATES
NATIVE_RATES = 19.5, 60.5
MOST_FRAMES = 10_000_000
FASTEST = 9 * (1 - 1e-6)  # the cursor's top speed, in diameters of the keys a second
PLANNED = 0.9  # the fraction of that speed which the path through the survey may use
SMOOTHING = 10  # the cost of moving a whole diameter in 1/30 s, in typical costs of a frame
BEAM = 15  # in typical costs of a frame; a path that costs this much more than the best so far is dropped
SURVEYED, SURVEYED_PER_KEY, MOST_SURVEYED = 400, 24, 1600
SURVEY_MARGIN = 0.1
SURVEYED_PHASES = 16  # at each point, if some keys are clips
SLIPPING = (
    200  # the cost of the phase's straying a whole cycle from its pace in a frame, squared as SMOOTHING is
)
WINDOW, OVERLAP = 2048, 32  # the frames that are solved together, and those shared with the next window


def frame_times(clip: Clip) -> F64:
    keys = clip._span.key_times
    gaps = np.diff(keys)
    if len(gaps) > 2 and NATIVE_RATES[0] <= 1 / gaps.max() and 1 / gaps.min() <= NATIVE_RATES[1]:
        return keys
    return np.unique(
        np.append(clip.start + np.arange(math.ceil(clip.duration * RATE - 1e-3)) / RATE, clip.end)
    )


def replayed(state: State, clip: Clip) -> Clip:
    """The clip as the space should replay it: checked, and in place if the keys are."""
    check_clip(clip)
    check_motion(clip, state.model.rig)
    check_limit(math.ceil(clip.duration * RATE), MOST_FRAMES, "frames to track")
    return in_place(state.model, clip) if plays_in_place(state, clip) else clip


def plays_in_place(state: State, clip: Clip) -> bool:
    """Keys that are clips play in place, so a clip that travels is compared with them in place too."""
    return state.is_in_place or (
        state.keys.has_clips and goes_somewhere(state.model._body.for_motion(clip), clip)
    )


class Tracker:
    """If some keys are clips, it searches for the phase too, as a last coordinate."""

    def __init__(self, pipeline: Pipeline) -> None:
        state, self._pipeline = pipeline.state, pipeline
        self._embedding, self._has_phase = embedding_of(state.model), state.keys.has_clips
        self._search = Search(pipeline, self._embedding, has_phase=self._has_phase)
        sites = self._search.sites
        if self._has_phase:
            points = spread_over(sites, MOST_SURVEYED // SURVEYED_PHASES, SURVEY_MARGIN)
            points = points[:: 1 + len(points) * SURVEYED_PHASES // (2 * MOST_SURVEYED)]
            phases = np.tile(np.arange(SURVEYED_PHASES) / SURVEYED_PHASES, len(points))
            points = np.column_stack([points.repeat(SURVEYED_PHASES, axis=0), phases])
        else:
            points = spread_over(sites, survey_size(*sites.shape), SURVEY_MARGIN)
        self._survey = self._search.survey(points)

    def __call__(self, clip: Clip) -> Take:
        times, dims = frame_times(clip), self._search.sites.shape[1]
        points, firsts = np.empty((len(times), dims + self._has_phase)), range(0, len(times), WINDOW)
        for first in progress(firsts, len(firsts), "window") if len(firsts) > 1 else firsts:
            early = min(first, OVERLAP)
            window = times[first - early : first + WINDOW + OVERLAP]
            path = self._path(window, self._embedding(clip(window)))
            points[first : first + WINDOW] = path[early : early + WINDOW]
        cursor = _speed_limited(points[:, :dims], FASTEST * self._search.diameter * np.diff(times))
        phases = np.unwrap(points[:, dims], period=1) if self._has_phase else None
        return Take(cursor, times, loop=None, phases=phases)

    def _path(self, times: F64, goals: F64) -> F64:
        search, follows = self._search, np.ones(len(goals), np.int32)
        seconds = float(np.median(np.diff(times))) if len(times) > 1 else 1 / RATE
        stiffness = SMOOTHING / (search.diameter * RATE * seconds) ** 2
        if not self._has_phase:
            starts = cheapest_path(self._survey, goals, follows, search.diameter, seconds)
            return search.descend(starts, goals, 12, 2e-2, partial(_to_neighbors, stiffness))[0]
        points, phases = self._survey.points[:, :-1], self._survey.points[:, -1]
        advances = seconds / self._pipeline.periods(self._pipeline.weights(points))
        slips = (phases - (phases + advances)[:, None] + 0.5) % 1 - 0.5
        moves = _move_costs(points, search.diameter, seconds) + SLIPPING * slips**2
        starts = _cheapest(self._survey, goals, follows, moves)
        starts[:, -1] = np.unwrap(starts[:, -1], period=1)
        return search.descend(starts, goals, 24, 1e-3)[0]


def survey_size(keys: int, dims: int) -> int:
    return min(max(SURVEYED, SURVEYED_PER_KEY * keys) * max(dims - 1, 1), MOST_SURVEYED)


def cheapest_path(survey: Survey, goals: F64, follows: I32, diameter: float, seconds: float) -> F64:
    """The cheapest path through the survey's points (N, D). Linked frames (`follows`) are `seconds` apart."""
    return _cheapest(survey, goals, follows, _move_costs(survey.points, diameter, seconds))


def _move_costs(points: F64, diameter: float, seconds: float) -> F64:
    speeds = cdist(points, points) / (diameter * seconds)
    return np.where(speeds <= PLANNED * FASTEST, SMOOTHING * (speeds / RATE) ** 2, np.inf)


def _cheapest(survey: Survey, goals: F64, follows: I32, moves: F64) -> F64:
    """`moves` (G, G) has the cost of going from each of the survey's points to each."""
    costs = survey.costs(goals)
    costs /= max(float(costs.min(axis=1).mean()), 1e-9 * float(survey.squares.mean()), 1e-300)
    return survey.points[_core.cheapest_path(costs, moves.astype(np.float32), follows, BEAM)]


def _to_neighbors(stiffness: float, points: F64, costs: F64) -> tuple[F64, F64]:
    """Springs to the neighbours. Their stiffness scales with the median cost, so an exact replay is
    unsmoothed.
    """
    padded = np.pad(points, ((1, 1), (0, 0)), "edge")
    return (padded[:-2] + padded[2:]) / 2, np.full(len(points), 2 * stiffness * float(np.median(costs)))


def _speed_limited(points: F64, limits: F64) -> F64:
    """Shorten each step that is past its limit: first by moving both ends, and finally the later one."""

    def excess() -> tuple[I32, F64]:
        steps = np.diff(points, axis=0)
        fast = np.flatnonzero(squared(steps) > limits**2).astype(np.int32)
        return fast, steps[fast] * (1 - limits[fast] / np.sqrt(squared(steps[fast])))[:, None]

    for _ in range(20):
        fast, surplus = excess()
        points[fast] += 0.501 * surplus
        points[fast + 1] -= 0.501 * surplus
    for step in excess()[0].tolist():
        for frame in range(step, len(limits)):
            move = points[frame + 1] - points[frame]
            if (length := np.linalg.norm(move)) <= limits[frame]:
                break
            points[frame + 1] = points[frame] + move * (limits[frame] / length)
    return points
