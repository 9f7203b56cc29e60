"""The checks for morph targets that add nothing, because they move no vertex or repeat another target."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from morphpose._analysis.checks.findings import Finding
from morphpose._analysis.checks.patches import rounding_noise
from morphpose._base.arrays import F32, I32
from morphpose._geometry.deformation import joined
from morphpose._model.model import Model

Deltas = tuple[I32, F32]  # distinct vertices (N,), and their deltas (N, 3)

DUPLICATE_TOLERANCE = 1e-3  # a fraction of a target's largest delta


def redundancy_findings(model: Model) -> Iterator[Finding]:
    """Morphs of one name on several meshes move together, so each such group is judged as one morph."""
    names, groups = list(model.rig.morph_groups), list(model.rig.morph_groups.values())
    if not names:
        return
    singles = _visible_deltas(model)
    morph_deltas = [_concatenated([singles[morph] for morph in group]) for group in groups]
    dead = [morph for morph, (vertices, _) in enumerate(morph_deltas) if not vertices.size]
    originals = _originals(morph_deltas, len(model._deformer.base))
    mixes = set(model._asset.mixed_morphs)  # a target that mixes others may rightly equal one of them
    originals = {
        one: other for one, other in originals.items() if mixes.isdisjoint([names[one], names[other]])
    }
    # An animation stored as one target per frame has dead and duplicate targets wherever it pauses.
    played = _played(model) if dead or originals else set()

    def finding(code: str, morph: int, fault: str, advice: str) -> Finding:
        if played.intersection(groups[morph]):
            return Finding(code, "info", f"{fault}, but a clip plays it", {"morph": names[morph]})
        return Finding(code, "warning", f"{fault}; {advice}", {"morph": names[morph]})

    for morph in dead:
        advice = "remove it, or export it again with its changes applied"
        yield finding("dead-target", morph, "it moves no vertex", advice)
    for morph, original in sorted(originals.items()):
        advice = "remove one, or export the shape that was meant"
        yield finding("duplicate-target", morph, f"it is the same shape as {names[original]!r}", advice)


def _visible_deltas(model: Model) -> list[Deltas]:
    """Each morph's deltas, without those that are rounding error or whose vertices are in no triangle."""
    parts, targets = model._asset.parts, model._deformer.targets
    noise = np.repeat(
        [rounding_noise(part.positions) for part in parts], [len(part.positions) for part in parts]
    )
    uses = joined((np.bincount(part.faces.ravel(), minlength=len(part.positions)) for part in parts), np.intp)
    if uses.any():
        noise[uses == 0] = np.inf
    morph_deltas = []
    for first, last in pairwise(targets.starts):
        vertices, deltas = targets.vertices[first:last], targets.deltas[first:last]
        visible = ~(abs(deltas).max(axis=1) <= noise[vertices])  # written so that NaN counts as visible
        morph_deltas.append((vertices[visible], deltas[visible]))
    return morph_deltas


def _concatenated(morph_deltas: list[Deltas]) -> Deltas:
    return joined((pair[0] for pair in morph_deltas), np.int32), joined(
        (pair[1] for pair in morph_deltas), np.float32, 3
    )


def _originals(morph_deltas: list[Deltas], vertex_count: int) -> dict[int, int]:
    """Map each morph that duplicates an earlier one to the first with that shape.

    Sorting by a random projection puts equal targets next to each other, so each needs only one comparison.
    """
    direction = np.random.default_rng(0).normal(size=(vertex_count, 3))
    projections = {
        morph: np.vdot(direction[vertices], deltas)
        for morph, (vertices, deltas) in enumerate(morph_deltas)
        if vertices.size and np.isfinite(deltas).all()
    }
    groups: list[list[int]] = []
    for morph in sorted(projections, key=projections.__getitem__):
        if groups and _are_equal(morph_deltas[groups[-1][0]], morph_deltas[morph]):
            groups[-1].append(morph)
        else:
            groups.append([morph])
    return {morph: first for first, *others in map(sorted, groups) for morph in others}


def _are_equal(one: Deltas, other: Deltas) -> bool:
    vertices, inverse = np.unique(np.concatenate([one[0], other[0]]), return_inverse=True)
    difference = np.zeros((len(vertices), 3))
    difference[inverse[: len(one[0])]] = one[1]
    difference[inverse[len(one[0]) :]] -= other[1]
    return bool(abs(difference).max() <= DUPLICATE_TOLERANCE * abs(one[1]).max())


def _played(model: Model) -> set[int]:
    """The morphs that the model's own clips use."""
    used = np.zeros(len(model.rig.morph_names), bool)
    for clip in model.clips.values():
        times = clip._span.key_times
        for batch in np.array_split(times, 1 + len(times) // 64):
            used |= clip(batch).morphs.any(axis=0)
    return set(np.flatnonzero(used).tolist())
