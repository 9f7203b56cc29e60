"""Gradient morphing (Sumner, Zwicker, Gotsman and Popović, 2005; Xu, Zhang, Wang and Bao, 2005).

Each triangle's turn and stretch are blended apart, and the vertices are fitted to the blended edges. All that
doesn't depend on the weights is done here, once. csrc/core/deform/gradient_morph.h does the rest.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from morphpose import _core
from morphpose._base.arrays import F32, F64
from morphpose._geometry.gradient.loose import tied
from morphpose._geometry.gradient.tables import blend_table, factored, stiffness_of
from morphpose._geometry.gradient.web import Web
from morphpose._geometry.rest_mesh import RestMesh


def gradient_offsets(mesh: RestMesh) -> Callable[[F64], F32]:
    web = tied(Web.of(mesh))
    stiffness = stiffness_of(web)
    unknowns, factor = factored(web, stiffness)
    columns = np.pad(mesh.to_local.swapaxes(1, 2), ((0, 0), (0, 0), (0, 1))).astype(np.float32)
    table = blend_table(web, stiffness, unknowns)
    return partial(
        _core.gradient_offsets,
        _core.new_gradient_morph(len(mesh.shapes), table, factor, unknowns[web.labels], columns),
    )
