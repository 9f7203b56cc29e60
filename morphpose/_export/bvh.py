"""One clip on its skeleton, as BVH.

BVH's joints rest with their axes along the world's, and Y is up. So each node's turn is taken from its rest,
and a node gets position channels wherever turns alone wouldn't put it in its place.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from morphpose import _core
from morphpose._animation.clip import Clip
from morphpose._animation.pose import Pose
from morphpose._base.arrays import F64
from morphpose._base.errors import check_limit, warn
from morphpose._base.files import replacing
from morphpose._base.names import unique_names
from morphpose._base.transforms import rotations_of
from morphpose._export.common import text_rows
from morphpose._formats.bvh import END_SITE_SUFFIX
from morphpose._geometry.camera import UPRIGHT
from morphpose._geometry.model import Model

USUAL_RATE, SLOWEST_RATE, FASTEST_RATE = 60, 20, 1000  # frames a second
STILL = 1e-5  # of the skeleton's size; a node that strays less from its offset needs no position channels
FRAMES_AT_ONCE = 512
DEEPEST_INDENT = 40
POSITIONS, ROTATIONS = "Xposition Yposition Zposition", "Zrotation Xrotation Yrotation"


def write_bvh(model: Model, path: Path, clip: Clip) -> None:
    times, step = _frame_times(clip)
    check_limit(6 * len(times) * len(model.rig.names), _core.MAX_ANIMATION_VALUES, "animation values")
    skeleton = BvhSkeleton(model)
    batches = [
        skeleton.channels(clip(own)) for own in np.array_split(times, 1 + len(times) // FRAMES_AT_ONCE)
    ]
    channels = np.concatenate(batches)
    channels[..., 3:] = np.unwrap(channels[..., 3:], period=360, axis=0)
    if np.ptp(clip(times[:: 1 + len(times) // FRAMES_AT_ONCE]).morphs, axis=0).any():
        warn(f"BVH has no morphs, so {path.name} lacks their motion")

    moves = (
        abs(channels[..., :3] - skeleton.offsets).max(axis=(0, 2))
        > STILL * np.ptp(skeleton.places, axis=0).max()
    )
    joints = list(skeleton.depth_first(moves, abs(channels[..., 3:]).max(axis=(0, 2)) > 1e-6))
    columns = [6 * joint.node + own for joint in joints for own in range(6 - joint.channel_count, 6)]
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(f"{line}\n" for line in _hierarchy(joints, skeleton.offsets))
        file.write(f"MOTION\nFrames: {len(times)}\nFrame Time: {step:.12g}\n")
        file.writelines(
            text_rows(
                " ".join(["%.7g"] * len(columns)), channels.reshape(len(times), -1)[:, columns].round(9) + 0
            )
        )


def _frame_times(clip: Clip) -> tuple[F64, float]:
    """The clip's own frames if its keys lie on some, or else the usual rate."""
    keys = clip._span.key_times - clip.start
    gaps = np.diff(keys)
    count = round(clip.duration / np.median(gaps)) if len(gaps) else 0
    frames = keys * count / (clip.duration or 1)
    is_sampled = SLOWEST_RATE * clip.duration <= count <= FASTEST_RATE * clip.duration
    if not is_sampled or abs(frames - frames.round()).max() > 0.02:
        count = int(np.ceil(clip.duration * USUAL_RATE - 1e-6))
    check_limit(count, _core.MAX_ANIMATION_VALUES, "frames")
    return np.linspace(clip.start, clip.end, count + 1), clip.duration / count if count else 1 / USUAL_RATE


@dataclass(frozen=True)
class BvhJoint:
    node: int
    name: str
    depth: int
    channel_count: int  # 0 for an End Site
    is_leaf: bool


class BvhSkeleton:
    def __init__(self, model: Model) -> None:
        self._model, self._upright = model, UPRIGHT[model.up]
        self._parents = model.rig.parents
        self._rest_turns = self._upright @ rotations_of(model.transforms())
        self.places = model.positions() @ self._upright.T
        self.offsets = self.places - np.vstack([self.places, np.zeros(3)])[self._parents]

    def channels(self, poses: Pose) -> F64:
        """Each node's position, and its degrees about z, x and y; shape (N, J, 6)."""
        matrices, count = self._model.transforms(poses), len(poses)
        turns = self._upright @ rotations_of(matrices) @ self._rest_turns.swapaxes(1, 2)
        places = matrices[..., :3, 3] @ self._upright.T
        above = np.concatenate([turns, np.tile(np.eye(3), (count, 1, 1, 1))], axis=1)[:, self._parents]
        steps = places - np.concatenate([places, np.zeros((count, 1, 3))], axis=1)[:, self._parents]
        return np.concatenate(
            [np.einsum("njik,nji->njk", above, steps), _zxy(above.swapaxes(2, 3) @ turns)], axis=2
        )

    def depth_first(self, moves: NDArray[np.bool_], turns: NDArray[np.bool_]) -> Iterator[BvhJoint]:
        """The nodes in the file's order, given which of them move and which turn."""
        own_names = self._model.rig.names
        names = unique_names(map(_word, own_names), "node")
        children: dict[int, list[int]] = {}
        for node, parent in enumerate(self._parents.tolist()):
            children.setdefault(parent, []).append(node)
        waiting = [(node, 0) for node in reversed(children[-1])]
        while waiting:
            node, depth = waiting.pop()
            is_leaf = node not in children
            is_end = depth and is_leaf and own_names[node] == own_names[self._parents[node]] + END_SITE_SUFFIX
            count = 6 if moves[node] or not depth else 0 if is_end and not turns[node] else 3
            yield BvhJoint(node, names[node], depth, count, is_leaf)
            waiting += [(child, depth + 1) for child in reversed(children.get(node, ()))]


def _word(name: str) -> str:
    """Most readers end a name at a space, and all would at a brace or a line's end."""
    return "".join(letter if letter.isprintable() and letter not in " {};" else "_" for letter in name)


def _zxy(turns: F64) -> F64:
    """The degrees of Rz · Rx · Ry. Where x is at a right angle the others act alike, and y is left at 0."""
    level = np.hypot(turns[..., 2, 0], turns[..., 2, 2])
    is_locked = level < 1e-9
    about_z = np.where(
        is_locked,
        np.arctan2(turns[..., 1, 0], turns[..., 0, 0]),
        np.arctan2(-turns[..., 0, 1], turns[..., 1, 1]),
    )
    about_y = np.where(is_locked, 0, np.arctan2(-turns[..., 2, 0], turns[..., 2, 2]))
    degrees: F64 = np.degrees(np.stack([about_z, np.arctan2(turns[..., 2, 1], level), about_y], axis=-1))
    return degrees


def _hierarchy(joints: list[BvhJoint], offsets: F64) -> Iterator[str]:
    yield "HIERARCHY"
    for joint, next_depth in zip(joints, [*(own.depth for own in joints[1:]), 0], strict=True):
        title = f"{'JOINT' if joint.depth else 'ROOT'} {joint.name}" if joint.channel_count else "End Site"
        lines = [title, "{", "\tOFFSET {:.7g} {:.7g} {:.7g}".format(*offsets[joint.node].round(9) + 0)]
        if joint.channel_count:
            lines.append(
                f"\tCHANNELS 6 {POSITIONS} {ROTATIONS}"
                if joint.channel_count == 6
                else f"\tCHANNELS 3 {ROTATIONS}"
            )
        if joint.channel_count and joint.is_leaf:  # every branch must end in one
            lines += ["\tEnd Site", "\t{", "\t\tOFFSET 0 0 0", "\t}"]
        yield from ("\t" * min(joint.depth, DEEPEST_INDENT) + line for line in lines)
        yield from (
            "\t" * min(depth, DEEPEST_INDENT) + "}" for depth in range(joint.depth, next_depth - 1, -1)
        )
