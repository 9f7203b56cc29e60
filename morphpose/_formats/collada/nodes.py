"""The visual scene's nodes, with every <instance_node> expanded."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence

from morphpose import _core
from morphpose._base.errors import LimitError
from morphpose._formats.collada.document import ColladaDocument
from morphpose._formats.collada.element import Element

NAME_ATTRIBUTES = ("sid", "id", "name")


class ColladaNodes:
    """The nodes in depth-first order, so that each subtree is a contiguous range of indices."""

    def __init__(self, document: ColladaDocument) -> None:
        self.elements: list[Element] = []
        self.parents: list[int] = []
        self.copies: dict[Element, list[int]] = defaultdict(list)  # the nodes that each element became
        self._document = document
        self._ends: list[int] = []  # where each node's subtree ends
        # the nearest ancestor that has an <instance_node> above this node, or -1
        self._scopes: list[int] = []
        self._expand(self._scene())
        self._named: dict[tuple[str, str], list[int]] = defaultdict(list)
        for index, element in enumerate(self.elements):
            for key in NAME_ATTRIBUTES:
                self._named[key, element.get(key)].append(index)

    def _scene(self) -> Element:
        document = self._document
        chosen = document.root.find("scene", "instance_visual_scene")
        if chosen:
            return document.follow(chosen, "url", "visual_scene")
        scenes = document.library("visual_scenes", "visual_scene")
        return scenes[0] if scenes else _scene_of_geometries(document)

    def _expand(self, scene: Element) -> None:
        children_of: dict[Element, list[tuple[Element, bool]]] = {}
        ancestors: set[Element] = set()
        path = [(-1, iter(self._children(scene)))]
        while path:
            parent, siblings = path[-1]
            element, instanced = next(siblings, (None, False))
            if element is None:
                path.pop()
                if parent >= 0:
                    self._ends[parent] = len(self.elements)
                    ancestors.remove(self.elements[parent])
                continue
            if element in ancestors:
                element.fail("it holds an instance of itself: the nodes form a cycle")
            if element not in children_of:
                children_of[element] = self._children(element)
            ancestors.add(element)
            path.append((self._add(element, parent, instanced), iter(children_of[element])))

    def _children(self, element: Element) -> list[tuple[Element, bool]]:
        """Each child <node>, and whether an <instance_node> brought it in."""
        document = self._document
        children = []
        for child in element.children:
            if child.tag == "node":
                children.append((child, False))
            elif child.tag == "instance_node" and not document.is_external(child):
                children.append((document.follow(child, "url", "node"), True))
            elif child.tag == "asset":
                document.check_axis_and_unit(element)
        return children

    def _add(self, element: Element, parent: int, instanced: bool) -> int:
        index = len(self.elements)
        if index == _core.MAX_NODES:
            cause = f"the nodes, instances counted, are past the limit of {_core.MAX_NODES:,}"
            raise LimitError(cause, line=element.line)
        self.elements.append(element)
        self.parents.append(parent)
        self.copies[element].append(index)
        self._ends.append(index)
        self._scopes.append(parent if instanced or parent < 0 else self._scopes[parent])
        return index

    def search_ranges(self, node: int) -> list[range]:
        """The ranges in which to look up a name for `node`: the instance that it is in, then all nodes."""
        scope = self._scopes[node]
        return [*self.subtrees([scope] if scope >= 0 else []), range(len(self.elements))]

    def subtrees(self, roots: Iterable[int]) -> list[range]:
        """Merged ranges that cover the roots and their descendants. Some files list every joint as a root."""
        runs: list[range] = []
        for root in sorted(roots):
            if runs and root <= runs[-1].stop:
                runs[-1] = range(runs[-1].start, max(runs[-1].stop, self._ends[root]))
            else:
                runs.append(range(root, self._ends[root]))
        return runs

    def find(self, name: str, keys: Iterable[str], ranges: Sequence[range]) -> int | None:
        """The first node that has `name` as one of the attributes `keys`.

        Earlier ranges win, and then earlier keys.
        """
        candidates = [self._named.get((key, name), []) for key in keys]
        for span in ranges:
            for indices in candidates:
                position = bisect_left(indices, span.start)
                if position < len(indices) and indices[position] in span:
                    return indices[position]
        return None


def _scene_of_geometries(document: ColladaDocument) -> Element:
    """Make a scene with a node for each geometry, for a file that has no scene."""
    scene = document.root.derive("visual_scene")
    for geometry in document.library("geometries", "geometry"):
        node = geometry.derive("node", name=geometry.name)
        node.children.append(geometry.derive("instance_geometry", url=f"#{geometry.get('id')}"))
        scene.children.append(node)
    return scene
