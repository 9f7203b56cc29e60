"""A walk and a run for the character, which faces −Y. Inverse kinematics keeps its feet on their paths."""

from typing import NamedTuple

import numpy as np

from morphpose._animation.clip import Clip
from morphpose._base.arrays import F64
from morphpose._model.model import Model
from morphpose.motion._reach import reach

FRAMES = 40


class Gait(NamedTuple):
    """Lengths are in the character's units, and angles in degrees."""

    period: float
    stride: float  # the distance that one cycle covers
    stance: float  # the fraction of the cycle for which a foot is on the ground
    lift: float  # the greatest height of a foot
    crouch: float  # how far the hips are lowered, on average
    bounce: float  # how far the hips rise above that, in the middle of a stance
    lean: float  # the forward tilt of the chest
    swing: float  # the amplitude of an arm's swing
    elbow: float  # the mean bend of an elbow


WALK = Gait(period=0.9, stride=30, stance=0.55, lift=4, crouch=1.5, bounce=0.7, lean=3, swing=26, elbow=18)
RUN = Gait(period=0.5, stride=52, stance=0.33, lift=10, crouch=3.2, bounce=-1.6, lean=12, swing=48, elbow=75)


def cycle(model: Model, gait: Gait) -> Clip:
    """One cycle of a gait. Mid-stance is at the same phase in every gait, so that gaits blend well."""
    phases = np.linspace(0, 1, FRAMES + 1)
    angles = 2 * np.pi * (phases - WALK.stance / 2)  # 0 in the middle of the left foot's stance
    ahead, aside = -np.sin(angles), np.cos(angles)  # how far the left foot leads, and the sway towards it
    poses = model.rest.translate("hips", x=0.7 * aside, z=gait.bounce * np.cos(2 * angles) - gait.crouch)
    poses = poses.rotate("hips", z=-4 * ahead).rotate("chest", x=gait.lean, z=9 * ahead)
    poses = poses.rotate("head", x=2 * np.sin(2 * angles) - 0.7 * gait.lean, z=-4 * ahead)
    poses = poses.rotate("tail", x=gait.lean / 2, z=12 * aside).rotate("tail_tip", z=-12 * ahead)
    goals = {}
    for side, sign in (("left", 1), ("right", -1)):
        poses = poses.rotate(f"{side}_arm", x=sign * gait.swing * ahead).rotate(f"{side}_arm", y=sign * 16)
        poses = poses.rotate(f"{side}_forearm", x=-gait.elbow * (1 - 0.2 * sign * ahead))
        poses = poses.rotate(f"{side}_ear", x=-gait.lean * (1 + 0.6 * np.sin(2 * angles)))
        path, pitch = _step(gait, (angles / (2 * np.pi) + gait.stance / 2 + (1 - sign) / 4) % 1)
        poses = poses.rotate(f"{side}_foot", z=4 * ahead).rotate(f"{side}_foot", x=pitch)
        goals[f"{side}_foot"] = model.positions()[model.rig.index(f"{side}_foot")] + path
    return Clip.from_keys(reach(model, poses, goals), gait.period * phases)


def _step(gait: Gait, phases: F64) -> tuple[F64, F64]:
    """A foot's offsets from rest (N, 3) and its pitch, at `phases` since it landed."""
    swung = ((phases - gait.stance) / (1 - gait.stance)).clip(0)
    back = gait.stride * (phases - gait.stance / 2 - swung * swung * (3 - 2 * swung))
    rise = np.sin(np.pi * swung)
    return np.column_stack([0 * back, back, gait.lift * rise]), 5 * gait.lift * rise * np.cos(np.pi * swung)
