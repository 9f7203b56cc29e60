"""A model and its clips as binary glTF 2.0.

The rig's nodes keep their indices and their local transforms. If necessary, a root node above them rotates
the model to Y-up and scales it to metres. That node and the others that we add are marked, so that our reader
can drop them again; see _formats/gltf/added_nodes.py.
"""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from morphpose._animation.clip import Clip
from morphpose._animation.pose import Pose
from morphpose._animation.rig import roots_of
from morphpose._base.errors import warn
from morphpose._base.names import unique_names
from morphpose._base.progress import progress
from morphpose._base.transforms import IDENTITY
from morphpose._export.glb.animations import add_animation
from morphpose._export.glb.document import GlbDocument, Json, add_extras
from morphpose._export.glb.linear import with_linear_morphs
from morphpose._export.glb.meshes import GlbMeshes
from morphpose._export.glb.skins import Skeletons, storable_skin
from morphpose._formats.gltf.added_nodes import ORIGIN_SUFFIX, STANDS_FOR
from morphpose._formats.gltf.extensions import VISIBILITY
from morphpose._formats.gltf.properties import OUR_EXTRAS
from morphpose._geometry.asset import Asset
from morphpose._geometry.axes import USUAL_FRONT, WorldAxes
from morphpose._geometry.camera import upright_placement
from morphpose._geometry.parts import Part, Skin
from morphpose._model.model import Model

DEFAULTS = {"translation": [0, 0, 0], "rotation": list(IDENTITY), "scale": [1, 1, 1]}
MAX_LISTED = 8  # lost items that a warning names


def write_glb(model: Model, path: Path, clips: Mapping[str, Clip], pad: Json | None = None) -> None:
    front, (model, clips) = model.front, with_linear_morphs(model, clips)
    document, asset = GlbDocument(), replace(model._asset, front=front)
    passthrough = asset.passthrough.members() if asset.passthrough else {}
    document.json |= passthrough.get("root", {})
    document.json["asset"] |= passthrough.get("asset", {}) | (
        {"copyright": asset.copyright} if asset.copyright else {}
    )
    morphs = _add_asset(document, asset, passthrough)
    _drop_our_extras(document.json)
    morph_extras = _listed_morphs(asset.rest) if len(asset.rest.morphs) else {}
    if extras := morph_extras | ({"pad": pad} if pad else {}):
        add_extras(document.json, {OUR_EXTRAS: extras})
    model_names = {clip: name for name, clip in asset.clips.items()}
    for name, clip in progress(clips.items(), len(clips), "clip"):
        members = passthrough.get("animations", {}).get(model_names.get(clip, name), {})
        add_animation(document, members | {"name": name}, model, clip, morphs)
    if asset.lost:
        warn(
            f"{path.name} lacks some of what the model's file had: {'; '.join(asset.lost[:MAX_LISTED])}"
            + ("; and more" if asset.lost[MAX_LISTED:] else "")
        )
    document.write(path)


def _drop_our_extras(root: Json) -> None:
    """Remove our extras if they were passed through from the model's file, since they are out of date."""
    if isinstance(extras := root.get("extras"), dict) and extras.pop(OUR_EXTRAS, None) and not extras:
        del root["extras"]


def _add_asset(document: GlbDocument, asset: Asset, passthrough: Json) -> dict[int, list[int]]:
    """Add the nodes and meshes, and return the morphs of each node that has a mesh."""
    groups = _groups(asset)
    skeletons = Skeletons(asset)
    skins = [skeletons.completed(storable_skin(parts[0])) if parts[0].skin else None for parts in groups]
    tree = GlbNodes(document, asset, [skin for skin in skins if skin], passthrough.get("nodes", {}))
    meshes, morphs = GlbMeshes(document, asset), {}
    # Morphs that move nothing go with the first mesh, so that their names and weights aren't lost.
    unused = set(range(len(asset.rest.morphs))).difference(
        *(part.shapes for parts in groups for part in parts)
    )
    for parts, skin in zip(groups, skins, strict=True):
        mesh_morphs = sorted(unused.union(*(part.shapes for part in parts)))
        unused.clear()
        node = tree.skinned(parts[0], skin) if skin else tree.rigid(parts[0], morphing=bool(mesh_morphs))
        document.json["nodes"][node]["mesh"] = meshes.index(parts, mesh_morphs, skin)
        morphs[node] = mesh_morphs
    if asset.is_skeleton:
        _add_armatures(document, asset)
    tree.finish(passthrough.get("scene", {}))
    return morphs


def _add_armatures(document: GlbDocument, asset: Asset) -> None:
    """Add a skin for each tree of joints. No mesh uses it, but it tells other programs which are bones."""
    trees: dict[int, list[int]] = {}
    roots, is_joint = roots_of(asset.rest.rig), asset.is_joint
    for node in np.flatnonzero(is_joint).tolist():
        trees.setdefault(roots[node], []).append(node)
    for joints in trees.values():
        document.add("skins", {"joints": joints})


def _listed_morphs(rest: Pose) -> Json:
    """Our extras for morphs: their order and rest weights, and the group of each that isn't first in one."""
    names = rest.rig.morph_names
    listed = {"morphs": dict(zip(names, rest.morphs.tolist(), strict=True))}
    groups = {names[morph]: name for name, members in rest.rig.morph_groups.items() for morph in members[1:]}
    return listed | ({"groups": groups} if groups else {})


def _groups(asset: Asset) -> list[list[Part]]:
    """Group the parts into glTF meshes: each skinned part, and a node's shown or hidden rigid ones."""
    groups: dict[tuple[int, bool] | Part, list[Part]] = {}
    for part in asset.parts:
        if len(part.faces):
            groups.setdefault(part if part.skin else (part.node, part.hidden), []).append(part)
    return list(groups.values())


class GlbNodes:
    """Adds the rig's nodes to the document, and the extra nodes that glTF's rules call for."""

    def __init__(self, document: GlbDocument, asset: Asset, skins: list[Skin], passthrough: Json) -> None:
        self._names = asset.rest.rig.names
        self._taken = set(self._names)
        self._joints = {node for skin in skins for node in skin.nodes.tolist()}
        self._document, self._roots = document, list[int]()
        rest, parents = asset.rest, asset.rest.rig.parents.tolist()
        self._parents_and_joints = self._joints.union(parents)
        rotation = rest.rotation.clip(-1, 1)  # rounding can leave a 1 just past its range
        for name, *transform in zip(rest.rig.names, rest.translation, rotation, rest.scale, strict=True):
            document.add("nodes", {"name": name} | _transform_members(*transform) | passthrough.get(name, {}))
        conversion = _conversion(asset)
        # A skin's joints must be nodes of one tree.
        needs_root = bool(skins) and (parents.count(-1) > 1 or any((skin.nodes < 0).any() for skin in skins))
        # Blender makes the node above the joints its armature.
        name = "Armature" if (skins or asset.is_skeleton) and "Armature" not in self._names else "Scene"
        self._world = self._add({"name": name} | conversion, -1, -1) if conversion or needs_root else -1
        for index, parent in enumerate(parents):
            self._attach(index, self._world if parent < 0 else parent)

    def _attach(self, node: int, parent: int) -> None:
        if parent < 0:
            self._roots.append(node)
        else:
            self._document.json["nodes"][parent].setdefault("children", []).append(node)

    def _add(self, entry: Json, parent: int, stands_for: int) -> int:
        """Add a node that is not in the rig, marked with the node that it stands for, or the world (-1)."""
        original = self._names[stands_for] if 0 <= stands_for < len(self._names) else None
        add_extras(entry, {OUR_EXTRAS: {STANDS_FOR: original}})
        node = self._document.add("nodes", entry)
        self._attach(node, parent)
        return node

    def rigid(self, part: Part, *, morphing: bool) -> int:
        """The node for a rigid mesh.

        It is a new leaf if hiding the part's own node could hide more, and for morphs on a parent or a joint,
        which three.js doesn't play properly.
        """
        if part.hidden or (morphing and part.node in self._parents_and_joints):
            return self._add(self._mesh_node(part), part.node, part.node)
        return part.node

    def skinned(self, part: Part, skin: Skin) -> int:
        """A new node for a skinned mesh. It is a root, since only its joints may move it."""
        joints: dict[int, None] = {}
        for node in np.where(skin.nodes < 0, self._world, skin.nodes).tolist():
            # A skin can't list a joint twice, so a repeat becomes a child with an identity transform.
            name = self._document.json["nodes"][node]["name"]
            joints[self._add({"name": name}, node, node) if node in joints else node] = None
        matrices = np.swapaxes(skin.offsets, 1, 2).astype(np.float32)
        matrices[:, :, 3] = (0, 0, 0, 1)
        entry = {"joints": list(joints), "inverseBindMatrices": self._document.accessor(matrices)}
        return self._add(self._mesh_node(part) | {"skin": self._document.add("skins", entry)}, -1, part.node)

    def _mesh_node(self, part: Part) -> Json:
        """A new node for a part. Programs find a mesh by name, so it takes any name but a joint's."""
        renamed = part.name + ORIGIN_SUFFIX
        if (
            part.name == self._names[part.node]
            and part.node not in self._joints
            and renamed not in self._taken
        ):
            self._document.json["nodes"][part.node]["name"] = renamed
        return {"name": part.name} | ({"extensions": {VISIBILITY: {"visible": False}}} if part.hidden else {})

    def finish(self, scene: Json) -> None:
        nodes = self._document.json.get("nodes", [])
        for node, name in zip(nodes, unique_names((node["name"] for node in nodes), "node"), strict=True):
            node["name"] = name
        self._document.json["scene"] = self._document.add(
            "scenes", scene | ({"nodes": self._roots} if nodes else {})
        )


def _conversion(asset: Asset) -> Json:
    rotation, scale = upright_placement(asset, WorldAxes(asset.up, asset.front or USUAL_FRONT[asset.up]))
    return _transform_members((0, 0, 0), rotation, [scale] * 3)


def _transform_members(*transform: ArrayLike) -> Json:
    """A node's members for a translation, a rotation and a scale, leaving out those at their defaults."""
    given = zip(DEFAULTS, (np.asarray(values).tolist() for values in transform), strict=True)
    return {channel: values for channel, values in given if values != DEFAULTS[channel]}
