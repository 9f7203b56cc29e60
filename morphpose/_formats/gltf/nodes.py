"""The nodes of the default scene, in an order that puts parents first."""

from collections.abc import Iterable, Sequence

import numpy as np

from morphpose import _core
from morphpose._base.arrays import F64, unit
from morphpose._base.errors import check_limit
from morphpose._base.transforms import IDENTITY, compose, decompose
from morphpose._core import Field
from morphpose._formats.common.assembly import LocalTransforms
from morphpose._formats.common.hierarchy import parents_first
from morphpose._formats.gltf.accessors import Accessors
from morphpose._formats.gltf.added_nodes import WORLD, added_nodes, rig_names
from morphpose._formats.gltf.document import GltfDocument
from morphpose._formats.gltf.extensions import VISIBILITY
from morphpose._formats.gltf.properties import extension_of, indices_of, name_of, vector_of

DEFAULTS = {"translation": (0.0, 0.0, 0.0), "rotation": IDENTITY, "scale": (1.0, 1.0, 1.0)}
IDENTITY_MATRIX = tuple(np.eye(4).ravel().tolist())


class GltfNodes:
    """The rig's nodes: those of the default scene, and the joints of its skins, in file order if possible."""

    def __init__(self, document: GltfDocument, accessors: Accessors) -> None:
        root = document.root
        self.items = root.each("nodes")
        has_no_nodes = not self.items
        if has_no_nodes:
            self.items = [_node_for(mesh, index) for index, mesh in enumerate(root.each("meshes"))]
        check_limit(len(self.items), _core.MAX_NODES, "nodes")
        self.skins = root.each("skins")
        parent_of = _parents(self.items)
        everything = _ordered(range(len(self.items)), parent_of, self.items)
        shown = set(everything) if has_no_nodes else _shown(root, everything, parent_of)
        used_skins = dict.fromkeys(
            self.items[node]["skin"].link(self.skins) for node in shown if "skin" in self.items[node]
        )
        joints = {skin: indices_of(skin, "joints", len(self.items)) for skin in used_skins}
        order = _ordered(sorted(shown.union(*joints.values())), parent_of, self.items)

        added = added_nodes(root, self.items, parent_of, order)
        # for each of the rig's nodes, its index in the file
        self.file_indices = [node for node in order if node not in added]
        self.rig_indices = {node: index for index, node in enumerate(self.file_indices)}  # the inverse
        for extra, original in added.items():  # parents come first, so the original is already there
            self.rig_indices[extra] = self.rig_indices.get(original, WORLD)
        worlds = [self.items[extra] for extra, original in added.items() if original == WORLD]
        self.conversion = _transforms(worlds).matrices[0] if worlds and not _is_identity(worlds[0]) else None
        self.hidden = _hidden(order, parent_of, self.items)
        self.joints = {
            skin: [self.rig_indices[joint] for joint in members] for skin, members in joints.items()
        }
        self.names = list(rig_names(self.items, self.file_indices, added).values())
        self.parents = [self.rig_indices.get(parent_of[node], -1) for node in self.file_indices]
        # For each node with a mesh, by its index in the file, the rig's nodes that draw it. There are several
        # with EXT_mesh_gpu_instancing.
        self.mesh_nodes = {
            node: [self.rig_indices[node]]
            for node in sorted(order, key=self.rig_indices.__getitem__)
            if node in shown and "mesh" in self.items[node]
        }
        self._instances = [
            self._add_instances(node, instancing.get("attributes", {}), accessors)
            for node in self.mesh_nodes
            if "extensions" in self.items[node]
            and (instancing := extension_of(self.items[node], "EXT_mesh_gpu_instancing"))
        ]

    def rig_index(self, node: Field) -> int:
        """The rig's node for an index into the file's; -1 if the rig hasn't got it."""
        return self.rig_indices.get(node.index(len(self.items)), -1)

    def listed_joints(self) -> list[int]:
        """The rig's nodes that any skin lists as joints. Unused skins count too, and are not validated."""
        lists = (skin.value.get("joints") for skin in self.skins if isinstance(skin.value, dict))
        listed = {
            node for joints in lists if isinstance(joints, list) for node in joints if type(node) is int
        }
        return [index for index, node in enumerate(self.file_indices) if node in listed]

    def rest(self) -> LocalTransforms:
        return LocalTransforms.join(
            [_transforms([self.items[node] for node in self.file_indices]), *self._instances]
        )

    def _add_instances(self, node: int, attributes: Field, accessors: Accessors) -> LocalTransforms:
        """Add a child of the node for each GPU instance, and return their transforms."""
        given = {key: accessors.of(attributes, key.upper()) for key in DEFAULTS if key.upper() in attributes}
        count = max((accessor["count"].whole() for accessor in given.values()), default=1)
        check_limit(len(self.names) + count, _core.MAX_NODES, "nodes, instances counted,")
        translation, rotation, scale = (
            accessors.finite(given[key], f"VEC{len(default)}", count=count)
            if key in given
            else np.tile(default, (count, 1))
            for key, default in DEFAULTS.items()
        )
        rotation = unit_quaternions(rotation, [attributes] * count)
        self.mesh_nodes[node] = list(range(len(self.names), len(self.names) + count))
        self.names += [name_of(self.items[node])] * count
        self.parents += [self.rig_indices[node]] * count
        return LocalTransforms(translation, rotation, scale, compose(translation, rotation, scale))


def unit_quaternions(rotations: F64, owners: Sequence[Field]) -> F64:
    """Normalise `rotations` (N, 4). `owners` has the field that each came from, for errors."""
    units = unit(rotations, 1e-12)
    zero = ~units.any(axis=1)
    if zero.any():
        owners[int(zero.argmax())].fail("a rotation is (0, 0, 0, 0), which is not a unit quaternion")
    return units


def _node_for(mesh: Field, index: int) -> Field:
    """Make a node for a mesh, in a file that has meshes but no nodes."""
    return Field({"name": name_of(mesh), "mesh": index}, mesh.path)


def _parents(items: list[Field]) -> list[int]:
    parent_of = [-1] * len(items)
    for parent, item in enumerate(items):
        for child in indices_of(item, "children", len(items)):
            if parent_of[child] not in (-1, parent):
                both = f"nodes[{parent_of[child]}] and nodes[{parent}]"
                items[child].fail(f"it is a child of both {both}; nodes must form trees, with no cycle")
            parent_of[child] = parent
    return parent_of


def _ordered(wanted: Iterable[int], parent_of: list[int], items: list[Field]) -> list[int]:
    cause = "it is its own ancestor: the nodes form a cycle"
    return parents_first(wanted, parent_of, lambda cycle: items[cycle[0]].fail(cause))


def _shown(root: Field, everything: list[int], parent_of: list[int]) -> set[int]:
    scenes = root.each("scenes")
    if not scenes:
        return set(everything)
    scene = root["scene"].link(scenes) if "scene" in root else scenes[0]
    shown = set(indices_of(scene, "nodes", len(everything)))
    for node in everything:
        if parent_of[node] in shown:
            shown.add(node)
    return shown


def _hidden(order: list[int], parent_of: list[int], items: list[Field]) -> set[int]:
    """The nodes that are invisible, or are below one that is."""
    hidden: set[int] = set()
    for node in order:
        visibility = "extensions" in items[node] and extension_of(items[node], VISIBILITY)
        if parent_of[node] in hidden or (visibility and not visibility.get("visible", True).of(bool)):
            hidden.add(node)
    return hidden


def _is_identity(item: Field) -> bool:
    return not any(key in item for key in DEFAULTS)


def _vectors_of(items: list[Field], name: str, default: Sequence[float]) -> F64:
    vectors = np.full((len(items), len(default)), default, np.float64)
    if given := [index for index, item in enumerate(items) if name in item]:
        vectors[given] = [vector_of(items[index], name, default) for index in given]
    return vectors


def _transforms(items: list[Field]) -> LocalTransforms:
    translation, rotation, scale = (_vectors_of(items, key, default) for key, default in DEFAULTS.items())
    rotation = unit_quaternions(rotation, items)
    exact = compose(translation, rotation, scale)
    # Some exporters write an identity matrix beside the properties that they mean.
    matrices = {
        index: matrix
        for index, item in enumerate(items)
        if "matrix" in item and tuple(matrix := vector_of(item, "matrix", IDENTITY_MATRIX)) != IDENTITY_MATRIX
    }
    if indices := list(matrices):
        exact[indices, :3] = np.reshape(list(matrices.values()), (-1, 4, 4)).swapaxes(1, 2)[:, :3]
        translation[indices], rotation[indices], scale[indices] = decompose(exact[indices])
    return LocalTransforms(translation, rotation, scale, exact)
