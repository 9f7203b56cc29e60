"""From parsed JSON to records, with errors and warnings that name the place in the file."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any, TypeVar

import msgspec

from morphpose._base.errors import FormatError, warn
from morphpose._base.messages import closest

Record = TypeVar("Record")

# How msgspec words its errors.
_PLACE = re.compile(r" - at `\$\.?([^`]*)`")
_MISSING = re.compile(r"Object missing required field `(.*)`")

MOST_NAMED = 12  # unknown members in a warning


def decode(
    document: Any, kind: type[Record], file: str, hook: Callable[[Any, Any], Any] | None = None
) -> Record:
    """`document` as a record of this `kind`. `hook` makes the types that msgspec doesn't know."""
    with blamed("the document"):
        try:
            record = msgspec.convert(document, kind, str_keys=True, dec_hook=hook)
        except msgspec.ValidationError as error:
            if isinstance(error.__cause__, FormatError):
                raise error.__cause__ from None
            raise FormatError(_reworded(str(error))) from None
    if unknown := list(islice(_unknown_members(document, record, ""), MOST_NAMED + 1)):
        more = ", and more" if len(unknown) > MOST_NAMED else ""
        warn(f"{file}: unknown members were left out: {', '.join(unknown[:MOST_NAMED])}{more}")
    return record


@contextmanager
def blamed(place: str) -> Iterator[None]:
    """Turn a ValueError or the like into a `FormatError` that names this place in the file."""
    try:
        yield
    except FormatError:
        raise
    except (ValueError, TypeError, KeyError, OverflowError, msgspec.ValidationError) as error:
        cause = error.args[0] if isinstance(error, KeyError) else error
        raise FormatError(f"{place}: {cause}") from error


def _reworded(message: str) -> str:
    """Rewrite one of msgspec's messages to start with the place, as our other errors do."""
    steps, cause = _PLACE.findall(message)[::-1], _PLACE.sub("", message)
    if missing := _MISSING.fullmatch(cause):
        steps, cause = [*steps, missing[1]], "is missing"
    return f"{'.'.join(steps) or 'the document'}: {cause[:1].lower()}{cause[1:]}"


def _unknown_members(given: Any, decoded: Any, place: str) -> Iterator[str]:
    """The place of each member of `given` that `decoded` has no field for, with a guess at what was meant."""
    if isinstance(given, list) and given and isinstance(given[0], dict):
        for index, (entry, record) in enumerate(zip(given, decoded, strict=True)):
            yield from _unknown_members(entry, record, f"{place}[{index}]")
    elif isinstance(given, dict) and (members := _members(decoded)):
        for name, value in given.items():
            path = f"{place}.{name}" if place else name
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
