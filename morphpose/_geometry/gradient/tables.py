"""The tables that csrc/core/deform/gradient_morph.h takes, built from a `SolverMesh`.

A link is stored as a degenerate face, in which only the first edge has any weight.
"""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.linalg import splu

from morphpose import _core
from morphpose._base.arrays import F32, F64, I32, rounded_up, starts_of
from morphpose._base.transforms import about_axis, rotation_matrix
from morphpose._geometry.deformation import joined
from morphpose._geometry.gradient.rotations import RotationUnwrapper, edges_of
from morphpose._geometry.gradient.solver_mesh import SolverMesh
from morphpose._geometry.graphs import laplacian

LANES, PANEL = _core.GRADIENT_LANES, 4
SIDES = np.array([(0, 1), (0, 2), (1, 2)])  # the corners at the ends of each edge
# Cotangent weights make the least-squares fit of edges equal to that of deformation gradients. They are
# clamped, because a sliver's are huge and its rotation is unreliable.
MIN_WEIGHT, MAX_WEIGHT = 0.01, 1


def _faces_and_links(mesh: SolverMesh) -> I32:
    return np.vstack([mesh.faces, mesh.links[:, [0, 1, 0]]])


def edge_weights(mesh: SolverMesh) -> F64:
    """The clamped cotangent weight of each edge of each face and link; shape (F + S, 3)."""
    first, second = edges_of(mesh.points, mesh.faces).transpose(1, 0, 2)
    third, areas = second - first, np.linalg.norm(np.cross(first, second), axis=1, keepdims=True)
    dots = np.stack([second * third, -first * third, first * second], axis=1).sum(axis=2)
    cotangents = np.divide(dots, areas, out=np.ones_like(dots), where=areas > 0)
    return np.vstack([cotangents.clip(MIN_WEIGHT, MAX_WEIGHT), np.tile((1, 0, 0), (len(mesh.links), 1))])


def factored_laplacian(mesh: SolverMesh, stiffness: F64) -> tuple[I32, tuple[I32, I32, F32, F32]]:
    """The index of each point's unknown, and the sparse LDLᵀ factorisation of the Laplacian.

    The unknowns are padded to whole panels. Every fixed point has the index after the last unknown.
    """
    free = int(mesh.is_free.sum())
    count = rounded_up(free + 1, PANEL)
    unknowns = np.where(mesh.is_free, np.cumsum(mesh.is_free) - 1, count).astype(np.int32)
    pairs, is_padding = (
        unknowns[_faces_and_links(mesh)[:, SIDES]].reshape(-1, 2),
        np.arange(count + 1) >= free,
    )
    system = laplacian(pairs, stiffness.ravel(), is_padding.astype(np.float64))[:count, :count]
    # With no pivoting, the LU factors of a symmetric matrix are L and D Lᵀ.
    factors = splu(system, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
    return np.append(factors.perm_c, [count]).astype(np.int32)[unknowns], _in_panels(
        csr_array(factors.L.T), factors.U.diagonal()
    )


def _in_panels(transposed: "csr_array[np.float64]", diagonal: F64) -> tuple[I32, I32, F32, F32]:
    """Store L in supernodal panels of PANEL columns, since adjacent columns have nearly the same rows."""
    table = transposed.tobsr((PANEL, 1))
    table.sort_indices()
    rows, counts = table.indices.astype(np.int32), np.diff(table.indptr).astype(np.int32)
    panels: I32 = np.arange(len(counts), dtype=np.int32).repeat(counts)
    is_below = np.asarray(rows >= PANEL * (panels + 1))
    entries = table.data[..., 0]
    block_inverses = np.linalg.inv(entries[~is_below].reshape(-1, PANEL, PANEL))
    inverse = block_inverses.swapaxes(1, 2) @ (block_inverses / diagonal.reshape(-1, PANEL, 1))
    return (
        starts_of(counts - PANEL),
        rows[is_below],
        np.einsum("ei,eij->ej", entries[is_below], block_inverses[panels[is_below]]).astype(np.float32),
        inverse.reshape(-1, PANEL).astype(np.float32),
    )


def blend_table(mesh: SolverMesh, stiffness: F64, unknowns: I32) -> tuple[F32, I32, I32, I32, F32]:
    """The blocks of faces, their corners and the starts of their entries; and each entry's morph and data.

    A block holds LANES faces at rest. An entry holds the effect of one morph on one block.
    """
    faces, unwrap = _faces_and_links(mesh), RotationUnwrapper(mesh)
    rotation_faces: I32 = np.append(np.arange(len(mesh.faces), dtype=np.int32), mesh.link_faces[:, 0])
    parts: I32 = np.append(mesh.face_parts, mesh.face_parts[mesh.link_faces[:, 1]])
    edges, morph_count = edges_of(mesh.points, faces), int(mesh.morphs.max(initial=0)) + 1
    codes, entries = [], []
    for target, morphs in zip(mesh.targets, mesh.morphs, strict=True):
        deltas = mesh.deltas(target)
        rotations = unwrap(deltas)[rotation_faces]
        moving = np.flatnonzero(deltas[faces].any(axis=(1, 2)) | rotations.any(axis=1))
        entry_codes, entry_indices = np.unique(
            moving // LANES * morph_count + morphs[parts[moving]], return_inverse=True
        )
        data = np.zeros((len(entry_codes), 5, 3, LANES), np.float32)
        data[entry_indices, :, :, moving % LANES] = _changes(
            edges[moving], edges_of(deltas, faces[moving]), rotations[moving]
        )
        codes.append(entry_codes)
        entries.append(data)
    order = np.argsort(keys := joined(codes, np.int64))
    blocks, morphs = np.divmod(keys[order], morph_count)
    padding = (0, rounded_up(len(faces), LANES) - len(faces))
    rest = np.pad(np.hstack([edges.reshape(-1, 6), stiffness]), (padding, (0, 0))).reshape(-1, LANES, 3, 3)
    return (
        np.ascontiguousarray(rest.transpose(0, 2, 3, 1), np.float32),
        np.pad(unknowns[faces], (padding, (0, 0))).reshape(-1, LANES, 3),
        starts_of(np.bincount(blocks, minlength=len(rest))),
        morphs.astype(np.int32),
        joined(entries, np.float32, 5, 3, LANES)[order],
    )


def _changes(edges: F64, edge_deltas: F64, rotations: F64) -> F64:
    """Each face's rows of an mp_gradient_entry; shape (F, 5, 3).

    They are its rotation vector, the stretch of its two edges (their change with the rotation undone), and
    that stretch minus their linear change.
    """
    stretches = (edges + edge_deltas) @ rotation_matrix(
        about_axis(rotations, np.linalg.norm(rotations, axis=1))
    ) - edges
    return np.concatenate([rotations[:, None], stretches, stretches - edge_deltas], axis=1)
