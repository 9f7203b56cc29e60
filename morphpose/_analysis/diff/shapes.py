"""Changes to the rest shape of each part, and to each target."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csc_array, csr_array

from morphpose._analysis.diff.changes import SHARE_TOLERANCES, Change, Heat
from morphpose._analysis.diff.pairing import Indices, Pairing
from morphpose._analysis.diff.version import Version
from morphpose._animation.pose import Pose
from morphpose._base.arrays import F64
from morphpose._base.messages import counted

# A target that moves little, as on the face of a whole figure, has changed if it differs by this many
# tolerances of its own largest move. That limit is never below this share of the usual one.
TARGET_TOLERANCES, FINEST_LIMIT = 50, 0.1


def part_changes(pairing: Pairing) -> Iterator[Change]:
    old, new, forward, backward = pairing.old, pairing.new, pairing.forward, pairing.backward
    old_parts, new_parts = _drawn_parts(old), _drawn_parts(new)
    # A conversion may split, join and rename parts, so a part is gone or new only if its vertices are.
    moved: dict[str, list[tuple[Indices, F64]]] = {}
    for name, rows in old_parts.items():
        if name not in new_parts and forward.is_same[rows].mean() < 0.5:
            message = f"it is gone or hidden, with its {counted(len(rows), 'vertex', 'vertices')}"
            yield Change("removed-part", message, {"part": name}, heat=Heat("removed", old.drawn[rows]))
        else:
            moved[name] = [(old.drawn[rows].astype(np.intp), forward.distances[rows])]
    for name, rows in new_parts.items():
        if name not in old_parts and backward.is_same[rows].mean() < 0.5:
            message = f"it is new, with {counted(len(rows), 'vertex', 'vertices')}"
            heat = Heat("added", new.drawn[rows], is_on_new=True)
            yield Change("added-part", message, {"part": name}, "info", heat=heat)
        elif (rows := rows[~backward.is_same[rows]]).size:
            nearest = backward.vertices[rows]
            owner = name if name in old_parts else old.model.parts[old.vertex_parts[nearest[0]]]
            moved.setdefault(owner, []).append((nearest, backward.distances[rows]))
    for name, pieces in moved.items():
        vertices, distances = map(np.concatenate, zip(*pieces, strict=True))
        if (is_far := distances > pairing.limit).any():
            count = counted(len(np.unique(vertices[is_far])), "vertex", "vertices")
            message = f"at rest it differs by up to {pairing.length_text(distances.max())}, at {count}"
            heat = Heat("distance (m)", vertices[is_far], distances[is_far])
            yield Change("rest-shape", message, {"part": name}, heat=heat)


def _drawn_parts(version: Version) -> dict[str, Indices]:
    """For each part that is drawn, its rows in `version.drawn`."""
    starts = np.searchsorted(version.drawn, version.model._asset.first_vertices)
    spans = zip(version.model.parts, starts, starts[1:], strict=False)
    return {name: np.arange(start, end) for name, start, end in spans if start < end}


class TargetShapes:
    """The targets of both versions, on the vertices that both have."""

    def __init__(self, pairing: Pairing) -> None:
        self._pairing, self._columns = pairing, pairing.targets
        old, new = (
            deltas[vertices] for deltas, vertices in zip(pairing.deltas, pairing.vertices, strict=True)
        )
        self._old, self._new = old.tocsc(), new.tocsc()
        self.errors, self.largest_moves = _largest_moves(new - old), _largest_moves(old)
        own_limits = TARGET_TOLERANCES * pairing.tolerance * self.largest_moves
        self.limits = own_limits.clip(FINEST_LIMIT * pairing.limit, pairing.limit)
        # A few random sums of each target's deltas, by which an equal target is found without comparing all.
        random = np.random.default_rng(0).normal(size=(old.shape[0], 4))
        self._old_sums, self._new_sums = (np.asarray(each.T @ random).reshape(-1, 12) for each in (old, new))

    def origin(self, new_name: str, old_names: list[str]) -> str | None:
        """The old target among these that had the shape of a new one, if any."""
        if not old_names:
            return None
        new, columns = self._columns[new_name], [self._columns[name] for name in old_names]
        best = int(np.linalg.norm(self._old_sums[columns] - self._new_sums[new], axis=1).argmin())
        old = columns[best]
        error = _largest_moves(self._new[:, 3 * new : 3 * new + 3] - self._old[:, 3 * old : 3 * old + 3])[0]
        return old_names[best] if error <= self.limits[old] < self.largest_moves[old] else None


def _largest_moves(deltas: csr_array[np.float64] | csc_array[np.float64]) -> F64:
    """The length of each target's longest delta, from a matrix (V, 3T)."""
    entries, count = deltas.tocoo(), deltas.shape[1] // 3
    squares = csr_array((entries.data**2, (entries.row, entries.col // 3)), (deltas.shape[0], count))
    largest = np.zeros(count)
    np.maximum.at(largest, squares.indices, squares.data)
    return np.sqrt(largest)


def target_changes(pairing: Pairing, shapes: TargetShapes) -> Iterator[Change]:
    old, new = pairing.old, pairing.new
    old_names, new_names = dict.fromkeys(old.target_names), dict.fromkeys(new.target_names)
    removed, renamed = [name for name in old_names if name not in new_names], {}
    for name in (name for name in new_names if name not in old_names):
        if (origin := shapes.origin(name, [each for each in removed if each not in renamed])) is None:
            yield Change("added-morph", "it is new", {"morph": name}, "info", (None, _showing(new, name)))
        else:
            renamed[origin] = name
    for name in old_names:
        column, where = pairing.targets[name], {"morph": name}
        if name in renamed:
            poses = _showing(old, name), _showing(new, renamed[name])
            heat = Heat("moved by the morph", pairing.deltas[0][:, 3 * column : 3 * column + 3].tocoo().row)
            yield Change("renamed-morph", f"it is now named {renamed[name]!r}", where, poses=poses, heat=heat)
        elif name not in new_names:
            message = (
                f"it is gone; it moved vertices by up to {pairing.length_text(shapes.largest_moves[column])}"
            )
            yield Change("removed-morph", message, where, poses=(_showing(old, name), None))
        elif shapes.errors[column] > shapes.limits[column]:
            origin = shapes.origin(name, list(old_names))
            message = f"its shape differs by up to {pairing.length_text(shapes.errors[column])}"
            message += "" if origin is None else f", and is now the one that {origin!r} had"
            yield Change("target-shape", message, where, poses=(_showing(old, name), _showing(new, name)))
    yield from _default_weight_changes(pairing)


def _default_weight_changes(pairing: Pairing) -> Iterator[Change]:
    old, new = pairing.old.model, pairing.new.model
    for name, members in old.rig.morph_groups.items():
        if name in new.rig.morph_groups:
            before, after = old.rest.morphs[list(members)], new.rest.morphs[list(new.rig.morph_groups[name])]
            for one, other in ((before.max(), after.max()), (before.min(), after.min())):
                if abs(one - other) > SHARE_TOLERANCES * pairing.tolerance:
                    yield Change(
                        "default-weight",
                        f"its weight at rest was {one:.3g}, and is now {other:.3g}",
                        {"morph": name},
                    )
                    break


def _showing(version: Version, name: str) -> Pose:
    """A pose in which a target shows: a morph at 1, or an in-between at its stop."""
    model = version.model
    for between in model._asset.in_betweens:
        if between.name == name:
            return model.rest.morph({between.morph: between.stops[between.stop]})
    return model.rest.morph({name: 1}) if name in model.rig.morph_groups else model.rest
