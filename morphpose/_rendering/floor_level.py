"""Finding the floor that a figure stands on."""

import math
from dataclasses import dataclass

import numpy as np

from morphpose import _core
from morphpose._animation.clip import Clip
from morphpose._animation.pose import Pose, check_pose, flattened
from morphpose._geometry.camera import UPRIGHT
from morphpose._geometry.model import Model, cached_per_model
from morphpose._rendering.ground import Ground

# Of a model's size. One whose lowest point is this near to 0 was made to stand there, and a motion may keep
# this far under a known floor.
CLOSE = 0.03
DIPPING = 0.15  # the share of poses that may reach through a known floor before it is lowered
MOST_POSES, MOST_CLIPS = 64, 4  # that are looked at
SQUARES = 4  # along a figure's size, roughly


@dataclass(frozen=True)
class ModelFloor:
    """What the model alone says."""

    level: float
    is_known: (
        bool  # from where it was made to stand, or from its clips; otherwise it is only its lowest point
    )
    size: float


def ground_under(model: Model, *motions: Pose | Clip) -> Ground:
    """The model's own floor, so that a jump leaves it; or a lower one, if a motion keeps well below that."""
    own = _model_floor(model)
    share, leeway = (DIPPING, CLOSE * own.size) if own.is_known else (0, 0)
    lows = (_low_among(_lows(model, motion), share, own.level) for motion in motions)
    level = min((low for low in lows if low < own.level - leeway), default=own.level)
    return Ground(model.up, level, own.size, square_for(own.size, model.meters_per_unit))


def square_for(size: float, meters_per_unit: float) -> float:
    """A round length: 1, 2 or 5 metres, times a power of ten."""
    wanted = size * meters_per_unit / SQUARES
    power: float = 10.0 ** math.floor(math.log10(wanted))
    return (
        min((1, 2, 5, 10), key=lambda digit: abs(math.log(digit * power / wanted))) * power / meters_per_unit
    )


@cached_per_model
def _model_floor(model: Model) -> ModelFloor:
    points = model._surface.points(model.rest)[0]
    size = float((_core.max_along(points, np.eye(3)) + _core.max_along(points, -np.eye(3))).max())
    size, level = size if size > 0 else 1.0, _low_among(_lows(model, model.rest), 0, 0.0)
    if abs(level) <= CLOSE * size or not model.clips:
        return ModelFloor(level, abs(level) <= CLOSE * size, size)
    # A capture's rest pose has its hips at the origin, and only its frames stand on the floor.
    lows = [low for clip in list(model.clips.values())[:MOST_CLIPS] for low in _lows(model, clip)]
    return ModelFloor(_low_among(lows, DIPPING, level), True, size)


def _lows(model: Model, motion: Pose | Clip) -> list[float]:
    """The height of the lowest point, in some of the motion's poses."""
    if isinstance(motion, Clip):
        motion = motion(np.linspace(motion.start, motion.end, MOST_POSES))
    check_pose(motion, model.rig)
    count = math.prod(motion.shape)
    poses = flattened(motion)[:: math.ceil(count / MOST_POSES) or 1] if motion.shape else [motion]
    points, down = model._surface.points, -UPRIGHT[model.up][1:2]
    return [low for pose in poses if math.isfinite(low := -float(_core.max_along(points(pose)[0], down)[0]))]


def _low_among(lows: list[float], share: float, default: float) -> float:
    return sorted(lows)[int(share * len(lows))] if lows else default
