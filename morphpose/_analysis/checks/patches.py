"""Patches: the triangles of a part that one morph target moves."""

from collections.abc import Iterator

import numpy as np

from morphpose._base.arrays import F32, F64, I32, distinct, gather_rows, starts_of
from morphpose._base.immutable import immutable
from morphpose._geometry.parts import Part


@immutable
class Patch:
    """The triangles that one target moves, as a mesh with renumbered vertices. All positions are finite."""

    vertices: I32  # (N,) each vertex's index in the part
    triangles: I32  # (T,) each triangle's index in the part
    faces: I32  # (T, 3) indices into `before` and `after`
    before: F64  # (N, 3) positions in the base
    after: F64  # (N, 3) positions in the target
    noise: float  # distances up to this are rounding error


class Incidence:
    """An inverted index of a table of vertex indices, such as the faces, from each vertex to its rows."""

    def __init__(self, table: I32, count: int) -> None:
        self._rows = (np.argsort(table.ravel(), kind="stable") // table.shape[1]).astype(np.int32)
        self._starts = starts_of(np.bincount(table.ravel(), minlength=count))

    def rows_with(self, indices: I32) -> I32:
        rows: I32 = self._rows[gather_rows(self._starts, indices)[1]]
        return distinct(rows)


def lengths(vectors: F64) -> F64:
    result: F64 = np.sqrt(np.einsum("...i,...i", vectors, vectors))
    return result


def rounding_noise(positions: F32 | F64) -> float:
    """How far apart two copies of one of these points may be after float32 arithmetic."""
    return 1e-6 * float(np.abs(positions[np.isfinite(positions)]).max(initial=0))


def patches(part: Part) -> Iterator[tuple[int, Patch]]:
    """Yield each morph that moves some of the part's triangles, with its patch."""
    incidence = Incidence(part.faces, len(part.positions))
    patch_indices = np.zeros(len(part.positions), np.int32)
    offsets = np.zeros((len(part.positions), 3))
    for morph, shape in part.shapes.items():
        triangles = incidence.rows_with(shape.vertices)
        faces = part.faces[triangles]
        vertices = distinct(faces)
        patch_indices[vertices] = np.arange(len(vertices))
        offsets[vertices] = 0
        offsets[shape.vertices] = shape.deltas
        before, deltas = part.positions[vertices].astype(np.float64), offsets[vertices]
        if triangles.size and np.isfinite(before).all() and np.isfinite(deltas).all():
            yield (
                morph,
                Patch(
                    vertices, triangles, patch_indices[faces], before, before + deltas, rounding_noise(before)
                ),
            )
