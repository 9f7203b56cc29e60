"""Explaining why a fit is unreliable, and which keys are at fault.

Each function returns part of a warning, or "" if all is well. `strain` has a number for each key, which is
large where the fit must bend hard to pass through that key.
"""

import numpy as np

from morphpose._base.arrays import F64
from morphpose.schemes._pad import THIN, Fitted, Pad, keys_text, principal_axes, squared_distances

_HIGHEST_WEIGHT = 5.0
_SUSPECTS = 8
_NEIGHBORS = 32


def thinness(pad: Pad) -> str:
    """Report keys that lie almost, but not quite, on a line or a plane. Weights off it are enormous."""
    if pad.local.shape[1] < 2:
        return ""
    spread = pad.local @ principal_axes(pad.local).T
    widths = np.ptp(spread, axis=0)
    if widths[-1] >= THIN * widths[0]:
        return ""
    off = abs(spread[:, -1])
    return (
        f"the keys are all but in a {'line' if len(widths) == 2 else 'plane'}, which "
        f"{keys_text(pad.sites, np.flatnonzero(off >= 0.4 * off.max()))} leave by only "
        f"{widths[-1] / pad.scale:.2g}; put them on it or clearly off it, or give the pad's axes like scales"
    )


def overshoot(pad: Pad, fitted: Fitted, strain: F64) -> str:
    """Report weights far outside [0, 1], looking between the most strained keys and their neighbours."""
    suspects = pad.order[np.argsort(-strain[pad.order], kind="stable")[:_SUSPECTS]]
    neighbors = np.argsort(squared_distances(pad.local[suspects], pad.local))[:, :_NEIGHBORS]
    probes = 0.6 * pad.sites[suspects, None] + 0.4 * pad.sites[neighbors]
    peaks = abs(fitted(probes)).max(axis=(0, 1))
    if peaks.max() <= _HIGHEST_WEIGHT:
        return ""
    return (
        f"weights overshoot to {peaks.max():.3g} because {_worst(pad, peaks)} are too close together for it; "
        "move them apart, add smoothing, or use the linear kernel"
    )


def crowding(pad: Pad, strain: F64) -> str:
    """Report the keys that made a fit fail, so that it had to be smoothed a little."""
    return f"it can't tell {_worst(pad, strain)} apart; move them apart, or remove one"


def _worst(pad: Pad, blame: F64) -> str:
    """The two keys with the most blame, and any others with nearly as much."""
    return keys_text(pad.sites, np.flatnonzero(blame >= min(0.5 * blame.max(), np.sort(blame)[-2:][0])))
