"""Choosing a clip, take, key or morph by its name or index on the command line."""

from collections.abc import Collection

from morphpose._base.errors import warn
from morphpose._base.messages import listed
from morphpose._base.names import index_of


def chosen(word: str | None, names: Collection[str], kind: str) -> str:
    """The name that `word` selects, as a name or an index from 0. If `word` is None, the first name."""
    ordered = list(names)
    if word is None:
        if len(ordered) > 1:
            warn(f"used the {kind} {ordered[0]!r}; --{kind} chooses among {listed(ordered)}")
        return ordered[0]
    key = int(word) if word not in names and word.isascii() and word.isdigit() else word
    return ordered[index_of(key, {name: index for index, name in enumerate(ordered)}, kind)]
