"""A web laid out as mp_gradient_morph takes it. A strut is a face with only one edge that counts."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.linalg import splu

from morphpose import _core
from morphpose._base.arrays import F32, F64, I32, rounded_up, starts_of
from morphpose._base.transforms import about_axis, rotation_matrix
from morphpose._geometry.deformation import joined
from morphpose._geometry.gradient.turns import Unwrapping, edges_of
from morphpose._geometry.gradient.web import Web
from morphpose._geometry.graphs import laplacian

LANES, PANEL = _core.GRADIENT_LANES, 4
SIDES = np.array([(0, 1), (0, 2), (1, 2)])  # the corners at the ends of each edge
# Cotangents make the fit that of the faces' gradients. But a sliver's are huge, and its turn is unreliable.
SOFTEST, STIFFEST = 0.01, 1


def _faces_and_struts(web: Web) -> I32:
    return np.vstack([web.faces, web.struts[:, [0, 1, 0]]])


def stiffness_of(web: Web) -> F64:
    """How much each edge counts; shape (F + S, 3)."""
    first, second = edges_of(web.points, web.faces).transpose(1, 0, 2)
    third, areas = second - first, np.linalg.norm(np.cross(first, second), axis=1, keepdims=True)
    dots = np.stack([second * third, -first * third, first * second], axis=1).sum(axis=2)
    cotangents = np.divide(dots, areas, out=np.ones_like(dots), where=areas > 0)
    return np.vstack([cotangents.clip(SOFTEST, STIFFEST), np.tile((1, 0, 0), (len(web.struts), 1))])


def factored(web: Web, stiffness: F64) -> tuple[I32, tuple[I32, I32, F32, F32]]:
    """The unknown of each point, and the Laplacian's factors."""
    free = int(web.is_free.sum())
    count = rounded_up(free + 1, PANEL)
    unknowns = np.where(web.is_free, np.cumsum(web.is_free) - 1, count).astype(np.int32)
    pairs, is_spare = unknowns[_faces_and_struts(web)[:, SIDES]].reshape(-1, 2), np.arange(count + 1) >= free
    system = laplacian(pairs, stiffness.ravel(), is_spare.astype(np.float64))[:count, :count]
    # With no pivoting, the LU factors of a symmetric matrix are L and D Lᵀ.
    factors = splu(system, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
    return np.append(factors.perm_c, [count]).astype(np.int32)[unknowns], _in_panels(
        csr_array(factors.L.T), factors.U.diagonal()
    )


def _in_panels(transposed: "csr_array[np.float64]", diagonal: F64) -> tuple[I32, I32, F32, F32]:
    """Neighbouring columns of L have nearly the same rows, so it is quicker to take several at once."""
    table = transposed.tobsr((PANEL, 1))
    table.sort_indices()
    rows, counts = table.indices.astype(np.int32), np.diff(table.indptr).astype(np.int32)
    panels: I32 = np.arange(len(counts), dtype=np.int32).repeat(counts)
    is_below = np.asarray(rows >= PANEL * (panels + 1))
    entries = table.data[..., 0]
    undoing = np.linalg.inv(entries[~is_below].reshape(-1, PANEL, PANEL))
    inverse = undoing.swapaxes(1, 2) @ (undoing / diagonal.reshape(-1, PANEL, 1))
    return (
        starts_of(counts - PANEL),
        rows[is_below],
        np.einsum("ei,eij->ej", entries[is_below], undoing[panels[is_below]]).astype(np.float32),
        inverse.reshape(-1, PANEL).astype(np.float32),
    )


def blend_table(web: Web, stiffness: F64, unknowns: I32) -> tuple[F32, I32, I32, I32, F32]:
    """The blocks, their corners, and where their entries start; and the entries' morphs and numbers."""
    faces, unwrapped = _faces_and_struts(web), Unwrapping(web)
    leaders: I32 = np.append(np.arange(len(web.faces), dtype=np.int32), web.strut_faces[:, 0])
    parts: I32 = np.append(web.face_parts, web.face_parts[web.strut_faces[:, 1]])
    edges, morph_count = edges_of(web.points, faces), int(web.morphs.max(initial=0)) + 1
    codes, entries = [], []
    for gesture, morphs in zip(web.gestures, web.morphs, strict=True):
        moves = web.moves(gesture)
        turns = unwrapped(moves)[leaders]
        moving = np.flatnonzero(moves[faces].any(axis=(1, 2)) | turns.any(axis=1))
        own, places = np.unique(moving // LANES * morph_count + morphs[parts[moving]], return_inverse=True)
        numbers = np.zeros((len(own), 5, 3, LANES), np.float32)
        numbers[places, :, :, moving % LANES] = _changes(
            edges[moving], edges_of(moves, faces[moving]), turns[moving]
        )
        codes.append(own)
        entries.append(numbers)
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


def _changes(edges: F64, growth: F64, turns: F64) -> F64:
    """The rows of an mp_gradient_entry; shape (F, 5, 3). Whatever a turn doesn't explain is a stretch."""
    stretches = (edges + growth) @ rotation_matrix(about_axis(turns, np.linalg.norm(turns, axis=1))) - edges
    return np.concatenate([turns[:, None], stretches, stretches - growth], axis=1)
