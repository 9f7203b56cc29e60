"""Shortening names for labels, while keeping them distinct."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise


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
