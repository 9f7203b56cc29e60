"""Skin controllers."""

from dataclasses import replace

import numpy as np

from morphpose._base.arrays import F64, I32, starts_of
from morphpose._base.messages import listed
from morphpose._formats.collada.document import ColladaDocument
from morphpose._formats.collada.element import Element
from morphpose._formats.collada.nodes import NAME_ATTRIBUTES, ColladaNodes
from morphpose._formats.collada.sources import Sources, inputs_of
from morphpose._formats.collada.transforms import MATRICES
from morphpose._formats.common.assembly import finite_influences
from morphpose._geometry.parts import Skin


class SkinController:
    """A <skin>, whose joint names each instance resolves to its own nodes.

    One extra bone comes last, and stands for the bind shape, which the file refers to as joint -1.
    """

    def __init__(
        self, element: Element, vertex_count: int, sources: Sources, document: ColladaDocument
    ) -> None:
        self._element = element
        joints = element.require("joints")
        names = sources.of(joints, "JOINT", element)
        self.joint_names = sources.names(names)
        self._keys = ("id", "sid", "name") if names.find("IDREF_array") else NAME_ATTRIBUTES
        given = element.find("bind_shape_matrix")
        self._bind_shape: F64 = MATRICES["matrix"](given.finite(16)[None])[0] if given else np.eye(4)
        inverses = sources.raw_numbers(sources.of(joints, "INV_BIND_MATRIX", element))
        if len(inverses) != 16 * len(self.joint_names):
            joints.fail(
                f"there are {len(self.joint_names)} joints, but {len(inverses) / 16:g} inverse bind matrices"
            )
        self._warn = lambda message: document.warn(f"in the skin of {element.get('source')!r}, {message}")
        written = np.append(inverses, given.finite(16)) if given else inverses
        document.check_affine(written, f"a bind matrix of the skin of {element.get('source')!r}")
        offsets = (
            np.concatenate([MATRICES["matrix"](inverses.reshape(-1, 16)), np.eye(4)[None]]) @ self._bind_shape
        )
        self.unbound = self._influences(element.require("vertex_weights"), vertex_count, offsets, sources)

    def _influences(self, element: Element, vertex_count: int, offsets: F64, sources: Sources) -> Skin:
        table = sources.raw_numbers(sources.of(element, "WEIGHT", self._element))
        names = sources.names(sources.of(element, "JOINT", self._element))
        counts, indices = (
            child.integers() if (child := element.find(tag)) else np.empty(0, np.int32)
            for tag in ("vcount", "v")
        )
        if len(counts) != vertex_count:
            element.fail(f"it has weights for {len(counts)} vertices, but the mesh has {vertex_count}")
        stride = max(item.integer("offset", 0) for item in element.all("input")) + 1
        needed = int(counts.sum(dtype=np.int64)) * stride
        if needed != len(indices) or (counts < 0).any():
            element.fail(f"its <vcount> asks for {needed} indices, but <v> has {len(indices)}")
        joints, weight_indices = (
            indices[inputs_of(element)[key].integer("offset", 0) :: stride] for key in ("JOINT", "WEIGHT")
        )
        _check_range(element, "joint", joints, -1, len(names))
        _check_range(element, "weight", weight_indices, 0, len(table))
        bones = self._bones(names, element)[joints]
        weights, offsets = finite_influences(bones, table[weight_indices], offsets, self._warn)
        used = weights != 0
        vertices = np.repeat(np.arange(vertex_count), counts)[used]
        starts = starts_of(np.bincount(vertices, minlength=vertex_count))
        return Skin(np.full(len(offsets), -1, np.int32), offsets, starts, bones[used], weights[used])

    def _bones(self, names: list[str], element: Element) -> I32:
        """Map the joint indices of <vertex_weights> to bones. The last is for joint -1, the bind shape."""
        if names == self.joint_names:
            return np.arange(len(names) + 1, dtype=np.int32)
        bones = {name: bone for bone, name in enumerate(self.joint_names)}
        if unknown := [name for name in names if name not in bones]:
            element.fail(f"joint {unknown[0]!r} is not among the skin's <joints>")
        return np.array([*map(bones.__getitem__, names), len(self.joint_names)], np.int32)

    def bind(self, instance: Element, node: int, nodes: ColladaNodes, document: ColladaDocument) -> Skin:
        """The skin of an <instance_controller> on `node`. Its <skeleton> roots are searched first."""
        nearby = nodes.search_ranges(node)
        skeletons = (document.lookup(skeleton.text, "node") for skeleton in instance.all("skeleton"))
        roots = (nodes.find(skeleton.get("id"), ["id"], nearby) for skeleton in skeletons if skeleton)
        ranges = nodes.subtrees(root for root in roots if root is not None) + nearby
        found = [nodes.find(name, self._keys, ranges) for name in self.joint_names]
        skin = replace(
            self.unbound, nodes=np.array([-1 if index is None else index for index in found] + [-1], np.int32)
        )
        if missing := [name for name, index in zip(self.joint_names, found, strict=True) if index is None]:
            document.warn(f"joints that are not in the scene were left as they were bound: {listed(missing)}")
            skin = replace(
                skin, offsets=np.where(skin.nodes[:, None, None] < 0, self._bind_shape, skin.offsets)
            )
        return self._with_unweighted_bound(skin)

    def _with_unweighted_bound(self, skin: Skin) -> Skin:
        """Bind each unweighted vertex to the bind shape's bone, so that the bind shape matrix moves it."""
        counts = np.diff(skin.starts)
        if counts.all() or (self._bind_shape == np.eye(4)).all():
            return skin
        unweighted = skin.starts[:-1][counts == 0]
        bones, weights = (
            np.insert(skin.bones, unweighted, len(self.joint_names)),
            np.insert(skin.weights, unweighted, 1),
        )
        return replace(skin, starts=starts_of(np.maximum(counts, 1)), bones=bones, weights=weights)


def _check_range(element: Element, what: str, indices: I32, low: int, count: int) -> None:
    if len(invalid := indices[(indices < low) | (indices >= count)]):
        element.fail(f"{what} index {invalid[0]} is out of range: there are {count}")
