"""The times of a table's rows, from a column of timecodes, seconds, timestamps or frame numbers."""

import re
from array import array

import numpy as np

from morphpose._base.arrays import F64
from morphpose._base.errors import FormatError

TIMECODE = re.compile(r"(\d{1,2}):(\d\d):(\d\d)[:;](\d{1,3}(?:[.,]\d+)?)", re.ASCII)
DAY = 86400

DEFAULT_RATE = 60  # frames a second, for frame numbers and for timecodes whose rate can't be inferred
RATES = np.array([10, 12, 15, 20, 24, 25, 30, 48, 50, 60, 72, 90, 96, 100, 120, 144, 240, 1000])
# Unix times in seconds are in this range from 1973 to the year 5138, so a timestamp's magnitude reveals its
# unit.
EARLIEST_DATE, LATEST_DATE = 1e8, 1e11
TIMESTAMP_UNITS = (1, 1e-3, 1e-6, 1e-9)


class TimeColumn:
    """Collects the cells of the time column, and converts them to seconds once all have been read."""

    def __init__(self, unit: float) -> None:
        """`unit` is the length in seconds of the unit that the header names."""
        self._unit = unit
        self._numbers, self._frames, self._lines = array("d"), array("d"), array("q")

    def add_timecode(self, code: re.Match[str], line: int) -> None:
        hours, minutes, seconds, frames = (float(part.replace(",", ".")) for part in code.groups())
        self._frames.append(frames)
        self.add_number(3600 * hours + 60 * minutes + seconds, line)

    def add_number(self, number: float, line: int) -> None:
        self._numbers.append(number)
        self._lines.append(line)
        if self._frames and len(self._frames) != len(self._numbers):
            raise FormatError("the time column has both timecodes and plain numbers")

    def times(self) -> F64:
        """The times in seconds. Timecodes and timestamps are absolute, so they count from the first row."""
        numbers = np.array(self._numbers)
        times = (
            _from_timecodes(numbers, np.array(self._frames)) if self._frames else self._from_numbers(numbers)
        )
        if (backwards := np.flatnonzero(times[1:] < times[:-1])).size:
            raise FormatError(
                "the time is earlier than that of the row before", line=self._lines[backwards[0] + 1]
            )
        return times

    def _from_numbers(self, numbers: F64) -> F64:
        for unit in TIMESTAMP_UNITS:
            if unit <= self._unit and EARLIEST_DATE <= numbers[0] * unit < LATEST_DATE:
                return (numbers - float(numbers[0])) * unit
        return numbers * self._unit


def _from_timecodes(of_day: F64, frames: F64) -> F64:
    seconds = of_day - of_day[0] + DAY * (of_day < of_day[0] - DAY / 2)
    times: F64 = seconds + (frames - frames[0]) / _rate(seconds, frames)
    return times


def _rate(seconds: F64, frames: F64) -> float:
    """Infer a timecode's frame rate, which it doesn't state.

    At the right rate, the step between rows is the same within a second as across the start of the next.
    """
    possible = RATES[frames.max() < RATES]
    elapsed, steps = np.diff(seconds), np.diff(frames)
    within, across = steps[(elapsed == 0) & (steps > 0)], steps[elapsed == 1]
    # A single step within a second, as in a table of a few keys, doesn't show that rows are evenly spaced.
    estimate = np.median(within) - np.median(across) if len(within) > 1 and len(across) else DEFAULT_RATE
    return float(possible[abs(possible - estimate).argmin()])
