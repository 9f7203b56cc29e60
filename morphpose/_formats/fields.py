"""Typed access to parsed JSON, with errors that say where in the document they arose."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NoReturn, TypeVar

from morphpose import _core
from morphpose._arrays import F64, finite
from morphpose._errors import FormatError, LimitError

Kind = TypeVar("Kind")

HOLDERS = frozenset({dict, list})
KINDS = {dict: "an object", list: "a list", str: "a string", int: "a whole number", bool: "true or false"}


def parse_json(content: bytes | str) -> Any:
    too_deep = LimitError(f"the JSON is nested past the limit of {_core.MAX_NESTING} levels")
    try:
        document = json.loads(content)
    except json.JSONDecodeError as error:
        raise FormatError(f"not valid JSON: {error.msg}", line=error.lineno) from error
    except ValueError as error:
        raise FormatError(f"not valid JSON: {error}") from error
    except RecursionError:
        raise too_deep from None
    level = [document] if type(document) in HOLDERS else []
    for _ in range(_core.MAX_NESTING):
        members = (holder.values() if isinstance(holder, dict) else holder for holder in level)
        level = [member for own in members for member in own if type(member) in HOLDERS]
    if level:
        raise too_deep
    return document


class Field:
    """A value, and the path to it. A member that is missing reads as null, which is false."""

    __slots__ = ("path", "value")

    def __init__(self, value: Any, path: str = "") -> None:
        self.value = value
        self.path = path

    def fail(self, cause: str) -> NoReturn:
        raise FormatError(f"{self.path or 'the document'}: {cause}")

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Report a constructor's objection to this field's values as a fault of the file."""
        try:
            yield
        except FormatError:
            raise
        except (ValueError, TypeError, KeyError, OverflowError) as error:
            self.fail(str(error.args[0]))

    def of(self, kind: type[Kind]) -> Kind:
        if type(self.value) is not kind:
            self.fail(f"must be {KINDS[kind]}" if self else "is missing")
        return self.value

    def choice(self, choices: tuple[Any, ...]) -> Any:
        if self.value not in choices:
            self.fail(f"must be one of {', '.join(map(json.dumps, choices))}, not {self.value!r:.40}")
        return self.value

    def pick(self, options: Mapping[Any, Kind]) -> Kind:
        return options[self.choice(tuple(options))]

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

    def numbers(self, *shape: int | str) -> F64:
        if not self:
            self.fail("is missing")
        with self.blamed():
            return finite(self.value, "the value", *shape)

    def number(self) -> float:
        return float(self.numbers())

    def members(self) -> list[tuple[str, Field]]:
        """Those of an object, or none of null."""
        return [(name, self[name]) for name in self.of(dict)] if self else []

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
