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
from morphpose._base.errors import FormatError, InputError, check_limit
from morphpose._base.messages import counted, listed
from morphpose._formats.common.source import Source
from morphpose._formats.morph_table.time_column import DEFAULT_RATE, TIMECODE, TimeColumn
from morphpose._geometry.asset import Asset

DELIMITERS = ",;\t"
MAX_LINES_BEFORE_HEADER = 1000  # the most lines that may come before the header
NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?", re.ASCII)

# Names of the time column, in lower case and without punctuation, in order of preference. Each maps to the
# length of its unit in seconds.
TIME_UNITS = {
    **dict.fromkeys(["timecode", "time", "times", "timesec", "timeseconds", "seconds", "timestamp"], 1.0),
    **dict.fromkeys(["timems", "timestampms", "milliseconds", "ms"], 1e-3),
    **dict.fromkeys(["frame", "frames", "framenumber", "frameindex"], 1 / DEFAULT_RATE),
}
COUNT = "blendshapecount"  # Live Link Face's second column, which is 0 while no face is tracked


class Header:
    """Which columns hold the time, Live Link Face's count, and the morph weights."""

    def __init__(self, cells: list[str], delimiter: str) -> None:
        self.cells, self.delimiter = cells, delimiter
        keys = ["".join(filter(str.isalnum, cell.casefold())) for cell in cells]
        time_name = next((name for name in TIME_UNITS if name in keys), None)
        self.time = keys.index(time_name) if time_name else None
        self.unit = TIME_UNITS[time_name] if time_name else 1.0
        self.count = keys.index(COUNT) if COUNT in keys else None
        self.morphs = [
            index for index, key in enumerate(keys) if cells[index] and key not in (*TIME_UNITS, COUNT)
        ]
        if (index := self._index_of_t(keys, time_name)) is not None:
            self.time, self.unit = index, 1.0
            self.morphs.remove(index)

    def _index_of_t(self, keys: list[str], time_name: str | None) -> int | None:
        """The index of a column named "t", if that is the time column.

        "t" is also the name of a viseme, so it counts only if there is no time column, or if there are only
        frame numbers and it comes before all the weights.
        """
        first = [index for index in self.morphs[:1] if keys[index] == "t"]  # before all the weights
        lower_case = [index for index in self.morphs if self.cells[index] == "t"]
        if time_name is None:
            return next(iter(first + lower_case), None)
        return first[0] if time_name.startswith("frame") and first and first[0] in lower_case else None


def read(source: Source) -> Asset:
    """Return an asset with no nodes, a morph for each column, and one clip."""
    text = source.decode(source.utf8())
    header, rows = _table(io.StringIO(text, newline=""))
    # Estimate the size from the delimiters, since parsing up to the limit would take many seconds.
    row_count = min(
        text.count(header.delimiter) // (len(header.cells) - 1) - 1, text.count("\n") or len(text)
    )
    check_limit(row_count * len(header.morphs), _core.MAX_ANIMATION_VALUES, "animation values")
    times, columns = _frames(header, rows, source.warn)
    rest = Pose(Rig([], [], [name for name, _ in columns]))
    tracks = [Track("morphs", morph, times, weights[:, None]) for morph, (_, weights) in enumerate(columns)]
    return Asset(rest, (), (), clips={source.path.stem: clip_of_tracks(rest, tracks)})


Rows = Iterator[tuple[int, list[str]]]  # (line number, cells)


def _table(lines: io.StringIO) -> tuple[Header, Rows]:
    """Find the header: the first line that names a time and a morph. It also decides the delimiter."""
    for number, line in enumerate(islice(lines, MAX_LINES_BEFORE_HEADER + 1), 1):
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
    """Return the rows' times, and the name and the weights of each morph column."""
    time_column, weights, untracked = TimeColumn(header.unit), Weights(header), []
    for line, cells in rows:
        try:
            if header.count is not None and cells[header.count : header.count + 1] == ["0"]:
                untracked.append(line)
            elif cells != header.cells:  # concatenated takes repeat their header
                weights.add(cells, line)
                if code := TIMECODE.fullmatch(cell := cells[header.time or 0]):
                    time_column.add_timecode(code, line)
                else:
                    time_column.add_number(_number(cell, header.cells[header.time or 0]), line)
        except InputError as error:
            error.line = line
            raise
    if untracked:
        warn(f"{counted(len(untracked), 'row')} with no face, from line {untracked[0]}, were left out")
    if weights.is_empty:
        raise FormatError("the table has a header, but no row of weights", line=1)
    return time_column.times(), weights.columns(warn)


class Weights:
    """Collects the morph columns. A column with no numbers is skipped, but a gap in any other is an error."""

    def __init__(self, header: Header) -> None:
        self._header, self._values = header, array("d")
        self._errors: dict[int, InputError] = {}  # the first error in each column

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
        for column, index in enumerate(header.morphs):
            try:
                self._values.append(_number(cells[index], header.cells[index]))
            except InputError as error:
                error.line = line
                self._errors.setdefault(column, error)
                self._values.append(math.nan)

    def columns(self, warn: Callable[[str], None]) -> list[tuple[str, F64]]:
        names = [self._header.cells[index] for index in self._header.morphs]
        table = np.frombuffer(self._values).reshape(-1, len(names)).T
        for column, error in self._errors.items():
            if not np.isnan(table[column]).all() or len(self._errors) == len(names):
                raise error
        if self._errors:
            text_columns = [names[column] for column in self._errors]
            warn(f"these columns have no numbers, and were left out: {listed(text_columns)}")
        return [(name, table[column]) for column, name in enumerate(names) if column not in self._errors]


def _number(cell: str, column: str) -> float:
    """Parse a cell. A comma is a decimal point, since weights and times have no thousands separators."""
    if NUMBER.fullmatch(cell) and math.isfinite(value := float(cell.replace(",", "."))):
        return value
    raise FormatError(f"column {column!r} needs a finite number, not {cell!r:.40}")
