"""Keys that are clips. They loop in sync: all are at the same fraction of their cycles, called the phase."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import field, replace
from functools import cached_property

import numpy as np

from morphpose._animation.changes import check_motion
from morphpose._animation.clip import Clip
from morphpose._animation.keyframes import Keyframes
from morphpose._animation.pose import Pose, channels
from morphpose._animation.splicing import straight_tracks
from morphpose._base.arrays import F64
from morphpose._base.cache import Cache
from morphpose._base.immutable import immutable
from morphpose._base.transforms import degrees_between, nearest_quaternion, rotations_of
from morphpose._body.body import Body
from morphpose._body.gait import gait_phase
from morphpose._body.root import RootPath, is_same_pose, on_ground, root_path
from morphpose._model.model import Model
from morphpose._spaces.curves import CycleTable, cycle_table
from morphpose.motion._in_place import without_root

NUMBERS_AT_ONCE = 2**22  # values in a chunk of poses that are sampled together
CURVE_SAMPLES = 2**12  # samples of a clip that is curved between its keys, to find the extremes of its morphs
RATE_SAMPLES = 16  # of the root rates in a cycle, to find their mean
LEAST_TRAVEL, LEAST_TURN = 0.15, np.radians(15)  # in a cycle, for it to travel; the first in lengths of a leg
LEAST_SHIFT = 0.005  # of a cycle; gaits that are closer than this are already in step


@immutable
class Cycle:
    source: Clip  # one cycle, as the user gave it; its duration is positive
    clip: Clip  # what is played: `source`, in place if it travels
    phase: float  # the fraction of the clip that has played when the space's phase is 0
    path: RootPath | None = None  # what was taken out of `source`, if it travels
    _cache: Cache = field(default_factory=Cache, init=False, repr=False)

    @staticmethod
    def of(model: Model, source: Clip, phase: float | None, others: Cycles = ()) -> Cycle:
        """With no `phase`, a gait is lined up with the first of the `others` that is one too."""
        check_motion(source, model.rig)
        body = model._body.for_motion(source)
        path = root_path(body, source) if goes_somewhere(body, source) else None
        # Without legs to go by, only a clip that ends in its first pose is known to be a cycle of travel.
        is_cycle = path and (
            body.nodes_named("thigh", "foot") or is_same_pose(body, source._span.ends, path.turn)
        )
        if not (path and is_cycle and _is_travel(body, path.steps.sum(), path.turn)):
            cycle = Cycle(source, source, 0)
        else:
            cycle = Cycle(source, without_root(body, source, path, keeps_turn=True), 0, path)
        return replace(cycle, phase=_aligned_phase(body, cycle.clip, others) if phase is None else phase)

    def at_phase(self, phase: float) -> Cycle:
        shifted = replace(self, phase=phase)
        object.__setattr__(shifted, "_cache", self._cache)  # what is cached depends on the clip alone
        return shifted

    def times(self, phases: F64) -> F64:
        return self.clip.start + (phases + self.phase) % 1 * self.clip.duration

    def __call__(self, phases: F64) -> Pose:
        return self.clip(self.times(phases))

    @property
    def table(self) -> CycleTable:
        return self._cache.get(cycle_table, lambda: cycle_table(self.clip))

    @cached_property
    def unstepped(self) -> F64:
        """The motion (3,) in each cycle that the feet of `clip` don't show; see `Sampler.root_rates`."""
        rates = self.clip._sampler.root_rates(self.times((np.arange(RATE_SAMPLES) + 0.5) / RATE_SAMPLES))
        return np.zeros(3) if rates is None else rates.mean(axis=0) * self.clip.duration

    @cached_property
    def morph_extremes(self) -> F64:
        """The least and the greatest weight that the clip gives each morph; shape (2, M)."""
        clip = self.clip
        between = np.linspace(clip.start, clip.end, CURVE_SAMPLES + 1)
        sample, times = straight_keys(clip) or (clip, np.union1d(clip._span.key_times, between))
        morphs = np.vstack([sample(times[run]).morphs for run in runs(len(times), [clip(clip.start)])])
        return np.array([morphs.min(axis=0), morphs.max(axis=0)])


Cycles = Sequence[Cycle | None]  # for each key; None for a pose


def _is_travel(body: Body, step: complex, turn: float) -> bool:
    return abs(step) > LEAST_TRAVEL * body.leg_length or abs(turn) > LEAST_TURN


def goes_somewhere(body: Body, clip: Clip) -> bool:
    """Whether a clip ends far from where it starts: a quick test, which needs no root path."""
    if body.hips < 0:
        return False
    first, last = body.asset.transforms(clip._span.ends)[:, body.hips]
    turn = np.radians(degrees_between(*nearest_quaternion(rotations_of(np.array([first, last])))))
    return _is_travel(body, complex(on_ground(body, last[:3, 3] - first[:3, 3])), float(turn))


def _aligned_phase(body: Body, clip: Clip, others: Cycles) -> float:
    if not any(others) or (phase := gait_phase(body, clip)) is None:
        return 0.0
    for other in filter(None, others):
        if (wanted := gait_phase(body, other.clip)) is not None:
            shift = (phase - wanted + 0.5) % 1 - 0.5
            return other.phase + shift * (abs(shift) > LEAST_SHIFT)
    return 0.0


def runs(count: int, poses: Sequence[Pose]) -> list[slice]:
    """Split `count` phases into one or more chunks, in which the keys' poses take little memory."""
    step = 1 + NUMBERS_AT_ONCE // (len(poses) * numbers_in(poses[0]))
    return [slice(first, first + step) for first in range(0, max(count, 1), step)]


def numbers_in(pose: Pose) -> int:
    return 1 + sum(array.size for array in channels(pose))


def straight_keys(clip: Clip) -> tuple[Keyframes, F64] | None:
    """The clip's tracks, if all are linear or stepped, and the times between which every track is linear.

    Those include a time just before each jump. Only the tracks can be sampled there: the clip's edits could
    round such a time to either side of the jump.
    """
    if (tracks := straight_tracks(clip._span)) is None:
        return None
    jumps = (
        track.times if track.interpolation == "step" else track.times[1:][np.diff(track.times) == 0]
        for track in tracks
    )
    before = np.nextafter(np.concatenate([np.empty(0), *jumps]), -np.inf)
    times = np.concatenate([[clip.start, clip.end], before, *(track.times for track in tracks)])
    return Keyframes(clip(clip.start), tuple(tracks)), np.unique(times.clip(clip.start, clip.end))
