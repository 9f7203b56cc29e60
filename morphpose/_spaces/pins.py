"""Holding nodes, through every blend, where the keys have them."""

import numpy as np

from morphpose._animation.pose import Pose, flattened, reshaped
from morphpose._base.arrays import F64
from morphpose._spaces.cycles import poses_at, runs
from morphpose._spaces.state import State
from morphpose.motion._limbs import Limbs


class Pins:
    """A stage of the pipeline."""

    def __init__(self, state: State) -> None:
        self._model, self._keys = state.model, state.keys
        self._nodes = [state.model.rig.index(name) for name in state.pins]
        self._limbs = Limbs.of(state.model._body, self._nodes, pinned=True)
        self._places = state.model._node_positions(state.keys.batch, self._nodes)

    def __call__(self, poses: Pose, weights: F64, phases: F64 | None) -> Pose:
        totals = weights.sum(axis=1, keepdims=True)
        shares = weights / np.where(abs(totals) > 1e-9, totals, 1)
        if phases is None:
            goals = np.einsum("nk,kgi->ngi", shares, self._places)
        else:
            goals = np.concatenate(
                [self._goals(shares[run], phases[run]) for run in runs(len(phases), self._keys.poses)]
            )
        return reshaped(self._limbs.reach(flattened(poses), goals), poses.shape)

    def _goals(self, shares: F64, phases: F64) -> F64:
        goals = np.zeros((len(phases), len(self._nodes), 3))
        for share, poses in zip(shares.T, poses_at(self._keys.poses, self._keys.cycles, phases), strict=True):
            goals += share[:, None, None] * self._model._node_positions(poses, self._nodes)
        return goals
