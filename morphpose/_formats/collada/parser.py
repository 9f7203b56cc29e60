"""XML to elements, by way of expat.

Nearly all of a large file is lists of numbers. Expat is not shown those: their elements just note where they
lie, so that they are never copied, and are scanned once, by the C core, if they are needed.
"""

import re
from contextlib import suppress
from typing import NoReturn
from xml.parsers import expat

import webencodings

from morphpose import _core
from morphpose._base.errors import FormatError, LimitError
from morphpose._formats.collada.element import Element, XmlText
from morphpose._formats.source import Source

BLANK = re.compile(rb"\s*")
# The start of a list; or else the whole of a comment or the like, since any tag in it is only text.
LIST_START = re.compile(
    rb"<(?:(?P<list>float_array|vcount|v|p)(?:\s[^<>]*)?>"
    rb"|!--.*?(?:-->|\Z)|!\[CDATA\[.*?(?:]]>|\Z)|\?.*?(?:\?>|\Z))",
    re.DOTALL,
)
# Some exporters give every polygon its own <p>. An element for each would take many times the file's size.
MORE_ROWS = re.compile(rb"(?:</p>\s*+<p>[^<]*+(?=</p>)){0,4096}+")
NOT_ASCII = re.compile(rb"[\x80-\xff]*")
PIECE_BYTES = 1 << 20


def parse(source: Source) -> Element:
    """The root element."""
    return XmlParser(source, XmlText(source.utf8(declared=_declared_encoding(source)))).run()


def _declared_encoding(source: Source) -> str:
    """What the XML declaration says. Expat reads that, but can't itself decode Shift JIS and the like."""
    labels = []
    parser = expat.ParserCreate("utf-8")
    parser.XmlDeclHandler = lambda _version, label, _standalone: labels.append(label or "")
    with source.path.open("rb") as file, suppress(expat.ExpatError):  # the real parse reports errors
        parser.Parse(file.read(1024).lstrip())
    encoding = webencodings.lookup(labels[0]) if labels else None
    # A declaration that could be read as ASCII isn't in UTF-16, whatever it says.
    if not encoding or encoding.name.startswith(("utf-16", "replacement", "x-user")):
        return "utf-8"
    return str(encoding.codec_info.name)


class XmlParser:
    def __init__(self, source: Source, text: XmlText) -> None:
        self._source = source
        self._text = text
        self._open = [Element("", {}, text, 0)]
        self._characters: list[str] = []
        self._fed = 0  # bytes
        self._last_start = -1  # among those, of the tag that opened the current element
        self._expat = parser = expat.ParserCreate("utf-8")
        parser.buffer_text = parser.specified_attributes = True
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = self._characters.append
        parser.EntityDeclHandler = parser.SkippedEntityHandler = self._refuse_entity

    def run(self) -> Element:
        try:
            self._feed_all()
        except expat.ExpatError as error:
            inside = f" in {self._open[-1].label}" if self._open[1:] else ""
            cause = f"the XML is damaged or cut off{inside}: {expat.ErrorString(error.code)}"
            raise FormatError(cause, line=self._true_line(error.lineno)) from None
        finally:
            del self._expat  # it holds our methods, and a cycle would keep the whole file in memory
        return self._open[0].children[0]

    def _feed_all(self) -> None:
        content = self._text.content
        at = self._skip(0, _end_of(BLANK, content, 0))
        while tag := LIST_START.search(content, at):
            self._feed(at, tag.end())
            at = tag.end()
            # Expat may put off a tag until it has more text, and then it has to be shown the list.
            is_open = tag["list"] and self._last_start == self._fed - len(tag[0]) and tag[0][-2:] != b"/>"
            if is_open and (stop := self._end_of_list(at, with_more_rows=tag[0] == b"<p>")):
                at = self._skip(at, stop)
                self._open[-1].content = self._text.skipped[-1]
        self._feed(at, len(content))
        self._expat.Parse(b"", True)

    def _end_of_list(self, start: int, *, with_more_rows: bool) -> int | None:
        """None if it holds a comment or a character reference, which take expat to read."""
        content = self._text.content
        stop = content.find(b"<", start)
        if stop < 0 or not content.startswith(b"</", stop) or content.find(b"&", start, stop) >= 0:
            return None
        further = _end_of(MORE_ROWS, content, stop) if with_more_rows else stop
        return further if content.find(b"&", stop, further) < 0 else stop

    def _skip(self, start: int, stop: int) -> int:
        self._text.skipped.append(slice(start, stop))
        return stop

    def _feed(self, start: int, stop: int) -> None:
        content = self._text.content
        while start < stop:
            end = min(stop, start + PIECE_BYTES)
            end = _end_of(NOT_ASCII, content, end) if end < stop else end  # never inside a character
            piece = content[start:end]
            valid = piece if piece.isascii() else self._source.decode(piece).encode()
            self._expat.Parse(valid, False)
            self._fed += len(valid)
            start = end

    def _true_line(self, parsed_line: int) -> int:
        return self._text.true_line(parsed_line, len(self._text.skipped))

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        tag = name.rpartition(":")[2] if ":" in name else name
        element = Element(tag, attributes, self._text, self._expat.CurrentLineNumber)
        if len(self._open) > _core.MAX_NESTING:
            raise LimitError(
                f"the XML is nested past the limit of {_core.MAX_NESTING} levels", line=element.line
            )
        self._open[-1].children.append(element)
        self._open.append(element)
        self._characters.clear()
        self._last_start = self._expat.CurrentByteIndex

    def _end(self, _name: str) -> None:
        element = self._open.pop()
        if self._characters and not element.children:
            element.content = "".join(self._characters).encode()
        self._characters.clear()

    def _refuse_entity(self, name: str, *_details: object) -> NoReturn:
        line = self._true_line(self._expat.CurrentLineNumber)
        raise FormatError(f"XML entities, such as {name!r} here, are refused: COLLADA needs none", line=line)


def _end_of(pattern: re.Pattern[bytes], content: bytearray, start: int) -> int:
    match = pattern.match(content, start)
    return match.end() if match else start
