"""Converting the objects' keys to tracks on the rig's nodes."""

from dataclasses import replace

import numpy as np

from morphpose._animation.tracks import Channel, Track
from morphpose._base.arrays import F64
from morphpose._base.errors import FormatError
from morphpose._base.messages import listed
from morphpose._base.transforms import multiply, nearest_quaternion
from morphpose._formats.ase.curves import PIECES, bezier_keys, tcb_points, tcb_rotations
from morphpose._formats.ase.keys import Controller, Controllers
from morphpose._formats.ase.nodes import AseNodes, has_shear
from morphpose._formats.common.budget import Budget
from morphpose._formats.common.source import Source


def node_tracks(keys: Controllers, nodes: AseNodes, source: Source) -> list[Track]:
    samples = sum(
        len(controller.times) * (PIECES if controller.curve == "tcb" else 1) for controller in keys.values()
    )
    Budget().spend(animation_values=4 * samples)
    # From each object's frame, as the file has it, to its node's frame, which has no shear.
    to_node = np.linalg.solve(nodes.world[:, :3, :3], nodes.written[:, :3, :3])
    is_rotated = (nodes.frames != np.eye(3)).any(axis=(1, 2)).tolist()
    tracks, sheared = [], []
    for (owner, channel), controller in keys.items():
        node = nodes.of_object[owner]
        parent = nodes.rig.parents[node]
        if channel == "rotation":
            track = _rotation_track(controller, node)
            if is_rotated[parent] or is_rotated[node]:
                before, after = (
                    nearest_quaternion(nodes.frames[node]),
                    nearest_quaternion(nodes.frames[parent].T),
                )
                track = replace(track, values=multiply(multiply(after, track.values), before))
        elif channel == "translation":
            track = _vector_track(controller, channel, node, to_node[parent])
        else:
            track = _vector_track(controller, channel, node, _to_scale(controller, node, nodes))
            scales = controller.scale_matrices(controller.values[:, :3])
            if has_shear(nodes.frames[node].T @ scales @ nodes.frames[node]):
                sheared.append(nodes.rig.names[node])
        if not np.isfinite(track.values).all():
            raise FormatError(f"the {channel} keys of {nodes.rig.names[node]!r} are too large")
        tracks.append(track)
    if sheared:
        source.warn(
            f"scale keys whose axes change are approximated along each object's own: {listed(sheared)}"
        )
    return tracks


def _rotation_track(keys: Controller, node: int) -> Track:
    times, rotations = keys.times, keys.values[:, :4]
    if keys.curve == "tcb":
        times, rotations = tcb_rotations(times, rotations, keys.values[:, 4:], keys.controls)
    return Track("rotation", node, times, rotations)


def _to_scale(keys: Controller, node: int, nodes: AseNodes) -> F64:
    """For each key, the matrix that maps its scale factors to a scale along the node's axes; (K, 3, 3)."""
    matrices: F64 = (nodes.frames[node].T @ keys.scale_axes) ** 2
    rest = nodes.rest.scale[node]
    if rest.prod() < 0 and (keys.values[:, :3] >= 0).all():  # 3ds Max omits mirroring from scale keys
        matrices *= np.sign(rest)[:, None]
    return matrices


def _vector_track(keys: Controller, channel: Channel, node: int, matrices: F64) -> Track:
    def converted(vectors: F64) -> F64:
        return (matrices @ vectors[..., None])[..., 0]

    values = converted(keys.values[:, :3])
    if keys.curve == "tcb":
        return Track(channel, node, *tcb_points(keys.times, values, keys.controls))
    if keys.curve == "bezier":
        # Tangents are per tick, and both point away from their key.
        slopes = (
            -converted(keys.controls[:, :3]) * keys.tick_rate,
            converted(keys.controls[:, 3:6]) * keys.tick_rate,
        )
        return Track(channel, node, *bezier_keys(keys.times, values, *slopes, keys.controls[:, 6]), "cubic")
    return Track(channel, node, keys.times, values)
