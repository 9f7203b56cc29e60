"""Conversions that several formats need."""

import numpy as np

from morphpose import _core
from morphpose._base.arrays import F32, I32, starts_of
from morphpose._base.errors import check_limit
from morphpose._geometry.model import Model, surface_of
from morphpose._geometry.parts import Skin


def influence_columns(skin: Skin, multiple: int = 1) -> tuple[I32, F32]:
    """A skin as two tables (V, I): each vertex's bones, heaviest first, and their weights.

    A bone that a vertex lists twice is merged. Rows are padded with 0, to a width that is a `multiple`.
    """
    count, bone_count = len(skin.starts) - 1, max(len(skin.nodes), 1)
    pairs, places = np.unique(skin.vertices.astype(np.int64) * bone_count + skin.bones, return_inverse=True)
    pair_vertices, pair_bones = np.divmod(pairs, bone_count)
    sums = np.bincount(places, skin.weights).astype(np.float32)
    order = np.lexsort((-sums, pair_vertices))
    order = order[sums[order] != 0]
    rows = pair_vertices[order]
    columns = np.arange(len(rows)) - starts_of(np.bincount(rows, minlength=count))[rows]
    width = multiple * (int(columns.max(initial=0)) // multiple + 1)
    check_limit(8 * count * width, _core.MAX_FILE_BYTES, "bytes of skin weights")
    bones, weights = np.zeros((count, width), np.int32), np.zeros((count, width), np.float32)
    bones[rows, columns], weights[rows, columns] = pair_bones[order], sums[order]
    return bones, weights


def outward_triangles(model: Model) -> I32:
    """The model's faces as indices of split vertices, with their corners in the order of `model.faces`."""
    triangles = surface_of(model).triangles
    mirrored = (surface_of(model).sources[triangles] != model.faces).any(axis=1, keepdims=True)
    return np.where(mirrored, triangles[:, [0, 2, 1]], triangles)
