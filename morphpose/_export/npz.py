"""A model, its clips and a space's keys as plain NumPy arrays. docs/export.md lists them."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morphpose import _core
from morphpose._animation.baking import bake
from morphpose._animation.clip import Clip
from morphpose._animation.pose import CHANNELS, Pose, channels
from morphpose._base.errors import check_limit
from morphpose._base.files import replacing
from morphpose._export.common import outward_triangles, time_origin
from morphpose._model.model import Model
from morphpose._spaces.morph_range import morph_bounds
from morphpose._spaces.space import PoseSpace

Arrays = dict[str, NDArray[Any]]


def write_npz(
    model: Model, path: Path, pose: Pose, clips: Mapping[str, Clip], space: PoseSpace | None
) -> None:
    arrays = _geometry(model, pose) | _rigging(model, pose) | _clips(model, clips)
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
    rig, (nodes, weights) = model.rig, model.skin
    return {
        "names": _names(rig.names),
        "parents": rig.parents,
        "morph_names": _names(rig.morph_names),
        "skin_nodes": nodes,
        "skin_weights": weights,
        **_poses("", pose),
    }


def _appearance(model: Model) -> Arrays:
    asset, surface, corners = model._asset, model._surface, outward_triangles(model)
    images = {id(texture.pixels): texture.pixels for each in asset.materials if (texture := each.texture)}
    numbers = {key: number for number, key in enumerate(images)}
    textures = [numbers[id(each.texture.pixels)] if each.texture else -1 for each in asset.materials]
    arrays: Arrays = {
        "face_materials": surface.materials,
        "material_colors": np.array([each.color for each in asset.materials]).reshape(-1, 4),
        "material_textures": np.array(textures, np.int32),
        **{f"texture{numbers[key]}": pixels for key, pixels in images.items()},
    }
    if any(part.uvs for part in asset.parts):
        arrays["uvs"] = (surface.uvs * (1, -1) + (0, 1)).astype(np.float32)[corners]
    if surface.colors is not None:
        arrays["colors"] = surface.colors[corners]
    return arrays


def _clips(model: Model, clips: Mapping[str, Clip]) -> Arrays:
    arrays: Arrays = {"clip_names": _names(clips)}
    for number, clip in enumerate(clips.values()):
        times = np.unique(np.concatenate([track.times for track in bake(model, clip)]))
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
