"""<source> elements: arrays, seen through their accessors."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morphpose import _core
from morphpose._base.arrays import F32, F64
from morphpose._base.errors import LimitError
from morphpose._formats.assembly import in_range
from morphpose._formats.budget import Budget
from morphpose._formats.collada.document import ColladaDocument
from morphpose._formats.collada.element import Element

NUMBER_ARRAYS = ("float_array", "int_array")
NAME_ARRAYS = ("Name_array", "IDREF_array", "SIDREF_array", "token_array")
MOST_WORDS_IN_A_NAME = 8


def inputs_of(element: Element) -> dict[str, Element]:
    """The first <input> with each semantic."""
    return {item.get("semantic"): item for item in reversed(element.all("input"))}


class Sources:
    def __init__(self, document: ColladaDocument, budget: Budget) -> None:
        self._document = document
        self._budget = budget
        self._arrays: dict[tuple[Element, type], NDArray[Any]] = {}
        self._vectors: dict[tuple[Element, int], F32] = {}

    def of(self, owner: Element, semantic: str, near: Element) -> Element:
        """The source of one of `owner`'s inputs."""
        if (item := inputs_of(owner).get(semantic)) is None:
            owner.fail(f"it has no {semantic} <input>")
        return self._document.follow(item, "source", "source", near=near)

    def vectors(self, source: Element, least: int, most: int) -> F32:
        """Rows of `least` to `most` numbers. Callers share the array, and must not change it."""
        if (source, most) not in self._vectors:
            self._vectors[source, most] = np.ascontiguousarray(
                self._rows(source, np.float32, least)[:, :most]
            )
        if (width := self._vectors[source, most].shape[1]) < least:
            source.fail(f"each entry needs {least} numbers, but has {width}")
        return self._vectors[source, most]

    def numbers(self, source: Element) -> F64:
        """Every number that the accessor reaches, each finite, in one row."""
        values: F64 = self._rows(source, np.float64, 1, every_column=True).ravel()
        if not in_range(values):
            source.fail("it holds NaN or infinity")
        return values

    def names(self, source: Element) -> list[str]:
        names: list[str] = self._rows(source, str, 1)[:, 0].tolist()
        return names

    def _rows(
        self, source: Element, kind: type, usual_width: int, every_column: bool = False
    ) -> NDArray[Any]:
        accessor = source.find("technique_common", "accessor")
        if accessor is None:
            values = self._array(source, None, kind)
            if len(values) % usual_width:
                source.fail(f"it has no <accessor>, and its {len(values)} values don't make whole entries")
            return values.reshape(-1, usual_width)
        count, stride, start = (
            accessor.integer("count"),
            accessor.integer("stride", 1),
            accessor.integer("offset", 0),
        )
        if count > _core.MAX_VERTICES:
            cause = f"{source.label}: {count:,} entries is past the limit of {_core.MAX_VERTICES:,}"
            raise LimitError(cause, line=accessor.line)
        values = self._array(source, accessor, kind)[start:]
        if not count:
            return values[:0].reshape(0, usual_width)
        columns = (
            list(range(min(stride, len(values)))) if every_column else _columns(accessor, stride, usual_width)
        )
        if not columns or (count - 1) * stride + columns[-1] >= len(values) or stride > len(values):
            source.fail(f"its accessor reads {count} entries of {stride} values, but there are {len(values)}")
        self._budget.spend(source_values=count * len(columns))
        if count * stride <= len(values):
            rows = values[: count * stride].reshape(count, stride)
        else:  # the last entry ends with its last column
            rows = np.lib.stride_tricks.sliding_window_view(values, columns[-1] + 1)[::stride][:count]
        return rows if len(columns) == rows.shape[1] else rows[:, columns]

    def _array(self, source: Element, accessor: Element | None, kind: type) -> NDArray[Any]:
        tags = NAME_ARRAYS if kind is str else NUMBER_ARRAYS
        named = accessor and self._document.lookup(accessor.get("source"), *tags, near=source)
        array = named or next(iter(source.all(*tags)), None)
        if array is None:
            source.fail(f"it has no <{tags[0]}>")
        if (array, kind) not in self._arrays:
            if kind is str:
                values: NDArray[Any] = np.array(self._names_in(array), object)
            else:
                values = array.floats() if kind is np.float32 else array.doubles()
            if array.integer("count", 0) > len(values):
                array.fail(f"its count is {array.integer('count')}, but it holds {len(values)} values")
            self._arrays[array, kind] = values
        return self._arrays[array, kind]

    def _names_in(self, array: Element) -> list[str]:
        """Autodesk's exporter lists names that hold spaces, so there may be more words than names."""
        words = array.words()
        return _rejoined(words, self._spaced_names) if len(words) > array.integer("count", 0) > 0 else words

    @cached_property
    def _spaced_names(self) -> set[str]:
        holders = self._document.root.below("node", "geometry")
        return {name for holder in holders for name in map(holder.get, ("sid", "id", "name")) if " " in name}


def _rejoined(words: list[str], known: set[str]) -> list[str]:
    """Join runs of `words` back into the `known` names that hold spaces. The longest match wins."""
    names: list[str] = []
    at = 0
    while at < len(words):
        lengths = range(MOST_WORDS_IN_A_NAME if known else 1, 1, -1)
        length = next((length for length in lengths if " ".join(words[at : at + length]) in known), 1)
        names.append(" ".join(words[at : at + length]))
        at += length
    return names


def _columns(accessor: Element, stride: int, usual_width: int) -> list[int]:
    """The columns that an accessor reads.

    A <param> with no name is skipped. But if that leaves too few, the exporter just forgot the names.
    """
    params = accessor.all("param")[:stride]
    named = [column for column, param in enumerate(params) if param.get("name")]
    return named if len(named) >= usual_width else list(range(min(stride, max(usual_width, len(params)))))
