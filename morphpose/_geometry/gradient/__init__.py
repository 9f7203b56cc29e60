"""Gradient-domain morphing (Sumner, Zwicker, Gotsman and Popović, 2005; Xu, Zhang, Wang and Bao, 2005).

Each triangle's deformation gradient is split into a rotation and a stretch by polar decomposition. The two
are blended separately, and a Poisson solve fits the vertices to the blended edges. This package precomputes
all that doesn't depend on the weights. csrc/core/deform/gradient_morph.h blends and solves.
"""

import numpy as np

from morphpose._base.arrays import U8
from morphpose._base.tables import table
from morphpose._geometry.gradient.floating import with_pivots
from morphpose._geometry.gradient.solver_mesh import SolverMesh
from morphpose._geometry.gradient.tables import blend_table, edge_weights, factored_laplacian
from morphpose._geometry.rest_mesh import RestMesh


def gradient_table(mesh: RestMesh) -> U8:
    solver_mesh = with_pivots(SolverMesh.of(mesh))
    stiffness = edge_weights(solver_mesh)
    unknowns, (*factor, inverse_diagonal) = factored_laplacian(solver_mesh, stiffness)
    columns = np.pad(mesh.to_local.swapaxes(1, 2), ((0, 0), (0, 0), (0, 1))).astype(np.float32)
    blocks = blend_table(solver_mesh, stiffness, unknowns)
    return table(
        "gradient",
        len(mesh.shapes),
        inverse_diagonal,
        *factor,
        *blocks,
        unknowns[solver_mesh.labels],
        columns,
    )
