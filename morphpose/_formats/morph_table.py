"""A CSV of morph weights: a header, and then a row for each frame, as Live Link Face writes."""

import csv
import io
import math
import re
from array import array
from collections.abc import Callable, Iterator

import numpy as np

from morphpose import _core
from morphpose._animation.clip import clip_of_tracks
from morphpose._animation.pose import Pose
from morphpose._animation.rig import Rig
from morphpose._animation.tracks import Track
from morphpose._base.arrays import F64
from morphpose._base.errors import FormatError, check_limit
from morphpose._base.names import counted, listed
from morphpose._formats.source import Source
from morphpose._geometry.asset import Asset

FRAMES_PER_SECOND = 60
DAY = 86400
DELIMITERS = ",;\t"
TIMECODE = re.compile(r"(\d{1,2}):(\d\d):(\d\d)[:;](\d{1,3}(?:[.,]\d+)?)", re.ASCII)
NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?", re.ASCII)

# The letters of the time column's header, in order of preference, and the seconds in its unit.
CLOCKS = {
    **dict.fromkeys(
        ["timecode", "time", "times", "timesec", "timeseconds", "seconds", "timestamp", "t"], 1.0
    ),
    **dict.fromkeys(["timems", "timestampms", "milliseconds", "ms"], 1e-3),
    **dict.fromkeys(["frame", "frames", "framenumber", "frameindex"], 1 / FRAMES_PER_SECOND),
}
COUNT = "blendshapecount"  # Live Link Face's second column, which is 0 while it has lost the face


class Header:
    def __init__(self, cells: list[str]) -> None:
        self.cells = cells
        keys = ["".join(filter(str.isalpha, cell.casefold())) for cell in cells]
        clock = next((name for name in CLOCKS if name in keys), None)
        self.time = keys.index(clock) if clock else None
        self.unit = CLOCKS[clock] if clock else 0.0
        self.count = keys.index(COUNT) if COUNT in keys else None
        self.morphs = [
            place for place, key in enumerate(keys) if cells[place] and key not in (*CLOCKS, COUNT)
        ]


def read(source: Source) -> Asset:
    """The asset has no nodes, a morph for each column, and one clip."""
    lines = io.StringIO(source.decode(source.utf8()), newline="")
    header, rows = _table(lines)
    check_limit(len(header.morphs), _core.MAX_NODES, "columns")
    times, columns = _frames(header, rows, source.warn)
    rest = Pose(Rig([], [], [name for name, _ in columns]))
    tracks = [Track("morphs", morph, times, weights[:, None]) for morph, (_, weights) in enumerate(columns)]
    return Asset(rest, (), (), clips={source.path.stem: clip_of_tracks(rest, tracks)})


Rows = Iterator[tuple[int, list[str]]]  # each with its line


def _table(lines: io.StringIO) -> tuple[Header, Rows]:
    """The header is the first line that names a time and a morph. It also shows what the delimiter is."""
    for number, line in enumerate(lines, 1):
        delimiter = max(DELIMITERS, key=line.count)
        for _, cells in _rows(iter([line]), delimiter, number - 1):
            if (header := Header(cells)).time is not None and header.morphs:
                return header, _rows(lines, delimiter, number)
    raise FormatError(
        "no header was found: it needs a column named Timecode, Time or Frame, and one for each morph", line=1
    )


def _rows(lines: Iterator[str], delimiter: str, lines_before: int) -> Rows:
    """The rows that aren't blank."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    try:
        for cells in reader:
            if any(stripped := [cell.strip() for cell in cells]):
                yield lines_before + reader.line_num, stripped
    except csv.Error as error:
        raise FormatError(f"not a table: {error}", line=lines_before + reader.line_num) from None


def _frames(header: Header, rows: Rows, warn: Callable[[str], None]) -> tuple[F64, list[tuple[str, F64]]]:
    """The times, and the name and the weights of each column."""
    clock, weights, faceless = Clock(header), Weights(header), []
    for line, cells in rows:
        try:
            if header.count is not None and cells[header.count : header.count + 1] == ["0"]:
                faceless.append(line)
            elif cells != header.cells:  # takes that were joined repeat their header
                weights.add(cells, line)
                clock.add(cells)
        except FormatError as error:
            error.line = line
            raise
    if faceless:
        warn(f"{counted(len(faceless), 'row')} with no face, from line {faceless[0]}, were left out")
    if not clock.times:
        raise FormatError("the table has a header, but no row of weights", line=1)
    return np.array(clock.times), weights.columns(warn)


class Weights:
    """The rows' weights. A column with no number at all holds remarks, but a gap in any other is a fault."""

    def __init__(self, header: Header) -> None:
        self._header, self._values = header, array("d")
        self._faults: dict[int, FormatError] = {}  # the first in each column

    def add(self, cells: list[str], line: int) -> None:
        header = self._header
        if len(cells) <= max(header.morphs[-1], header.time or 0) or any(cells[len(header.cells) :]):
            raise FormatError(
                f"the row has {counted(len(cells), 'cell')}, but the header has {len(header.cells)}"
            )
        check_limit(len(self._values), _core.MAX_ANIMATION_VALUES, "animation values")
        for column, place in enumerate(header.morphs):
            try:
                self._values.append(_number(cells[place], header.cells[place]))
            except FormatError as error:
                error.line = line
                self._faults.setdefault(column, error)
                self._values.append(math.nan)

    def columns(self, warn: Callable[[str], None]) -> list[tuple[str, F64]]:
        names = [self._header.cells[place] for place in self._header.morphs]
        table = np.frombuffer(self._values).reshape(-1, len(names)).T
        for column, error in self._faults.items():
            if not np.isnan(table[column]).all() or len(self._faults) == len(names):
                raise error
        if self._faults:
            remarks = [names[column] for column in self._faults]
            warn(f"these columns have no numbers, and were left out: {listed(remarks)}")
        return [(name, table[column]) for column, name in enumerate(names) if column not in self._faults]


def _number(cell: str, column: str) -> float:
    """A comma is a decimal point: no weight or time is written in thousands."""
    if NUMBER.fullmatch(cell) and math.isfinite(value := float(cell.replace(",", "."))):
        return value
    raise FormatError(f"column {column!r} needs a finite number, not {cell!r:.40}")


class Clock:
    """The rows' times. Timecodes are times of day, so they are counted from the first."""

    def __init__(self, header: Header) -> None:
        self._column, self._header = header.time or 0, header
        self._zero: float | None = None
        self.times: list[float] = []

    def add(self, cells: list[str]) -> None:
        cell = cells[self._column]
        if code := TIMECODE.fullmatch(cell):
            hours, minutes, seconds, frames = (float(part.replace(",", ".")) for part in code.groups())
            of_day = 3600 * hours + 60 * minutes + seconds + frames / FRAMES_PER_SECOND
            self._zero = of_day if self._zero is None else self._zero
            time = of_day - self._zero + (DAY if of_day < self._zero - DAY / 2 else 0)
        else:
            time = self._header.unit * _number(cell, self._header.cells[self._column])
        if self.times and time < self.times[-1]:
            raise FormatError(f"the time {cell} is earlier than that of the row before")
        self.times.append(time)
