"""glTF 2.0, as JSON, GLB, VRM or VRMA."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from morphpose._core import Field
from morphpose._formats.common.assembly import Assembly
from morphpose._formats.common.budget import Budget
from morphpose._formats.common.source import Source
from morphpose._formats.gltf import unigltf
from morphpose._formats.gltf.accessors import Accessors
from morphpose._formats.gltf.animation import GltfAnimations
from morphpose._formats.gltf.document import GltfDocument
from morphpose._formats.gltf.draco import decompress_draco
from morphpose._formats.gltf.extensions import VRM_ANIMATION
from morphpose._formats.gltf.materials import GltfMaterials
from morphpose._formats.gltf.meshes import MeshOutline, PartReader, PrimitiveGroup
from morphpose._formats.gltf.nodes import GltfNodes
from morphpose._formats.gltf.passthrough import PassthroughReader
from morphpose._formats.gltf.properties import (
    extension_of,
    label_of,
    number_of,
    our_extras,
    printable,
    text_of,
    title_of,
    vector_of,
)
from morphpose._formats.gltf.skins import read_skin
from morphpose._formats.gltf.vrm import Avatar
from morphpose._formats.gltf.vrm_animation import with_vrm_animation
from morphpose._geometry.asset import Asset
from morphpose._geometry.parts import Part, Skin


def read(source: Source) -> Asset:
    with np.errstate(all="ignore"):  # NaN and overflow are checked for explicitly, with their location
        return GltfReader(source).asset()


class GltfReader:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._document = GltfDocument(source)
        unigltf.repair(self._document.root)
        decompress_draco(self._document)
        self._accessors = Accessors(self._document)
        self._passthrough = PassthroughReader(self._document, self._accessors)
        self._materials = GltfMaterials(self._document, self._passthrough)
        self._nodes = nodes = GltfNodes(self._document, self._accessors)
        self._meshes = self._checked_meshes()
        self._assembly = Assembly(nodes.names, nodes.parents, nodes.rest(), source.warn)
        self._shared_morphs = self._add_shared_morphs()
        self._parts: dict[PrimitiveGroup, Part] = {}
        self._skins: dict[tuple[Field, PrimitiveGroup], Skin] = {}

    def asset(self) -> Asset:
        morphs = {node: self._add_instance(node, mesh) for node, mesh in self._meshes.items()}
        animations = GltfAnimations(self._assembly, self._nodes, morphs, self._accessors, self._source)
        root = self._document.root
        for animation in root.each("animations"):
            animations.add(animation)
        self._document.skipped.report(self._source)
        asset = self._assembly.asset(self._materials.used)
        nodes = {
            name: self._nodes.items[node]
            for name, node in zip(self._assembly.names, self._nodes.file_indices, strict=False)
        }
        notice = root["asset"]["copyright"].value
        asset = replace(
            asset,
            conversion=self._nodes.conversion,
            joints=tuple(self._assembly.names[node] for node in self._nodes.listed_joints()),
            copyright=printable(notice) if isinstance(notice, str) else "",
            passthrough=self._passthrough.asset(
                nodes, dict(zip(asset.clips, root.each("animations"), strict=True))
            ),
        )
        if extension := extension_of(root, VRM_ANIMATION):
            return with_vrm_animation(asset, extension, self._nodes, self._source)
        return Avatar(root, self._nodes, morphs, self._source).added_to(asset)

    def _checked_meshes(self) -> dict[int, MeshOutline]:
        """The mesh of each node that has one. The limits are checked here, before any array is read."""
        items = self._document.root.each("meshes")
        outlines: dict[Field, MeshOutline] = {}
        meshes = {}
        copies: Counter[tuple[MeshOutline, Field | None]] = Counter()  # instances of each (mesh, skin)
        for node, rig_nodes in self._nodes.mesh_nodes.items():
            owner = self._nodes.items[node]
            item = owner["mesh"].link(items)
            if item not in outlines:
                outlines[item] = MeshOutline(item, self._accessors, self._document.skipped)
            meshes[node] = outlines[item]
            skin = owner["skin"].link(self._nodes.skins) if "skin" in owner else None
            copies[meshes[node], skin] += len(rig_nodes)
        budget = Budget()
        for (mesh, skin), count in copies.items():
            bones = len(self._nodes.joints[skin]) * max(len(mesh.groups), 1) if skin else 0
            budget.spend_on_copies({**mesh.cost, "bones": bones}, count)
        for item in items:
            if item not in outlines:
                self._document.skipped.add("meshes that the default scene doesn't show", title_of(item))
        return meshes

    def _add_instance(self, node: int, mesh: MeshOutline) -> Sequence[int]:
        """Add the parts of a node's mesh, and return the rig's morphs for its targets."""
        owner = self._nodes.items[node]
        morphs = self._morphs(owner, mesh) if mesh.target_count else ()
        for group in mesh.groups:
            if group not in self._parts:
                reader = PartReader(self._accessors, self._materials, self._passthrough, self._source)
                self._parts[group] = reader.part(mesh.item, group)
            part = (
                self._parts[group].changed(hidden=True) if node in self._nodes.hidden else self._parts[group]
            )
            for rig_node in self._nodes.mesh_nodes[node]:
                self._assembly.add_part(part, rig_node, morphs, self._skin(owner, group, rig_node))
        return morphs

    def _morphs(self, owner: Field, mesh: MeshOutline) -> Sequence[int]:
        if _has_only_shared(mesh, self._shared_morphs):
            return [self._shared_morphs[name] for name in mesh.morph_names]
        return self._assembly.add_morphs(mesh.target_names, _weights(owner, mesh))

    def _add_shared_morphs(self) -> dict[str | None, int]:
        """Add the morphs that our exporter lists in `extras`, and return their indices by name.

        In glTF a target belongs to one mesh, so the list is what says that a morph spans several.
        """
        extras = our_extras(self._document.root)
        morphs, groups = extras.get("morphs", {}), extras.get("groups", {})
        self._assembly.budget.spend(morph_targets=len(morphs.of(dict)))
        exported: dict[str | None, float] = {
            printable(name): number_of(morphs, name, 0) for name in morphs.of(dict)
        }
        weights = exported | self._edited_weights(exported)
        return {
            name: self._assembly.add_morphs([name and text_of(groups.get(name, name))], [weight])[0]
            for name, weight in weights.items()
        }

    def _edited_weights(self, exported: dict[str | None, float]) -> dict[str | None, float]:
        """The rest weights as the meshes have them.

        Another program may have edited those, but not our list.
        """
        found: dict[str | None, list[float]] = {}
        for node, mesh in self._meshes.items():
            if mesh.target_count and _has_only_shared(mesh, exported):
                for name, weight in zip(
                    mesh.morph_names, _weights(self._nodes.items[node], mesh), strict=True
                ):
                    found.setdefault(name, []).append(weight)
        edited = {}
        for name, weights in found.items():
            edited[name] = next((weight for weight in weights if weight != exported[name]), exported[name])
            if len(set(weights)) > 1:
                self._source.warn(
                    f"the meshes of morph {name!r} have different weights; all rest at {edited[name]:g}"
                )
        return edited

    def _skin(self, owner: Field, group: PrimitiveGroup, rig_node: int) -> Skin | None:
        if "skin" not in owner:
            return None
        if not group.influence_sets:
            self._source.warn(f"{label_of(owner)} has a skin, but {group.attributes.path} has no JOINTS_0")
            return None
        key = owner["skin"].link(self._nodes.skins), group
        if key not in self._skins:
            self._skins[key] = read_skin(*key, self._nodes, self._accessors, self._source)
            self._assembly.check_weights(self._skins[key], self._assembly.names[rig_node])
        return self._skins[key]


def _has_only_shared(mesh: MeshOutline, shared: Collection[str | None]) -> bool:
    """Whether the mesh's targets all have different names, and all are among the `shared` morphs."""
    names = mesh.morph_names
    return all(name in shared for name in names) and len(set(names)) == len(names)


def _weights(owner: Field, mesh: MeshOutline) -> Sequence[float]:
    """The rest weights of the mesh's targets. The node's weights override the mesh's."""
    weights: Sequence[float] = [0.0] * mesh.target_count
    for item in (mesh.item, owner):
        if item["weights"].value != []:
            weights = vector_of(item, "weights", weights)
    return weights
