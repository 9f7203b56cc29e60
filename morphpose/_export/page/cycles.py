"""A page's data for keys that are clips. The page samples and blends them as the pointer moves."""

import numpy as np

from morphpose._animation.baking import bake
from morphpose._animation.clip import Clip
from morphpose._animation.tracks import first_column
from morphpose._base.arrays import F32, F64
from morphpose._base.errors import warn
from morphpose._base.transforms import inverse, multiply
from morphpose._export.page.pad import PagePad
from morphpose._export.page.sampling import sample
from morphpose._model.model import Model
from morphpose._rendering.packing import Packable
from morphpose._spaces.cycle_blending import CycleBlender
from morphpose._spaces.pipeline import Mixer
from morphpose._spaces.state import State
from morphpose.schemes._pad import Weigh

TOLERANCE = 1e-3  # of baked clips; see `bake`
PHASES = 32  # the number of phases at which corrections are sampled
MIN_CORRECTION = 2e-3  # in a quaternion's vector part, about 0.25°; a joint that needs less isn't corrected
ROTATION_STEP = 2**-10  # corrections are rounded to multiples of this, so that they compress better
NUMBER_BUDGET = 2**18  # the budget of numbers in all the samples
WARNING_ERROR = 0.02  # the mean error that gives a warning


def packable_tracks(model: Model, clip: Clip) -> list[Packable]:
    """A clip as the `Track`s of browser/tracks.js, with times that start at 0."""
    return [
        {
            "column": first_column(track, len(model.rig.names)),
            "times": track.times - clip.start,
            "values": track.values.astype(np.float32),
            "step": track.interpolation == "step",
        }
        for track in bake(model, clip, TOLERANCE)
    ]


def packable_cycles(state: State) -> list[Packable | None]:
    """A `Cycle` of browser/cycles.js for each key that is a clip."""
    return [
        {
            "period": cycle.clip.duration,
            "shift": cycle.phase % 1,
            "tracks": packable_tracks(state.model, cycle.clip),
        }
        if cycle
        else None
        for cycle in state.keys.cycles
    ]


def packable_corrections(state: State, pad: PagePad, weigh: Weigh) -> Packable | None:
    """The `Corrections` of browser/cycles.js: the rotations that take the page's blend to the true one.

    The page blends by the "matrix" method and knows no pins, so they make up for any other method and pins.
    """
    if state.rotation == "matrix" and not state.pins:
        return None
    keys, mix = state.keys, Mixer(state)
    plain, phases = CycleBlender(keys.poses, keys.cycles, "matrix"), np.arange(PHASES) / PHASES

    def corrections_at(points: F64, joints: slice | list[int]) -> F32:
        weights, found = weigh(points), []
        for phase in phases:
            at = np.full(len(points), phase)
            true, blended = (
                poses.rotation[:, joints] for poses in (mix(weights, None, at), plain(weights, at))
            )
            rotations = multiply(true, inverse(blended))
            found.append(rotations[..., :3] * np.copysign(1, rotations[..., 3:]))
        return np.stack(found, axis=1, dtype=np.float32)

    probes = np.random.default_rng(0).uniform(-0.8, 0.8, (64, 2))
    joints = np.flatnonzero(
        abs(corrections_at(pad.from_square(probes), slice(None))).max(axis=(0, 1, 3)) > MIN_CORRECTION
    ).tolist()
    if not joints:
        return None

    def values_at(points: F64) -> F32:
        return corrections_at(points, joints).reshape(len(points), -1)

    at_keys = values_at(keys.sites)
    samples = sample(
        lambda positions: values_at(pad.from_square(positions)),
        pad.to_square(keys.sites),
        at_keys,
        NUMBER_BUDGET // at_keys.shape[1],
    )
    if samples.error > WARNING_ERROR:
        warn(f"between the keys, the page's joints are off by about {np.degrees(2 * samples.error):.0f}°")
    return {
        "columns": (3 * len(state.model.rig.names) + 4 * np.array(joints)).astype(np.int32),
        "phases": PHASES,
        "positions": samples.positions.astype(np.float32),
        "triangles": samples.triangles.astype(np.uint16),
        "rotations": np.rint(samples.values / ROTATION_STEP) * np.float32(ROTATION_STEP),
    }
