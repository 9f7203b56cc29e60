"""Chooses the height of the floor under a figure."""

import math
from dataclasses import dataclass

import numpy as np

from morphpose import _core
from morphpose._animation.clip import Clip
from morphpose._animation.pose import Pose, check_pose, flattened
from morphpose._base.cache import cached_in_argument
from morphpose._model.model import Model
from morphpose._rendering.ground import Ground

# A fraction of the model's size. A model whose lowest point is this near to 0 is taken to stand at that
# point, and a motion may sink this far below a known floor.
TOLERANCE = 0.03
OUTLIER_FRACTION = 0.15  # the fraction of poses that may go through a known floor before it is lowered
MAX_POSES, MAX_CLIPS = 64, 4  # the most poses and clips that are sampled
SQUARES = 4  # about how many of the floor's squares span a figure


@dataclass(frozen=True)
class ModelFloor:
    """The floor that a model implies, before any motion is considered."""

    level: float
    is_known: bool  # the model stands near 0 or has clips; otherwise `level` is only its lowest point
    size: float  # the longest side of the rest pose's bounding box


def ground_under(model: Model, *motions: Pose | Clip) -> Ground:
    """The model's floor, which stays put during a jump, or a lower one if a motion stays well below it."""
    floor = _model_floor(model)
    fraction, leeway = (OUTLIER_FRACTION, TOLERANCE * floor.size) if floor.is_known else (0, 0)
    lows = (_quantile(_lowest_heights(model, motion), fraction, floor.level) for motion in motions)
    level = min((low for low in lows if low < floor.level - leeway), default=floor.level)
    return Ground(model._axes, level, floor.size, square_for(floor.size, model.meters_per_unit))


def square_for(size: float, meters_per_unit: float) -> float:
    """The side of the floor's squares, in model units: 1, 2 or 5 metres, times a power of ten."""
    wanted = size * meters_per_unit / SQUARES
    power: float = 10.0 ** math.floor(math.log10(wanted))
    return (
        min((1, 2, 5, 10), key=lambda digit: abs(math.log(digit * power / wanted))) * power / meters_per_unit
    )


@cached_in_argument
def _model_floor(model: Model) -> ModelFloor:
    points = model._surface.points(model.rest)[0]
    size = float((_core.max_along(points, np.eye(3)) + _core.max_along(points, -np.eye(3))).max())
    size, level = size if size > 0 else 1.0, _quantile(_lowest_heights(model, model.rest), 0, 0.0)
    if abs(level) <= TOLERANCE * size or not model.clips:
        return ModelFloor(level, abs(level) <= TOLERANCE * size, size)
    # A capture's rest pose has its hips at the origin, and only its frames stand on the floor.
    lows = [low for clip in list(model.clips.values())[:MAX_CLIPS] for low in _lowest_heights(model, clip)]
    return ModelFloor(_quantile(lows, OUTLIER_FRACTION, level), True, size)


def _lowest_heights(model: Model, motion: Pose | Clip) -> list[float]:
    """The height of the figure's lowest point, in a sample of the motion's poses."""
    if isinstance(motion, Clip):
        motion = motion(np.linspace(motion.start, motion.end, MAX_POSES))
    check_pose(motion, model.rig)
    count = math.prod(motion.shape)
    poses = flattened(motion)[:: math.ceil(count / MAX_POSES) or 1] if motion.shape else [motion]
    points, down = model._surface.points, -model._axes.matrix[1:2]
    return [low for pose in poses if math.isfinite(low := -float(_core.max_along(points(pose)[0], down)[0]))]


def _quantile(lows: list[float], fraction: float, default: float) -> float:
    return sorted(lows)[int(fraction * len(lows))] if lows else default
