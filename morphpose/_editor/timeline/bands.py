"""The keys' weights over a take, as coloured bands; and the moments at which each key is strongest."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from morphpose._animation.take import Take
from morphpose._base.arrays import F64, U8
from morphpose._editor import shapes
from morphpose._editor.shapes import Picture, Shape
from morphpose._editor.timeline.ruler import NUMBER_SIZE, Ruler
from morphpose._editor.typeface import label
from morphpose._spaces.space import PoseSpace

SAMPLES = 480
MAIN_ROWS, PASS_ROWS, MOST_PASSES = 36, 8, 3  # rows of the picture; later passes aren't drawn
# Light enough for dark text, and in an order that keeps neighbours apart.
COLORS = np.array(
    [(147, 189, 245), (250, 190, 120), (150, 214, 160), (244, 160, 170), (198, 176, 236), (236, 220, 120),
     (130, 214, 216), (212, 184, 160)], np.uint8,
)  # fmt: skip
# A pose is held if no weight changes by more than HELD_SPEED a second, for SHORTEST_HOLD seconds.
HELD_SPEED, SHORTEST_HOLD = 0.05, 0.15


@dataclass(frozen=True)
class Bands:
    take: Take
    names: Sequence[str]
    seconds: F64  # (N,) since the take's start
    weights: list[F64]  # (N, K) for the take's own path, and then for each second pass

    @staticmethod
    def of(space: PoseSpace, take: Take) -> "Bands":
        seconds = (np.arange(SAMPLES) + 0.5) / SAMPLES * take.duration
        paths = [take, *(layer.take for layer in take.layers[:MOST_PASSES])]
        return Bands(
            take, space.names, seconds, [space.weights(path(take.times[0] + seconds)) for path in paths]
        )

    @cached_property
    def _runs(self) -> list[tuple[int, slice]]:
        """Each stretch of samples in which one key has the most weight, with that key."""
        leaders = self.weights[0].argmax(axis=1)
        edges = [0, *(np.flatnonzero(np.diff(leaders)) + 1).tolist(), SAMPLES]
        return [(int(leaders[start]), slice(start, stop)) for start, stop in pairwise(edges)]

    @cached_property
    def peaks(self) -> list[float]:
        """The seconds at which a key's weight peaks, and at which each hold starts and ends; in order."""
        speeds = abs(np.gradient(self.weights[0], axis=0)).max(axis=1) * SAMPLES / (self.take.duration or 1)
        edges = np.flatnonzero(np.diff(speeds < HELD_SPEED, prepend=False, append=False)).reshape(-1, 2)
        holds = self.seconds[edges - (0, 1)]
        holds = holds[holds[:, 1] - holds[:, 0] > SHORTEST_HOLD]
        peaks = np.array([self.seconds[run][self.weights[0][run, key].argmax()] for key, run in self._runs])
        is_held = ((peaks[:, None] >= holds[:, 0]) & (peaks[:, None] <= holds[:, 1])).any(axis=1)
        return list(map(float, np.union1d(peaks[~is_held], holds)))

    @cached_property
    def _picture(self) -> Picture:
        main, *passes = self.weights
        lanes = [_stacked(main, MAIN_ROWS)]
        for weights in passes:
            lanes += [np.zeros((2, SAMPLES, 4), np.uint8), _stacked(weights, PASS_ROWS)]
        pixels = np.vstack(lanes)
        # The cursor's way back to the start of a loop is faded, since its timing isn't edited here.
        pixels[:, self.seconds > self.take.times[-1] - self.take.times[0], 3] //= 3
        return Picture.of(pixels)

    def shapes(self, ruler: Ruler) -> list[Shape]:
        lanes = ruler.lanes
        drawn: list[Shape] = [
            self._picture._replace(x=lanes.x, y=lanes.y, width=lanes.width, height=lanes.height)
        ]
        middle = lanes.y + lanes.height * (MAIN_ROWS / len(self._picture.pixels)) / 2 + 3
        for key, run in self._runs:
            left, right = (lanes.x + lanes.width * sample / SAMPLES for sample in (run.start, run.stop))
            if right - left > 28:
                name = label(0, middle, self.names[key], shapes.INK, right - left - 4, NUMBER_SIZE)
                drawn.append(name._replace(x=(left + right - name.width) / 2))
        return drawn


def _stacked(weights: F64, rows: int) -> U8:
    """A column (rows, N, 4) for each sample, divided among the keys by their positive weights."""
    totals = weights.clip(0).cumsum(axis=1)
    levels = (np.arange(rows) + 0.5) / rows
    # Adding its index to each sample's shares, which run up to 1, lets one search serve them all.
    indices = np.arange(len(weights))[:, None]
    shares = totals / np.maximum(totals[:, -1:], 1e-12) + indices
    keys = np.searchsorted(shares.ravel(), levels + indices) - indices * weights.shape[1]
    return np.dstack([COLORS[keys.T % len(COLORS)], np.full((rows, len(weights)), 255, np.uint8)])
