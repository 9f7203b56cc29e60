"""The output of the C parsers: tables, in which strings are spans of the file's text, and warnings."""

import re
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morphpose._base.files import readable_size
from morphpose._formats.common.source import Source

START_BYTES = 4096


class Parsed:
    """A parsed file's tables, by name. The parser's C header describes their columns."""

    def __init__(
        self,
        source: Source,
        parse: Callable[[memoryview], dict[str, Any]],
        binary: re.Pattern[bytes] | None = None,
    ) -> None:
        """The file is treated as text, unless the pattern `binary` is found near its start."""
        self.source = source
        with source.path.open("rb") as file:
            self.is_binary = bool(binary and binary.search(file.read(START_BYTES)))
        self.content = (
            memoryview(source.content()) if self.is_binary else joined_text(source, source.utf8_pieces())
        )
        self._tables = parse(self.content)
        for line, message in self["notes"].tolist():
            source.warn(("" if self.is_binary else f"line {line}: ") + message.decode(errors="replace"))

    def __getitem__(self, table: str) -> NDArray[Any]:
        rows: NDArray[Any] = self._tables[table]
        return rows

    def string(self, span: NDArray[Any] | list[int]) -> str:
        return self.source.decode(self.content[span[0] : span[1]].tobytes())

    def strings(self, spans: NDArray[Any]) -> list[str]:
        return [self.string(span) if span[1] > span[0] else "" for span in spans.tolist()]


def joined_text(source: Source, pieces: Iterable[bytes]) -> memoryview:
    """Concatenate pieces of a file's text in a NumPy buffer, whose huge pages fill in half the time."""
    text, size = np.empty(readable_size(source.path), np.uint8), 0
    for piece in pieces:
        if size + len(piece) > len(text):
            text = np.pad(text[:size], (0, len(piece) + size // 2))
        text.data[size : size + len(piece)] = piece
        size += len(piece)
    return text.data[:size]
