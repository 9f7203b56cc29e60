"""Compiling what the runtime needs to carry a space's figure over the ground; see csrc/runtime/travel.c."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from morphpose import _core
from morphpose._base.arrays import F64, U8, unit
from morphpose._base.tables import START, Compiled, table
from morphpose._body.body import Body
from morphpose._body.feet import SolePoint, chosen_feet, feet_of, stands_on_legs, world_points
from morphpose._body.footsteps import FLOOR, floors_of, heel_lifts
from morphpose._body.root import in_world
from morphpose._spaces.cycles import Cycle
from morphpose._spaces.state import State
from morphpose.motion._in_place import stepped_distance

HEIGHT_SAMPLES = 256  # of the soles over one cycle
LEAST_STRIDE = 0.05  # of a leg's length; a cycle whose feet carry it less far, as an idle's do, stays put
LONGEST_STEPPED = 20  # seconds; the feet of a longer clip aren't followed through it


class Stride(NamedTuple):
    """One cycle of a clip key, in the world's units."""

    motion: F64  # (3,) ahead and aside, in the figure's own directions, and radians to its left
    lowest: F64  # (P,) the height at which each sole is on the ground


def is_gait(state: State) -> bool:
    """Whether any key is a clip that would carry the figure over the ground."""
    return any(_stride(_body_of(state), cycle).motion.any() for cycle in state.keys.cycles if cycle)


def travel_table(state: State, pose_tables: Sequence[U8]) -> U8:
    body = _body_of(state)
    if not is_gait(state):
        chosen_feet(body, None)  # with no feet either, nothing could carry the figure
    cycles = {key: cycle for key, cycle in enumerate(state.keys.cycles) if cycle}
    soles, strides = _soles_of(body), [_stride(body, cycle) for cycle in cycles.values()]
    heights = np.vstack([world_points(body, soles, state.keys.batch) @ body.up, *(s.lowest for s in strides)])
    floors = floors_of(body, soles, heights.min(axis=0))
    floors -= heel_lifts(floors, body.size) * body.size + body.asset.root_transform[:3, 3] @ body.up
    # The runtime works in the frame of the rig's roots.
    to_rig, scale = np.linalg.inv(body.asset.root_transform), _rig_scale(body)
    left, _, front = unit(body.axes.matrix @ to_rig[:3, :3].T)
    figure = (
        np.array([front, left, to_rig[:3] @ (*body.positions[body.hips], 1)]),
        scale * body.size,
        body.rig.parents,
        np.array([sole.node for sole in soles], np.int32),
        np.array([sole.offset[:3] for sole in soles], np.float64),
        scale * floors,
    )
    # The columns of an mp_stride. What the runtime's own steps leave out is found by trying them on each key.
    rows = np.zeros((len(strides), 5))
    rows[:, [0, 1, 4]] = np.reshape([stride.motion for stride in strides], (-1, 3)) * (scale, scale, 1)
    trials = [
        Compiled([*pose_tables, table("travel", *figure, rows + ahead * np.eye(5)[2])]) for ahead in (0, 1)
    ]
    for row, (key, cycle) in zip(rows, cycles.items(), strict=True):
        if cycle.clip.duration <= LONGEST_STEPPED:
            weights = np.eye(1, state.keys.count, key)[0]
            plain, added = (_tried(trial, weights, cycle.clip.duration) for trial in trials)
            row[2:4] = (row[:2] - plain) / (added - plain)[0]
    return table("travel", *figure, rows)


def _tried(compiled: Compiled, weights: F64, period: float) -> F64:
    """How far ahead and aside the runtime takes the figure in a cycle, once it is under way."""
    player, steps = _core.new_player(compiled.handle, START), math.ceil(period * _core.STEP_RATE)
    laps = max(2, round(4 / period))
    roots = []
    for _ in range((1 + laps) * steps):
        _core.step_player(player, weights, True, period / steps, 0)
        roots.append(_core.player_progress(player)[1:])
    ahead, aside, headings = np.transpose(roots[steps - 1 :])
    moves = np.diff(ahead + 1j * aside) * np.exp(-0.5j * (headings[1:] + headings[:-1]))
    return np.array([moves.sum().real / laps, moves.sum().imag / laps])


def ground_vectors(state: State) -> F64:
    """The world vectors (2, 3) by which a root's `ahead` and `aside` of 1 move the figure."""
    body = _body_of(state)
    return in_world(body, np.array([1, 1j])) / _rig_scale(body)


def _rig_scale(body: Body) -> float:
    """The units of the rig's roots in one of the world's."""
    return 1 / float(np.linalg.norm(body.asset.root_transform[:3, 0]))


def _body_of(state: State) -> Body:
    body, first = state.model._body, next(filter(None, state.keys.cycles), None)
    if first is None:
        return body.for_motion(state.keys.batch)
    return first._cache.get((_body_of, body), lambda: body.for_motion(first.source))


def _soles_of(body: Body) -> list[SolePoint]:
    return [point for foot in feet_of(body) for point in foot.points]


def _stride(body: Body, cycle: Cycle) -> Stride:
    def measure() -> Stride:
        poses = cycle.clip(np.linspace(cycle.clip.start, cycle.clip.end, HEIGHT_SAMPLES))
        heights = world_points(body, _soles_of(body), poses) @ body.up
        return Stride(_motion(body, cycle), np.percentile(heights, FLOOR, axis=0))

    return cycle._cache.get(body, measure)


def _motion(body: Body, cycle: Cycle) -> F64:
    """What was taken out of a clip that travels; or else what its feet step."""
    if cycle.path:
        step = complex(cycle.path.steps.sum())
        return np.array([step.real, step.imag, cycle.path.turn])
    is_stepped = stands_on_legs(body) and cycle.clip.duration <= LONGEST_STEPPED
    step = stepped_distance(body, cycle.clip, cycle.unstepped[2]) if is_stepped else 0j
    motion: F64 = np.add(cycle.unstepped, (step.real, step.imag, 0))
    return motion if motion[2] or np.hypot(*motion[:2]) > LEAST_STRIDE * body.leg_length else np.zeros(3)
