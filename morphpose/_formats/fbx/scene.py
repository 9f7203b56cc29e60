"""An FBX file's objects, their properties, and the connections between them."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from morphpose import _core
from morphpose._base.arrays import F64
from morphpose._formats.fbx.document import MISSING, ROOT, FbxDocument, Records, first_for_each, key_of

PROPERTY_VALUE = 4  # the index of a property's value, after its name, two types and flags


class FbxScene:
    """An object is referred to by its record.

    Its kind is the record's name, and its subkind the third value.
    """

    def __init__(self, document: FbxDocument) -> None:
        self.document = document
        object_list, connection_list = (document.child(ROOT, name) for name in ("Objects", "Connections"))
        if MISSING in (object_list, connection_list):
            lacking = "Objects" if object_list == MISSING else "Connections"
            document.fail(
                len(document.keys) - 1, f"the file has no {lacking}, so it is cut off or is not FBX 7"
            )
        self._objects = np.flatnonzero(document.parents == object_list)
        self._kinds = document.keys[self._objects]
        self._subkinds = document.wholes(self._objects, 2)
        self._templates = {
            key_of(document.text(definition)): document.child(definition, "PropertyTemplate")
            for definition in document.children(document.child(ROOT, "Definitions"), "ObjectType")
        }

        connections, numbers = (
            np.flatnonzero(document.parents == connection_list),
            document.wholes(self._objects, 0),
        )
        sources, destinations = (
            first_for_each(document.wholes(connections, position), self._objects, numbers)
            for position in (1, 2)
        )
        is_valid = (sources != MISSING) & (destinations != MISSING)
        self._sources, self._destinations = sources[is_valid], destinations[is_valid]
        self._source_indices = np.searchsorted(self._objects, self._sources)
        self._connections = connections[is_valid]
        self._slots = document.wholes(self._connections, 3)
        self._links: dict[tuple[str, str], dict[int, list[int]]] = {}

    def objects(self, kind: str, subkind: str = "") -> Records:
        return self._objects[self._is_kind(kind, subkind)]

    def _is_kind(self, kind: str, subkind: str = "") -> NDArray[np.bool_]:
        chosen: NDArray[np.bool_] = self._kinds == key_of(kind)
        return chosen & (self._subkinds == key_of(subkind)) if subkind else chosen

    def _from_kind(self, kind: str, subkind: str = "") -> Records:
        """The indices of the connections from objects of a kind."""
        return np.flatnonzero(self._is_kind(kind, subkind)[self._source_indices])

    def name(self, item: int) -> str:
        """An object's name, without the class that follows it in binary files and precedes it in text."""
        raw = self.document.raw(item, 1)
        return self.document.decode(raw.partition(b"\0\1")[0] if b"\0\1" in raw else raw.split(b"::", 1)[-1])

    def subkind(self, item: int) -> str:
        return self.document.text(item, 2)

    def connections(self, kind: str, subkind: str = "") -> tuple[Records, Records, Records]:
        """The connections from objects of a kind: their sources, destinations and properties' keys."""
        chosen = self._from_kind(kind, subkind)
        return self._sources[chosen], self._destinations[chosen], self._slots[chosen]

    def property_names(self, kind: str) -> list[str]:
        """The names of the properties that `connections` gives the keys of."""
        records = self._connections[self._from_kind(kind)]
        return [self.document.text(record, 3) for record in records.tolist()]

    def connected(self, destination: int, kind: str, subkind: str = "") -> list[int]:
        """The objects of a kind that are connected to `destination`, in file order."""
        if (kind, subkind) not in self._links:
            links = defaultdict(list)
            sources, destinations, _ = self.connections(kind, subkind)
            for source, item in zip(sources.tolist(), destinations.tolist(), strict=True):
                links[item].append(source)
            self._links[kind, subkind] = links
        return self._links[kind, subkind].get(destination, [])

    def property(self, item: int, name: str) -> int:
        """The record of the object's property, or else of its template's."""
        record = self.document.own_property(item, name)
        return (
            record
            if record != MISSING or item < 0
            else self.document.own_property(self._template(item), name)
        )

    def _template(self, item: int) -> int:
        return self._templates.get(self.document.keys.item(item), MISSING)

    def numbers(self, items: Records, name: str, default: Sequence[float]) -> F64:
        """One property of several objects of the same kind, as finite numbers; shape (N, len(default))."""
        document = self.document
        records = document.own_property_of_each(items, name)
        records[records == MISSING] = document.own_property(
            self._template(items[0]) if len(items) else MISSING, name
        )
        values = document.numbers(records, PROPERTY_VALUE, default)
        if not _core.all_finite(values):  # as float32
            document.fail(
                int(records[~np.isfinite(values.astype(np.float32)).all(axis=1)][0]),
                f"{name} needs finite numbers",
            )
        return values

    def number(self, item: int, name: str, default: float) -> float:
        return self.document.number(self.property(item, name), default, PROPERTY_VALUE)

    def triple(self, item: int, name: str, default: float) -> list[float]:
        record = self.property(item, name)
        return [self.document.number(record, default, PROPERTY_VALUE + axis) for axis in range(3)]

    def text(self, item: int, name: str) -> str:
        return self.document.text(self.property(item, name), PROPERTY_VALUE)
