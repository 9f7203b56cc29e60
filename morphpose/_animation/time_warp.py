"""A piecewise linear change of time, for clips and takes."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from morphpose._base.arrays import F64, finite


class TimeWarp(NamedTuple):
    """Moments and their new times. It is linear between them, and only a shift outside them."""

    old: F64  # (N,) they never decrease, and one that repeats is held
    new: F64  # (N,) rising

    @staticmethod
    def of(times: ArrayLike, new_times: ArrayLike) -> TimeWarp:
        old = finite(np.atleast_1d(finite(times, "times", "...")), "times", "N").copy()
        new = finite(np.atleast_1d(finite(new_times, "new_times", "...")), "new_times", len(old)).copy()
        if not old.size:
            raise ValueError("a warp needs at least one time")
        if (np.diff(old) < 0).any():
            raise ValueError("times must be in order")
        if (np.diff(new) <= 0).any():
            raise ValueError("new_times must increase from each one to the next")
        return TimeWarp(old, new)

    def to_old(self, times: ArrayLike) -> F64:
        return _mapped(np.asarray(times), self.new, self.old)

    def latest(self, times: ArrayLike) -> F64:
        """The new times of these moments. One that is held gives the end of its hold."""
        return _mapped(np.asarray(times), self.old, self.new)

    def earliest(self, times: ArrayLike) -> F64:
        """Likewise, with the start of a hold."""
        return -_mapped(-np.asarray(times), -self.old[::-1], -self.new[::-1]) + 0.0

    def speeds(self, times: F64) -> F64:
        """The old seconds that pass in a new one, at these new times."""
        speeds = np.concatenate([[1], np.diff(self.old) / np.diff(self.new), [1]])
        return speeds[np.searchsorted(self.new, times, "right")]


def _mapped(times: F64, knots: F64, values: F64) -> F64:
    return np.asarray(np.interp(times, knots, values) + (times - times.clip(knots[0], knots[-1])))
