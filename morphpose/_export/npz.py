"""A model, its clips and a space's keys as plain NumPy arrays. docs/files.md lists them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morphpose import _core
from morphpose._animation.baking import bake
from morphpose._animation.clip import Clip
from morphpose._animation.pose import CHANNELS, Pose, channels
from morphpose._animation.rig import plain_morph_names
from morphpose._base.errors import check_limit
from morphpose._base.files import replacing
from morphpose._export.common import frame_times, outward_triangles, time_origin
from morphpose._geometry.asset import Asset
from morphpose._geometry.deformation import influence_columns, joined_faces
from morphpose._geometry.driven_targets import Corrective, InBetween
from morphpose._model.model import Model
from morphpose._spaces.morph_range import morph_bounds
from morphpose._spaces.space import PoseSpace

Arrays = dict[str, NDArray[Any]]


def write_npz(
    model: Model,
    path: Path,
    pose: Pose,
    clips: Mapping[str, Clip],
    space: PoseSpace | None,
    fps: float | None,
) -> None:
    arrays = _geometry(model, pose) | _rigging(model, pose) | _binding(model) | _clips(model, clips, fps)
    arrays |= _driven_targets(model._asset)
    if not model._asset.is_skeleton:
        arrays |= _appearance(model)
    if space is not None:
        arrays |= _space(space, clips)
    with replacing(path) as draft, draft.open("wb") as file:
        np.savez_compressed(file, **arrays)  # type: ignore[arg-type]  # no array is named allow_pickle


def _names(names: Iterable[str]) -> NDArray[np.str_]:
    return np.array(list(names), np.str_)


def _poses(prefix: str, poses: Pose) -> Arrays:
    return {prefix + channel: array for channel, array in zip(CHANNELS, channels(poses), strict=True)}


def _geometry(model: Model, pose: Pose) -> Arrays:
    vertices, morph_count = model.vertices(pose), len(model.rig.morph_names)
    check_limit(morph_count * vertices.nbytes, _core.MAX_FILE_BYTES, "bytes of targets")
    targets = np.empty((morph_count, *vertices.shape), np.float32)
    for morph, target in enumerate(targets):
        model.vertices(pose.morph({morph: 1}), out=target)
    return {
        "vertices": vertices,
        "faces": model.faces,
        "normals": model.normals(pose),
        "targets": targets,
        "up": np.array(model.up),
        "front": np.array(model.front),
        "meters_per_unit": np.array(model.meters_per_unit),
    }


def _rigging(model: Model, pose: Pose) -> Arrays:
    rig, asset, (nodes, weights) = model.rig, model._asset, model.skin
    return {
        "names": _names(rig.names),
        "parents": rig.parents,
        "is_joint": asset.is_joint,
        "humanoid": np.array(list(asset.humanoid.items()), np.str_).reshape(-1, 2),
        "root_transform": asset.root_transform,
        "morph_names": _names(rig.morph_names),
        "morph_groups": _names(plain_morph_names(rig)),
        "skin_nodes": nodes,
        "skin_weights": weights,
        **_poses("", pose),
    }


def _binding(model: Model) -> Arrays:
    """The mesh before it is posed, and what poses it."""
    asset, deformer = model._asset, model._deformer
    skin, morphing = deformer.skin, model.morphing
    check_limit(asset.target_count * deformer.base.nbytes, _core.MAX_FILE_BYTES, "bytes of targets")
    deltas = np.zeros((asset.target_count, *deformer.base.shape), np.float32)
    for target, row in enumerate(deltas):
        row[:] = deformer.targets.shape(target).dense(len(row))
    return {
        "bind_vertices": deformer.base,
        "bind_faces": joined_faces(asset.shown_parts, asset.first_vertices),
        "bind_deltas": deltas,
        "morphing": np.array(morphing if isinstance(morphing, str) else "custom"),
        "skin_bones": influence_columns(skin)[0],
        "bone_nodes": skin.nodes,
        "inverse_bind_matrices": skin.offsets,
        **({} if skin.dual_weights is None else {"dual_weights": skin.dual_weights}),
        "part_names": _names(model.parts),
        "part_starts": asset.first_vertices,
        "part_nodes": np.array([part.node for part in asset.parts], np.int32),
        "part_is_skinned": np.array([part.skin is not None for part in asset.parts], bool),
    }


def _driven_targets(asset: Asset) -> Arrays:
    kinds: dict[str, Sequence[InBetween | Corrective]] = {
        "in_between": asset.in_betweens,
        "corrective": asset.correctives,
    }
    return {
        f"{kind}{number}_{member.name}": np.asarray(getattr(target, member.name))
        for kind, targets in kinds.items()
        for number, target in enumerate(targets)
        for member in fields(target)
    }


def _appearance(model: Model) -> Arrays:
    asset, surface, corners = model._asset, model._surface, outward_triangles(model)
    images = {id(texture.pixels): texture.pixels for each in asset.materials if (texture := each.texture)}
    numbers = {key: number for number, key in enumerate(images)}
    textures = [numbers[id(each.texture.pixels)] if each.texture else -1 for each in asset.materials]
    arrays: Arrays = {
        "bind_normals": surface.normals.base[surface.triangles],
        "face_materials": surface.materials,
        "material_alpha_modes": _names(each.alpha_mode for each in asset.materials),
        "material_colors": np.array([each.color for each in asset.materials]).reshape(-1, 4),
        "material_textures": np.array(textures, np.int32),
        **{f"texture{numbers[key]}": pixels for key, pixels in images.items()},
    }
    if any(part.uvs for part in asset.parts):
        arrays["uvs"] = (surface.uvs * (1, -1) + (0, 1)).astype(np.float32)[corners]
    if surface.colors is not None:
        arrays["colors"] = surface.colors[corners]
    return arrays


def _clips(model: Model, clips: Mapping[str, Clip], fps: float | None) -> Arrays:
    rates = np.array([fps or clip._frame_rate for clip in clips.values()], np.float64)
    arrays: Arrays = {"clip_names": _names(clips), "clip_fps": rates}
    for number, clip in enumerate(clips.values()):
        baked = () if fps else bake(model, clip)
        times = frame_times(clip, fps) if fps else np.unique(np.concatenate([track.times for track in baked]))
        arrays |= {f"clip{number}_times": times - time_origin(clip), **_poses(f"clip{number}_", clip(times))}
    return arrays


def _space(space: PoseSpace, clips: Mapping[str, Clip]) -> Arrays:
    arrays: Arrays = {"sites": space.sites, "key_names": _names(space.names), **_poses("key_", space.poses)}
    cycles, numbers = (
        space._state.keys.cycles,
        {clip: number for number, clip in enumerate(clips.values())},
    )
    if any(cycles):
        arrays["key_clips"] = np.array(
            [numbers.get(cycle.clip, -1) if cycle else -1 for cycle in cycles], np.int32
        )
        arrays["key_phases"] = np.array([cycle.phase if cycle else 0.0 for cycle in cycles])
    if isinstance(space.morph_range, tuple):
        arrays["morph_range"] = np.array(space.morph_range)
    elif (bounds := morph_bounds(space.morph_range, space._state.keys)) is not None:
        arrays["morph_bounds"] = bounds.T
    if space.pins:
        arrays["pins"] = _names(space.pins)
    arrays["take_names"] = _names(space.takes)
    for number, take in enumerate(space.takes.values()):
        arrays |= {f"take{number}_times": take.times - take.times[0], f"take{number}_points": take.points}
    return arrays
