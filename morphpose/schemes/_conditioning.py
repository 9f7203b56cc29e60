"""Diagnosing an ill-conditioned radial basis fit, and naming the keys that cause it.

Each function returns part of a warning, or "" if it finds nothing. `sensitivity` (K,) is the magnitude of the
diagonal of the inverse interpolation matrix. It is large where the fit must curve sharply to meet a key.
"""

import numpy as np

from morphpose._base.arrays import F64
from morphpose.schemes._pad import THIN, Fitted, Pad, keys_text, principal_axes, squared_distances

_MAX_WEIGHT = 5.0
# Overshoot is probed between this many of the most sensitive keys and this many neighbours of each.
_SUSPECTS, _NEIGHBORS = 8, 32


def thinness(pad: Pad) -> str:
    """Report keys that are nearly collinear or coplanar. Off their line or plane, weights are enormous."""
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


def overshoot(pad: Pad, fitted: Fitted, sensitivity: F64) -> str:
    """Report weights far outside [0, 1], by probing between the most sensitive keys and their neighbours."""
    suspects = pad.order[np.argsort(-sensitivity[pad.order], kind="stable")[:_SUSPECTS]]
    neighbors = np.argsort(squared_distances(pad.local[suspects], pad.local))[:, :_NEIGHBORS]
    probes = 0.6 * pad.sites[suspects, None] + 0.4 * pad.sites[neighbors]
    peaks = abs(fitted(probes)).max(axis=(0, 1))
    if peaks.max() <= _MAX_WEIGHT:
        return ""
    return (
        f"weights overshoot to {peaks.max():.3g} because {_worst(pad, peaks)} are too close together for it; "
        "move them apart, add smoothing, or use the linear kernel"
    )


def crowding(pad: Pad, sensitivity: F64) -> str:
    """Report the keys that made the system numerically singular, so that it had to be regularised."""
    return f"it can't tell {_worst(pad, sensitivity)} apart; move them apart, or remove one"


def _worst(pad: Pad, scores: F64) -> str:
    """Text that names the two keys with the highest scores, and any others with at least half the highest."""
    return keys_text(pad.sites, np.flatnonzero(scores >= min(0.5 * scores.max(), np.sort(scores)[-2:][0])))
