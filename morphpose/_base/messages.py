"""Phrases for error messages and reprs."""

import re
from collections.abc import Collection

# Controls, line breaks, what reorders the text after it, and what neither UTF-8 nor XML can hold. Python
# calls more than these unprintable, such as the no-break spaces and joiners that languages and emoji need.
# The pattern is slow to compile, so that is left until it is used.
_NOT_TEXT = "[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"


def closest(name: str, known: Collection[str]) -> str | None:
    """The name in `known` that `name` is most likely a misspelling of, if any."""
    from difflib import get_close_matches

    folded = {candidate.casefold(): candidate for candidate in known}
    wanted = name.casefold()
    close = get_close_matches(wanted, folded, n=1) or [other for other in folded if wanted in other]
    return folded[close[0]] if close else None


def unknown(kind: str, name: str, known: Collection[str]) -> str:
    """The message for a `name` that is not among those `known`. `kind` is a noun, such as "node"."""
    if (guess := closest(name, known)) is not None:
        return f"no {kind} named {name!r}; did you mean {guess!r}?"
    return f"no {kind} named {name!r}; there are {listed(known)}"


def listed(names: Collection[str], most: int = 12) -> str:
    """`names` quoted for a message or a repr, cut short if there are many."""
    shown = ", ".join(map(repr, list(names)[:most]))
    return f"{shown} and {len(names) - most} more" if len(names) > most else shown or "none"


def counted(count: int, noun: str, plural: str = "") -> str:
    """Such as "1 key" or "2,000 keys"."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def one_line(text: str) -> str:
    """`text` with line breaks and control characters escaped, so that it stays text wherever it is shown."""
    return re.sub(_NOT_TEXT, lambda match: ascii(match[0])[1:-1], text)
