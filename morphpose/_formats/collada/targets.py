"""Resolving the `target` address of an animation <channel>."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from morphpose._formats.collada.document import ColladaDocument
from morphpose._formats.collada.element import Element
from morphpose._formats.collada.transforms import WIDTHS

MEMBERS = {"X": 0, "Y": 1, "Z": 2, "ANGLE": 3}
SELECTOR = re.compile(r"(?:\.(X|Y|Z|ANGLE)|\(([0-9]{1,9})\)(?:\(([0-9]{1,9})\))?)$", re.IGNORECASE)


@dataclass(frozen=True)
class Target:
    owner: Element  # a <node>, or the <source> of morph weights
    transform: Element | None  # the node's transform element, such as <rotate>
    column: int | None  # the index of one value, or None for all of them


class ChannelTargets:
    def __init__(self, document: ColladaDocument, weight_sources: Collection[Element]) -> None:
        self._document = document
        self._scopes: dict[Element, dict[str, tuple[Element, Element]]] = {}
        # Exporters address weights by their source, its array, or a sid under the controller.
        self._weights = {part: source for source in weight_sources for part in (source, *source.children)}

    def resolve(self, address: str) -> Target | None:
        """The target at an address, or None unless it is a node's transform or a morph's weight."""
        selector = SELECTOR.search(address)
        start, *steps = address[: selector.start() if selector else None].split("/")
        element = self._document.lookup(start, "node", "visual_scene") if steps else None
        parent = element = element or self._document.lookup(start, "source", "float_array", "controller")
        for step in steps:
            parent, element = self._scope(element).get(step, (None, None)) if element else (None, None)
        if element and parent and element.tag in WIDTHS and parent.tag == "node":
            return Target(parent, element, _column(selector, element.tag))
        if steps and not element:  # some exporters write the geometry's id and then the weights' id
            element = self._document.lookup(steps[-1], "source")
        if element in self._weights:
            return Target(self._weights[element], None, _column(selector, ""))
        return None

    def _scope(self, root: Element) -> dict[str, tuple[Element, Element]]:
        """For each sid, the nearest descendant of `root` that has it, as (parent, descendant)."""
        if root not in self._scopes:
            found = self._scopes[root] = {}
            queue = [root]
            for parent in queue:
                queue += parent.children
                for child in parent.children:
                    found.setdefault(child.get("sid"), (parent, child))
        return self._scopes[root]


def _column(selector: re.Match[str] | None, tag: str) -> int | None:
    if selector is None:
        return None
    member, first, second = selector.groups()
    if member:
        return 0 if tag == "skew" and member.upper() == "ANGLE" else MEMBERS[member.upper()]
    # In (i)(j), i is the column of a matrix that is written row by row.
    if second is None:
        return int(first)
    return 4 * int(second) + int(first) if int(first) < 4 else WIDTHS["matrix"]
