"""Applying a saved model's edits to another model, which may have some of them already.

It may have them because the user repeated them, or because it was exported from the edited model.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from morphpose._animation.kinematics import world_matrices
from morphpose._base.arrays import F64, extent_of
from morphpose._base.errors import warn
from morphpose._geometry.asset import Asset, Edit, ReplaceSettings
from morphpose._geometry.camera import Point
from morphpose._model.model import Model
from morphpose.edit._correctives import AddCorrective
from morphpose.edit._joints import EditJoints
from morphpose.edit._parts import RemoveParts, SetMaterial
from morphpose.edit._targets import AddTargets

TOLERANCE = 1e-5  # as a fraction of the model's size; a GLB stores positions in single precision


def with_missing_edits(model: Model, edits: Sequence[Edit]) -> Model:
    """Apply the edits that the model lacks.

    A joint edit that doesn't fit raises, because poses would be wrong without it. Any other only warns.
    """
    given = model._asset
    is_up_to_date = has_joints(model, [edit for edit in edits if isinstance(edit, EditJoints)])
    for edit in edits:
        if isinstance(edit, EditJoints):
            model = model if is_up_to_date else model._edited(edit)
        elif missing := _remaining_edit(edit, given):
            try:
                model = model._edited(missing)
            except (ValueError, KeyError) as error:
                warn(
                    f"an edit of the saved model was left out, since it doesn't fit this one: {error.args[0]}"
                )
    return model


def joint_edits_to_match(wanted: Model, model: Model) -> tuple[EditJoints, ...]:
    """The edit that gives `model` the joints of `wanted`; none if they are the same, or the meshes differ."""
    names, theirs, ours = wanted.rig.names, _rest_vertices(wanted), _rest_vertices(model)
    if set(names) != set(model.rig.names) or theirs.shape != ours.shape or not theirs.size:
        return ()
    tolerance = TOLERANCE * extent_of(ours)
    if not np.allclose(theirs, ours, rtol=0, atol=tolerance, equal_nan=True):
        return ()
    current_parents, current_positions = _parents(model), _positions(model)
    parents = {name: parent for name, parent in _parents(wanted).items() if parent != current_parents[name]}
    pivots = {
        name: position
        for name, position in _positions(wanted).items()
        if not np.allclose(position, current_positions[name], rtol=0, atol=tolerance)
    }
    return (EditJoints(parents, pivots),) if parents or pivots else ()


def _remaining_edit(edit: Edit, asset: Asset) -> Edit | None:
    """The part of an edit that the asset lacks, if any. The asset's existing edits take precedence."""
    parts = {part.name for part in asset.parts}
    match edit:
        case ReplaceSettings():
            earlier = [other for other in asset.edits if isinstance(other, ReplaceSettings)]
            chosen = {name for other in earlier for name, value in vars(other).items() if value is not None}
            if asset.conversion is not None:  # the asset is an export, whose axis and unit are converted
                chosen |= {"up", "front", "meters_per_unit"}
            remaining = replace(edit, **dict.fromkeys(chosen))
            return None if remaining == ReplaceSettings() else remaining
        case RemoveParts():
            present = tuple(name for name in edit.parts if name in parts)
            return RemoveParts(present) if present else None
        case SetMaterial():
            parts -= {name for other in asset.edits if isinstance(other, SetMaterial) for name in other.parts}
            present = tuple(name for name in edit.parts if name in parts)
            return replace(edit, parts=present) if present else None
        case AddTargets():
            shapes = {
                name: shape for name, shape in edit.shapes.items() if name not in asset.rest.rig.morph_names
            }
            return replace(edit, shapes=shapes) if shapes else None
        case AddCorrective():
            names = {*asset.driven_targets.names, *asset.rest.rig.morph_names}
            return edit if names.isdisjoint(edit.target.shapes) else None
    return edit


def has_joints(model: Model, edits: Sequence[EditJoints]) -> bool:
    """Whether the model's joints are already as all the edits would leave them."""
    parents = {name: parent for edit in edits for name, parent in edit.parents.items()}
    pivots = {name: point for edit in edits for name, point in edit.pivots.items()}
    positions = _positions(model)
    if not (parents.items() <= _parents(model).items() and pivots.keys() <= positions.keys()):
        return False
    tolerance = TOLERANCE * extent_of(np.array(list(positions.values())))
    return all(np.allclose(point, positions[name], rtol=0, atol=tolerance) for name, point in pivots.items())


def _parents(model: Model) -> dict[str, str | None]:
    names = [*model.rig.names, None]  # the last is node -1
    return {name: names[parent] for name, parent in zip(model.rig.names, model.rig.parents, strict=True)}


def _positions(model: Model) -> dict[str, Point]:
    """The nodes' rest positions, in the rig roots' parent frame."""
    return dict(zip(model.rig.names, map(tuple, world_matrices(model.rest)[:, :3, 3].tolist()), strict=True))


def _rest_vertices(model: Model) -> F64:
    """The rest vertices in the rig roots' parent frame, in which a model and its export agree."""
    vertices: F64 = model.vertices() @ np.linalg.inv(model._asset.root_transform)[:3, :3].T
    return vertices
