"""Morph controllers."""

from dataclasses import dataclass, field

import numpy as np

from morphpose._base.arrays import F32
from morphpose._formats.collada.chains import GEOMETRY_FIRST, Chain, chain_of
from morphpose._formats.collada.document import ColladaDocument
from morphpose._formats.collada.element import Element
from morphpose._formats.collada.geometry import positions_of
from morphpose._formats.collada.sources import Sources
from morphpose._formats.common.budget import Budget
from morphpose._geometry.parts import Shape

RELATIVE = {"NORMALIZED": False, "RELATIVE": True}


@dataclass
class Morphs:
    """The morph targets of all the <morph> elements in one chain."""

    names: list[str] = field(default_factory=list)
    weights: list[float] = field(default_factory=list)
    shapes: dict[int, Shape] = field(default_factory=dict)
    spans: dict[Element, slice] = field(default_factory=dict)  # the targets that each weight <source> drives


class MorphReader:
    def __init__(self, document: ColladaDocument, sources: Sources, budget: Budget) -> None:
        self.used: set[Element] = set()  # the geometries and controllers that serve as targets
        self._document = document
        self._sources = sources
        self._budget = budget

    def read(self, chain: Chain) -> Morphs:
        morphs = Morphs()
        for morph in chain.links("morph"):
            self._add(morphs, morph, chain.geometry)
        return morphs

    def _add(self, morphs: Morphs, morph: Element, geometry: Element) -> None:
        sources, inputs = self._sources, morph.require("targets")
        names = sources.names(sources.of(inputs, "MORPH_TARGET", morph))
        if not names:
            self._document.warn(f"the morph of {geometry.label} lists no targets: the exporter lost them")
            return
        weight_source = sources.of(inputs, "MORPH_WEIGHT", morph)
        weights = sources.numbers(weight_source).tolist()
        if len(weights) != len(names):
            morph.fail(f"it has {len(names)} targets, but {len(weights)} weights")
        relative = morph.choice(morph.get("method", "NORMALIZED"), RELATIVE)
        base = positions_of(geometry)
        self._budget.spend(source_values=base.size * len(names))
        if morphs.names and not relative:
            self._document.warn(
                f"a morph of a morph of {geometry.label} is exact only at the inner one's saved weights"
            )
            base = _blended(base, morphs)
        first = len(morphs.names)
        for index, name in enumerate(names, first):
            target = self._target(name)
            morphs.names.append(target.name if target else name)
            if target is None:  # it keeps its place among the weights, and moves nothing
                continue
            positions = positions_of(target)
            if len(positions) != len(base):
                morph.fail(
                    f"target {name!r} has {len(positions)} vertices, but {geometry.label} has {len(base)}"
                )
            morphs.shapes[index] = Shape.from_deltas(positions if relative else positions - base)
        morphs.weights += weights
        morphs.spans[weight_source] = slice(first, len(morphs.names))

    def _target(self, name: str) -> Element | None:
        chain = chain_of(name, GEOMETRY_FIRST, self._document)
        if chain is None:
            return None
        if chain.links("morph"):
            self._document.warn(f"morph target {name!r} has morphs of its own, which were left out")
        self.used |= {chain.geometry, *chain.controllers}
        return chain.geometry


def _blended(base: F32, morphs: Morphs) -> F32:
    positions = base.astype(np.float64)
    for index, shape in morphs.shapes.items():
        positions[shape.vertices] += morphs.weights[index] * shape.deltas
    return positions.astype(np.float32)
