"""A CSV of morph weights: a header, and then a row for each frame, as Live Link Face writes."""

import csv
import io
import math
import re
from array import array
from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np

from morphpose import _core
from morphpose._animation.clip import clip_of_tracks
from morphpose._animation.pose import Pose
from morphpose._animation.rig import Rig
from morphpose._animation.tracks import Track
from morphpose._base.arrays import F64
from morphpose._base.errors import FormatError, check_limit
from morphpose._base.messages import counted, listed
from morphpose._formats.source import Source
from morphpose._formats.table_clock import TIMECODE, USUAL_RATE, Clock
from morphpose._geometry.asset import Asset

DELIMITERS = ",;\t"
MOST_LINES_ABOVE = 1000  # the header
NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?", re.ASCII)

# The letters and digits of the time column's header, in order of preference, and the seconds in its unit.
CLOCKS = {
    **dict.fromkeys(["timecode", "time", "times", "timesec", "timeseconds", "seconds", "timestamp"], 1.0),
    **dict.fromkeys(["timems", "timestampms", "milliseconds", "ms"], 1e-3),
    **dict.fromkeys(["frame", "frames", "framenumber", "frameindex"], 1 / USUAL_RATE),
}
COUNT = "blendshapecount"  # Live Link Face's second column, which is 0 while it has lost the face


class Header:
    def __init__(self, cells: list[str], delimiter: str) -> None:
        self.cells, self.delimiter = cells, delimiter
        keys = ["".join(filter(str.isalnum, cell.casefold())) for cell in cells]
        clock = next((name for name in CLOCKS if name in keys), None)
        self.time = keys.index(clock) if clock else None
        self.unit = CLOCKS[clock] if clock else 1.0
        self.count = keys.index(COUNT) if COUNT in keys else None
        self.morphs = [
            place for place, key in enumerate(keys) if cells[place] and key not in (*CLOCKS, COUNT)
        ]
        if (place := self._place_of_t(keys, clock)) is not None:
            self.time, self.unit = place, 1.0
            self.morphs.remove(place)

    def _place_of_t(self, keys: list[str], clock: str | None) -> int | None:
        """The column "t", if it is the time. It is also a viseme, so it must be the best that there is."""
        first = [place for place in self.morphs[:1] if keys[place] == "t"]  # ahead of all the weights
        small = [place for place in self.morphs if self.cells[place] == "t"]
        if clock is None:
            return next(iter(first + small), None)
        return first[0] if clock.startswith("frame") and first and first[0] in small else None


def read(source: Source) -> Asset:
    """The asset has no nodes, a morph for each column, and one clip."""
    text = source.decode(source.utf8())
    header, rows = _table(io.StringIO(text, newline=""))
    # Counting delimiters takes a moment, where reading up to the limit would take many seconds.
    row_count = min(
        text.count(header.delimiter) // (len(header.cells) - 1) - 1, text.count("\n") or len(text)
    )
    check_limit(row_count * len(header.morphs), _core.MAX_ANIMATION_VALUES, "animation values")
    times, columns = _frames(header, rows, source.warn)
    rest = Pose(Rig([], [], [name for name, _ in columns]))
    tracks = [Track("morphs", morph, times, weights[:, None]) for morph, (_, weights) in enumerate(columns)]
    return Asset(rest, (), (), clips={source.path.stem: clip_of_tracks(rest, tracks)})


Rows = Iterator[tuple[int, list[str]]]  # each with its line


def _table(lines: io.StringIO) -> tuple[Header, Rows]:
    """The header is the first line that names a time and a morph. It also shows what the delimiter is."""
    for number, line in enumerate(islice(lines, MOST_LINES_ABOVE + 1), 1):
        delimiter = max(DELIMITERS, key=line.count)
        check_limit(line.count(delimiter), _core.MAX_NODES, "columns")
        for _, cells in _rows(iter([line]), delimiter, number - 1):
            if (header := Header(cells, delimiter)).time is not None and header.morphs:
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
    clock, weights, faceless = Clock(header.unit), Weights(header), []
    for line, cells in rows:
        try:
            if header.count is not None and cells[header.count : header.count + 1] == ["0"]:
                faceless.append(line)
            elif cells != header.cells:  # takes that were joined repeat their header
                weights.add(cells, line)
                if code := TIMECODE.fullmatch(cell := cells[header.time or 0]):
                    clock.add_timecode(code, line)
                else:
                    clock.add_number(_number(cell, header.cells[header.time or 0]), line)
        except FormatError as error:
            error.line = line
            raise
    if faceless:
        warn(f"{counted(len(faceless), 'row')} with no face, from line {faceless[0]}, were left out")
    if weights.is_empty:
        raise FormatError("the table has a header, but no row of weights", line=1)
    return clock.times(), weights.columns(warn)


class Weights:
    """The rows' weights. A column with no number at all holds remarks, but a gap in any other is a fault."""

    def __init__(self, header: Header) -> None:
        self._header, self._values = header, array("d")
        self._faults: dict[int, FormatError] = {}  # the first in each column

    @property
    def is_empty(self) -> bool:
        return not self._values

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
