"""The one path from points of the pad to poses.

The C runtime does all of it, and csrc/runtime/space.h lists the stages. This calls a user's scheme or
rotation method in place of the built-in stage, once for a whole batch. Calling a space, its clips, a
`Player`, the editor, exports and `check` all come through here.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from morphpose import _core
from morphpose._animation.blend import CustomRotationMethod, custom_rotations
from morphpose._animation.pose import Pose, reshaped, unchecked_pose
from morphpose._base.arrays import F64, finite
from morphpose._base.locks import Once
from morphpose._base.tables import Compiled
from morphpose._spaces.compiler import Compiler, Parts
from morphpose._spaces.keys import Keys
from morphpose._spaces.snaps import warn_of_snaps
from morphpose._spaces.state import State
from morphpose._spaces.weighing import Weigher
from morphpose.schemes._pad import point_rows


class Pipeline:
    """The pipeline of one state. The scheme is fitted, and the tables are compiled, on first use."""

    __slots__ = ("_compiled", "_compiler", "_travelling", "_weigher", "last_survey", "state")

    def __init__(self, state: State, parts: Parts | None = None, *, warns: bool = True) -> None:
        """`parts` are those of an earlier state. If it `warns`, it does so of joints that will snap."""
        self.state = state
        self.last_survey: Any = None  # kept by fitting/locating.py, so that a second `locate` is quick
        self._compiler = compiler = Compiler(state, parts)
        self._weigher = weigher = Once(compiler.weigher)

        def compile_all() -> Compiled:
            tables, keys = [*weigher.get().tables, *compiler.pose_tables()], state.keys
            if warns:
                warn_of_snaps(keys.sites, keys.batch, state.rotation, keys.names)
            return Compiled(tables)

        self._compiled = compiled = Once(compile_all)
        self._travelling = Once(lambda: Compiled([*compiled.get().tables, compiler.travel_table()]))

    def after_edit(self, state: State, *, warns: bool = True) -> Pipeline:
        """The pipeline of `state`, which shares with this one whatever the edit left valid."""
        pipeline = Pipeline(state, self._compiler.parts, warns=warns)
        if state.blends_like(self.state):
            pipeline._compiler, pipeline._weigher = self._compiler, self._weigher
            pipeline._compiled, pipeline._travelling = self._compiled, self._travelling
        return pipeline

    @property
    def weigher(self) -> Weigher:
        return self._weigher.get()

    def compiled(self, *, travels: bool = False) -> Compiled:
        """The state's tables. The first call gives the errors and warnings of the scheme and the keys."""
        return (self._travelling if travels else self._compiled).get()

    def blend(self, weights: F64, shape: tuple[int, ...] | None = None, phases: F64 | None = None) -> Pose:
        """The poses for `weights` (N, K) and `phases` (N,), as a batch of `shape`; by default (N,).

        Without phases, keys that are clips stand at phase 0.
        """
        state, compiled = self.state, self._compiled.get()
        rotations = (
            None
            if isinstance(state.rotation, str)
            else _rotations(state.rotation, state.keys, weights, phases)
        )
        arrays = _core.blend_keys(compiled.handle, weights, phases, rotations, shape != ())
        poses = unchecked_pose(state.model.rig, *arrays)
        return reshaped(poses, shape) if shape and len(shape) > 1 else poses

    def periods(self, weights: F64) -> F64:
        """The seconds in a cycle, for each row of `weights` (N, K)."""
        return _core.blended_periods(self.compiled().handle, weights)

    def placed(self, poses: Pose, roots: F64) -> Pose:
        """`poses` (N,), each moved from the spot to its `mp_root` (N, 3)."""
        moved = _core.place_poses(
            self.compiled(travels=True).handle, poses.translation, poses.rotation, roots
        )
        return unchecked_pose(poses.rig, *moved, poses.scale, poses.morphs)

    def weights(self, points: ArrayLike) -> F64:
        """Points (..., D) → weights (..., K)."""
        weigh = self.weigher.strict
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
        weigh, mix, keys = self.weigher.strict, self.blend, self.state.keys
        rows, shape = point_rows(points, keys.sites.shape[1])
        weights = weigh(rows)
        if phase is None:
            return mix(weights, shape)
        if (
            phase.shape == shape
        ):  # the usual case, for which broadcasting would take most of a single pose's time
            return mix(weights, shape, phase.reshape(-1) if phase.size else None)
        try:
            batch = np.broadcast_shapes(shape, phase.shape)
        except ValueError:
            raise ValueError(f"a batch of points {shape} doesn't fit one of phases {phase.shape}") from None
        count = len(keys.names)
        weights = np.broadcast_to(weights.reshape(*shape, count), (*batch, count)).reshape(-1, count)
        phases = np.broadcast_to(phase, batch).ravel()
        return mix(weights, batch, phases if phases.size else None)


def _rotations(method: CustomRotationMethod, keys: Keys, weights: F64, phases: F64 | None) -> F64:
    """A user's method takes one pose for each key, so it is called once for each phase."""
    if phases is None or not keys.has_clips:
        return custom_rotations(method, keys.batch, weights)
    rotations, order = (
        np.empty((len(phases), *keys.batch.rotation.shape[1:])),
        np.argsort(phases, kind="stable"),
    )
    for run in np.split(order, np.flatnonzero(np.diff(phases[order])) + 1):
        now = Pose.concatenate(keys.poses_at(phases[run[:1]]))
        rotations[run] = custom_rotations(method, now, weights[run])
    return rotations
