"""Reading the <source> elements of controllers and animations, each an array with an accessor."""

from collections.abc import Callable
from functools import cache, cached_property

from morphpose import _core
from morphpose._base.arrays import F64
from morphpose._formats.collada.document import ColladaDocument
from morphpose._formats.collada.element import Element
from morphpose._formats.common.assembly import fits_float32

MAX_WORDS_IN_A_NAME = 8


def inputs_of(element: Element) -> dict[str, Element]:
    """The first <input> with each semantic."""
    return {item.get("semantic"): item for item in reversed(element.all("input"))}


class Sources:
    def __init__(self, document: ColladaDocument) -> None:
        self._document = document
        self._numbers: Callable[[Element], F64] = cache(Element.doubles)
        self._names: dict[Element, list[str]] = {}

    def of(self, owner: Element, semantic: str, near: Element) -> Element:
        """The <source> of `owner`'s <input> with this semantic."""
        if (item := inputs_of(owner).get(semantic)) is None:
            owner.fail(f"it has no {semantic} <input>")
        return self._document.follow(item, "source", "source", near=near)

    def raw_numbers(self, source: Element) -> F64:
        """All the numbers in the accessor's range, as a flat array."""
        values = self._numbers(self._document.tree[source.read(_core.collada_array, False)])
        start, stride, count = source.read(_core.collada_access, False, len(values))
        return values[start : start + count * stride]

    def numbers(self, source: Element) -> F64:
        """As `raw_numbers`, but they must be finite."""
        values = self.raw_numbers(source)
        if not fits_float32(values):
            source.fail("it holds NaN or infinity")
        return values

    def names(self, source: Element) -> list[str]:
        array = self._document.tree[source.read(_core.collada_array, True)]
        if array not in self._names:
            self._names[array] = self._names_in(array)
        start, stride, count = source.read(_core.collada_access, True, len(self._names[array]))
        return self._names[array][start : start + count * stride : stride]

    def _names_in(self, array: Element) -> list[str]:
        """Autodesk's exporter lists names that hold spaces, so there may be more words than names."""
        words = array.words()
        return _rejoined(words, self._spaced_names) if len(words) > array.integer("count", 0) > 0 else words

    @cached_property
    def _spaced_names(self) -> set[str]:
        elements = self._document.root.below("node", "geometry")
        return {
            name for element in elements for name in map(element.get, ("sid", "id", "name")) if " " in name
        }


def _rejoined(words: list[str], known: set[str]) -> list[str]:
    """Join runs of `words` back into the `known` names that hold spaces. The longest match wins."""
    names: list[str] = []
    start = 0
    while start < len(words):
        lengths = range(MAX_WORDS_IN_A_NAME if known else 1, 1, -1)
        length = next((length for length in lengths if " ".join(words[start : start + length]) in known), 1)
        names.append(" ".join(words[start : start + length]))
        start += length
    return names
