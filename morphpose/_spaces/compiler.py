"""Compiling a space's state into the runtime's tables; see csrc/runtime/space.h.

Each part remembers what it was made from, so after an edit only the parts that it touched are made again.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np

from morphpose._animation.blend import ROTATION_METHODS, RotationMethod, turning_joints
from morphpose._animation.pose import Pose
from morphpose._animation.rig import sizes_of
from morphpose._animation.tracks import flat_poses
from morphpose._base.arrays import U8
from morphpose._base.tables import table
from morphpose._spaces.morph_range import morph_bounds
from morphpose._spaces.state import State
from morphpose._spaces.weighing import Weigher, fit_scheme

Part = TypeVar("Part")
Parts = dict[str, tuple[Sequence[object], Any]]  # by name: what each was made from, and the part


class Compiler:
    """Makes the parts of one state. It may start from the `parts` of an earlier one."""

    def __init__(self, state: State, parts: Parts | None = None) -> None:
        self._state, self.parts = state, dict(parts or {})

    def weigher(self) -> Weigher:
        scheme, keys = self._state.scheme, self._state.keys
        return self._part("scheme", (scheme, *keys.points), lambda: fit_scheme(scheme, keys))

    def pose_tables(self) -> list[U8]:
        """The tables that take weights to poses. The state must have keys."""
        state, keys = self._state, self._state.keys
        contents = *keys.poses, *keys.cycles
        tables = [
            self._part("keys", (state.rotation, *contents), lambda: _keys_table(state)),
            *(cycle.table.content for cycle in keys.cycles if cycle),
            self._part("bounds", (state.morph_range, *contents), lambda: _bounds_table(state)),
            self._part("pins", (state.model, state.pins), lambda: _pins_table(state)),
        ]
        return [content for content in tables if content is not None]

    def travel_table(self) -> U8:
        from morphpose._spaces.travel import travel_table

        state = self._state
        tables = self.pose_tables()
        return self._part("travel", (state.model, *tables), lambda: travel_table(state, tables))

    def _part(self, name: str, inputs: Sequence[object], make: Callable[[], Part]) -> Part:
        known, _ = self.parts.get(name, ((), None))
        if len(known) != len(inputs) or not all(map(operator.is_, known, inputs)):
            self.parts[name] = inputs, make()
        part: Part = self.parts[name][1]
        return part


def keys_table(
    keys: Pose, rotation: RotationMethod, shifts: Mapping[int, float] = {}, turning: Iterable[int] = ()
) -> U8:
    """The runtime's table of key poses (K,).

    `shifts` has the phase of each key that is a clip, and `turning` the joints that those clips rotate.
    """
    rows, is_built_in = flat_poses(keys), isinstance(rotation, str)
    columns = np.flatnonzero((rows != rows[0]).any(axis=0))
    rotating = sorted({*turning_joints(keys.rotation).tolist(), *turning}) if is_built_in else []
    return table(
        "keys",
        *sizes_of(keys.rig),
        len(keys),
        ROTATION_METHODS[rotation].code if isinstance(rotation, str) else 0,
        np.array(rotating, np.int32),
        rows[0],
        columns,
        rows[:, columns],
        np.array(list(shifts), np.int32),
        np.array(list(shifts.values()), np.float64),
    )


def _keys_table(state: State) -> U8:
    cycles = {key: cycle for key, cycle in enumerate(state.keys.cycles) if cycle}
    turning = (joint for cycle in cycles.values() for joint in cycle.table.joints)
    return keys_table(state.keys.batch, state.rotation, {key: cycles[key].phase for key in cycles}, turning)


def _bounds_table(state: State) -> U8 | None:
    bounds = morph_bounds(state.morph_range, state.keys)
    return None if bounds is None else table("bounds", bounds)


def _pins_table(state: State) -> U8 | None:
    if not state.pins:
        return None
    from morphpose.motion._limbs import Limbs

    return Limbs.of(state.model._body, list(map(state.model.rig.index, state.pins)), pinned=True).table
