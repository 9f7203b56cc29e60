"""One clip on its skeleton, as BVH.

In BVH, Y is up and every joint's axes at rest are the world's. So each node's rotation is written relative to
its rest rotation, and a node gets position channels only if rotations alone wouldn't put it in position.

Readers agree on little more than the usual shape of a file: one root, and no offset on a joint that has
position channels, since three.js adds the two where Blender replaces one by the other.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from morphpose import _core
from morphpose._animation.clip import Clip
from morphpose._animation.pose import Pose
from morphpose._animation.rig import with_descendants
from morphpose._base.arrays import F64, frozen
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
NO_OFFSET = frozen(np.zeros(3))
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

    joints = list(skeleton.depth_first(channels))
    channels[..., :3] -= skeleton.offsets
    # The joints that stand for no node take a last row of zeros.
    rows = np.pad(channels, ((0, 0), (0, 1), (0, 0))).reshape(len(times), -1)
    columns = [6 * joint.node + channel for joint in joints for channel in range(6 - joint.channel_count, 6)]
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(f"{line}\n" for line in _hierarchy(joints))
        file.write(f"MOTION\nFrames: {len(times)}\nFrame Time: {step:.12g}\n")
        file.writelines(text_rows(" ".join(["%.7g"] * len(columns)), rows[:, columns].round(9) + 0))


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
    node: int  # -1 for a joint that is added, and never moves
    name: str
    depth: int
    offset: F64
    channel_count: int  # 0 for an End Site


class BvhSkeleton:
    def __init__(self, model: Model) -> None:
        self._model, self._upright = model, model._axes.matrix
        self._rest_rotations = self._upright @ rotations_of(model.transforms())
        # A file's cameras, lights and mesh nodes are left out, unless they hang from a joint or carry a part.
        rigid = [part.node for part in model._asset.parts if not part.skin]
        self._nodes = with_descendants(model.rig, [*np.flatnonzero(model._asset.is_joint).tolist(), *rigid])
        self._parents = np.where(np.isin(model.rig.parents, self._nodes), model.rig.parents, -1)
        self._positions = model.positions() @ self._upright.T
        self.offsets = (self._positions - self._positions[self._parents]) * (self._parents >= 0)[:, None]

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

    def depth_first(self, channels: F64) -> Iterator[BvhJoint]:
        """The joints in the file's order, with the channels that they need for a motion's `channels`."""
        tolerance = OFFSET_TOLERANCE * np.ptp(self._positions[self._nodes], axis=0).max()
        translates = abs(channels[..., :3] - self.offsets).max(axis=(0, 2)) > tolerance
        rotates = abs(channels[..., 3:]).max(axis=(0, 2)) > 1e-6
        children: dict[int, list[int]] = {}
        for node in sorted(self._nodes):
            children.setdefault(int(self._parents[node]), []).append(node)
        roots, names = self._roots(children[-1], channels), self._model.rig.names
        if len(roots) > 1:
            yield BvhJoint(-1, "root", 0, NO_OFFSET, 6)
        stack = [(node, int(len(roots) > 1)) for node in reversed(roots)]
        while stack:
            node, depth = stack.pop()
            offset = self.offsets[node]
            is_end = (
                depth and node not in children and names[node] == names[self._parents[node]] + END_SITE_SUFFIX
            )
            count = 6 if translates[node] or not depth else 0 if is_end and not rotates[node] else 3
            if count == 6 and abs(offset).max() > 0:  # another joint takes the offset, to keep the rest pose
                yield BvhJoint(-1, f"{names[node]}_offset", depth, offset, 3)
                offset, depth = NO_OFFSET, depth + 1
            yield BvhJoint(node, names[node], depth, offset, count)
            if count and node not in children:  # every branch must end in an End Site
                yield BvhJoint(-1, "", depth + 1, NO_OFFSET, 0)
            stack += [(child, depth + 1) for child in reversed(children.get(node, ()))]

    def _roots(self, tops: list[int], channels: F64) -> list[int]:
        """Those of `tops` that are joints, or have a node that moves. The others are scenery."""
        rig, is_joint = self._model.rig, self._model._asset.is_joint
        wanted = is_joint | (np.ptp(channels, axis=0).max(axis=1) > 1e-6)
        for node in sorted(self._nodes, reverse=True):
            wanted[rig.parents[node]] |= wanted[node] and self._parents[node] >= 0
        return [top for top in tops if wanted[top]]


def _safe_name(name: str) -> str:
    """Make a name safe for BVH. Readers end one at a space or a brace, and three.js parses the rest."""
    return "".join(letter if letter.isprintable() and letter not in " {};:/\\[]" else "_" for letter in name)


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


def _joint_names(joints: list[BvhJoint]) -> dict[int, str]:
    """A unique name for each index of `joints`. If an added joint has a node's name, the node keeps it."""
    nodes_first = sorted(range(len(joints)), key=lambda index: joints[index].node < 0)
    names = unique_names((_safe_name(joints[index].name) for index in nodes_first), "node")
    return dict(zip(nodes_first, names, strict=True))


def _hierarchy(joints: list[BvhJoint]) -> Iterator[str]:
    yield "HIERARCHY"
    names = _joint_names(joints)
    for index, next_depth in enumerate([*(later.depth for later in joints[1:]), 0]):
        joint = joints[index]
        title = f"{'JOINT' if joint.depth else 'ROOT'} {names[index]}" if joint.channel_count else "End Site"
        lines = [title, "{", "\tOFFSET {:.7g} {:.7g} {:.7g}".format(*joint.offset.round(9) + 0)]
        if joint.channel_count:
            lines.append(
                f"\tCHANNELS 6 {POSITIONS} {ROTATIONS}"
                if joint.channel_count == 6
                else f"\tCHANNELS 3 {ROTATIONS}"
            )
        yield from ("\t" * min(joint.depth, MAX_INDENT) + line for line in lines)
        yield from ("\t" * min(depth, MAX_INDENT) + "}" for depth in range(joint.depth, next_depth - 1, -1))
