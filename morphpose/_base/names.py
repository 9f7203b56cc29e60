"""Making the names of nodes, morphs and keys unique, and looking them up."""

import operator
from collections.abc import Iterable, Mapping

from morphpose._base.messages import unknown


def unique_names(names: Iterable[str | None], stem: str) -> tuple[str, ...]:
    """Keep the first of each name, and suffix the rest: "arm", "arm.1". A missing one is "`stem`.index"."""
    given = list(names)
    if wrong := [name for name in given if not isinstance(name, str | None)]:
        raise TypeError(f"a {stem} name must be a string, not {wrong[0]!r}")
    reserved = set(given)
    if len(reserved) == len(given) and all(given):
        return tuple(map(str, given))
    suffixes: dict[str, int] = {}
    result: dict[str, None] = {}
    for index, name in enumerate(given):
        base = candidate = str(name) if name else f"{stem}.{index}"
        while candidate in result or (candidate != name and candidate in reserved):
            suffixes[base] = suffixes.get(base, 0) + 1
            candidate = f"{base}.{suffixes[base]}"
        result[candidate] = None
    return tuple(result)


def index_of(key: str | int, positions: Mapping[str, int], kind: str) -> int:
    """The index that `key` stands for: a name in `positions`, or an index, from the end if negative."""
    if isinstance(key, str):
        if key not in positions:
            raise KeyError(unknown(kind, key, positions))
        return positions[key]
    index = operator.index(key)
    if not -len(positions) <= index < len(positions):
        raise KeyError(f"no {kind} at index {index}; there are {len(positions)}")
    return index % len(positions)
