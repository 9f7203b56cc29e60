"""FBX 7, binary or text."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from morphpose._base.arrays import F64
from morphpose._base.transforms import compose
from morphpose._formats.common.assembly import Assembly, LocalTransforms, fits_float32
from morphpose._formats.common.skipped import SkippedItems
from morphpose._formats.common.source import Source
from morphpose._formats.common.textures import uvs_by_material
from morphpose._formats.fbx.animation import FbxAnimations
from morphpose._formats.fbx.deformers import (
    BlendChannel,
    Percentage,
    channel_name,
    channel_percentage,
    read_channels,
    read_skin,
)
from morphpose._formats.fbx.document import MISSING, ROOT, FbxDocument
from morphpose._formats.fbx.inheritance import with_inheritance
from morphpose._formats.fbx.materials import FbxMaterials
from morphpose._formats.fbx.meshes import FbxMesh, transformed
from morphpose._formats.fbx.nodes import FbxNodes, rest_channels
from morphpose._formats.fbx.scene import FbxScene
from morphpose._geometry.asset import Asset
from morphpose._geometry.axes import USUAL_FRONT, Axis, SignedAxis, axis_vector, nearest_axis
from morphpose._geometry.parts import Part, Shape, Skin

AXES: dict[float, Axis] = {0: "x", 1: "y", 2: "z"}


def read(source: Source) -> Asset:
    document = FbxDocument(source)
    # NaN and overflow are checked for explicitly, with their location.
    with np.errstate(all="ignore"), document.reading_ahead():
        return FbxReader(document).asset()


class FbxReader:
    def __init__(self, document: FbxDocument) -> None:
        self._source = source = document.source
        self._scene = scene = FbxScene(document)
        self._nodes = nodes = FbxNodes(scene)
        rest = rest_channels(nodes.chains)
        if not fits_float32(rest[0]):
            scene.document.fail(nodes.items[0], "the transforms of the models overflow")
        self._assembly = Assembly(
            nodes.names, nodes.parents, LocalTransforms(*rest, compose(*rest)), source.warn
        )
        self._materials = FbxMaterials(scene)
        self._meshes: dict[int, tuple[FbxMesh, list[BlendChannel]]] = {}
        # the rig's morphs for each blend shape channel, one for each instance of its mesh
        self._morphs: dict[Percentage, list[int]] = defaultdict(list)

    def asset(self) -> Asset:
        self._add_parts()
        self._add_meshless_morphs()
        if len(self._scene.objects("AnimationCurveNode")):
            FbxAnimations(self._scene, self._nodes, self._morphs, self._assembly).add_all()
        self._warn_of_skipped()
        asset = self._assembly.asset(self._materials.used, *self._axis_and_unit())
        limbs = (self._scene.objects("Model", kind).tolist() for kind in ("Root", "LimbNode", "Limb"))
        joints = tuple(self._assembly.names[self._nodes.index_of[item]] for items in limbs for item in items)
        front = self._front(asset.up)
        asset = replace(
            asset, joints=joints, front=front, conversion=self._turn(front or USUAL_FRONT[asset.up])
        )
        return with_inheritance(asset, self._nodes.inheritance)

    def _axis_and_unit(self) -> tuple[Axis, float]:
        scene = self._scene
        settings = scene.document.child(ROOT, "GlobalSettings")
        up, centimetres = (
            AXES.get(scene.number(settings, "UpAxis", 1), "y"),
            scene.number(settings, "UnitScaleFactor", 1),
        )
        return up, centimetres / 100 if 1e-30 < centimetres < 1e30 else 0.01

    def _front(self, up: Axis) -> SignedAxis | None:
        """The scene's front, unless it is the usual one, which a file has whichever way its figure faces."""
        settings = self._scene.document.child(ROOT, "GlobalSettings")
        axis = AXES.get(self._scene.number(settings, "FrontAxis", -1), up)
        front = nearest_axis(axis_vector(f"+{axis}") * self._scene.number(settings, "FrontAxisSign", 1))
        return None if up in (axis, front[1]) or front == USUAL_FRONT[up] else front

    def _turn(self, front: SignedAxis) -> F64 | None:
        """Half a turn about the front if the file's up axis is negative, as a model's never is."""
        settings = self._scene.document.child(ROOT, "GlobalSettings")
        signs = 2 * abs(axis_vector(front)) - 1
        return np.diag([*signs, 1]) if self._scene.number(settings, "UpAxisSign", 1) < 0 else None

    def _add_parts(self) -> None:
        shown = [
            (node, item)
            for node, model in enumerate(self._nodes.items)
            for item in self._scene.connected(model, "Geometry", "Mesh")
        ]
        if not shown:
            return
        matrices, hidden = self._nodes.mesh_matrices(), self._nodes.hidden()
        shows_nothing = all(hidden[node] for node, _ in shown)
        for node, item in shown:
            self._add_instance(node, item, matrices[node], hidden=hidden[node] and not shows_nothing)

    def _add_instance(self, node: int, item: int, matrix: F64, *, hidden: bool) -> None:
        assembly, budget = self._assembly, self._assembly.budget
        if item in self._meshes:
            mesh, channels = self._meshes[item]
            all_shapes = (shape for each in channels for shape in (each.shape, *each.in_betweens.values()))
            moved = sum(len(shape.vertices) for shape in all_shapes)
            budget.spend(vertices=len(mesh.positions), triangles=len(mesh.faces), moved_vertices=moved)
        else:
            mesh = FbxMesh(self._scene, item, assembly.names[node], budget)
            channels = read_channels(self._scene, item, len(mesh.positions), budget)
            self._meshes[item] = mesh, channels
        budget.spend(mesh_instances=1, morph_targets=sum(1 + len(each.in_betweens) ** 2 for each in channels))
        morphs = assembly.add_morphs(
            [each.name for each in channels], [each.percentage.weight for each in channels]
        )
        in_between_shapes: dict[int, Shape] = {}
        for channel, morph in zip(channels, morphs, strict=True):
            self._morphs[channel.percentage].append(morph)
            in_between_shapes |= {
                assembly.add_in_between(channel.in_between(morph, stop)): shape
                for stop, shape in channel.in_betweens.items()
            }
        if len(mesh.positions):
            shapes = {target: each.shape for target, each in enumerate(channels)}
            part = replace(
                self._part_with_materials(mesh, node),
                shapes=shapes,
                in_between_shapes=in_between_shapes,
                hidden=hidden,
            )
            assembly.add_part(
                transformed(part, matrix), node, morphs, self._skin(item, len(mesh.positions), node)
            )

    def _part_with_materials(self, mesh: FbxMesh, node: int) -> Part:
        """Make a part of the mesh, with the materials of the FBX model at `node`."""
        items = self._scene.connected(self._nodes.items[node], "Material") or [MISSING]
        slots = np.zeros(len(mesh.faces), np.int32) if mesh.slots is None else mesh.slots
        slots = np.where((slots >= 0) & (slots < len(items)), slots, 0)
        used, has_uvs = np.flatnonzero(np.bincount(slots)).tolist(), mesh.uvs("") is not None
        # On a textured mesh, vertex colours are nearly always masks for a shader, so they are dropped.
        colors = (
            None if has_uvs and any(self._materials.has_map(items[slot]) for slot in used) else mesh.colors
        )
        uses = [self._materials.use(items[slot], has_uvs=has_uvs, has_colors=bool(colors)) for slot in used]
        indices = np.zeros(len(items), np.int32)
        indices[used] = [use.index for use in uses]
        materials, uvs = indices[slots], mesh.uvs(next((use.uv_set for use in uses if use.uv_set), ""))
        if uvs and any(use.uv_matrix is not None for use in uses):
            uvs = uvs_by_material(
                uvs,
                {use.index: np.eye(2, 3) if use.uv_matrix is None else use.uv_matrix for use in uses},
                materials,
            )
        return Part(
            "", node, mesh.positions, mesh.faces, materials, mesh.normals, mesh.smoothing, uvs, colors
        )

    def _skin(self, item: int, vertex_count: int, node: int) -> Skin | None:
        skin = read_skin(self._scene, item, vertex_count, self._nodes, node, self._assembly.budget)
        if skin is None:
            return None
        # Correct the offsets, since the mesh's and the bones' nodes are at their pivots, not at their
        # origins.
        origins = self._nodes.origins
        skin.offsets[:, :3, 3] += skin.offsets[:, :3, :3] @ origins[node] - origins[skin.nodes]
        self._assembly.check_weights(skin, self._assembly.names[node])
        return skin

    def _add_meshless_morphs(self) -> None:
        """Add morphs for the blend shape channels of a file that has no mesh, as in facial animation."""
        scene = self._scene
        channels, deformers, _ = scene.connections("Deformer", "BlendShapeChannel")
        for item, deformer in zip(channels.tolist(), deformers.tolist(), strict=True):
            if not self._meshes and (percentage := channel_percentage(scene, item)) not in self._morphs:
                name = channel_name(scene, item, deformer)
                self._morphs[percentage] += self._assembly.add_morphs([name], [percentage.weight])

    def _warn_of_skipped(self) -> None:
        scene, skipped = self._scene, SkippedItems()
        for item in scene.objects("Geometry").tolist():
            if item not in self._meshes and (kind := scene.subkind(item)) not in ("Mesh", "Shape"):
                skipped.add("curves and NURBS surfaces", scene.name(item) or kind)
        for what, items in (
            ("constraints", scene.objects("Constraint")),
            ("vertex caches", scene.objects("Deformer", "VertexCacheDeformer")),
        ):
            for item in items.tolist():
                skipped.add(what, scene.name(item))
        skipped.report(self._source)
