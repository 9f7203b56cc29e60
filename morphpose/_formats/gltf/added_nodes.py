"""Recognising the nodes that our GLB exporter adds, so that the rig is read back without them.

The exporter marks each one in its extras with the name of the node that it stands for, or null for the world.
Another program may have edited the node and kept the mark, so a node is dropped only if that changes nothing.
"""

from collections.abc import Collection

from morphpose._base.transforms import IDENTITY
from morphpose._core import Field
from morphpose._formats.gltf.properties import OUR_EXTRAS, name_of, vector_of

STANDS_FOR = "standsFor"
ORIGIN_SUFFIX = ".origin"  # of a node that has given its name to the added node that has its mesh
WORLD = -1


def added_nodes(root: Field, items: list[Field], parent_of: list[int], order: list[int]) -> dict[int, int]:
    """Map each node in `order` that can be dropped to the node that it stands for, or to WORLD."""
    marks = {node: mark for node in order if (mark := _mark_of(items[node]))}
    if not marks:
        return {}
    animated = _animated_nodes(root)
    joints = {
        joint.value for skin in root.each("skins") for joint in skin.each("joints") if joint.whole() >= 0
    }
    names = rig_names(items, [node for node in order if node not in marks], marks)
    by_name = {name: node for node, name in names.items()}
    roots = {node for node in order if parent_of[node] < 0}
    added = {}
    for node, mark in marks.items():
        item, name = items[node], mark[STANDS_FOR]
        if node in animated or "matrix" in item or any(vector_of(item, "translation", (0, 0, 0))):
            continue
        if name is None and node in roots:
            others_ignore_it = all(other in marks and "skin" in items[other] for other in roots - {node})
            if others_ignore_it and "mesh" not in item and _has_uniform_scale(item):
                added[node] = WORLD
        elif _is_plain_leaf(item):
            if "skin" in item and node not in joints and isinstance(name, str) and name in by_name:
                added[node] = by_name[name]
            elif parent_of[node] >= 0 and not ("mesh" in item and parent_of[node] in marks):
                added[node] = parent_of[node]
    return added


def rig_names(items: list[Field], kept: list[int], added: Collection[int]) -> dict[int, str]:
    """The names of the nodes that are `kept`, with those that they gave to the `added` ones restored."""
    names = {node: name_of(items[node]) for node in kept}
    originals = (mark[STANDS_FOR] for node in added if (mark := _mark_of(items[node])))
    given = {name for name in originals if isinstance(name, str)}
    restored = {f"{name}{ORIGIN_SUFFIX}": name for name in given - set(names.values())}
    return {node: restored.get(name, name) for node, name in names.items()}


def _mark_of(item: Field) -> dict[str, object] | None:
    extras = item["extras"].value
    mark = extras.get(OUR_EXTRAS) if isinstance(extras, dict) else None
    return mark if isinstance(mark, dict) and STANDS_FOR in mark else None


def _animated_nodes(root: Field) -> set[int]:
    targets = (
        channel.get("target", {}) for item in root.each("animations") for channel in item.each("channels")
    )
    return {
        target["node"].whole() for target in targets if "node" in target and target["path"].value != "weights"
    }


def _has_uniform_scale(item: Field) -> bool:
    x, y, z = vector_of(item, "scale", (1, 1, 1))
    return x == y == z > 0


def _is_plain_leaf(item: Field) -> bool:
    is_unrotated = tuple(vector_of(item, "rotation", IDENTITY)) == IDENTITY
    return (
        is_unrotated and tuple(vector_of(item, "scale", (1, 1, 1))) == (1, 1, 1) and not item.each("children")
    )
