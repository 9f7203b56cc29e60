"""The visual scene's nodes, with every <instance_node> expanded."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence

from morphpose import _core
from morphpose._base.errors import LimitError
from morphpose._formats.collada.document import ColladaDocument
from morphpose._formats.collada.element import Element

KEYS = ("sid", "id", "name")


class ColladaNodes:
    """Nodes are listed depth first, so each one's descendants follow it in one run."""

    def __init__(self, document: ColladaDocument) -> None:
        self.elements: list[Element] = []
        self.parents: list[int] = []
        self.copies: dict[Element, list[int]] = defaultdict(list)
        self._document = document
        self._ends: list[int] = []  # of those runs
        self._scopes: list[int] = []  # the nearest ancestor that instances nodes, or -1
        self._expand(self._scene())
        self._named: dict[tuple[str, str], list[int]] = defaultdict(list)
        for index, element in enumerate(self.elements):
            for key in KEYS:
                self._named[key, element.get(key)].append(index)

    def _scene(self) -> Element:
        document = self._document
        chosen = document.root.find("scene", "instance_visual_scene")
        if chosen:
            return document.follow(chosen, "url", "visual_scene")
        scenes = document.library("visual_scenes", "visual_scene")
        return scenes[0] if scenes else _scene_of_geometries(document)

    def _expand(self, scene: Element) -> None:
        families: dict[Element, list[tuple[Element, bool]]] = {}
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
            if element not in families:
                families[element] = self._children(element)
            ancestors.add(element)
            path.append((self._add(element, parent, instanced), iter(families[element])))

    def _children(self, element: Element) -> list[tuple[Element, bool]]:
        """Each child node, and whether it is an instance."""
        document = self._document
        children = []
        for child in element.children:
            if child.tag == "node":
                children.append((child, False))
            elif child.tag == "instance_node" and not document.is_external(child):
                children.append((document.follow(child, "url", "node"), True))
            elif child.tag == "asset":
                document.check_frame(element)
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

    def around(self, node: int) -> list[range]:
        """The ranges of nodes in which to look up a name for `node`: its own instance first, then all."""
        scope = self._scopes[node]
        return [*self.subtrees([scope] if scope >= 0 else []), range(len(self.elements))]

    def subtrees(self, roots: Iterable[int]) -> list[range]:
        """Runs that cover the roots and their descendants. Some files list every joint as a root."""
        runs: list[range] = []
        for root in sorted(roots):
            if runs and root <= runs[-1].stop:
                runs[-1] = range(runs[-1].start, max(runs[-1].stop, self._ends[root]))
            else:
                runs.append(range(root, self._ends[root]))
        return runs

    def find(self, name: str, keys: Iterable[str], places: Sequence[range]) -> int | None:
        """The first node with `name` as one of its `keys`. Earlier places, and then earlier keys, win."""
        candidates = [self._named.get((key, name), []) for key in keys]
        for place in places:
            for indices in candidates:
                at = bisect_left(indices, place.start)
                if at < len(indices) and indices[at] in place:
                    return indices[at]
        return None


def _scene_of_geometries(document: ColladaDocument) -> Element:
    """A file may be a library of geometries, with no scene."""
    scene = document.root.derive("visual_scene")
    for geometry in document.library("geometries", "geometry"):
        node = geometry.derive("node", name=geometry.name)
        node.children.append(geometry.derive("instance_geometry", url=f"#{geometry.get('id')}"))
        scene.children.append(node)
    return scene
