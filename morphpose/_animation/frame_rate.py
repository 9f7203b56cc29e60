"""Recognising the frame rate at which a motion is keyed."""

import numpy as np

from morphpose._base.arrays import F64

DEFAULT_RATE = 30.0  # frames a second, for a clip that has no rate of its own
# In frames a second. Keys that are slower than the first were placed by hand, whatever their spacing. Below
# the second, they count as frames only if none is skipped.
SLOWEST, SLOWEST_WITH_GAPS, FASTEST = 4.9, 19.9, 1000.1
OFF_FRAME = 0.02  # of a frame; a key this near to a frame is on it, as files round their times


def rate_of_keys(times: F64) -> float:
    """The frames a second of the even grid that `times` lie on, or 0 if there is none."""
    keys = np.unique(times)
    gaps = np.diff(keys)
    gaps = np.sort(gaps[gaps > OFF_FRAME / FASTEST])
    if not gaps.size or not SLOWEST <= 1 / gaps[(len(gaps) - 1) // 2] <= FASTEST:
        return 0.0
    steps = np.rint(np.diff(keys) / gaps[(len(gaps) - 1) // 2])
    rate = float(steps.sum() / (keys[-1] - keys[0]))
    is_on_grid = abs((keys[1:] - keys[0]) * rate - np.cumsum(steps)).max() <= OFF_FRAME
    return rate if is_on_grid and (rate >= SLOWEST_WITH_GAPS or steps.max() == 1) else 0.0


def nominal_rate(rate: float) -> float:
    """The whole number that a measured rate stands for, as 120 does for frames 0.008333 s apart."""
    return float(round(rate)) if abs(rate - round(rate)) <= 5e-4 * rate else rate
