"""Conversions that several formats need."""

import numpy as np

from morphpose._base.arrays import I32
from morphpose._geometry.model import Model, surface_of


def outward_triangles(model: Model) -> I32:
    """The model's faces as indices of split vertices, with their corners in the order of `model.faces`."""
    triangles = surface_of(model).triangles
    mirrored = (surface_of(model).sources[triangles] != model.faces).any(axis=1, keepdims=True)
    return np.where(mirrored, triangles[:, [0, 2, 1]], triangles)
