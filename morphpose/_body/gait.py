"""The phase of a gait, by which walks and runs are lined up."""

import numpy as np

from morphpose._animation.clip import Clip
from morphpose._base.arrays import F64
from morphpose._body.body import Body
from morphpose._body.feet import feet_of, stands_on_legs, world_points
from morphpose._body.root import on_ground

SAMPLES = 64  # of one cycle
SHORTEST_STEP = 0.1  # of a leg's length; feet that part by less, to and fro, aren't stepping
LOWEST_LIFT = 0.03  # likewise, in height
DOMINANT = 0.5  # the fraction of a signal's variance that its first harmonic must have


def gait_phase(body: Body, clip: Clip) -> float | None:
    """The fraction of a cycle at which the left foot is farthest ahead; None if the clip is no gait.

    It is the phase of the first harmonic of the feet's separation, fore and aft. A foot is highest a quarter
    of a cycle before that, and so heights serve for a gait that goes backward or sideways.
    """
    feet = sorted(feet_of(body), key=lambda foot: on_ground(body, body.positions[foot.node]).real)[:2]
    if not stands_on_legs(body) or len(feet) < 2:
        return None
    right, left = sorted(feet, key=lambda foot: on_ground(body, body.positions[foot.node]).imag)
    poses = clip(clip.start + clip.duration * np.arange(SAMPLES) / SAMPLES)
    points = [world_points(body, foot.points, poses).mean(axis=1) for foot in (left, right)]
    separation = (points[0] - points[1]) / body.leg_length
    stride = _first_harmonic(on_ground(body, separation).real, SHORTEST_STEP)
    lift = _first_harmonic(separation @ body.up, LOWEST_LIFT) / 1j
    is_backward = (stride * lift.conjugate()).real < -0.5 * abs(stride * lift)
    harmonic = -stride if is_backward else stride or lift
    return float(-np.angle(harmonic) / (2 * np.pi) % 1) if harmonic else None


def _first_harmonic(signal: F64, least_amplitude: float) -> complex:
    """Its complex amplitude; or 0 if it is small, or is not the signal's main part."""
    harmonic = complex(2 * np.fft.rfft(signal)[1] / len(signal))
    return (
        harmonic
        if abs(harmonic) > least_amplitude and abs(harmonic) ** 2 / 2 > DOMINANT * signal.var()
        else 0j
    )
