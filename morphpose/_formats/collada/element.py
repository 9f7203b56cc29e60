"""Elements of an XML file, which know their line and can read their text as numbers."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NoReturn, TypeVar

import numpy as np

from morphpose import _core
from morphpose._base.arrays import F32, F64, I32, Array
from morphpose._base.errors import FormatError
from morphpose._formats.assembly import in_range

Value = TypeVar("Value")

WHOLE_NUMBER = re.compile(r" *\+?[0-9]{1,30} *")
ROW_BREAK = np.iinfo(np.int32).min


@dataclass(eq=False)
class XmlText:
    """A file as UTF-8, and the spans of it that were not given to the XML parser."""

    content: bytearray
    skipped: list[slice] = field(default_factory=list)

    def true_line(self, parsed_line: int, stretches: int) -> int:
        """Convert a line number of the parser's to the file's, given how many spans it had skipped."""
        spans = [(span.start, span.stop) for span in self.skipped[:stretches]]
        count = self.content.count
        return parsed_line + sum(count(b"\n", *span) or count(b"\r", *span) for span in spans)


class Element:
    """A run of plain <p> elements is one Element, with a row for each; see `rows`."""

    __slots__ = ("_file", "_line", "_stretches", "attributes", "children", "content", "tag")

    def __init__(self, tag: str, attributes: dict[str, str], file: XmlText, parsed_line: int) -> None:
        self.tag = tag
        self.attributes = attributes
        self.children: list[Element] = []
        self.content: bytes | slice = b""  # its text, or where that lies in the file
        self._file = file
        self._line = parsed_line
        self._stretches = len(file.skipped)

    def derive(self, tag: str, **attributes: str) -> Element:
        """An element that the file only implies, on this one's line."""
        element = Element(tag, attributes, self._file, self._line)
        element._stretches = self._stretches
        return element

    @property
    def line(self) -> int:
        return self._file.true_line(self._line, self._stretches)

    @property
    def name(self) -> str:
        return self.get("name") or self.get("id") or self.get("sid")

    @property
    def label(self) -> str:
        """What to call it in a message."""
        name = self.get("id") or self.name
        return f"<{self.tag}> {name!r}" if name else f"<{self.tag}>"

    def fail(self, cause: str, lines_down: int = 0) -> NoReturn:
        raise FormatError(f"{self.label}: {cause}", line=self.line + lines_down) from None

    def get(self, attribute: str, default: str = "") -> str:
        return self.attributes.get(attribute, default)

    def integer(self, attribute: str, default: int | None = None) -> int:
        value = self.attributes.get(attribute)
        if value is None and default is not None:
            return default
        if value is None or not WHOLE_NUMBER.fullmatch(value):
            self.fail(f"{attribute} must be a whole number from 0 up, not {value!r:.40}")
        return int(value)

    def number(self, attribute: str, default: float) -> float:
        if attribute not in self.attributes:
            return default
        values = self._scan(_core.scan_doubles, self.get(attribute).encode())
        if len(values) != 1 or not in_range(values):
            self.fail(f"{attribute} must be a finite number, not {self.get(attribute)!r:.40}")
        return float(values[0])

    def choice(self, word: str, options: Mapping[str, Value]) -> Value:
        if word.upper() not in options:
            self.fail(f"{word!r:.40} is not one of {', '.join(options)}")
        return options[word.upper()]

    def all(self, *tags: str) -> list[Element]:
        return [child for child in self.children if child.tag in tags]

    def find(self, *path: str) -> Element | None:
        """The first child with the first tag, then its first child with the next, and so on."""
        for child in self.children:
            if child.tag == path[0]:
                return child.find(*path[1:]) if path[1:] else child
        return None

    def require(self, *path: str) -> Element:
        if (found := self.find(*path)) is None:
            self.fail(f"it has no <{path[-1]}>")
        return found

    def below(self, *tags: str) -> Iterator[Element]:
        """Descendants in the order of the file: all of them, or those with one of `tags`."""
        pending = self.children[::-1]
        while pending:
            element = pending.pop()
            pending += element.children[::-1]
            if not tags or element.tag in tags:
                yield element

    @property
    def _bytes(self) -> bytes | memoryview:
        return (
            memoryview(self._file.content)[self.content] if isinstance(self.content, slice) else self.content
        )

    @property
    def text(self) -> str:
        return str(self._bytes, "utf-8", "backslashreplace").strip()

    def words(self) -> list[str]:
        """Its text, split at ASCII spaces only, because a Japanese name may hold a wide space."""
        return [word.decode(errors="backslashreplace") for word in bytes(self._bytes).split()]

    def floats(self) -> F32:
        return self._scan(_core.scan_floats, self._bytes)

    def doubles(self) -> F64:
        return self._scan(_core.scan_doubles, self._bytes)

    def finite(self, *counts: int) -> F64:
        """Its numbers, of which there must be one of `counts`."""
        values = self.doubles()
        if len(values) not in counts or not in_range(values):
            self.fail(f"it must hold {' or '.join(map(str, counts))} finite numbers, not {self.text!r:.60}")
        return values

    def integers(self) -> I32:
        return self._scan(_core.scan_integers, self._bytes)

    def rows(self) -> tuple[I32, I32]:
        """The integers of a run of <p> elements, and how many each has."""
        span = self.content
        if not isinstance(span, slice) or self._file.content.find(b"<", span.start, span.stop) < 0:
            values = self.integers()
            return values, np.array([len(values)], np.int32)
        text = bytes(self._bytes).replace(b"</p>", b" %d" % ROW_BREAK).replace(b"<p>", b" ")
        values = self._scan(_core.scan_integers, text)
        breaks = values == ROW_BREAK
        ends = np.append(np.flatnonzero(breaks), len(values))
        return values[~breaks], (np.diff(ends, prepend=-1) - 1).astype(np.int32)

    def _scan(self, scanner: Callable[[memoryview], Array], text: bytes | memoryview) -> Array:
        try:
            return scanner(memoryview(text))
        except FormatError as error:
            self.fail(error.cause, (error.line or 1) - 1)
