"""Chains of controllers, in which each controller deforms a geometry or another controller."""

from typing import NamedTuple

from morphpose import _core
from morphpose._base.errors import LimitError
from morphpose._formats.collada.document import ColladaDocument
from morphpose._formats.collada.element import Element

GEOMETRY_FIRST = ("geometry", "controller")


class Chain(NamedTuple):
    geometry: Element
    controllers: tuple[Element, ...]  # innermost first

    def links(self, tag: str) -> list[Element]:
        """The chain's <morph> or <skin> elements, as `tag` says, innermost first."""
        return [link for controller in self.controllers if (link := controller.find(tag))]


def chain_of(url: str, tags: tuple[str, ...], document: ColladaDocument) -> Chain | None:
    """Follow a URL through any controllers to a <geometry>. `tags` are the kinds it may be, likeliest first.

    Returns None, and records it as skipped, if a link is gone: deleting a mesh may leave its skin behind.
    """
    controllers: dict[Element, None] = {}
    while (start := document.lookup(url, *tags)) and start.tag == "controller":
        if start in controllers:
            start.fail("it is its own source: the controllers form a cycle")
        if len(controllers) == _core.MAX_NESTING:
            raise LimitError(
                f"controllers are chained past the limit of {_core.MAX_NESTING}", line=start.line
            )
        controllers[start] = None
        url, tags = (start.find("morph") or start.require("skin")).get("source"), GEOMETRY_FIRST
    if start is None:
        document.skipped.add("references to geometries that aren't in the file", url)
        return None
    return Chain(start, tuple(reversed(controllers)))


def unreferenced_morphs(document: ColladaDocument) -> dict[Element, Element]:
    """The morph controller of each geometry, in a file from Blender.

    Blender writes shape keys as morph controllers, but no node refers to them.
    """
    if not document.is_from_blender:
        return {}
    morphs = {
        controller: morph
        for controller in document.library("controllers", "controller")
        if (morph := controller.find("morph"))
    }
    return {
        geometry: controller
        for controller, morph in morphs.items()
        if (geometry := document.lookup(morph.get("source"), "geometry"))
    }
