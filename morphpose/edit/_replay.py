"""Making one model's edits on another, which may have some of them already.

It may have them because the user made them again, or because it was exported from the edited model.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from morphpose._base.arrays import F64, extent_of
from morphpose._base.errors import warn
from morphpose._geometry.asset import Asset, Edit, ReplaceSettings
from morphpose._geometry.camera import Point
from morphpose._geometry.deformation import world_matrices
from morphpose._geometry.model import Model
from morphpose.edit._correctives import AddCorrective
from morphpose.edit._joints import EditJoints
from morphpose.edit._parts import RemoveParts, SetMaterial
from morphpose.edit._targets import AddTargets

SAME_PLACE = 1e-5  # of the model's size; a GLB holds places in single precision


def with_missing_edits(model: Model, edits: Sequence[Edit]) -> Model:
    """Poses are wrong without a change to the joints, so one that doesn't fit raises. Others only warn."""
    given = model._asset
    is_jointed = has_joints(model, [edit for edit in edits if isinstance(edit, EditJoints)])
    for edit in edits:
        if isinstance(edit, EditJoints):
            model = model if is_jointed else model._edited(edit)
        elif missing := _missing_part(edit, given):
            try:
                model = model._edited(missing)
            except (ValueError, KeyError) as error:
                warn(
                    f"an edit of the saved model was left out, since it doesn't fit this one: {error.args[0]}"
                )
    return model


def joint_edits_to_match(wanted: Model, model: Model) -> tuple[EditJoints, ...]:
    """The edit, if any, that gives `model` the joints of `wanted`, if they differ in nothing else."""
    names, theirs, ours = wanted.rig.names, _rest_vertices(wanted), _rest_vertices(model)
    if set(names) != set(model.rig.names) or theirs.shape != ours.shape or not theirs.size:
        return ()
    tolerance = SAME_PLACE * extent_of(ours)
    if not np.allclose(theirs, ours, rtol=0, atol=tolerance, equal_nan=True):
        return ()
    own_parents, own_places = _parents(model), _places(model)
    parents = {name: parent for name, parent in _parents(wanted).items() if parent != own_parents[name]}
    pivots = {
        name: place
        for name, place in _places(wanted).items()
        if not np.allclose(place, own_places[name], rtol=0, atol=tolerance)
    }
    return (EditJoints(parents, pivots),) if parents or pivots else ()


def _missing_part(edit: Edit, asset: Asset) -> Edit | None:
    """As much of an edit as the asset lacks. What the user has chosen for this asset stays."""
    parts = {part.name for part in asset.parts}
    match edit:
        case ReplaceSettings():
            own = [other for other in asset.edits if isinstance(other, ReplaceSettings)]
            chosen = {name for other in own for name, value in vars(other).items() if value is not None}
            if asset.conversion is not None:  # the export has converted them
                chosen |= {"up", "meters_per_unit"}
            left = replace(edit, **dict.fromkeys(chosen))
            return None if left == ReplaceSettings() else left
        case RemoveParts():
            present = tuple(name for name in edit.parts if name in parts)
            return RemoveParts(present) if present else None
        case SetMaterial():
            parts -= {name for other in asset.edits if isinstance(other, SetMaterial) for name in other.parts}
            present = tuple(name for name in edit.parts if name in parts)
            return replace(edit, parts=present) if present else None
        case AddTargets():
            shapes = {
                name: own for name, own in edit.shapes.items() if name not in asset.rest.rig.morph_names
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
    places = _places(model)
    if not (parents.items() <= _parents(model).items() and pivots.keys() <= places.keys()):
        return False
    tolerance = SAME_PLACE * extent_of(np.array(list(places.values())))
    return all(np.allclose(point, places[name], rtol=0, atol=tolerance) for name, point in pivots.items())


def _parents(model: Model) -> dict[str, str | None]:
    names = [*model.rig.names, None]  # the last is node -1
    return {name: names[parent] for name, parent in zip(model.rig.names, model.rig.parents, strict=True)}


def _places(model: Model) -> dict[str, Point]:
    """Of the nodes at rest, in the frame of the rig's roots."""
    return dict(zip(model.rig.names, map(tuple, world_matrices(model.rest)[:, :3, 3].tolist()), strict=True))


def _rest_vertices(model: Model) -> F64:
    """In the frame of the rig's roots, where a model and its export agree."""
    vertices: F64 = model.vertices() @ np.linalg.inv(model._conversion)[:3, :3].T
    return vertices
