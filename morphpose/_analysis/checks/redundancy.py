"""Morph targets that add nothing: they move no vertex, or they repeat another."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from morphpose._analysis.checks.findings import Finding
from morphpose._analysis.checks.patches import rounding_noise
from morphpose._animation.clip import key_times
from morphpose._base.arrays import F32, I32
from morphpose._geometry.deformation import joined
from morphpose._geometry.model import Model

Moves = tuple[I32, F32]  # distinct vertices (N,), and their deltas (N, 3)

SAME = 1e-3  # targets that differ by less than this share of their largest move are equal


def redundancy_findings(model: Model) -> Iterator[Finding]:
    """Meshes that share a target's name move together, so they are judged together."""
    names, groups = list(model.rig.morph_groups), list(model.rig.morph_groups.values())
    if not names:
        return
    singles = _visible_moves(model)
    moves = [_together([singles[morph] for morph in group]) for group in groups]
    dead = [morph for morph, (vertices, _) in enumerate(moves) if not vertices.size]
    originals = _originals(moves, len(model._deformer.base))
    mixes = set(model._asset.mixed_morphs)  # a mixture may well be of one target
    originals = {
        one: other for one, other in originals.items() if mixes.isdisjoint([names[one], names[other]])
    }
    # An animation that is stored as a target for each frame has both kinds wherever it rests.
    frames = _played(model) if dead or originals else set()

    def finding(code: str, morph: int, fault: str, advice: str) -> Finding:
        if frames.intersection(groups[morph]):
            return Finding(code, "info", f"{fault}, but a clip plays it", {"morph": names[morph]})
        return Finding(code, "error", f"{fault}; {advice}", {"morph": names[morph]})

    for morph in dead:
        advice = "remove it, or export it again with its changes applied"
        yield finding("dead-target", morph, "it moves no vertex", advice)
    for morph, original in sorted(originals.items()):
        advice = "remove one, or export the shape that was meant"
        yield finding("duplicate-target", morph, f"it is the same shape as {names[original]!r}", advice)


def _visible_moves(model: Model) -> list[Moves]:
    """Each morph's moves, without those that are only rounding or are of vertices in no triangle."""
    parts, targets = model._asset.parts, model._deformer.targets
    noise = np.repeat(
        [rounding_noise(part.positions) for part in parts], [len(part.positions) for part in parts]
    )
    uses = joined((np.bincount(part.faces.ravel(), minlength=len(part.positions)) for part in parts), np.intp)
    if uses.any():
        noise[uses == 0] = np.inf
    moves = []
    for first, last in pairwise(targets.starts):
        vertices, deltas = targets.vertices[first:last], targets.deltas[first:last]
        visible = ~(abs(deltas).max(axis=1) <= noise[vertices])  # written so that NaN counts as visible
        moves.append((vertices[visible], deltas[visible]))
    return moves


def _together(moves: list[Moves]) -> Moves:
    return joined((own[0] for own in moves), np.int32), joined((own[1] for own in moves), np.float32, 3)


def _originals(moves: list[Moves], vertex_count: int) -> dict[int, int]:
    """For each morph that repeats an earlier one, the first of its kind.

    Sorting by a random projection makes neighbours of equal targets, so each needs only one comparison.
    """
    direction = np.random.default_rng(0).normal(size=(vertex_count, 3))
    projections = {
        morph: np.vdot(direction[vertices], deltas)
        for morph, (vertices, deltas) in enumerate(moves)
        if vertices.size and np.isfinite(deltas).all()
    }
    groups: list[list[int]] = []
    for morph in sorted(projections, key=projections.__getitem__):
        if groups and _are_equal(moves[groups[-1][0]], moves[morph]):
            groups[-1].append(morph)
        else:
            groups.append([morph])
    return {morph: first for first, *others in map(sorted, groups) for morph in others}


def _are_equal(one: Moves, other: Moves) -> bool:
    vertices, places = np.unique(np.concatenate([one[0], other[0]]), return_inverse=True)
    difference = np.zeros((len(vertices), 3))
    difference[places[: len(one[0])]] = one[1]
    difference[places[len(one[0]) :]] -= other[1]
    return bool(abs(difference).max() <= SAME * abs(one[1]).max())


def _played(model: Model) -> set[int]:
    """The morphs that the model's own clips use."""
    used = np.zeros(len(model.rig.morph_names), bool)
    for clip in model.clips.values():
        times = key_times(clip)
        for batch in np.array_split(times, 1 + len(times) // 64):
            used |= clip(batch).morphs.any(axis=0)
    return set(np.flatnonzero(used).tolist())
