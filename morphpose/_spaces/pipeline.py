"""The one path from points of the pad to poses.

    points ──scheme──▶ weights ──blend──▶ poses ──each of POSE_STAGES──▶ poses

Phases go along with the weights. They are None at phase 0, and when no key is a clip.

To change blended poses, add a stage. Calling a space, its clips, the editor, exports and `check` all come
through here.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from morphpose._animation.blend import Blender, CustomRotationMethod, with_custom_rotations
from morphpose._animation.pose import Pose, flattened, reshaped
from morphpose._base.arrays import F64, finite
from morphpose._base.locks import Once
from morphpose._spaces.cycle_blending import CycleBlender
from morphpose._spaces.cycles import poses_at
from morphpose._spaces.keys import Keys
from morphpose._spaces.morph_range import clamped, morph_bounds
from morphpose._spaces.pins import Pins
from morphpose._spaces.snaps import warn_of_snaps
from morphpose._spaces.state import State
from morphpose._spaces.weighing import Weigher, fit_scheme
from morphpose.schemes._pad import point_rows

# A stage takes N poses (a batch of any shape), their weights (N, K) and their phases (N,). It returns poses
# of the same shape.
PoseStage = Callable[[Pose, F64, F64 | None], Pose]


def _custom_rotation_stage(state: State) -> PoseStage | None:
    return None if isinstance(state.rotation, str) else partial(_custom_rotations, state.rotation, state.keys)


def _custom_rotations(
    method: CustomRotationMethod, keys: Keys, poses: Pose, weights: F64, phases: F64 | None
) -> Pose:
    """A user's method takes one pose for each key, so it is called once for each phase."""
    if phases is None:
        return with_custom_rotations(method, keys.batch, poses, weights)
    rows, order = flattened(poses), np.argsort(phases, kind="stable")
    rotated = []
    for run in np.split(order, np.flatnonzero(np.diff(phases[order])) + 1):
        now = Pose.concatenate(poses_at(keys.poses, keys.cycles, phases[run[:1]]))
        rotated.append(with_custom_rotations(method, now, rows[run], weights[run]))
    return reshaped(Pose.concatenate(rotated)[np.argsort(order)], poses.shape)


def _morph_range_stage(state: State) -> PoseStage | None:
    bounds = morph_bounds(state.morph_range, state.keys)
    return None if bounds is None else partial(clamped, bounds)


def _pin_stage(state: State) -> PoseStage | None:
    return Pins(state) if state.pins else None


# The stages' factories, in the order that the stages run. Each returns None if the state doesn't need its
# stage.
POSE_STAGES: tuple[Callable[[State], PoseStage | None], ...] = (
    _custom_rotation_stage,
    _morph_range_stage,
    _pin_stage,
)


class Mixer:
    """The part of the pipeline from weights to poses, for a state that has keys."""

    __slots__ = ("_blend", "_blend_cycles", "_stages")

    def __init__(self, state: State) -> None:
        keys, method = state.keys, state.rotation if isinstance(state.rotation, str) else "matrix"
        self._blend = Blender(keys.batch, state.rotation)
        self._blend_cycles = Once(partial(CycleBlender, keys.poses, keys.cycles, method))
        self._stages = [stage for prepare in POSE_STAGES if (stage := prepare(state))]

    def __call__(self, weights: F64, shape: tuple[int, ...] | None = None, phases: F64 | None = None) -> Pose:
        """The poses for `weights` (N, K) and `phases` (N,), as a batch of `shape`; by default (N,)."""
        shape = weights.shape[:1] if shape is None else shape
        if phases is None:
            poses = self._blend(weights, shape)
        else:
            poses = reshaped(self._blend_cycles.get()(weights, phases), shape)
        for stage in self._stages:
            poses = stage(poses, weights, phases)
        return poses


class Pipeline:
    """The whole pipeline for one state. The scheme is fitted, and the mixer made, on first use."""

    __slots__ = ("_mixer", "_weigher", "last_survey", "state")

    def __init__(self, state: State) -> None:
        self.state = state
        self.last_survey: Any = None  # kept by fitting/locating.py, so that a second `locate` is quick
        self._weigher = Once(partial(fit_scheme, state.scheme, state.keys))
        self._mixer = Once(partial(_checked_mixer, state))

    def after_edit(self, state: State) -> Pipeline:
        """The pipeline of `state`, which shares with this one whatever the edit left valid."""
        pipeline = Pipeline(state)
        if not state.changes_from(self.state) & {"keys", "scheme"}:
            pipeline._weigher = self._weigher
        if state.blends_like(self.state):
            pipeline._mixer = self._mixer
        return pipeline

    def with_poses(self, state: State) -> Pipeline:
        """The pipeline of a state whose keys differ only in their poses. It doesn't look for snaps."""
        pipeline = Pipeline(state)
        pipeline._weigher, pipeline._mixer = self._weigher, Once(partial(Mixer, state))
        return pipeline

    @property
    def weigher(self) -> Weigher:
        return self._weigher.get()

    @property
    def mixer(self) -> Mixer:
        return self._mixer.get()

    def prepare(self) -> None:
        """Do the work of a first use now, so that its errors and warnings come now."""
        self._weigher.get()
        self._mixer.get()

    def weights(self, points: ArrayLike) -> F64:
        """Points (..., D) → weights (..., K)."""
        weigh = self._weigher.get().strict
        count, dims = self.state.keys.sites.shape
        rows, shape = point_rows(points, dims)
        return weigh(rows).reshape(*shape, count)

    def gradients(self, points: ArrayLike) -> F64:
        """Points (..., D) → the weights' gradients (..., K, D)."""
        differentiate, sites = self.weigher.gradients, self.state.keys.sites
        rows, shape = point_rows(points, sites.shape[1])
        return differentiate(finite(rows, "points", "N", "D")).reshape(*shape, *sites.shape)

    def poses(self, points: ArrayLike, phase: F64 | None = None) -> Pose:
        """Points (..., D) and phases (...), which broadcast, → poses (...)."""
        weigh, mix, keys = self._weigher.get().strict, self._mixer.get(), self.state.keys
        rows, shape = point_rows(points, keys.sites.shape[1])
        weights = weigh(rows)
        if phase is None:
            return mix(weights, shape)
        try:
            batch = np.broadcast_shapes(shape, phase.shape)
        except ValueError:
            raise ValueError(f"a batch of points {shape} doesn't fit one of phases {phase.shape}") from None
        count = len(keys.names)
        weights = np.broadcast_to(weights.reshape(*shape, count), (*batch, count)).reshape(-1, count)
        phases = np.broadcast_to(phase, batch).ravel()
        return mix(weights, batch, phases if keys.has_clips and phases.size else None)


def _checked_mixer(state: State) -> Mixer:
    keys = state.keys
    warn_of_snaps(keys.sites, keys.batch, state.rotation, keys.names)
    return Mixer(state)
