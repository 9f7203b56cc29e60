"""Conversion of parsed JSON to records, with errors and warnings that give the JSON path of the fault."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any, TypeVar

import msgspec

from morphpose._base.errors import FormatError, InputError, warn
from morphpose._base.messages import closest

Record = TypeVar("Record")

# Patterns in msgspec's error messages.
_JSON_PATH = re.compile(r" - at `\$\.?([^`]*)`")
_MISSING = re.compile(r"Object missing required field `(.*)`")

MAX_LISTED = 12  # how many unknown members a warning names


def decode(
    document: Any, kind: type[Record], file: str, hook: Callable[[Any, Any], Any] | None = None
) -> Record:
    """Convert `document` to a record of type `kind`, and warn of unknown members.

    `file` is the name to give in the warning, and `hook` is msgspec's `dec_hook`.
    """
    with errors_at("the document"):
        try:
            record = msgspec.convert(document, kind, str_keys=True, dec_hook=hook)
        except msgspec.ValidationError as error:
            if isinstance(error.__cause__, InputError):
                raise error.__cause__ from None
            raise FormatError(_reworded(str(error))) from None
    if unknown := list(islice(_unknown_members(document, record, ""), MAX_LISTED + 1)):
        more = ", and more" if len(unknown) > MAX_LISTED else ""
        warn(f"{file}: unknown members were left out: {', '.join(unknown[:MAX_LISTED])}{more}")
    return record


@contextmanager
def errors_at(json_path: str) -> Iterator[None]:
    """Turn a ValueError or the like into a `FormatError` whose message starts with `json_path`."""
    try:
        yield
    except InputError:
        raise
    except (ValueError, TypeError, KeyError, OverflowError, msgspec.ValidationError) as error:
        cause = error.args[0] if isinstance(error, KeyError) else error
        raise FormatError(f"{json_path}: {cause}") from error


def _reworded(message: str) -> str:
    """Rewrite one of msgspec's messages to start with the JSON path, as our other errors do."""
    steps, cause = _JSON_PATH.findall(message)[::-1], _JSON_PATH.sub("", message)
    if missing := _MISSING.fullmatch(cause):
        steps, cause = [*steps, missing[1]], "is missing"
    return f"{'.'.join(steps) or 'the document'}: {cause[:1].lower()}{cause[1:]}"


def _unknown_members(given: Any, decoded: Any, json_path: str) -> Iterator[str]:
    """Yield the JSON path of each member of `given` that `decoded` lacks, with a suggested spelling."""
    if isinstance(given, list) and given and isinstance(given[0], dict):
        for index, (entry, record) in enumerate(zip(given, decoded, strict=True)):
            yield from _unknown_members(entry, record, f"{json_path}[{index}]")
    elif isinstance(given, dict) and (members := _members(decoded)):
        for name, value in given.items():
            path = f"{json_path}.{name}" if json_path else name
            if name in members:
                yield from _unknown_members(value, members[name], path)
            else:
                guess = closest(name, members)
                yield f"{path!r} (did you mean {guess!r}?)" if guess else repr(path)


def _members(decoded: Any) -> dict[str, Any] | None:
    """A record's members by their names in the file, or None if `decoded` is a plain value."""
    if isinstance(decoded, msgspec.Struct):
        config = decoded.__struct_config__
        return msgspec.structs.asdict(decoded) | ({config.tag_field: config.tag} if config.tag_field else {})
    return {str(name): value for name, value in decoded.items()} if isinstance(decoded, dict) else None
