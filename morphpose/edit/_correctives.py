"""Shapes that belong to a pose: pose space deformation (Lewis, Cordner and Fong, 2000)."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import get_args

import numpy as np
from numpy.typing import ArrayLike

from morphpose._animation.baking import size_as_translations
from morphpose._animation.changes import Change
from morphpose._animation.pose import CHANNELS, Pose, channels, check_pose
from morphpose._animation.tracks import Channel, channel_columns, flat_poses, values_of
from morphpose._base.arguments import check_name
from morphpose._base.arrays import F64
from morphpose._base.errors import warn
from morphpose._base.names import unique_names
from morphpose._geometry.asset import Asset, Edit
from morphpose._geometry.driven_targets import Corrective
from morphpose._geometry.model import Model, check_model
from morphpose._geometry.user_arrays import positions_of
from morphpose.edit._targets import AddTargets

# Poses are compared in radians. A quaternion moves half as far as its joint turns.
PER_QUATERNION, PER_SIZE, PER_SCALE, PER_MORPH = 2.0, 5.0, 1.0, 1.5
SAME = 1e-6
SLIGHT = 0.02  # of the largest change in a pose: a joint or morph that changes less doesn't drive it
NEEDED = 0.25  # of the largest change in a morph: with any that changes more at rest, a corrective is off
TOO_ALIKE = 0.1  # of the way to rest, in what drives it: other joints must tell it from an earlier pose


def add_corrective(model: Model, pose: Pose, shape: ArrayLike, name: str | None = None) -> Model:
    """Add a sculpt for one pose, which fades as the joints and morphs that it moves leave it.

    The rest pose and the poses of earlier correctives stay as they were.

    Parameters
    ----------
    model : Model
        What to change.
    pose : Pose
        A single pose. Leave at rest whatever the sculpt should not depend on. If it sets several morphs, the
        sculpt shows only while they all apply.
    shape : array_like (V, 3)
        The world-space vertices that the model is to have in that pose.
    name : str, optional
        What to call its target in an export.

    Returns
    -------
    Model
        Its rig is the same, so poses and clips still fit.

    Warns
    -----
    MorphposeWarning
        If the skin is flat in that pose, so that some vertices can't reach the shape.

    Examples
    --------
    >>> import morphpose as mp
    >>> import numpy as np
    >>> fish = mp.samples.fish()
    >>> both = fish.rest.morph(bend=1, wave=1)
    >>> fixed = mp.edit.add_corrective(fish, both, fish.vertices(both) * (1, 1, 0.5))
    >>> np.allclose(fixed.vertices(both), fish.vertices(both) * (1, 1, 0.5), atol=1e-6)
    True
    """
    check_model(model)
    check_pose(pose, model.rig)
    if pose.shape:
        raise ValueError("pose must be a single pose, not a batch")
    asset = model._asset
    if name is None:
        name = unique_names([*(own.name for own in asset.correctives), None], "corrective")[-1]
    check_name(name, "corrective")
    wanted = positions_of(shape, "shape", int(asset.first_vertices[-1]))
    changes = _changes_by_name(pose, asset.rest)
    result = model._edited(
        AddCorrective(changes, AddTargets.from_world_shapes(model, [(str(name), wanted)], pose))
    )
    missed = (
        np.nan_to_num(abs(result.vertices(pose) - wanted)).max(axis=1) > 1e-3 * np.ptp(wanted, axis=0).max()
    )
    if missed.any():
        warn(
            f"the skin is flat in this pose, so {missed.sum():,} vertices can't reach the shape; "
            "try skinning='dual-quaternion'"
        )
    return result


def _changes_by_name(pose: Pose, rest: Pose) -> dict[str, dict[str, tuple[float, ...]]]:
    changes = {}
    for channel in get_args(Channel):
        names = rest.rig.morph_names if channel == "morphs" else rest.rig.names
        own, usual = values_of(pose, channel), values_of(rest, channel)
        moved = np.flatnonzero((own != usual).any(axis=1))
        changes[channel] = {names[index]: tuple(own[index].tolist()) for index in moved}
    return changes


@dataclass(frozen=True, eq=False)
class AddCorrective(Edit):
    pose: dict[str, dict[str, tuple[float, ...]]]  # what is not at rest, by channel and then by name
    target: AddTargets  # with one shape

    def applied(self, asset: Asset) -> Asset:
        (name,), parts, rig = self.target.shapes, list(asset.parts), asset.rest.rig
        arrays = {
            channel: array.copy() for channel, array in zip(CHANNELS, channels(asset.rest), strict=True)
        }
        for channel, changes in self.pose.items():
            for own, values in changes.items():
                index = rig.morph_index(own) if channel == "morphs" else rig.index(own)
                arrays[channel][index : index + 1] = values
        corrective = _Comparison(asset).corrective(name, asset.rest.replace(**arrays), asset.correctives)
        for place, added in self.target.by_part(asset.parts, len(asset.correctives)):
            parts[place] = replace(parts[place], corrective_shapes=parts[place].corrective_shapes | added)
        return replace(asset, parts=tuple(parts), correctives=(*asset.correctives, corrective))


def carried_over(old: Asset, new: Asset, change: Change) -> tuple[Corrective, ...]:
    """The correctives of `old` for an asset with another rig, to which `change` takes poses."""
    if not old.correctives:
        return ()
    comparison, rest = _Comparison(new), flat_poses(old.rest[None])[0]
    correctives: list[Corrective] = []
    for own in old.correctives:
        row = _row_of(own, rest)
        translation, rotation, scale, morphs = (row[columns] for columns in channel_columns(old.rest.rig))
        pose = change(Pose(old.rest.rig, translation, rotation, scale, morphs.ravel()))
        correctives.append(comparison.corrective(own.name, pose, correctives))
    return tuple(correctives)


def _row_of(corrective: Corrective, rest: F64) -> F64:
    row = rest.copy()
    row[corrective.columns] = corrective.values
    return row


class _Comparison:
    """Compares an asset's poses as rows of `flat_poses`. A member is one channel of one node, or a morph."""

    def __init__(self, asset: Asset) -> None:
        self._rest, self._columns = flat_poses(asset.rest[None])[0], channel_columns(asset.rest.rig)
        widths = np.concatenate([np.full(len(own), own.shape[1]) for own in self._columns])
        self._members = np.repeat(np.arange(len(widths)), widths)
        sizes = size_as_translations(Model(asset))[:, None]
        self._scales = np.empty(len(self._rest))
        per_channel: list[F64 | float] = [PER_SIZE / sizes, PER_QUATERNION, PER_SCALE, PER_MORPH]
        for columns, scale in zip(self._columns, per_channel, strict=True):
            self._scales[columns] = scale

    def _offset(self, start: F64, end: F64) -> F64:
        turns, nearer = self._columns[1], end.copy()
        nearer[turns] *= np.copysign(1, (start[turns] * end[turns]).sum(axis=1, keepdims=True))
        return nearer - start

    def _sizes(self, offset: F64) -> F64:
        """For each column, how far its member goes."""
        return np.sqrt(np.bincount(self._members, (offset * self._scales) ** 2))[self._members]

    def corrective(self, name: str, pose: Pose, earlier: Sequence[Corrective]) -> Corrective:
        row = flat_poses(pose[None])[0]
        to_rest = self._offset(row, self._rest)
        sizes = self._sizes(to_rest)
        if sizes.max() < SAME:
            raise ValueError(
                "a corrective can't be for the rest pose, which it must leave as it is; see add_targets"
            )
        falloff = self._scales * (sizes >= SLIGHT * sizes.max())
        falloff /= np.linalg.norm(to_rest * falloff)
        morphs = self._columns[3].ravel()
        needed = morphs[(falloff[morphs] > 0) & (sizes[morphs] >= NEEDED * sizes[morphs].max(initial=0))]
        ramps = [
            self._ramp(np.where(np.arange(len(row)) == morph, to_rest, 0), self._scales) for morph in needed
        ]
        for offset in (self._offset(row, _row_of(own, self._rest)) for own in earlier):
            apart = np.linalg.norm(offset * falloff)
            if apart < 1 and self._sizes(offset).max() >= SAME:
                ramps.append(self._ramp(offset, falloff if apart > TOO_ALIKE else self._scales))
        table = np.reshape(ramps, (-1, len(row)))
        is_used = np.bincount(self._members, (sizes > 0) | table.any(axis=0))[self._members] > 0
        turns = self._columns[1][is_used[self._columns[1][:, 0]]]
        columns = np.append(turns, np.setdiff1d(np.flatnonzero(is_used), turns)).astype(np.int32)
        return Corrective(name, columns, len(turns), row[columns], falloff[columns], table[:, columns])

    @staticmethod
    def _ramp(offset: F64, scales: F64) -> F64:
        """One that has fallen by 1 at this offset."""
        scaled = offset * scales
        ramp: F64 = scaled * scales / (scaled @ scaled)
        return ramp
