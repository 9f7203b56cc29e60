"""Ordering a file's nodes so that parents come before their children, as a rig requires."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NoReturn


def parents_first(
    nodes: Iterable[int], parents: Sequence[int] | Mapping[int, int], fail: Callable[[list[int]], NoReturn]
) -> list[int]:
    """`nodes` and their ancestors, in the given order except that each parent is moved ahead of its children.

    `parents` has each node's parent, or -1. If some nodes form a cycle, `fail` is called with them.
    """
    order: dict[int, None] = {}  # unlike graphlib's, this order keeps that of the file
    for node in nodes:
        if parents[node] < 0 or parents[node] in order:  # as in nearly every file
            order[node] = None
            continue
        chain: dict[int, None] = {}
        while node >= 0 and node not in order:
            if node in chain:
                fail(list(chain)[list(chain).index(node) :])
            chain[node] = None
            node = parents[node]
        order.update(dict.fromkeys(reversed(chain)))
    return list(order)
