"""Morph targets from separate files: reshaped copies of a model, matched vertex for vertex."""

from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np

from morphpose._base.arrays import F32, I32
from morphpose._base.errors import FormatError, located
from morphpose._base.messages import listed
from morphpose._formats.mismatch import faces_differ, in_axes_and_units_of
from morphpose._geometry.asset import Asset
from morphpose._model.model import Model
from morphpose.edit._targets import AddTargets


def with_targets(
    base: Asset, targets: Iterable[tuple[str, Path, Asset]], warn: Callable[[str], None]
) -> Asset:
    """Add a morph to `base` for each target. At weight 1 it gives the target's rest positions."""
    model = Model(base)
    points = model.vertices()

    def shape_of(name: str, path: Path, target: Asset) -> F32:
        if name in model.rig.morph_names:
            raise ValueError(f"the model already has a morph named {name!r}; give {path.name} another name")
        with located(path):
            order = _matching_vertices(base, target, name)
        other = Model(target)
        shape = in_axes_and_units_of(base, points, target, other.vertices()[order])
        faces = _inverse_permutation(order)[other.faces]
        if faces.size and faces_differ(model.faces, points, faces, shape):
            warn(f"target {name!r} has different faces from the base, so its vertices may not correspond")
        return shape

    shapes = ((name, shape_of(name, path, target)) for name, path, target in targets)
    return AddTargets.from_world_shapes(model, shapes).applied(base)


def _matching_vertices(base: Asset, target: Asset, name: str) -> I32:
    """The index in the target of each of the base's vertices.

    Parts are paired by name if both assets have the same part names, and otherwise vertices are paired in
    order.
    """
    starts, other_starts = base.first_vertices, target.first_vertices
    index_by_name = {part.name: index for index, part in enumerate(target.parts)}
    same_names = index_by_name.keys() == {part.name for part in base.parts}
    if same_names and len(index_by_name) == len(base.parts) == len(target.parts):
        target_parts = [index_by_name[part.name] for part in base.parts]
    elif starts[-1] == other_starts[-1]:
        return np.arange(starts[-1], dtype=np.int32)
    elif len(base.parts) == len(target.parts):
        target_parts = list(range(len(base.parts)))
    else:
        raise FormatError(
            f"target {name!r} has {other_starts[-1]} vertices, but the base has {starts[-1]}; "
            f"the target's parts are {_describe_sizes(target)}, and the base's are {_describe_sizes(base)}"
        )
    for part, target_part in zip(base.parts, target_parts, strict=True):
        if len(part.positions) != (count := len(target.parts[target_part].positions)):
            totals = f" ({other_starts[-1]} and {starts[-1]} in all)" if len(target_parts) > 1 else ""
            raise FormatError(
                f"target {name!r} has {count} vertices in part {part.name!r}, "
                f"but the base has {len(part.positions)}{totals}"
            )
    shifts = other_starts[target_parts] - starts[:-1]
    return np.repeat(shifts, np.diff(starts)) + np.arange(starts[-1], dtype=np.int32)


def _describe_sizes(asset: Asset) -> str:
    return listed([f"{part.name} ({len(part.positions)})" for part in asset.parts], 6)


def _inverse_permutation(order: I32) -> I32:
    inverse = np.empty_like(order)
    inverse[order] = np.arange(len(order))
    return inverse
