"""The convex hull of a pad's keys, in which schemes are sampled."""

import numpy as np
from scipy.spatial import Delaunay
from scipy.spatial.distance import pdist

from morphpose._base.arrays import F64

RANK_TOLERANCE = 1e-6  # a singular value below this fraction of the largest counts as zero
MAX_TRIANGULATED_DIMENSIONS = 4  # beyond this a triangulation has too many cells


class Hull:
    """The convex hull of `sites` (K, D), in as many dimensions as they span. Their order doesn't matter."""

    def __init__(self, sites: F64) -> None:
        self._sites = sites[np.lexsort(sites.T)]
        self.diameter = float(pdist(sites).max(initial=0)) or 1.0
        axes, extents, _ = np.linalg.svd(self._sites - self._sites.mean(axis=0), full_matrices=False)
        self.rank = min(int((extents > RANK_TOLERANCE * extents[0]).sum()), len(sites) - 1)
        self._coordinates = axes[:, : self.rank]

    def sample(self, count: int, rng: np.random.Generator) -> F64:
        """Random points inside; shape (count, D). In up to four dimensions they are uniform."""
        coordinates, corners = self._coordinates, self.rank + 1
        if self.rank == 1:
            cells = np.tile([coordinates.argmin(), coordinates.argmax()], (count, 1))
        elif self.rank > MAX_TRIANGULATED_DIMENSIONS or len(coordinates) == corners:
            cells = np.array([rng.choice(len(coordinates), corners, replace=False) for _ in range(count)])
        else:
            simplices = Delaunay(coordinates, qhull_options="QJ").simplices
            volumes = abs(np.linalg.det(coordinates[simplices[:, 1:]] - coordinates[simplices[:, :1]]))
            cells = rng.choice(simplices, count, p=volumes / volumes.sum())
        points: F64 = np.einsum("nc,ncd->nd", rng.dirichlet(np.ones(corners), count), self._sites[cells])
        return points
