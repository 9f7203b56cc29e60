"""Making names unique, and looking them up."""

import operator
import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import pairwise

# Controls, line breaks, what reorders the text after it, and what neither UTF-8 nor XML can hold. Python
# calls more than these unprintable, such as the no-break spaces and joiners that languages and emoji need.
_NOT_TEXT = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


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


def without_shared_start(names: Sequence[str]) -> list[str]:
    """Several names without a prefix, such as "blendShape1.", that they all have."""
    starts = re.finditer(r"[.:|/_ ](?=.)", names[0]) if len(names) > 1 else ()
    shared = (names[0][: match.end()] for match in starts)
    cut = max(
        (len(start) for start in shared if all(name[:-1].startswith(start) for name in names)), default=0
    )
    return [name[cut:] for name in names]


def told_apart(names: Sequence[str], most: int) -> list[str]:
    """Labels of about `most` letters, of which no two are alike. What is left out is what they share."""
    bare = without_shared_start(names) if max(map(len, names), default=0) > most else list(names)
    ordered, shared = sorted(bare), Counter[str]()
    for one, other in pairwise(ordered):
        length = next((at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), len(one))
        shared[one], shared[other] = max(shared[one], length), length

    def shortened(name: str) -> str:
        if len(name) <= most:
            return name
        if shared[name] < most - 1:
            return name[: most - 1] + "…"
        head, start = most // 3, min(shared[name] - 3, len(name) - most + most // 3 + 1)
        rest = name[start:]
        return name[:head] + "…" + (rest if len(rest) < most - head else rest[: most - head - 2] + "…")

    labels = list(map(shortened, bare))
    counts = Counter(labels)
    return [label if counts[label] == 1 else name for label, name in zip(labels, bare, strict=True)]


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


def check_name(name: object, kind: str) -> None:
    if not isinstance(name, str):
        raise TypeError(f"a {kind}'s name must be a string, not {type(name).__name__}")
    if not name:
        raise ValueError(f"a {kind}'s name can't be empty")


def check_choice(value: object, name: str, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {listed(choices, len(choices))}, not {value!r}")


def check_flag(value: object, name: str) -> None:
    if value not in (True, False):
        raise ValueError(f"{name} must be True or False, not {value!r}")


def one_line(text: str) -> str:
    """`text` with line breaks and control characters escaped, so that it stays text wherever it is shown."""
    return _NOT_TEXT.sub(lambda match: ascii(match[0])[1:-1], text)
