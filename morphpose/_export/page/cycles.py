"""Keys that are clips, for a page, which samples and blends them as the pointer moves."""

import numpy as np

from morphpose._animation.baking import bake
from morphpose._animation.clip import Clip
from morphpose._animation.tracks import first_column
from morphpose._base.arrays import F32, F64
from morphpose._base.errors import warn
from morphpose._base.transforms import inverse, multiply
from morphpose._export.page.pad import PagePad
from morphpose._export.page.sampling import sample
from morphpose._geometry.model import Model
from morphpose._rendering.packing import Packable
from morphpose._spaces.cycles import CycleBlender
from morphpose._spaces.pipeline import Mixer
from morphpose._spaces.state import State
from morphpose.schemes._pad import Weigh

TOLERANCE = 1e-3  # of baked clips; see `bake`
PHASES = 32  # at which corrections are sampled
SLIGHT = 2e-3  # the vector of a turn of about a quarter of a degree; a joint with no more isn't corrected
TURN_STEP = 2**-10  # numbers that are rounded compress better
USUAL_NUMBERS = 2**18  # in the samples that are added to the first grid
NOTICEABLE = 0.02


def packable_tracks(model: Model, clip: Clip) -> list[Packable]:
    """Its times start at 0."""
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
            "period": own.clip.duration,
            "shift": own.phase % 1,
            "tracks": packable_tracks(state.model, own.clip),
        }
        if own
        else None
        for own in state.keys.cycles
    ]


def packable_corrections(state: State, pad: PagePad, weigh: Weigh) -> Packable | None:
    """The `Corrections` of browser/cycles.js: what pins and the rotation method add to a plain blend."""
    if state.rotation == "matrix" and not state.pins:
        return None
    keys, mix = state.keys, Mixer(state)
    plain, phases = CycleBlender(keys.poses, keys.cycles, "matrix"), np.arange(PHASES) / PHASES

    def turns_at(points: F64, joints: slice | list[int]) -> F32:
        weights, found = weigh(points), []
        for phase in phases:
            at = np.full(len(points), phase)
            true, blended = (
                poses.rotation[:, joints] for poses in (mix(weights, None, at), plain(weights, at))
            )
            turns = multiply(true, inverse(blended))
            found.append(turns[..., :3] * np.copysign(1, turns[..., 3:]))
        return np.stack(found, axis=1, dtype=np.float32)

    probes = np.random.default_rng(0).uniform(-0.8, 0.8, (64, 2))
    joints = np.flatnonzero(
        abs(turns_at(pad.points(probes), slice(None))).max(axis=(0, 1, 3)) > SLIGHT
    ).tolist()
    if not joints:
        return None

    def values_at(points: F64) -> F32:
        return turns_at(points, joints).reshape(len(points), -1)

    at_keys = values_at(keys.sites)
    samples = sample(
        lambda places: values_at(pad.points(places)),
        pad.places(keys.sites),
        at_keys,
        USUAL_NUMBERS // at_keys.shape[1],
    )
    if samples.error > NOTICEABLE:
        warn(f"between the keys, the page's joints are off by about {np.degrees(2 * samples.error):.0f}°")
    return {
        "columns": (3 * len(state.model.rig.names) + 4 * np.array(joints)).astype(np.int32),
        "phases": PHASES,
        "places": samples.places.astype(np.float32),
        "triangles": samples.triangles.astype(np.uint16),
        "turns": np.rint(samples.values / TURN_STEP) * np.float32(TURN_STEP),
    }
