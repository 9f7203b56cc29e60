"""Shortening names for labels, while keeping them distinct."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise


def without_shared_start(names: Sequence[str]) -> list[str]:
    """Remove a common prefix that ends in a separator, such as "blendShape1.". A lone name keeps it."""
    separators = re.finditer(r"[.:|/_ ](?=.)", names[0]) if len(names) > 1 else ()
    prefixes = (names[0][: match.end()] for match in separators)
    cut = max(
        (len(prefix) for prefix in prefixes if all(name[:-1].startswith(prefix) for name in names)), default=0
    )
    return [name[cut:] for name in names]


def distinct_labels(names: Sequence[str], limit: int) -> list[str]:
    """Shorten names to about `limit` characters, keeping the parts that make them distinct."""
    bare = without_shared_start(names) if max(map(len, names), default=0) > limit else list(names)
    shared = Counter[str]()  # for each name, the length of the longest prefix that another name has too
    for one, other in pairwise(sorted(bare)):
        length = next((at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), len(one))
        shared[one], shared[other] = max(shared[one], length), length

    def shortened(name: str) -> str:
        if len(name) <= limit:
            return name
        if shared[name] < limit - 1:
            return name[: limit - 1] + "…"
        head, start = limit // 3, min(shared[name] - 3, len(name) - limit + limit // 3 + 1)
        rest = name[start:]
        return name[:head] + "…" + (rest if len(rest) < limit - head else rest[: limit - head - 2] + "…")

    labels = list(map(shortened, bare))
    counts = Counter(labels)
    return [label if counts[label] == 1 else name for label, name in zip(labels, bare, strict=True)]
