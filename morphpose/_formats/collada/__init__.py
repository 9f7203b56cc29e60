"""COLLADA 1.4 and 1.5."""

from contextlib import closing
from dataclasses import replace

import numpy as np

from morphpose._formats.collada.animation import ColladaAnimations
from morphpose._formats.collada.document import ColladaDocument
from morphpose._formats.collada.element import Tree
from morphpose._formats.collada.instances import Instances
from morphpose._formats.collada.nodes import ColladaNodes
from morphpose._formats.collada.sources import Sources
from morphpose._formats.collada.text import text_of
from morphpose._formats.collada.transforms import rest_transforms
from morphpose._formats.common.assembly import Assembly
from morphpose._formats.common.source import Source
from morphpose._geometry.asset import Asset


def read(source: Source) -> Asset:
    # NaN and overflow are checked for explicitly, so that errors can say where they are.
    with np.errstate(all="ignore"), closing(Tree(text_of(source))) as tree:
        document = ColladaDocument(source, tree)
        nodes = ColladaNodes(document)
        names = [element.name for element in nodes.elements]
        assembly = Assembly(names, nodes.parents, rest_transforms(nodes.elements), source.warn)
        sources = Sources(document)
        instances = Instances(document, sources, nodes, assembly)
        instances.add_all()
        ColladaAnimations(document, sources, nodes, instances.morph_spans, assembly).add_clips()
        document.skipped.report(source)
        asset = assembly.asset(instances.materials.used, document.up, document.meters_per_unit)
        return replace(asset, copyright=document.copyright)
