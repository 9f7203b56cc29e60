"""Elements of an XML file, which know their line and can read their text as numbers."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from typing import NoReturn, TypeVar, TypeVarTuple

from morphpose import _core
from morphpose._base.arrays import F64, I32, Array
from morphpose._base.errors import FormatError, InputError
from morphpose._formats.common.assembly import fits_float32

Value = TypeVar("Value")
Arguments = TypeVarTuple("Arguments")

WHOLE_NUMBER = re.compile(r" *\+?[0-9]{1,30} *")


class Tree:
    """An XML document, parsed by csrc/core/parse/collada. Each `Element` is created on first use."""

    def __init__(self, text: memoryview) -> None:
        self.handle = _core.open_collada(text)
        self._elements: dict[int, Element] = {}

    def __getitem__(self, index: int) -> Element:
        if (element := self._elements.get(index)) is None:
            element = self._elements[index] = Element(self, index, *_core.collada_element(self.handle, index))
        return element

    def close(self) -> None:
        """Free the document now. Elements refer back to the tree, and that cycle would keep it in memory."""
        self._elements.clear()
        del self.handle


class Element:
    __slots__ = ("_children", "_pending_children", "_tree", "attributes", "index", "tag")

    def __init__(
        self, tree: Tree, index: int, tag: str, attributes: dict[str, str], children: list[int]
    ) -> None:
        self.index = index
        self.tag = tag
        self.attributes = attributes
        self._tree = tree
        self._pending_children = children
        self._children: list[Element] = []

    def derive(self, tag: str, **attributes: str) -> Element:
        """Create an element that isn't in the file. Its errors give this element's line."""
        return Element(self._tree, self.index, tag, attributes, [])

    @property
    def children(self) -> list[Element]:
        if self._pending_children:
            self._children = list(map(self._tree.__getitem__, self._pending_children))
            self._pending_children = []
        return self._children

    @property
    def line(self) -> int:
        return _core.collada_line(self._tree.handle, self.index)

    @property
    def name(self) -> str:
        return self.get("name") or self.get("id") or self.get("sid")

    @property
    def label(self) -> str:
        """The element's tag and name, for messages."""
        name = self.get("id") or self.name
        return f"<{self.tag}> {name!r}" if name else f"<{self.tag}>"

    def fail(self, cause: str, lines_down: int = 0) -> NoReturn:
        raise FormatError(f"{self.label}: {cause}", line=self.line + lines_down) from None

    def read(self, reader: Callable[[object, int, *Arguments], Value], *arguments: *Arguments) -> Value:
        """Call one of the `_core.collada_*` functions on this element. Errors name the element at fault."""
        try:
            return reader(self._tree.handle, self.index, *arguments)
        except InputError as error:
            culprit = self._tree[error.offset or 0]
            line = culprit.line + (error.line or 1) - 1
            raise type(error)(f"{culprit.label}: {error.cause}", line=line) from None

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
        if len(values) != 1 or not fits_float32(values):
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
        """The descendants in document order: all of them, or only those with one of `tags`."""
        pending = self.children[::-1]
        while pending:
            element = pending.pop()
            pending += element.children[::-1]
            if not tags or element.tag in tags:
                yield element

    @property
    def _bytes(self) -> bytes:
        return _core.collada_text(self._tree.handle, self.index)

    @property
    def text(self) -> str:
        return self._bytes.decode().strip().replace("\r\n", "\n")

    def words(self) -> list[str]:
        """The text, split only at ASCII whitespace, because a Japanese name may hold a full-width space."""
        return [word.decode() for word in self._bytes.split()]

    def doubles(self) -> F64:
        return self._scan(_core.scan_doubles, self._bytes)

    def finite(self, *counts: int) -> F64:
        """The text as finite numbers. Their count must be one of `counts`."""
        values = self.doubles()
        if len(values) not in counts or not fits_float32(values):
            self.fail(f"it must hold {' or '.join(map(str, counts))} finite numbers, not {self.text!r:.60}")
        return values

    def integers(self) -> I32:
        return self._scan(_core.scan_integers, self._bytes)

    def _scan(self, scanner: Callable[[memoryview], Array], text: bytes) -> Array:
        try:
            return scanner(memoryview(text))
        except InputError as error:
            self.fail(error.cause, (error.line or 1) - 1)
