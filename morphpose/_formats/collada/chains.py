"""Controllers, each of which deforms a geometry or another controller."""

from typing import NamedTuple

from morphpose import _core
from morphpose._base.errors import LimitError
from morphpose._formats.collada.document import ColladaDocument
from morphpose._formats.collada.element import Element


class Chain(NamedTuple):
    geometry: Element
    controllers: tuple[Element, ...]  # innermost first

    def links(self, tag: str) -> list[Element]:
        """The <morph> or the <skin> elements."""
        return [link for controller in self.controllers if (link := controller.find(tag))]


def chain_of(start: Element, document: ColladaDocument) -> Chain:
    """Follow a <controller> down to its <geometry>."""
    controllers: dict[Element, None] = {}
    while start.tag == "controller":
        if start in controllers:
            start.fail("it is its own source: the controllers form a cycle")
        if len(controllers) == _core.MAX_NESTING:
            raise LimitError(
                f"controllers are chained past the limit of {_core.MAX_NESTING}", line=start.line
            )
        controllers[start] = None
        start = document.follow(
            start.find("morph") or start.require("skin"), "source", "geometry", "controller"
        )
    return Chain(start, tuple(reversed(controllers)))


def stray_morphs(document: ColladaDocument) -> dict[Element, Element]:
    """The morph controller of each geometry. Blender writes shape keys so, and nothing refers to them."""
    if not document.is_from_blender:
        return {}
    morphs = {
        own: morph for own in document.library("controllers", "controller") if (morph := own.find("morph"))
    }
    return {
        geometry: own
        for own, morph in morphs.items()
        if (geometry := document.lookup(morph.get("source"), "geometry"))
    }
