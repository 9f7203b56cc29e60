"""The columns of Live Link Face that turn the head and the eyes, as tracks of a model's joints."""

from collections.abc import Iterator, Mapping

import numpy as np

from morphpose._animation.tracks import Track
from morphpose._base.arrays import F64
from morphpose._base.transforms import nearest_quaternion, rotation_matrix, rotations_of
from morphpose._body.body import Body
from morphpose._body.bone_names import eye_of
from morphpose._body.names import Label

# The columns' suffixes, in the order that the turns compose, with the axis of each in the upright frame.
# Angles are radians. These are the head's axes: the eyes' angles run the other way.
AXES = {"yaw": (0, 1, 0), "pitch": (-1, 0, 0), "roll": (0, 0, 1)}


def joint_turns(body: Body, columns: Mapping[str, Track]) -> Iterator[tuple[list[str], list[Track]]]:
    """For each joint that `columns` has turns for, those columns' names and the joint's tracks.

    An eye that the model turns with morphs gets no track, since the same table drives those.
    """
    names = {name.casefold(): name for name in columns}
    for prefix, side in (("head", ""), ("lefteye", "left"), ("righteye", "right")):
        axes = {names[prefix + suffix]: axis for suffix, axis in AXES.items() if prefix + suffix in names}
        if not axes:
            continue
        if (node := eye_of(body.asset, side) if side else body.bones.get(("", "head"))) is not None:
            turns = [(columns[name], np.multiply(axis, -1.0 if side else 1.0)) for name, axis in axes.items()]
            is_idle = not any(track.values.any() for track, _ in turns) or (side and _morphs_turn(body, node))
            yield list(axes), [] if is_idle else [_track(body, node, turns)]


def _track(body: Body, node: int, turns: list[tuple[Track, F64]]) -> Track:
    rest = body.asset.rest
    to_upright = body.axes.matrix @ rotations_of(body.matrices[node])  # from the joint's own axes
    turned = rotation_matrix(rest.rotation[node])
    for track, axis in turns:
        halves = track.values / 2
        turned = turned @ rotation_matrix(np.hstack([np.sin(halves) * (axis @ to_upright), np.cos(halves)]))
    return Track("rotation", node, turns[0][0].times, nearest_quaternion(turned))


def _morphs_turn(body: Body, eye: int) -> bool:
    """Whether a morph such as "eyeLookUpLeft" moves most of the vertices that the joint `eye` does."""
    asset, owned = body.asset, body.vertex_owners == eye
    looks = [morph for morph, name in enumerate(body.rig.morph_names) if "look" in Label.of(name).words]
    moved = np.zeros(len(owned), bool)
    for part, first in zip(asset.parts, asset.first_vertices, strict=False):
        for morph in part.shapes.keys() & looks:
            moved[first + part.shapes[morph].vertices] = True
    return bool(2 * (moved & owned).sum() > owned.sum())
