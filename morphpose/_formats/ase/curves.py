"""Converting 3ds Max's TCB (tension, continuity, bias) and Bezier controllers to the keys of tracks."""

import numpy as np

from morphpose._base.arrays import F64, unit
from morphpose._base.transforms import about_axis, multiply

# A TCB segment becomes this many straight pieces, which follow it to a thousandth of its size.
PIECES = 32

# The bit positions of the in and out tangent types in a Bezier key's flags, and the type code of a step.
IN_SHIFT, OUT_SHIFT, STEP = 7, 10, 2


def bezier_keys(times: F64, values: F64, slopes_in: F64, slopes_out: F64, flags: F64) -> tuple[F64, F64]:
    """Times and keys (K, 3, 3) for a cubic track. A step becomes a second key, at the time of the next."""
    keys = np.stack([slopes_in, values, slopes_out], axis=1)
    bits = flags.clip(0, 2**32).astype(np.int64)
    steps = np.flatnonzero(((bits[:-1] >> OUT_SHIFT & 7) == STEP) | ((bits[1:] >> IN_SHIFT & 7) == STEP))
    keys[steps, 2] = 0
    held = keys[steps] * np.array([[0], [1], [0]])
    return np.insert(times, steps + 1, times[steps + 1]), np.insert(keys, steps + 1, held, axis=0)


def tcb_points(times: F64, values: F64, controls: F64) -> tuple[F64, F64]:
    """Sample a TCB curve of vectors, and return the times and values of a linear track."""
    at, offsets = _tcb_offsets(times, np.diff(values, axis=0), controls)
    return at, np.concatenate([(values[:-1, None] + offsets).reshape(-1, 3), values[-1:]])


def tcb_rotations(times: F64, rotations: F64, written: F64, controls: F64) -> tuple[F64, F64]:
    """As `tcb_points`, for quaternions.

    `written` has each key's axis and angle as in the file, where the angle may be several revolutions.
    """
    steps = multiply(rotations[1:], rotations[:-1] * (-1, -1, -1, 1))
    steps = np.where(steps[:, 3:] < 0, -steps, steps)
    shortest = unit(steps[:, :3]) * 2 * np.arctan2(np.linalg.norm(steps[:, :3], axis=1), steps[:, 3])[:, None]
    agrees = abs((about_axis(written[1:, :3], -written[1:, 3]) * steps).sum(axis=1)) > 1 - 1e-9
    rotation_vectors = np.where(agrees[:, None], -unit(written[1:, :3]) * written[1:, 3:], shortest)
    at, offsets = _tcb_offsets(times, rotation_vectors, controls)
    between = multiply(about_axis(offsets, np.linalg.norm(offsets, axis=-1)), rotations[:-1, None])
    return at, np.concatenate([between.reshape(-1, 4), rotations[-1:]])


def _tcb_offsets(times: F64, steps: F64, controls: F64) -> tuple[F64, F64]:
    """Return the sample times, and each sample's offset from the key before it; (K - 1, PIECES, 3)."""
    tension, continuity, bias, ease_to, ease_from = controls.T[..., None]
    spans = np.diff(times)[:, None]
    leaving, arriving = _tcb_tangents(spans, steps, tension, continuity, bias)
    fractions = np.arange(PIECES) / PIECES
    u = _eased(fractions, ease_from[:-1], ease_to[1:])[..., None]
    offsets = u * u * (3 - 2 * u) * steps[:, None]
    offsets += u * (1 - u) * ((1 - u) * leaving[:, None] - u * arriving[:, None])
    return np.append((times[:-1, None] + fractions * spans).ravel(), times[-1]), offsets


def _tcb_tangents(spans: F64, steps: F64, tension: F64, continuity: F64, bias: F64) -> tuple[F64, F64]:
    """Each segment's tangents at its start and its end (Kochanek and Bartels, 1984)."""
    leaving, arriving = steps.copy(), steps.copy()
    t, c, b = tension[1:-1], continuity[1:-1], bias[1:-1]
    before, after = (1 - t) * (1 + b) * steps[:-1], (1 - t) * (1 - b) * steps[1:]
    ratio = np.nan_to_num(spans[:-1] / (spans[:-1] + spans[1:]), nan=0.5)  # for keys unevenly spaced in time
    arriving[:-1] = ratio * ((1 - c) * before + (1 + c) * after)
    leaving[1:] = (1 - ratio) * ((1 + c) * before + (1 - c) * after)
    if len(steps) > 1:  # no curvature at the two ends
        leaving[0], arriving[-1] = (3 * steps[0] - arriving[0]) / 2, (3 * steps[-1] - leaving[-1]) / 2
    leaving[:1] *= 1 - tension[0]
    arriving[-1:] *= 1 - tension[-1]
    return leaving, arriving


def _eased(u: F64, ease_in: F64, ease_out: F64) -> F64:
    """Remap `u` to speed up over the first `ease_in` of a segment, and slow down over the last `ease_out`."""
    ease_in, ease_out = ease_in.clip(0), ease_out.clip(0)
    total = np.maximum(ease_in + ease_out, 1)
    ease_in, ease_out = ease_in / total, ease_out / total
    lost_early = np.maximum(ease_in - u, 0) ** 2 / np.maximum(ease_in, 1e-12)
    lost_late = np.maximum(u - 1 + ease_out, 0) ** 2 / np.maximum(ease_out, 1e-12)
    progress: F64 = (2 * u - ease_in + lost_early - lost_late) / (2 - ease_in - ease_out)
    return progress
