"""An FBX file's objects, their properties, and the connections between them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from morphpose._base.arrays import F64
from morphpose._formats.fbx.document import MISSING, ROOT, FbxDocument, Records, key_of

FIRST_OF_A_PROPERTY = 4  # after its name, its two types and its flags


class FbxScene:
    """An object is its record. Its kind is that record's name, and its subkind the third of its values."""

    def __init__(self, document: FbxDocument) -> None:
        self.document = document
        listing, ties = (document.child(ROOT, name) for name in ("Objects", "Connections"))
        if MISSING in (listing, ties):
            lacking = "Objects" if listing == MISSING else "Connections"
            document.fail(
                len(document.keys) - 1, f"the file has no {lacking}, so it is cut off or is not FBX 7"
            )
        self._objects = np.flatnonzero(document.parents == listing)
        self._kinds = document.keys[self._objects]
        self._subkinds = document.column(self._objects, 2, "whole", 0)
        self._properties = document.named("P")
        self._property_names = document.column(self._properties, 0, "whole", 0)
        self._by_property: dict[str, dict[int, int]] = {}
        self._templates = {
            key_of(document.text(definition)): document.child(definition, "PropertyTemplate")
            for definition in document.children(document.child(ROOT, "Definitions"), "ObjectType")
        }

        connections, numbers = (
            np.flatnonzero(document.parents == ties),
            document.column(self._objects, 0, "whole", 0),
        )
        sources, holders = (
            document.first_for_each(document.column(connections, place, "whole", 0), self._objects, numbers)
            for place in (1, 2)
        )
        tied = (sources != MISSING) & (holders != MISSING)
        self._sources, self._holders = sources[tied], holders[tied]
        self._source_places = np.searchsorted(self._objects, self._sources)
        self._slots = document.column(connections[tied], 3, "whole", 0)
        self._links: dict[tuple[str, str], dict[int, list[int]]] = {}

    def objects(self, kind: str, subkind: str = "") -> Records:
        return self._objects[self._are(slice(None), kind, subkind)]

    def _are(self, places: Records | slice, kind: str, subkind: str) -> NDArray[np.bool_]:
        chosen: NDArray[np.bool_] = self._kinds == key_of(kind)
        return (chosen & (self._subkinds == key_of(subkind)) if subkind else chosen)[places]

    def name(self, item: int) -> str:
        """Without the class that the file puts after it in binary, and before it in text."""
        raw = self.document.raw(item, 1)
        return self.document.decode(raw.partition(b"\0\1")[0] if b"\0\1" in raw else raw.split(b"::", 1)[-1])

    def subkind(self, item: int) -> str:
        return self.document.text(item, 2)

    def connections(self, kind: str, subkind: str = "") -> tuple[Records, Records, Records]:
        """The connections from objects of a kind: each object, its holder, and the key of the property."""
        chosen = self._are(self._source_places, kind, subkind)
        return self._sources[chosen], self._holders[chosen], self._slots[chosen]

    def held(self, holder: int, kind: str, subkind: str = "") -> list[int]:
        """The objects of a kind that are connected to `holder`, in the file's order."""
        if (kind, subkind) not in self._links:
            links = defaultdict(list)
            sources, holders, _ = self.connections(kind, subkind)
            for source, own in zip(sources.tolist(), holders.tolist(), strict=True):
                links[own].append(source)
            self._links[kind, subkind] = links
        return self._links[kind, subkind].get(holder, [])

    def own_property(self, item: int, name: str) -> int:
        """The record of a property that the object itself has."""
        if name not in self._by_property:
            records, parents = self._properties[self._property_names == key_of(name)], self.document.parents
            self._by_property[name] = dict(
                zip(parents[parents[records]].tolist(), records.tolist(), strict=True)
            )
        return self._by_property[name].get(item, MISSING)

    def property(self, item: int, name: str) -> int:
        """The record of the object's property, or else of its template's."""
        own = self.own_property(item, name)
        return own if own != MISSING or item < 0 else self.own_property(self._template(item), name)

    def _template(self, item: int) -> int:
        return self._templates.get(self.document.keys.item(item), MISSING)

    def numbers(self, items: Iterable[int], name: str, default: Sequence[float]) -> F64:
        """A property of objects of one kind, as finite numbers; shape (N, len(default))."""
        listed = list(items)
        shared = self.own_property(self._template(listed[0]) if listed else MISSING, name)
        own = self._by_property[name]
        if len(own) <= (shared != MISSING):
            row = (
                self.document.number(shared, value, place)
                for place, value in enumerate(default, FIRST_OF_A_PROPERTY)
            )
            return np.full((len(listed), len(default)), list(row), np.float64).clip(-1e38, 1e38)
        records = np.array([own.get(item, shared) for item in listed], np.intp)[:, None]
        values = self.document.column(records, FIRST_OF_A_PROPERTY + np.arange(len(default)), "real", default)
        if not (usable := abs(values) < 1e38).all():
            self.document.fail(int(records[~usable.all(axis=1)][0, 0]), f"{name} needs finite numbers")
        return values

    def number(self, item: int, name: str, default: float) -> float:
        return self.document.number(self.property(item, name), default, FIRST_OF_A_PROPERTY)

    def triple(self, item: int, name: str, default: float) -> list[float]:
        record = self.property(item, name)
        return [self.document.number(record, default, FIRST_OF_A_PROPERTY + axis) for axis in range(3)]

    def text(self, item: int, name: str) -> str:
        return self.document.text(self.property(item, name), FIRST_OF_A_PROPERTY)
