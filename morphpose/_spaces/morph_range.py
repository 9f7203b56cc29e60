"""Bounds for blended morphs, which a scheme with negative weights would take past their targets."""

import math

import numpy as np

from morphpose._animation.pose import Pose, channels, unchecked_pose
from morphpose._base.arrays import F64

MorphRange = tuple[float, float]


def open_ended(bounds: MorphRange) -> tuple[float | None, float | None]:
    """For JSON, which has no infinity."""
    low, high = (bound if math.isfinite(bound) else None for bound in bounds)
    return low, high


def clamped(bounds: MorphRange, poses: Pose, _weights: F64, _phases: F64 | None) -> Pose:
    """A stage of the pipeline."""
    return unchecked_pose(poses.rig, *channels(poses)[:3], np.clip(poses.morphs, *bounds))
