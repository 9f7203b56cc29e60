"""*MESH_ANIMATION: whole meshes at given times, which become morph targets and the tracks that play them."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from morphpose import _core
from morphpose._animation.keyframes import Keyframes
from morphpose._animation.kinematics import world_matrices
from morphpose._animation.pose import Pose
from morphpose._animation.rig import Rig
from morphpose._animation.tracks import Track
from morphpose._base.arrays import F32, F64
from morphpose._formats.ase.keys import tick_rate
from morphpose._formats.ase.nodes import AseNodes
from morphpose._formats.common.parsed import Parsed
from morphpose._geometry.parts import Part, Shape

POSITIONS = _core.ASE_LISTS.index("positions")


def add_mesh_animation(
    parsed: Parsed, nodes: AseNodes, parts: list[Part], tracks: list[Track]
) -> tuple[Pose, list[Part], list[Track]]:
    """The rest pose and the parts with a morph for each frame, and a track for each morph."""
    frames = _frames(parsed, nodes)
    if not frames:
        return nodes.rest, parts, []
    motion = Keyframes(nodes.rest, tuple(tracks))

    @lru_cache(maxsize=1 + 2**20 // len(nodes.world))
    def world_at(time: float) -> F64:
        return world_matrices(motion(np.array([time]))[0])

    names: list[str] = []
    morph_tracks, morphed = [], []
    for part in parts:
        by_time = frames.pop(part.node, {})
        if counts := {len(positions) for positions in by_time.values()} - {len(part.positions)}:
            parsed.source.warn(
                f"the *MESH_ANIMATION of {part.name!r} is left out: a frame has {min(counts)} vertices, "
                f"but the mesh has {len(part.positions)}"
            )
            by_time = {}
        times, shapes = np.array(sorted(by_time)), {}
        for frame, time in enumerate(times.tolist()):
            # A frame is in world space, so it already includes the motion that the node's tracks will add.
            shapes[len(names)] = _shape(part, by_time[time], world_at(time)[part.node])
            around = times[max(frame - 1, 0) : frame + 2]
            morph_tracks.append(Track("morphs", len(names), around, (around == time)[:, None].astype(float)))
            names.append(f"{part.name}.frame{frame}")
        morphed.append(replace(part, shapes=shapes))
    rest = nodes.rest
    rig = Rig(nodes.rig.names, nodes.rig.parents, names)
    return Pose(rig, rest.translation, rest.rotation, rest.scale), morphed, morph_tracks


def _frames(parsed: Parsed, nodes: AseNodes) -> dict[int, dict[float, F32]]:
    """Each frame's world-space positions, by node and then by time."""
    frames: dict[int, dict[float, F32]] = {}
    for mesh in parsed["meshes"][parsed["meshes"]["is_frame"] != 0]:
        by_time = frames.setdefault(nodes.of_object[mesh["object"]], {})
        ticks = float(mesh["ticks"])
        if ticks / tick_rate(parsed) in by_time:  # frames with no time of their own are consecutive
            ticks = next(reversed(by_time)) * tick_rate(parsed) + float(parsed["ticks_per_frame"])
        rows = slice(mesh["starts"][POSITIONS], mesh["stops"][POSITIONS])
        by_time[ticks / tick_rate(parsed)] = parsed["positions"][rows]
    return frames


def _shape(part: Part, positions: F32, world: F64) -> Shape:
    if not abs(np.linalg.det(world)) > 0:  # the scale is 0, so no shape would be visible
        return Shape.from_deltas(np.zeros((0, 3)))
    local = _core.transform_rows(positions, np.linalg.inv(world)[:3])
    return Shape.from_deltas(local - part.positions)
