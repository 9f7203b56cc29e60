"""Making a model linear, since glTF has only linear morphs and skins.

In-betweens, correctives, non-linear morphing and dual-quaternion skinning become extra morph targets, and the
clips animate their weights.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from morphpose._animation.baking import bake, subdivided
from morphpose._animation.changes import Change, changed
from morphpose._animation.clip import Clip
from morphpose._animation.keyframes import Keyframes
from morphpose._animation.pose import Pose, check_pose, unchecked_pose
from morphpose._animation.rig import Rig, with_morphs
from morphpose._animation.tracks import Track
from morphpose._base.arrays import F32, F64
from morphpose._base.errors import warn
from morphpose._base.names import unique_names
from morphpose._export.baking import WEIGHT_ERROR, BakedTargets, Residuals, morphing_residuals
from morphpose._geometry.asset import Asset
from morphpose._geometry.deformation import skin_of_vertices
from morphpose._geometry.driven_targets import DrivenTargets
from morphpose._geometry.morphing import nonlinear_parts
from morphpose._geometry.normals import with_computed_changes
from morphpose._geometry.parts import Attribute, Part, Shape
from morphpose._geometry.surface import Surface, copied_shapes, split_part
from morphpose._model.model import Model

# The initial sampling of a clip: samples a second, and the least and the most for one clip.
INITIAL_RATE, MIN_SAMPLES, MAX_SAMPLES = 30, 16, 8192
MAX_HALVINGS = 10
MIN_VOLUME = 1e-4  # a linear skin that shrinks a volume below this fraction is too singular to correct


def with_linear_morphs(model: Model, clips: Mapping[str, Clip]) -> tuple[Model, Mapping[str, Clip]]:
    asset, linear_clips = model._asset, clips
    if asset.driven_targets.names:
        change = WeighDrivenTargets(
            model.rig, _with_more_morphs(model.rig, asset.driven_targets.names), asset.driven_targets
        )
        parts = tuple(asset.linear_parts)
        asset = replace(
            replace(asset, clips={}).with_motions(change), parts=parts, in_betweens=(), correctives=()
        )
        linear_clips = {name: changed(clip, change) for name, clip in clips.items()}
    if model._morphers or model.skinning != "linear":
        return _baked(model, clips, asset, linear_clips)
    return model if linear_clips is clips else Model(asset), linear_clips


def _with_more_morphs(rig: Rig, names: list[str]) -> Rig:
    return with_morphs(rig, unique_names([*rig.morph_names, *names], "morph")[len(rig.morph_names) :])


@dataclass(frozen=True)
class WeighDrivenTargets(Change):
    source: Rig
    rig: Rig
    driven_targets: DrivenTargets

    def __call__(self, poses: Pose) -> Pose:
        check_pose(poses, self.source)
        weights = self.driven_targets.target_weights(poses).reshape(*poses.shape, len(self.rig.morph_names))
        return unchecked_pose(self.rig, poses.translation, poses.rotation, poses.scale, weights)


def _baked(
    model: Model, clips: Mapping[str, Clip], asset: Asset, linear_clips: Mapping[str, Clip]
) -> tuple[Model, Mapping[str, Clip]]:
    """Bake non-linear morphing and dual quaternions into targets.

    `asset` and `linear_clips` are the model and its clips, with their driven targets already turned into
    morphs.
    """
    surface, plain = model._surface, Model(asset)
    skin, residuals, vertices = surface.points.skin, morphing_residuals(surface), surface.nonlinear_vertices
    if skin.dual_weights is not None:
        residuals = _with_skinning_residuals(surface, residuals)
        vertices = np.union1d(
            vertices, np.flatnonzero(skin.dual_weights * (np.diff(skin.starts) > 1))
        ).astype(np.int32)
    if not vertices.size:
        return plain, linear_clips
    tracks = {name: bake(plain, clip) for name, clip in linear_clips.items()}
    times = {name: _initial_times(clip, tracks[name]) for name, clip in clips.items()}
    poses = Pose.concatenate([model.rest, *(clip(times[name]) for name, clip in clips.items())])
    if surface.nonlinear_vertices.size and (poses.morphs == poses.morphs[0]).all():
        warn(
            "in the GLB, morphs will blend in straight lines: glTF can hold a curved path only as baked "
            "into a clip, and no clip moves a morph"
        )
    targets = BakedTargets(surface, model.rest, vertices, residuals, poses)
    targets.warn_if_off()
    if not len(targets):
        return plain, linear_clips
    keys = {name: _refined(targets, clip, times[name]) for name, clip in clips.items()}
    at_rest, first = targets.weights(model.rest[None]), len(asset.rest.morphs)
    amounts = abs(np.vstack([at_rest, *(weights for _, weights in keys.values())])).max(axis=0)
    rig = _with_more_morphs(asset.rest.rig, [f"baked.{number}" for number in range(len(targets))])
    morphs = np.append(asset.rest.morphs, at_rest / amounts)
    rest = unchecked_pose(rig, asset.rest.translation, asset.rest.rotation, asset.rest.scale, morphs)
    baked_clips = {}
    for name, (key_times, weights) in keys.items():
        added = (
            Track("morphs", index, key_times, column[:, None])
            for index, column in enumerate((weights / amounts).T, first)
        )
        baked_clips[name] = Clip(Keyframes(rest, (*tracks[name], *added)), clips[name].start, clips[name].end)
    shapes = dict(enumerate(targets.shapes(amounts), first))
    parts = with_computed_changes(list(asset.parts), nonlinear_parts(model._morphers, asset))
    firsts = np.searchsorted(surface.sources, asset.first_vertices).tolist()
    reshaped = (_with_shapes(part, shapes, *firsts[index : index + 2]) for index, part in enumerate(parts))
    return Model(replace(asset, rest=rest, neutral=None, parts=tuple(reshaped), clips={})), baked_clips


def _with_skinning_residuals(surface: Surface, morphing: Residuals) -> Residuals:
    """Add to `morphing` the offsets that make a linear skin put the points where dual quaternions do."""
    dual = replace(surface.points, offsets=None)
    linear = replace(dual, skin=replace(dual.skin, dual_weights=None))
    has_warned = False

    def residuals(poses: Pose) -> tuple[F32, F32]:
        nonlocal has_warned
        offsets, normals = morphing(poses)
        points = dual.unskinned(poses) + offsets
        wanted, actual = (deformer.skinned(poses, points) for deformer in (dual, linear))
        jacobians = linear.skin_jacobians(poses).transpose(3, 0, 1, 2)
        cofactors = np.cross(jacobians[[1, 2, 0]], jacobians[[2, 0, 1]])
        volumes = np.einsum("nvi,nvi->nv", jacobians[0], cofactors[0])
        least = MIN_VOLUME * abs(jacobians).max(axis=(0, 3)) ** 3
        is_invertible = abs(volumes) > least
        if not has_warned and (
            has_warned := bool((~is_invertible & (least > 0) & (wanted != actual).any(axis=2)).any())
        ):
            warn("a joint turns by 180°, where glTF's linear skin pinches to a line that no target can open")
        corrections = np.einsum("knvi,nvi->nvk", cofactors, wanted - actual)
        return offsets + corrections / np.where(is_invertible, volumes, np.inf)[..., None], normals

    return residuals


def _initial_times(clip: Clip, tracks: list[Track]) -> F64:
    keys = np.unique(np.concatenate([track.times for track in tracks]))
    count = min(max(math.ceil(clip.duration * INITIAL_RATE), MIN_SAMPLES), MAX_SAMPLES)
    return subdivided(keys, np.ceil(np.diff(keys) * count / (clip.duration or 1) - 0.01).clip(1))


def _refined(targets: BakedTargets, clip: Clip, times: F64) -> tuple[F64, F64]:
    """Return times and weights, after halving each interval until linear interpolation is accurate in it."""
    weights, intervals = targets.weights(clip(times)), np.arange(len(times) - 1)
    for _ in range(MAX_HALVINGS):
        if not intervals.size:
            break
        middles = (times[intervals] + times[intervals + 1]) / 2
        exact = targets.weights(clip(middles))
        is_off = targets.errors(exact - (weights[intervals] + weights[intervals + 1]) / 2) > WEIGHT_ERROR / 2
        positions = intervals[is_off] + 1
        times, weights = (
            np.insert(times, positions, middles[is_off]),
            np.insert(weights, positions, exact[is_off], 0),
        )
        added = positions + np.arange(len(positions))
        intervals = np.union1d(added - 1, added)
    return times, weights


def _with_shapes(part: Part, shapes: dict[int, tuple[Shape, Shape]], first: int, end: int) -> Part:
    """Add baked targets to a part. `shapes` index the surface, in which the part is `first` to `end`."""
    points, normals = (
        {morph: pair[kind].in_range(first, end) for morph, pair in shapes.items()} for kind in (0, 1)
    )
    used = [morph for morph in shapes if len(points[morph].vertices) or len(normals[morph].vertices)]
    if not used:
        return part
    split = split_part(part)
    return replace(
        part,
        positions=part.positions[split.sources],
        faces=split.triangles,
        normals=Attribute(split.normals, split.triangles),
        uvs=None if split.uvs is None else Attribute(split.uvs, split.triangles),
        colors=None if split.colors is None else Attribute(split.colors, split.triangles),
        skin=part.skin and skin_of_vertices(part.skin, split.sources),
        shapes=split.shapes | {morph: points[morph] for morph in used},
        normal_shapes=split.normal_shapes | {morph: normals[morph] for morph in used},
        passthrough_attributes={
            name: rows[split.sources] for name, rows in part.passthrough_attributes.items()
        },
        tangent_shapes=copied_shapes(part.tangent_shapes, split.sources, len(part.positions)),
    )
