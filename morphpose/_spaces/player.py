"""Playing a space live."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import ArrayLike

from morphpose import _core
from morphpose._animation.pose import Pose, channels, frozen_pose
from morphpose._base.arguments import check_flag
from morphpose._base.arrays import F64, finite_number, seconds_of
from morphpose._base.tables import START, Compiled, Progress
from morphpose._spaces.pipeline import Pipeline
from morphpose._spaces.space import PoseSpace


class Player:
    """Plays a space live, one step at a time, wherever its cursor comes from.

    It follows the space's edits. Stepping it along a take gives what `PoseSpace.animate` gives.

    Parameters
    ----------
    space : PoseSpace
        What to play. It needs a key by the first step.
    travel : bool
        Whether the figure walks over the ground, as in a `Take` that travels.

    Examples
    --------
    >>> import morphpose as mp
    >>> gait = mp.PoseSpace(mp.samples.character())
    >>> gait.add(0, gait.model.rest), gait.add(1, mp.samples.walk())
    ('key.0', 'key.1')
    >>> player = mp.Player(gait, travel=True)
    >>> pose = player.step(1, 1.8)
    >>> round(player.phase, 6), round(float(gait.model.positions(pose)[0, 1]), -1)
    (2.0, -60.0)
    """

    _pipeline: Pipeline | None  # the space's, as of the last step
    _compiled: Compiled | None
    _handle: object  # the runtime's player of `_compiled`
    _weights: F64 | None  # those of the last step, if Python took it stage by stage

    def __init__(self, space: PoseSpace, *, travel: bool = False) -> None:
        if not isinstance(space, PoseSpace):
            raise TypeError(f"expected a PoseSpace, not {type(space).__name__}")
        check_flag(travel, "travel")
        self.__setstate__((space, bool(travel), START))

    @property
    def phase(self) -> float:
        """How many cycles the keys that are clips have played. It may be assigned."""
        return self._progress[0]

    @phase.setter
    def phase(self, phase: float) -> None:
        self._seek((finite_number(phase, "phase"), *self._progress[1:]))

    def reset(self) -> None:
        """Go back to phase 0, and to where the figure started.

        Examples
        --------
        >>> import morphpose as mp
        >>> player = mp.Player(mp.samples.dance())
        >>> player.phase = 0.5
        >>> player.reset()
        >>> player.phase
        0.0
        """
        self._seek(START)

    def step(self, point: ArrayLike, dt: float, *, turn: float = 0) -> Pose:
        """Move the cursor to a point, and advance the phase.

        Parameters
        ----------
        point : array_like (D,)
            A point of the pad. On a 1D pad, a number will do.
        dt : float
            The seconds since the last step; 0 or more.
        turn : float
            With `travel`, degrees a second by which the figure turns to its left, on top of its keys' turn.

        Returns
        -------
        Pose
            A single pose.

        Raises
        ------
        ValueError
            If the space has no keys. Or with `travel`, if the figure has no feet and no key travels.

        Examples
        --------
        >>> import morphpose as mp
        >>> space = mp.samples.dance()
        >>> mp.Player(space).step((0.3, 0.2), 1 / 60) == space((0.3, 0.2))
        True
        """
        pipeline = self._space._store.pipeline
        if pipeline is not self._pipeline:
            self._follow(pipeline)
        if self._is_all_compiled:
            try:
                arrays = _core.step_player(self._handle, point, False, dt, math.radians(turn))
                return frozen_pose(pipeline.state.model.rig, *arrays)
            except (TypeError, ValueError):
                pass  # the runtime has changed nothing, and the checks below name the cause
        return self._step_by_stages(pipeline, point, seconds_of(dt, "dt"), finite_number(turn, "turn"))

    def _step_by_stages(self, pipeline: Pipeline, point: ArrayLike, dt: float, turn: float) -> Pose:
        """A step in which a user's scheme or rotation method stands in for the runtime's."""
        weights, rig = pipeline.weights(point), pipeline.state.model.rig
        if weights.size != pipeline.state.keys.count:
            raise ValueError(f"a step takes one point, not a batch of shape {weights.shape[:-1]}")
        rows, seconds = weights.reshape(1, -1), np.array([dt])
        if isinstance(pipeline.state.rotation, str):
            return frozen_pose(rig, *_core.step_player(self._handle, rows[0], True, dt, math.radians(turn)))
        if self._travels:  # in parts, as in the runtime's own step
            parts = min(max(math.ceil(dt * _core.STEP_RATE - 1e-6), 1), _core.MOST_STEP_PARTS)
            first = rows[0] if self._weights is None else self._weights
            rows, seconds = np.linspace(first, rows[0], parts + 1), np.append(0, np.full(parts, dt / parts))
        self._weights, phases = rows[-1], _core.advance_phases(self._handle, rows, seconds)
        poses = pipeline.blend(rows, None, phases)
        if self._travels:
            roots = _core.advance_roots(
                self._handle, channels(poses), rows, phases, seconds, math.radians(turn)
            )
            poses = pipeline.placed(poses, roots)
        return poses[-1]

    def _follow(self, pipeline: Pipeline) -> None:
        compiled = pipeline.compiled(travels=self._travels)
        if compiled is not self._compiled:
            self._handle, self._compiled = _core.new_player(compiled.handle, self._progress), compiled
            self._weights = None
        self._is_all_compiled = bool(pipeline.weigher.tables) and isinstance(pipeline.state.rotation, str)
        self._pipeline = pipeline

    @property
    def _progress(self) -> Progress:
        return self._start if self._handle is None else _core.player_progress(self._handle)

    def _seek(self, progress: Progress) -> None:
        """The runtime's player is made at the next step, by when the space has keys."""
        self._start, self._pipeline = progress, None
        self._handle = self._compiled = None

    def __getstate__(self) -> tuple[PoseSpace, bool, Progress]:
        return self._space, self._travels, self._progress

    def __setstate__(self, state: tuple[PoseSpace, bool, Progress]) -> None:
        self._space, self._travels, progress = state
        self._seek(progress)

    def __repr__(self) -> str:
        return f"<Player at phase {self.phase:.3g}{', travelling' * self._travels}>"
