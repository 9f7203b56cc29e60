"""Noticing a mesh that is so far from the origin that float32 spoils its shape, as map coordinates do."""

from collections.abc import Iterator

import numpy as np

from morphpose import _core
from morphpose._base.messages import listed
from morphpose._geometry.asset import Asset
from morphpose._geometry.deformation import world_matrices

WORLD = np.eye(4)


def too_far_out(asset: Asset, stored_single: bool) -> Iterator[str]:
    """Yield one warning, if any part is. `stored_single`: the file had no more precision than is kept."""
    world = world_matrices(asset.rest)
    matrices = (WORLD if part.skin else world[part.node] for part in asset.parts)
    steps = {
        part.name: step
        for part, matrix in zip(asset.parts, matrices, strict=True)
        if (step := _core.harmful_step(part.positions, part.faces, matrix, stored_single))
    }
    if steps:
        yield (
            f"coordinates are rounded to {max(steps.values()):.3g} units in single precision, which "
            f"spoils the shape of {listed(steps)}; move the model to the origin before saving it"
        )
