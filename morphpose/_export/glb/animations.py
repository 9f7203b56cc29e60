"""Baked tracks as glTF animations."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from morphpose._animation.baking import bake
from morphpose._animation.clip import Clip
from morphpose._animation.pose import Pose
from morphpose._animation.tracks import Interpolation, Track
from morphpose._base.arrays import F32, F64
from morphpose._export.common import glb_origin
from morphpose._export.glb.document import GlbDocument, Json
from morphpose._formats.gltf.animation import INTERPOLATIONS
from morphpose._model.model import Model

GLTF_NAMES = {ours: theirs for theirs, ours in INTERPOLATIONS.items()}


class GlbKeys(NamedTuple):
    times: F32  # (K,) non-negative and strictly increasing
    values: F64  # (K, width), or (K, 3, width) for a spline
    interpolation: Interpolation


def add_animation(
    document: GlbDocument, members: Json, model: Model, clip: Clip, morphs: Mapping[int, Sequence[int]]
) -> None:
    """Add a clip as an animation with these JSON `members`, which include its name.

    `morphs` has, for each node with a mesh, the rig's morph for each of its targets.
    """
    samplers: list[Json] = []
    channels: list[Json] = []
    inputs: dict[bytes, int] = {}
    tracks = bake(model, clip, keeps_splines=True)
    for node, path, keys in _channels(tracks, glb_origin(clip), model.rest, morphs):
        if (times := keys.times.tobytes()) not in inputs:
            inputs[times] = document.accessor(keys.times, bounded=True)
        values = keys.values.astype(np.float32).reshape(
            -1 if path == "weights" else (-1, keys.values.shape[-1])
        )
        channels.append({"sampler": len(samplers), "target": {"node": node, "path": path}})
        interpolation = GLTF_NAMES[keys.interpolation]
        samplers.append(
            {"input": inputs[times], "output": document.accessor(values), "interpolation": interpolation}
        )
    if channels:
        document.add("animations", members | {"samplers": samplers, "channels": channels})


def _channels(
    tracks: Sequence[Track], origin: float, rest: Pose, morphs: Mapping[int, Sequence[int]]
) -> Iterator[tuple[int, str, GlbKeys]]:
    morph_keys = {}
    for track in tracks:
        keys = _keys(track.times - origin, track.values, track.interpolation)
        if track.channel == "morphs":
            morph_keys[track.index] = keys
        else:
            yield track.index, track.channel, keys
    for node, targets in morphs.items():
        animated = {column: morph_keys[morph] for column, morph in enumerate(targets) if morph in morph_keys}
        if animated:
            yield node, "weights", _merged_morph_keys(animated, rest.morphs[list(targets)])


def _keys(times: F64, values: F64, interpolation: Interpolation) -> GlbKeys:
    """Round key times to single precision, and make them strictly increasing, as glTF requires."""
    rounded = abs(times).astype(np.float32)  # never −0
    if interpolation == "step":  # round down, so that a step never comes late
        rounded = np.where(rounded > times, _just_before(rounded), rounded)
    # Times collide at a jump, or through rounding. The earlier key moves back, and may push others in turn.
    for later in np.flatnonzero(np.diff(rounded) <= 0)[::-1] + 1:
        while later > 0 and rounded[later - 1] >= rounded[later]:
            rounded[later - 1] = _just_before(rounded[later])
            later -= 1
    kept = rounded >= 0
    return GlbKeys(rounded[kept], values[kept], interpolation)


def _just_before(times: F32) -> F32:
    return np.nextafter(times, np.float32(-np.inf))


def _merged_morph_keys(animated: Mapping[int, GlbKeys], defaults: F64) -> GlbKeys:
    """Merge the keys of a mesh's morphs, since glTF animates all of a mesh's targets in one channel.

    `animated` has the keys of some targets, by their index in the mesh. The others stay at `defaults`.
    """
    if splines := [keys for keys in animated.values() if keys.interpolation == "cubic"]:
        # `bake` gives these the same times, and any other morph is then constant.
        values = np.zeros((len(splines[0].times), 3, len(defaults)))
        values[:, 1] = defaults
        for column, keys in animated.items():
            is_spline = keys.interpolation == "cubic"
            values[..., column] = keys.values[..., 0] if is_spline else (0, keys.values[0, 0], 0)
        return GlbKeys(splines[0].times, values, "cubic")
    steps = {column for column, keys in animated.items() if keys.interpolation == "step"}
    is_stepped = len(steps) == len(animated)
    # Among linear keys, a step needs another key just before it.
    edges = [] if is_stepped else [_just_before(animated[column].times[1:]) for column in steps]
    times = np.unique(np.concatenate([*(keys.times for keys in animated.values()), *edges]))
    values = np.tile(defaults, (len(times), 1))
    for column, keys in animated.items():
        if column in steps:
            values[:, column] = keys.values[np.searchsorted(keys.times[1:], times, side="right"), 0]
        else:
            values[:, column] = np.interp(times, keys.times, keys.values[:, 0])
    return GlbKeys(times, values, "step" if is_stepped else "linear")
