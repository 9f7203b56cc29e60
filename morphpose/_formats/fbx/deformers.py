"""Skins and blend shapes."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from morphpose._animation.pose import Pose
from morphpose._animation.rig import Rig
from morphpose._base.arrays import F32, F64, I32, starts_of
from morphpose._formats.common.assembly import finite_influences, fits_float32
from morphpose._formats.common.budget import Budget
from morphpose._formats.fbx.document import MISSING, FbxDocument
from morphpose._formats.fbx.nodes import FbxNodes
from morphpose._formats.fbx.scene import PROPERTY_VALUE, FbxScene
from morphpose._geometry.driven_targets import DrivenTargets, InBetween
from morphpose._geometry.parts import EMPTY_SHAPE, Shape, Skin


def read_skin(
    scene: FbxScene, mesh: int, vertex_count: int, nodes: FbxNodes, owner: int, budget: Budget
) -> Skin | None:
    """The skin of a geometry on the node `owner`, or None.

    Its offsets are between the FBX models' coordinates, so the caller must correct them for pivots.
    """
    document, name = scene.document, nodes.names[owner]
    first, *others = scene.connected(mesh, "Deformer", "Skin") or [MISSING]
    if first == MISSING:
        return None
    if others:
        document.source.warn(f"{name!r} has {len(others) + 1} skins, and all but the first were left out")
    bones = {
        cluster: nodes.index_of[models[0]]
        for cluster in scene.connected(first, "Deformer", "Cluster")
        if (models := scene.connected(cluster, "Model"))
        and document.length(document.child(cluster, "Indexes"))
    }
    if not bones:
        return None
    clusters = np.array(list(bones))
    lists = [document.child_of_each(clusters, child) for child in ("Indexes", "Weights", "Transform")]
    budget.spend(bones=len(bones), skin_weights=int(document.lengths(np.concatenate(lists)).sum()) // 2)
    (vertices, counts), (weights, weight_counts), (matrices, sizes) = map(
        document.joined, lists, (np.int32, np.float32, np.float64)
    )
    if (faulty := (counts != weight_counts) | (sizes != 16)).any():
        document.fail(
            int(clusters[faulty.argmax()]), "a cluster needs a weight for each index, and a Transform"
        )
    owners = np.repeat(np.arange(len(bones), dtype=np.int32), counts)
    weights, matrices = finite_influences(
        owners,
        weights,
        matrices.reshape(-1, 4, 4).swapaxes(1, 2),
        lambda message: document.source.warn(f"in {name!r}, {message}"),
    )
    kept = _in_range(vertices, vertex_count, f"skin weights of {name!r}", document) & (weights != 0)
    # A vertex that is in no cluster follows the mesh's node, which is added as the last bone.
    unweighted = np.flatnonzero(np.bincount(vertices[kept], minlength=vertex_count) == 0).astype(np.int32)
    vertices = np.concatenate([vertices[kept], unweighted])
    order = np.argsort(vertices, kind="stable")
    offsets = np.tile(np.eye(4), (len(bones) + bool(len(unweighted)), 1, 1))
    offsets[: len(bones), :3] = matrices[:, :3]
    return Skin(
        np.array([*bones.values(), owner][: len(offsets)], np.int32),
        offsets,
        starts_of(np.bincount(vertices, minlength=vertex_count)),
        np.append(owners[kept], np.full(len(unweighted), len(bones), np.int32))[order],
        np.append(weights[kept], np.ones(len(unweighted), np.float32))[order],
        dual_weights=_dual_weights(document, first, vertex_count, name),
    )


def _dual_weights(document: FbxDocument, skin: int, vertex_count: int, name: str) -> F32 | None:
    """Each vertex's weight for dual-quaternion skinning, or None if the skin is linear."""
    kind = document.raw(document.child(skin, "SkinningType"))
    if kind != b"Blend":
        return np.ones(vertex_count, np.float32) if kind == b"DualQuaternion" else None
    vertices = document.array(document.child(skin, "Indexes"), np.int32)
    weights = document.array(document.child(skin, "BlendWeights"), np.float32)
    if not vertices.size and len(weights) == vertex_count:
        vertices = np.arange(vertex_count, dtype=np.int32)
    if len(vertices) != len(weights) or not fits_float32(weights):
        document.fail(skin, "a blended skin needs a finite blend weight for each index")
    kept, duals = (
        _in_range(vertices, vertex_count, f"blend weights of {name!r}", document),
        np.zeros(vertex_count, np.float32),
    )
    duals[vertices[kept]] = weights[kept].clip(0, 1)
    return duals if duals.any() else None


def _in_range(vertices: I32, count: int, what: str, document: FbxDocument) -> NDArray[np.bool_]:
    """A mask of the indices that are in range. Programs keep entries for vertices that were deleted."""
    exists = (vertices >= 0) & (vertices < count)
    if not exists.all():
        document.source.warn(f"some {what} are for vertices that it doesn't have, and were left out")
    return exists


class Percentage(NamedTuple):
    """The property that holds a morph's weight, as a percentage."""

    owner: int
    name: str
    weight: float  # at rest, as a fraction


@dataclass(frozen=True)
class BlendChannel:
    """One morph: its shape at 100%, and each in-between's offset from the straight path to that shape."""

    name: str
    percentage: Percentage
    shape: Shape
    stops: tuple[float, ...]  # the weights at which the file has a shape, and 0; sorted
    in_betweens: dict[int, Shape]  # by index in `stops`

    def in_between(self, morph: int, stop: int) -> InBetween:
        return InBetween(f"{self.name}@{self.stops[stop]:g}", morph, self.stops, stop)


def read_channels(scene: FbxScene, mesh: int, vertex_count: int, budget: Budget) -> list[BlendChannel]:
    items = (
        (channel, deformer)
        for deformer in scene.connected(mesh, "Deformer", "BlendShape")
        for channel in scene.connected(deformer, "Deformer", "BlendShapeChannel")
    )
    channels = [_channel(scene, *pair, vertex_count, budget) for pair in dict(items).items()]
    # FBX 7.1 keeps each shape inside its geometry, whose property of the same name is its weight.
    for item in scene.document.children(mesh, "Shape"):
        name = scene.document.text(item)
        budget.spend(morph_targets=1)
        shape = _shape(scene, item, None, vertex_count, name, budget)
        percentage = Percentage(mesh, name, scene.number(mesh, name, 0) / 100)
        channels.append(BlendChannel(name, percentage, shape, (0, 1), {}))
    return channels


def _channel(scene: FbxScene, item: int, deformer: int, vertex_count: int, budget: Budget) -> BlendChannel:
    document, name = scene.document, channel_name(scene, item, deformer)
    items = scene.connected(item, "Geometry", "Shape")
    budget.spend(morph_targets=1 + len(items) ** 2)
    full = document.array(document.child(item, "FullWeights"), np.float64) / 100
    # Where Blender limits a shape by a vertex group, it writes a weight for each offset here.
    factors = full if len(items) == 1 < len(full) and fits_float32(full) else None
    if len(full) != len(items) or not fits_float32(full) or (len(full) == 1 and not full[0]):
        full = np.arange(1, len(items) + 1) / max(len(items), 1)
    shapes = {0.0: EMPTY_SHAPE} | {
        stop: _shape(scene, shape_item, factors, vertex_count, name, budget)
        for stop, shape_item in zip(full.tolist(), items, strict=True)
        if abs(stop) > 1e-6
    }
    stops = tuple(sorted(shapes))
    percentage = channel_percentage(scene, item)
    if len(stops) < 2 or stops == (0, 1):
        return BlendChannel(name, percentage, shapes[stops[-1]], stops, {})
    hats = DrivenTargets(tuple(InBetween(name, 0, stops, stop) for stop in range(len(stops))))
    at_one = hats.target_weights(Pose(Rig([], [], [name]), morphs=[1]))[0, 1:].tolist()
    at_full_weight = Shape.mixed(
        [(shapes[stop], factor) for stop, factor in zip(stops, at_one, strict=True) if factor]
    )
    budget.spend(moved_vertices=len(stops) * len(at_full_weight.vertices))
    inner = [index for index, stop in enumerate(stops) if stop not in (0, 1) and len(stops) > 2]
    in_betweens = {
        index: Shape.mixed([(shapes[stops[index]], 1), (at_full_weight, -stops[index])]) for index in inner
    }
    return BlendChannel(name, percentage, at_full_weight, stops, in_betweens)


def channel_name(scene: FbxScene, item: int, deformer: int) -> str:
    """The channel's name, without the "deformer." prefix that Maya adds. Other dots, as Blender's, stay."""
    name = scene.name(item) or "".join(map(scene.name, scene.connected(item, "Geometry", "Shape")[-1:]))
    prefix, dot, rest = name.partition(".")
    is_prefix = (
        prefix.startswith("blendShape")
        or prefix.rpartition(":")[2] == scene.name(deformer).rpartition(":")[2]
    )
    return rest if dot and rest and is_prefix else name


def channel_percentage(scene: FbxScene, item: int) -> Percentage:
    document = scene.document
    plain = document.number(document.child(item, "DeformPercent"))
    percent = document.number(document.own_property(item, "DeformPercent"), plain, PROPERTY_VALUE)
    return Percentage(item, "DeformPercent", percent / 100)


def _shape(
    scene: FbxScene, item: int, factors: F64 | None, vertex_count: int, name: str, budget: Budget
) -> Shape:
    document = scene.document
    indices, offsets = (document.child(item, child) for child in ("Indexes", "Vertices"))
    if 3 * document.length(indices) != document.length(offsets):
        document.fail(item, f"a shape of {name!r} needs an offset for each of its indices")
    budget.spend(moved_vertices=document.length(indices))
    vertices, deltas = document.array(indices, np.int32), document.array(offsets, np.float32, 3)
    if factors is not None and len(factors) == len(deltas):
        deltas = (deltas * factors[:, None]).astype(np.float32)
    kept = _in_range(vertices, vertex_count, f"offsets of morph {name!r}", document)
    return Shape.from_entries(vertices[kept], deltas[kept])
