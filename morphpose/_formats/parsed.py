"""What the C parsers give back: tables, whose names are spans of the text, and notes."""

from collections.abc import Callable
from typing import Any

from numpy.typing import NDArray

from morphpose._formats.source import Source


class Parsed:
    """A text file's tables by name. Their columns are described in the parser's header."""

    def __init__(self, source: Source, parse: Callable[[bytearray], dict[str, Any]]) -> None:
        self.source = source
        self._text = source.utf8()
        self._tables = parse(self._text)
        for line, message in self["notes"].tolist():
            source.warn(f"line {line}: {message.decode(errors='replace')}")

    def __getitem__(self, table: str) -> NDArray[Any]:
        rows: NDArray[Any] = self._tables[table]
        return rows

    def string(self, span: NDArray[Any] | list[int]) -> str:
        return self.source.decode(self._text[span[0] : span[1]])

    def strings(self, spans: NDArray[Any]) -> list[str]:
        return [self.string(span) for span in spans.tolist()]
