"""Vertex colours as the renderers interpolate them."""

import numpy as np

from morphpose._base.arrays import F32
from morphpose._base.colors import to_linear
from morphpose._geometry.model import Model, surface_of


def drawn_colors(model: Model) -> F32 | None:
    """The surface's colours (D, 4), as linear light where the material asks for that."""
    surface = surface_of(model)
    linear = np.array([material.linear for material in surface.palette], bool)
    if surface.colors is None or not linear.any():
        return surface.colors
    colors, chosen = surface.colors.copy(), np.unique(surface.triangles[linear[surface.materials]])
    colors[chosen] = to_linear(colors[chosen])
    return colors
