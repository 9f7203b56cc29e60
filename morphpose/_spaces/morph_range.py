"""Bounds for blended morphs, which a scheme with negative weights would take past their targets."""

import math
from typing import Literal

import numpy as np

from morphpose._base.arrays import F64, bounds_of
from morphpose._spaces.keys import Keys

MorphRange = Literal["auto"] | tuple[float, float] | None
OpenRange = Literal["auto"] | tuple[float | None, float | None] | None  # None for an end means no bound


def checked_range(given: OpenRange) -> MorphRange:
    if isinstance(given, str):
        if given != "auto":
            raise ValueError(f"morph_range must be 'auto', None or a pair, such as (0, 1), not {given!r}")
        return "auto"
    if given is None:
        return None
    low, high = bounds_of(given, "morph_range")
    return float(low), float(high)


def as_json(morph_range: MorphRange) -> OpenRange:
    """The range with None for each infinite bound, since JSON has no infinity."""
    if not isinstance(morph_range, tuple):
        return morph_range
    low, high = (bound if math.isfinite(bound) else None for bound in morph_range)
    return low, high


def morph_bounds(morph_range: MorphRange, keys: Keys) -> F64 | None:
    """The least and the greatest weight of each morph; shape (2, M). None if there is nothing to bound."""
    if morph_range is None or not keys.count or not (count := len(keys.poses[0].morphs)):
        return None
    if morph_range != "auto":
        return np.outer(morph_range, np.ones(count))
    given = np.vstack([keys.batch.morphs, *(cycle.morph_extremes for cycle in keys.cycles if cycle)])
    return np.array([given.min(axis=0, initial=0), given.max(axis=0, initial=1)])
