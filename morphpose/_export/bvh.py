"""One clip on its skeleton, as BVH.

In BVH, Y is up and every joint's axes at rest are the world's. So each node's rotation is written relative to
its rest rotation, and a node gets position channels only if rotations alone wouldn't put it in position.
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
from morphpose._body.body import END_SITE_SUFFIX
from morphpose._export.common import text_rows
from morphpose._model.model import Model

DEFAULT_RATE = 60  # frames a second, for a clip that has no rate
# A node that stays this close to its offset, as a fraction of the skeleton's size, has no position channels.
OFFSET_TOLERANCE = 1e-5
BATCH_FRAMES = 512
MAX_INDENT = 40
POSITIONS, ROTATIONS = "Xposition Yposition Zposition", "Zrotation Xrotation Yrotation"


def write_bvh(model: Model, path: Path, clip: Clip, fps: float | None) -> None:
    times, step = _frame_times(clip, fps)
    check_limit(6 * len(times) * len(model.rig.names), _core.MAX_ANIMATION_VALUES, "animation values")
    skeleton = BvhSkeleton(model)
    batches = [
        skeleton.channels(clip(batch)) for batch in np.array_split(times, 1 + len(times) // BATCH_FRAMES)
    ]
    channels = np.concatenate(batches)
    channels[..., 3:] = np.unwrap(channels[..., 3:], period=360, axis=0)
    if np.ptp(clip(times[:: 1 + len(times) // BATCH_FRAMES]).morphs, axis=0).any():
        warn(f"BVH has no morphs, so {path.name} lacks their motion")

    translates = (
        abs(channels[..., :3] - skeleton.offsets).max(axis=(0, 2))
        > OFFSET_TOLERANCE * np.ptp(skeleton.positions, axis=0).max()
    )
    joints = list(skeleton.depth_first(translates, abs(channels[..., 3:]).max(axis=(0, 2)) > 1e-6))
    columns = [6 * joint.node + channel for joint in joints for channel in range(6 - joint.channel_count, 6)]
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(f"{line}\n" for line in _hierarchy(joints, skeleton.offsets))
        file.write(f"MOTION\nFrames: {len(times)}\nFrame Time: {step:.12g}\n")
        file.writelines(
            text_rows(
                " ".join(["%.7g"] * len(columns)), channels.reshape(len(times), -1)[:, columns].round(9) + 0
            )
        )


def _frame_times(clip: Clip, fps: float | None) -> tuple[F64, float]:
    """The frames' times and spacing. For a clip with no rate, the spacing is fitted to its duration."""
    if rate := fps or clip.fps:
        times = clip.times(rate)
        return times, 1 / (clip._frame_rate if rate == clip.fps else rate)
    count = int(np.ceil(clip.duration * DEFAULT_RATE - 1e-6))
    check_limit(count, _core.MAX_ANIMATION_VALUES, "frames")
    return np.linspace(clip.start, clip.end, count + 1), clip.duration / count if count else 1 / DEFAULT_RATE


@dataclass(frozen=True)
class BvhJoint:
    node: int
    name: str
    depth: int
    channel_count: int  # 0 for an End Site
    is_leaf: bool


class BvhSkeleton:
    def __init__(self, model: Model) -> None:
        self._model, self._upright = model, model._axes.matrix
        self._parents = model.rig.parents
        self._rest_rotations = self._upright @ rotations_of(model.transforms())
        self.positions = model.positions() @ self._upright.T
        self.offsets = self.positions - np.vstack([self.positions, np.zeros(3)])[self._parents]

    def channels(self, poses: Pose) -> F64:
        """Each node's position, and its rotation in degrees about z, x and y; shape (N, J, 6)."""
        matrices, count = self._model.transforms(poses), len(poses)
        rotations = self._upright @ rotations_of(matrices) @ self._rest_rotations.swapaxes(1, 2)
        positions = matrices[..., :3, 3] @ self._upright.T
        parent = np.concatenate([rotations, np.tile(np.eye(3), (count, 1, 1, 1))], axis=1)[:, self._parents]
        steps = positions - np.concatenate([positions, np.zeros((count, 1, 3))], axis=1)[:, self._parents]
        return np.concatenate(
            [np.einsum("njik,nji->njk", parent, steps), _zxy(parent.swapaxes(2, 3) @ rotations)], axis=2
        )

    def depth_first(self, translates: NDArray[np.bool_], rotates: NDArray[np.bool_]) -> Iterator[BvhJoint]:
        """The joints in the file's order. The masks say which nodes translate and which rotate."""
        rig_names = self._model.rig.names
        names = unique_names(map(_safe_name, rig_names), "node")
        children: dict[int, list[int]] = {}
        for node, parent in enumerate(self._parents.tolist()):
            children.setdefault(parent, []).append(node)
        stack = [(node, 0) for node in reversed(children[-1])]
        while stack:
            node, depth = stack.pop()
            is_leaf = node not in children
            is_end = depth and is_leaf and rig_names[node] == rig_names[self._parents[node]] + END_SITE_SUFFIX
            count = 6 if translates[node] or not depth else 0 if is_end and not rotates[node] else 3
            yield BvhJoint(node, names[node], depth, count, is_leaf)
            stack += [(child, depth + 1) for child in reversed(children.get(node, ()))]


def _safe_name(name: str) -> str:
    """Make a name safe for BVH. Most readers end a name at a space, and all do at a brace or a newline."""
    return "".join(letter if letter.isprintable() and letter not in " {};" else "_" for letter in name)


def _zxy(matrices: F64) -> F64:
    """The Euler angles in degrees of Rz · Rx · Ry. In gimbal lock, y is 0.

    SciPy's `as_euler` would warn at every gimbal lock, and a joint at a right angle is common.
    """
    cos_x = np.hypot(matrices[..., 2, 0], matrices[..., 2, 2])
    is_locked = cos_x < 1e-9
    about_z = np.where(
        is_locked,
        np.arctan2(matrices[..., 1, 0], matrices[..., 0, 0]),
        np.arctan2(-matrices[..., 0, 1], matrices[..., 1, 1]),
    )
    about_y = np.where(is_locked, 0, np.arctan2(-matrices[..., 2, 0], matrices[..., 2, 2]))
    degrees: F64 = np.degrees(np.stack([about_z, np.arctan2(matrices[..., 2, 1], cos_x), about_y], axis=-1))
    return degrees


def _hierarchy(joints: list[BvhJoint], offsets: F64) -> Iterator[str]:
    yield "HIERARCHY"
    for joint, next_depth in zip(joints, [*(later.depth for later in joints[1:]), 0], strict=True):
        title = f"{'JOINT' if joint.depth else 'ROOT'} {joint.name}" if joint.channel_count else "End Site"
        lines = [title, "{", "\tOFFSET {:.7g} {:.7g} {:.7g}".format(*offsets[joint.node].round(9) + 0)]
        if joint.channel_count:
            lines.append(
                f"\tCHANNELS 6 {POSITIONS} {ROTATIONS}"
                if joint.channel_count == 6
                else f"\tCHANNELS 3 {ROTATIONS}"
            )
        if joint.channel_count and joint.is_leaf:  # every branch must end in an End Site
            lines += ["\tEnd Site", "\t{", "\t\tOFFSET 0 0 0", "\t}"]
        yield from ("\t" * min(joint.depth, MAX_INDENT) + line for line in lines)
        yield from ("\t" * min(depth, MAX_INDENT) + "}" for depth in range(joint.depth, next_depth - 1, -1))
