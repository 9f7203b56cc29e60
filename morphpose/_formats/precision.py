"""Noticing a mesh that is so far from the origin that float32 spoils its shape, as map coordinates do."""

from collections.abc import Iterator

import numpy as np

from morphpose._base.arrays import F64
from morphpose._base.names import listed
from morphpose._geometry.asset import Asset
from morphpose._geometry.deformation import world_matrices
from morphpose._geometry.parts import Part

NEAR = 1024  # units; rounding is under 0.0001 there, and a mesh with no size must be meant
FEWEST_STEPS = 100  # of float32 along a typical triangle; with fewer, it is visibly bent
MOST_FACES = 32  # that are looked at in each part; a file may have thousands of parts


def too_far_out(asset: Asset, stored_single: bool) -> Iterator[str]:
    """Yield one warning, if any part is. `stored_single`: the file had no more precision than is kept."""
    world = world_matrices(asset.rest)
    steps = {
        part.name: step
        for part in asset.parts
        if (step := _harmful_step(part, world[part.node], stored_single))
    }
    if steps:
        yield (
            f"coordinates are rounded to {max(steps.values()):.3g} units in single precision, which "
            f"spoils the shape of {listed(steps)}; move the model to the origin before saving it"
        )


def _harmful_step(part: Part, matrix: F64, stored_single: bool) -> float:
    """The spacing of float32 where the part is, if that is coarse for its triangles; or else 0."""
    corners = part.positions.take(part.faces[:: 1 + len(part.faces) // MOST_FACES], axis=0)
    with np.errstate(all="ignore"):
        placed = corners if part.skin else corners @ matrix[:3, :3].T + matrix[:3, 3]
        farthest = np.abs(placed).max(initial=0)
        if not NEAR < farthest < np.finfo(np.float32).max:
            return 0.0
        if stored_single and (placed == placed.astype(np.float32)).all():
            return 0.0
        step = float(np.spacing(np.float32(farthest)))
        small = np.ptp(placed, axis=1).max(axis=1) < FEWEST_STEPS * step
        return step if 2 * np.count_nonzero(small) > len(small) else 0.0
