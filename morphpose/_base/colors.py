"""Between sRGB levels and linear light. Both run from 0 to 1, and a fourth channel is alpha, which stays."""

import numpy as np
from numpy.typing import ArrayLike

from morphpose._base.arrays import F64


def to_linear(colors: ArrayLike) -> F64:
    result = np.clip(np.asarray(colors, np.float64), 0, 1)
    levels = result[..., :3]
    levels[:] = np.where(levels <= 0.04045, levels / 12.92, ((levels + 0.055) / 1.055) ** 2.4)
    return result


def to_srgb(colors: ArrayLike) -> F64:
    result = np.clip(np.asarray(colors, np.float64), 0, 1)
    light = result[..., :3]
    light[:] = np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
    return result
