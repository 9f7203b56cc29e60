"""A value in a glTF document, which knows its path and checks its type when it is read.

msgspec isn't used here: it checks whole records, and real files have faults in members that we never read.
"""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NoReturn, TypeVar

from morphpose._base.errors import FormatError

Kind = TypeVar("Kind")

KINDS = {dict: "an object", list: "a list", str: "a string", int: "a whole number", bool: "true or false"}


class Field:
    """A value, and the path to it. A member that is missing reads as null, which is false."""

    __slots__ = ("path", "value")

    def __init__(self, value: Any, path: str = "") -> None:
        self.value = value
        self.path = path

    def fail(self, cause: str) -> NoReturn:
        raise FormatError(f"{self.path or 'the document'}: {cause}")

    def of(self, kind: type[Kind]) -> Kind:
        if type(self.value) is not kind:
            self.fail(f"must be {KINDS[kind]}" if self else "is missing")
        return self.value

    def pick(self, options: Mapping[Any, Kind]) -> Kind:
        """The option that this is the key of."""
        if self.value not in tuple(options):  # the value may be a list, which a mapping couldn't look up
            self.fail(f"must be one of {', '.join(map(json.dumps, options))}, not {self.value!r:.40}")
        return options[self.value]

    def whole(self) -> int:
        """A count or a size. Some programs write 3 as 3.0."""
        number = int(self.value) if type(self.value) is float and self.value.is_integer() else self.of(int)
        if not 0 <= number < 2**63:
            self.fail("must not be negative" if number < 0 else "is too large")
        return number

    def index(self, count: int) -> int:
        if (index := self.whole()) >= count:
            self.fail(f"{index} is not in range({count})")
        return index

    def link(self, collection: Sequence[Kind]) -> Kind:
        """The thing that this is the index of."""
        return collection[self.index(len(collection))]

    def each(self, name: str) -> list[Field]:
        """The entries of a member that is a list, or none if it is missing."""
        return list(self[name]) if name in self else []

    def get(self, name: str, default: Any) -> Field:
        """A member, which reads as `default` if it is missing."""
        member = self[name]
        return member if member else Field(default, member.path)

    def __contains__(self, name: str) -> bool:
        return self.of(dict).get(name) is not None

    def __iter__(self) -> Iterator[Field]:
        return (Field(value, f"{self.path}[{index}]") for index, value in enumerate(self.of(list)))

    def __getitem__(self, name: str) -> Field:
        return Field(self.of(dict).get(name), f"{self.path}.{name}" if self.path else name)

    def __bool__(self) -> bool:
        return self.value is not None
