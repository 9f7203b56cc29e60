"""Compares two models or spaces."""

from collections.abc import Iterator

import numpy as np

from morphpose._analysis.diff.changes import Change, Heat
from morphpose._analysis.diff.motions import PoseComparer, clip_changes
from morphpose._analysis.diff.nodes import node_changes, skin_changes
from morphpose._analysis.diff.pairing import ROUNDING, Pairing
from morphpose._analysis.diff.shapes import TargetShapes, part_changes, target_changes
from morphpose._analysis.diff.spaces import SpaceComparer
from morphpose._analysis.diff.surfaces import surface_changes
from morphpose._analysis.diff.version import Version, scale_between
from morphpose._animation.clip import Clip
from morphpose._export.export import model_and_space
from morphpose._export.motions import motions_of, playable
from morphpose._geometry.axes import USUAL_FRONT
from morphpose._model.model import Model
from morphpose._spaces.space import PoseSpace
from morphpose.schemes._catalog import label


def compared(
    old: Model | PoseSpace, new: Model | PoseSpace, tolerance: float
) -> tuple[Pairing, list[Change]]:
    (old_model, old_space), (new_model, new_space) = model_and_space(old), model_and_space(new)
    with np.errstate(all="ignore"):  # a damaged asset may hold NaN or infinity
        pairing, changes = _scaled_pairing(old_model, new_model, tolerance)
        changes += _setting_changes(old_model, new_model)
        changes += node_changes(pairing)
        changes += part_changes(pairing)
        changes += skin_changes(pairing)
        changes += target_changes(pairing, TargetShapes(pairing))
        changes += surface_changes(pairing)
        comparer = PoseComparer(pairing)
        if old_space is not None and new_space is not None:
            changes += clip_changes(comparer, *_clips(old_model, None, new_model, None))
            changes += SpaceComparer(comparer, old_space, new_space).changes()
        else:
            changes += clip_changes(comparer, *_clips(old_model, old_space, new_model, new_space))
            if old_space:
                changes.append(
                    Change("removed-key", "the new version is a model, so it has no keys", {}, "warning")
                )
    return pairing, changes


def _scaled_pairing(old_model: Model, new_model: Model, tolerance: float) -> tuple[Pairing, list[Change]]:
    """A pairing with any change of size taken out, since that would otherwise be in every other finding."""
    # A unit that was inferred from a figure's size would hide that the size has changed.
    are_inferred = all("meters_per_unit" in model._asset.inferred for model in (old_model, new_model))
    old = Version(old_model, old_model.meters_per_unit)
    new = Version(new_model, (old_model if are_inferred else new_model).meters_per_unit)
    if abs((ratio := scale_between(old, new)) - 1) <= max(tolerance, ROUNDING):
        return Pairing(old, new, tolerance), []
    message = f"it is {ratio:.4g} times as large: {ratio * old.size:.4g} m, and was {old.size:.4g} m"
    heat = Heat("distance (m)", old.drawn, abs(ratio - 1) * np.linalg.norm(old.points[old.drawn], axis=1))
    return Pairing(old, Version(new_model, new.scale / ratio), tolerance), [
        Change("size", message, {}, heat=heat)
    ]


def _setting_changes(old: Model, new: Model) -> Iterator[Change]:
    # Versions are compared facing one way, so a figure that has only been turned round needs its own finding.
    if old.up == new.up and new.front not in (old.front, new._asset.front, USUAL_FRONT[new.up]):
        yield Change("facing", f"it faced {old.front}, and now faces {new.front}", {})
    for name in ("morphing", "skinning"):  # a GLB has these baked into more targets, so they needn't matter
        if (before := label(getattr(old, name))) != (after := label(getattr(new, name))):
            is_baked = after == "linear" and len(new.rig.morph_names) > len(old.rig.morph_names)
            message = f"it was {before}, and is now {after}"
            yield Change("setting", message, {"setting": name}, "info" if is_baked else "warning")


def _clips(
    old: Model, old_space: PoseSpace | None, new: Model, new_space: PoseSpace | None
) -> tuple[dict[str, Clip], dict[str, Clip]]:
    """The motions of each version. A clip that is named after its file has no name of its own to compare."""
    before, after = (
        {name: playable(name, motion, space) for name, motion in motions_of(model, space).items()}
        for model, space in ((old, old_space), (new, new_space))
    )
    is_unnamed = (
        model._asset.origin and [*model.clips] == [model._asset.origin.file.path.stem] for model in (old, new)
    )
    if len(before) == len(after) == 1 and any(is_unnamed):
        return before, dict(zip(before, after.values(), strict=True))
    return before, after
