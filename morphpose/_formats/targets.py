"""Morph targets from separate files: reshaped copies of a model, matched vertex for vertex."""

from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np

from morphpose._base.arrays import F32, I32
from morphpose._base.errors import FormatError, located
from morphpose._base.messages import listed
from morphpose._formats.mismatch import axes_or_units_differ, faces_differ
from morphpose._geometry.asset import Asset
from morphpose._geometry.model import Model
from morphpose.edit._targets import AddTargets


def with_targets(
    base: Asset, targets: Iterable[tuple[str, Path, Asset]], warn: Callable[[str], None]
) -> Asset:
    """`base` with a morph for each name, which at 1 puts every vertex where it rests in the target."""
    model = Model(base)
    points = model.vertices()

    def shape_of(name: str, path: Path, target: Asset) -> F32:
        if name in model.rig.morph_names:
            raise ValueError(f"the model already has a morph named {name!r}; give {path.name} another name")
        with located(path):
            order = _matching_vertices(base, target, name)
        other = Model(target)
        shape: F32 = other.vertices()[order]
        if other.faces.size and faces_differ(model.faces, points, _inverse(order)[other.faces], shape):
            warn(f"target {name!r} has different faces from the base, so its vertices may not correspond")
        if axes_or_units_differ(base, points, target, shape):
            warn(f"target {name!r} has {_axes(target)}, but the base has {_axes(base)}; export them alike")
        return shape

    shapes = ((name, shape_of(name, path, target)) for name, path, target in targets)
    return AddTargets.from_world_shapes(model, shapes).applied(base)


def _matching_vertices(base: Asset, target: Asset, name: str) -> I32:
    """For each of the base's vertices, the target's: by the parts' names if they agree, or else in order."""
    ours, theirs = base.first_vertices, target.first_vertices
    places = {part.name: index for index, part in enumerate(target.parts)}
    named_alike = len(places) == len(base.parts) and places.keys() == {part.name for part in base.parts}
    if named_alike and len(places) == len(target.parts):
        partners = [places[part.name] for part in base.parts]
    elif ours[-1] == theirs[-1]:
        return np.arange(ours[-1], dtype=np.int32)
    elif len(base.parts) == len(target.parts):
        partners = list(range(len(base.parts)))
    else:
        raise FormatError(
            f"target {name!r} has {theirs[-1]} vertices, but the base has {ours[-1]}; the target's parts are "
            f"{_sizes(target)}, and the base's are {_sizes(base)}"
        )
    for part, partner in zip(base.parts, partners, strict=True):
        if len(part.positions) != (count := len(target.parts[partner].positions)):
            totals = f" ({theirs[-1]} and {ours[-1]} in all)" if len(partners) > 1 else ""
            raise FormatError(
                f"target {name!r} has {count} vertices in part {part.name!r}, "
                f"but the base has {len(part.positions)}{totals}"
            )
    return np.repeat(theirs[partners] - ours[:-1], np.diff(ours)) + np.arange(ours[-1], dtype=np.int32)


def _sizes(asset: Asset) -> str:
    return listed([f"{part.name} ({len(part.positions)})" for part in asset.parts], 6)


def _axes(asset: Asset) -> str:
    return f"{asset.up} up and units of {asset.meters_per_unit:g} m"


def _inverse(order: I32) -> I32:
    inverse = np.empty_like(order)
    inverse[order] = np.arange(len(order))
    return inverse
