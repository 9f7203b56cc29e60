"""Objects of a glTF file's JSON, with checked access to their members."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from morphpose._errors import FormatError
from morphpose._formats.assembly import LARGEST

Value = TypeVar("Value")


def printable(text: str) -> str:
    """JSON can spell half of a surrogate pair, which no file or terminal would accept."""
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) <= LARGEST


def _is_whole(value: Any) -> bool:
    return _is_number(value) and value >= 0 and value % 1 == 0


def _shown(value: Any) -> str:
    text = ascii(value)
    return text if len(text) <= 40 else f"{text[:37]}..."


class Item:
    """One JSON object. A member that is null counts as absent, and one with no default is required."""

    __slots__ = ("members", "path")

    def __init__(self, members: Any, path: str) -> None:
        if not isinstance(members, dict):
            raise FormatError(f"{path or 'the top level'} must be a JSON object, not {_shown(members)}")
        self.members: dict[str, Any] = members
        self.path = path  # such as "meshes[0].primitives[2]"

    def __contains__(self, key: str) -> bool:
        return self.members.get(key) is not None

    def fail(self, cause: str) -> FormatError:
        return FormatError(f"{self.path}: {cause}")

    def _path_to(self, key: str) -> str:
        return f"{self.path}.{printable(key)}" if self.path else key

    def _get(self, key: str, default: Any) -> Any:
        value = self.members.get(key)
        if value is None and default is None:
            raise FormatError(f"{self._path_to(key)} is missing")
        return default if value is None else value

    def _wrong(self, key: str, wanted: str) -> FormatError:
        return FormatError(f"{self._path_to(key)} must be {wanted}, not {_shown(self.members.get(key))}")

    def integer(self, key: str, default: int | None = None) -> int:
        if not _is_whole(value := self._get(key, default)):
            raise self._wrong(key, "a whole number from 0 up")
        return int(value)

    def number(self, key: str, default: float) -> float:
        if not _is_number(value := self._get(key, default)):
            raise self._wrong(key, "a finite number")
        return float(value)

    def numbers(self, key: str, default: Sequence[float]) -> Sequence[float]:
        """As many as `default` has."""
        values = self.members.get(key)
        if values is None:
            return default
        if not isinstance(values, list) or len(values) != len(default) or not all(map(_is_number, values)):
            raise self._wrong(key, f"a list of {len(default)} finite numbers")
        return [float(value) for value in values]

    def flag(self, key: str) -> bool:
        if (value := self._get(key, False)) not in (True, False):
            raise self._wrong(key, "true or false")
        return bool(value)

    def text(self, key: str, default: str | None = None) -> str:
        if not isinstance(value := self._get(key, default), str):
            raise self._wrong(key, "a string")
        return printable(value)

    def texts(self, key: str) -> list[str]:
        values = self._list(key)
        if not all(isinstance(value, str) for value in values):
            raise self._wrong(key, "a list of strings")
        return [printable(value) for value in values]

    def choice(self, key: str, options: Mapping[Any, Value], default: int | str | None = None) -> Value:
        value = self._get(key, default)
        if isinstance(value, list | dict) or value not in options:
            raise self._wrong(key, f"one of {', '.join(map(str, options))}")
        return options[value]

    def index(self, key: str, count: int) -> int:
        """An index into a list of `count` things."""
        if (value := self.integer(key)) >= count:
            raise self._wrong(key, f"an index below {count}")
        return value

    def indices(self, key: str, count: int) -> list[int]:
        values = self._list(key)
        for place, value in enumerate(values):
            if not _is_whole(value) or value >= count:
                path = f"{self._path_to(key)}[{place}]"
                raise FormatError(f"{path} must be an index below {count}, not {_shown(value)}")
        return [int(value) for value in values]

    def link(self, key: str, collection: Sequence[Value]) -> Value:
        """The thing that an index points at."""
        return collection[self.index(key, len(collection))]

    def child(self, key: str) -> Item:
        """An object, which is empty if it is absent."""
        return Item(self._get(key, {}), self._path_to(key))

    def children(self, key: str) -> list[Item]:
        path = self._path_to(key)
        return [Item(members, f"{path}[{place}]") for place, members in enumerate(self._list(key))]

    def extension(self, name: str) -> Item | None:
        if "extensions" not in self or name not in (extensions := self.child("extensions")):
            return None
        return extensions.child(name)

    def _list(self, key: str) -> list[Any]:
        if not isinstance(values := self._get(key, []), list):
            raise self._wrong(key, "a list")
        return values

    @property
    def name(self) -> str:
        return self.text("name", "")

    @property
    def label(self) -> str:
        """What to call it in a warning."""
        return f"{self.path} ({self.name!r})" if self.name else self.path
