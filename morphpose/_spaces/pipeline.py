"""The one path from points of the pad to poses.

    points ──scheme──▶ weights ──blend──▶ poses ──each of POSE_STAGES──▶ poses

To change blended poses, add a stage. Calling a space, its clips, the editor, exports and `check` all come
through here.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from numpy.typing import ArrayLike

from morphpose._animation.blend import Blender, with_own_rotations
from morphpose._animation.pose import Pose
from morphpose._base.arrays import F64
from morphpose._base.locks import Once
from morphpose._spaces.snaps import warn_of_snaps
from morphpose._spaces.state import State
from morphpose._spaces.weighing import fit_scheme
from morphpose.schemes._pad import point_rows

# Takes N poses, as a batch of any shape, and their weights (N, K). Returns a batch of the same shape.
PoseStage = Callable[[Pose, F64], Pose]


def _own_rotation_stage(state: State) -> PoseStage | None:
    if isinstance(state.rotation, str):
        return None
    return partial(with_own_rotations, state.rotation, state.keys.batch)


# In the order that they run. Each prepares its stage for a state, or gives None if it has nothing to do.
POSE_STAGES: tuple[Callable[[State], PoseStage | None], ...] = (_own_rotation_stage,)


class Mixer:
    """The path from weights on, for a state that has keys."""

    __slots__ = ("_blend", "_stages")

    def __init__(self, state: State) -> None:
        self._blend = Blender(state.keys.batch, state.rotation)
        self._stages = [stage for prepare in POSE_STAGES if (stage := prepare(state))]

    def __call__(self, weights: F64, shape: tuple[int, ...] | None = None) -> Pose:
        """The poses for `weights` (N, K), as a batch of `shape`, which is (N,) by default."""
        poses = self._blend(weights, weights.shape[:1] if shape is None else shape)
        for stage in self._stages:
            poses = stage(poses, weights)
        return poses


class Pipeline:
    """The whole path for one state. The scheme is fitted, and the mixer made, when they are first needed."""

    __slots__ = ("_mixer", "_weigher", "state")

    def __init__(self, state: State) -> None:
        self.state = state
        self._weigher = Once(partial(fit_scheme, state.scheme, state.keys))
        self._mixer = Once(partial(_checked_mixer, state))

    def after_edit(self, state: State) -> Pipeline:
        """The pipeline of `state`, which shares with this one whatever the edit left valid."""
        following = Pipeline(state)
        if not state.changes_from(self.state) & {"keys", "scheme"}:
            following._weigher = self._weigher
        if state.blends_like(self.state):
            following._mixer = self._mixer
        return following

    def prepare(self) -> None:
        """Do the work of a first use now, so that its errors and warnings come now."""
        self._weigher.get()
        self._mixer.get()

    def weights(self, points: ArrayLike) -> F64:
        """Points (..., D) → weights (..., K)."""
        weigh = self._weigher.get()
        count, dims = self.state.keys.sites.shape
        rows, shape = point_rows(points, dims)
        return weigh(rows).reshape(*shape, count)

    def poses(self, points: ArrayLike) -> Pose:
        """Points (..., D) → poses (...)."""
        weigh, mix = self._weigher.get(), self._mixer.get()
        rows, shape = point_rows(points, self.state.keys.sites.shape[1])
        return mix(weigh(rows), shape)


def _checked_mixer(state: State) -> Mixer:
    keys = state.keys
    warn_of_snaps(keys.sites, keys.batch, state.rotation, keys.names)
    return Mixer(state)
