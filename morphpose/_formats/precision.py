"""Detecting meshes so far from the origin that float32 rounding distorts them, as with map coordinates."""

from collections.abc import Iterator

import numpy as np

from morphpose import _core
from morphpose._animation.kinematics import world_matrices
from morphpose._base.messages import listed
from morphpose._geometry.asset import Asset

IDENTITY_MATRIX = np.eye(4)


def precision_warnings(asset: Asset, stores_float32: bool) -> Iterator[str]:
    """Yield one warning if rounding distorts any part.

    `stores_float32` says that the file itself has only single precision.
    """
    world = world_matrices(asset.rest)
    matrices = (IDENTITY_MATRIX if part.skin else world[part.node] for part in asset.parts)
    steps = {
        part.name: step
        for part, matrix in zip(asset.parts, matrices, strict=True)
        if (step := _core.coarse_float_spacing(part.positions, part.faces, matrix, stores_float32))
    }
    if steps:
        yield (
            f"coordinates are rounded to {max(steps.values()):.3g} units in single precision, which "
            f"spoils the shape of {listed(steps)}; move the model to the origin before saving it"
        )
