"""The timeline's ruler: converting between seconds and pixels, and drawing the ticks and the playhead."""

import math
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from morphpose._editor import shapes
from morphpose._editor.events import Pixel
from morphpose._editor.shapes import Box, Shape
from morphpose._editor.typeface import label

HEIGHT, SCALE_HEIGHT, MARGIN = 48, 18, 8  # of the whole timeline, of its numbers and ticks, and at its ends
NUMBER_GAP, TICK_GAP = 44, 5  # the fewest pixels between two of them
NUMBER_SIZE = 10


class Ruler(NamedTuple):
    box: Box
    duration: float
    rate: float  # frames a second

    @property
    def lanes(self) -> Box:
        """The area under the scale, which spans the duration."""
        x, y, width, height, *_ = self.box
        return Box(x + MARGIN, y + SCALE_HEIGHT, max(width - 2 * MARGIN, 1), height - SCALE_HEIGHT - 4)

    def x_of(self, seconds: float) -> float:
        return self.lanes.x + self.lanes.width * seconds / (self.duration or 1)

    def seconds_at(self, pixel: Pixel) -> float:
        """The time of the frame that is nearest to `pixel`, or of the end."""
        seconds = (pixel[0] - self.lanes.x) / self.lanes.width * self.duration
        return min(max(round(seconds * self.rate) / self.rate, 0), self.duration)

    def scale(self, title: str) -> list[Shape]:
        """The background, with ticks and frame numbers, and `title` at the right."""
        lanes, frames = self.lanes, math.floor(self.duration * self.rate + 1e-6)
        name = label(0, self.box.y + 8, title, shapes.INK, lanes.width / 4, NUMBER_SIZE + 1)
        name = name._replace(x=lanes.x + lanes.width - name.width)
        drawn: list[Shape] = [*shapes.card(self.box), name]
        numbered = _step(NUMBER_GAP * frames / lanes.width)
        ticked = next(
            step for step in _steps() if step * lanes.width >= TICK_GAP * frames and not numbered % step
        )
        for frame in range(0, frames + 1, ticked):
            x, length = self.x_of(frame / self.rate), 3 if frame % numbered else 6
            drawn.append(Box(x - 0.5, lanes.y - length, 1, length, shapes.DISABLED))
            if not frame % numbered and x + NUMBER_GAP / 2 < name.x:
                drawn.append(label(x + 2, self.box.y + 8, str(frame), shapes.FAINT, NUMBER_GAP, NUMBER_SIZE))
        return drawn

    def playhead(self, seconds: float) -> list[Shape]:
        x, y = self.x_of(seconds), self.box.y
        return [Box(x - 1, y + 3, 2, self.box.height - 5, shapes.INK), Box(x - 3, y + 2, 6, 9, shapes.INK, 2)]


def _steps() -> Iterator[int]:
    """1, 5, 10, 50, 100 and so on, each of which divides the next."""
    return (digit * 10**power for power in count() for digit in (1, 5))


def _step(least: float) -> int:
    return next(step for step in _steps() if step >= least)
