"""The nodes that our own exporter adds. They are left out of the rig, so that it comes back as it was.

Each is marked in its extras with the name of the node that it stands for, or null for the world. Another
program may have kept the mark and edited the node, so one counts only while leaving it out changes nothing.
"""

from morphpose._base.transforms import IDENTITY
from morphpose._core import Field
from morphpose._formats.gltf.properties import OUR_EXTRAS, name_of, vector_of

STANDS_FOR = "standsFor"
WORLD = -1


def helper_nodes(root: Field, items: list[Field], parent_of: list[int], order: list[int]) -> dict[int, int]:
    """The node, or WORLD, that each helper among the nodes `order` stands for."""
    marks = {node: mark for node in order if (mark := _mark_of(items[node]))}
    if not marks:
        return {}
    moving = _moving_nodes(root)
    joints = {
        joint.value for skin in root.each("skins") for joint in skin.each("joints") if joint.whole() >= 0
    }
    by_name = {name_of(items[node]): node for node in order if node not in marks}
    roots = {node for node in order if parent_of[node] < 0}
    helpers = {}
    for node, mark in marks.items():
        item, name = items[node], mark[STANDS_FOR]
        if node in moving or "matrix" in item or any(vector_of(item, "translation", (0, 0, 0))):
            continue
        if name is None and node in roots:
            others_ignore_it = all(other in marks and "skin" in items[other] for other in roots - {node})
            if others_ignore_it and "mesh" not in item and _scales_evenly(item):
                helpers[node] = WORLD
        elif _is_plain_leaf(item):
            if "skin" in item and node not in joints and isinstance(name, str) and name in by_name:
                helpers[node] = by_name[name]
            elif parent_of[node] >= 0 and not ("mesh" in item and parent_of[node] in marks):
                helpers[node] = parent_of[node]
    return helpers


def _mark_of(item: Field) -> dict[str, object] | None:
    extras = item["extras"].value
    mark = extras.get(OUR_EXTRAS) if isinstance(extras, dict) else None
    return mark if isinstance(mark, dict) and STANDS_FOR in mark else None


def _moving_nodes(root: Field) -> set[int]:
    targets = (
        channel.get("target", {}) for item in root.each("animations") for channel in item.each("channels")
    )
    return {
        target["node"].whole() for target in targets if "node" in target and target["path"].value != "weights"
    }


def _scales_evenly(item: Field) -> bool:
    x, y, z = vector_of(item, "scale", (1, 1, 1))
    return x == y == z > 0


def _is_plain_leaf(item: Field) -> bool:
    unturned = tuple(vector_of(item, "rotation", IDENTITY)) == IDENTITY
    return unturned and tuple(vector_of(item, "scale", (1, 1, 1))) == (1, 1, 1) and not item.each("children")
