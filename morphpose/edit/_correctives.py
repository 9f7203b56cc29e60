"""Corrective shapes, by pose space deformation (Lewis, Cordner and Fong, 2000)."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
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
from morphpose._base.immutable import immutable
from morphpose._base.names import unique_names
from morphpose._geometry.asset import Asset, Edit
from morphpose._geometry.driven_targets import Corrective
from morphpose._model.model import Model, check_model
from morphpose._model.user_arrays import positions_of
from morphpose.edit._targets import AddTargets

# These scale each channel so that poses are compared in radians. A quaternion moves by half its angle.
# Translations are measured in units of the model's size.
PER_QUATERNION, PER_SIZE, PER_SCALE, PER_MORPH = 2.0, 5.0, 1.0, 1.5
TOLERANCE = 1e-6  # poses that are closer than this are the same
# A channel drives a corrective if it changes by at least this fraction of the pose's largest change.
MIN_DRIVER = 0.02
# A morph is required if it changes by at least this fraction of the largest change in any morph. A corrective
# is off while any of its required morphs is at rest.
REQUIRED_MORPH = 0.25
# If an earlier corrective is this close in the driving channels, as a fraction of the distance to the rest
# pose, all the channels are used to tell the two apart.
MIN_SEPARATION = 0.1


def add_corrective(model: Model, pose: Pose, shape: ArrayLike, name: str | None = None) -> Model:
    """Add a corrective shape for one pose. It fades out as the posed joints and morphs leave that pose.

    The rest pose and the poses of earlier correctives stay as they were.

    Parameters
    ----------
    model : Model
        The model to edit.
    pose : Pose
        A single pose. Leave at rest whatever the shape should not depend on. If it sets several morphs, the
        shape shows only while they all apply.
    shape : array_like (V, 3)
        The world-space vertices that the model is to have in that pose.
    name : str, optional
        The name of its morph target in an export.

    Returns
    -------
    Model
        Its rig is the same, so poses and clips still fit.

    Warns
    -----
    MorphposeWarning
        If the skinning collapses in that pose, so that some vertices can't be moved to the shape.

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
        name = unique_names([*(corrective.name for corrective in asset.correctives), None], "corrective")[-1]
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
        values, rest_values = values_of(pose, channel), values_of(rest, channel)
        moved = np.flatnonzero((values != rest_values).any(axis=1))
        changes[channel] = {names[index]: tuple(values[index].tolist()) for index in moved}
    return changes


@immutable
class AddCorrective(Edit):
    pose: dict[str, dict[str, tuple[float, ...]]]  # the values that differ from rest, by channel and name
    target: AddTargets  # with one shape

    def applied(self, asset: Asset) -> Asset:
        (name,), parts, rig = self.target.shapes, list(asset.parts), asset.rest.rig
        arrays = {
            channel: array.copy() for channel, array in zip(CHANNELS, channels(asset.rest), strict=True)
        }
        for channel, changes in self.pose.items():
            for member, values in changes.items():
                index = rig.morph_index(member) if channel == "morphs" else rig.index(member)
                arrays[channel][index : index + 1] = values
        corrective = _PoseMetric(asset).corrective(name, asset.rest.replace(**arrays), asset.correctives)
        for index, added in self.target.by_part(asset.parts, len(asset.correctives)):
            parts[index] = replace(parts[index], corrective_shapes=parts[index].corrective_shapes | added)
        return replace(asset, parts=tuple(parts), correctives=(*asset.correctives, corrective))


def converted_correctives(old: Asset, new: Asset, change: Change) -> tuple[Corrective, ...]:
    """Rebuild the correctives of `old` for the rig of `new`. `change` converts poses to that rig."""
    if not old.correctives:
        return ()
    metric, rest = _PoseMetric(new), flat_poses(old.rest[None])[0]
    correctives: list[Corrective] = []
    for corrective in old.correctives:
        row = _row_of(corrective, rest)
        translation, rotation, scale, morphs = (row[columns] for columns in channel_columns(old.rest.rig))
        pose = change(Pose(old.rest.rig, translation, rotation, scale, morphs.ravel()))
        correctives.append(metric.corrective(corrective.name, pose, correctives))
    return tuple(correctives)


def _row_of(corrective: Corrective, rest: F64) -> F64:
    """A corrective's whole pose, as a row of `flat_poses`."""
    row = rest.copy()
    row[corrective.columns] = corrective.values
    return row


class _PoseMetric:
    """Measures distances between an asset's poses, as rows of `flat_poses`, and builds correctives.

    Here a channel is one node's translation, rotation or scale, or one morph.
    """

    def __init__(self, asset: Asset) -> None:
        self._rest, self._columns = flat_poses(asset.rest[None])[0], channel_columns(asset.rest.rig)
        widths = np.concatenate([np.full(len(columns), columns.shape[1]) for columns in self._columns])
        self._channels = np.repeat(np.arange(len(widths)), widths)  # the channel of each column
        sizes = size_as_translations(Model(asset))[:, None]
        self._scales = np.empty(len(self._rest))
        per_channel: list[F64 | float] = [PER_SIZE / sizes, PER_QUATERNION, PER_SCALE, PER_MORPH]
        for columns, scale in zip(self._columns, per_channel, strict=True):
            self._scales[columns] = scale

    def _offset(self, start: F64, end: F64) -> F64:
        """`end - start`, with each of the quaternions of `end` flipped to the hemisphere of `start`."""
        rotations, nearer = self._columns[1], end.copy()
        nearer[rotations] *= np.copysign(1, (start[rotations] * end[rotations]).sum(axis=1, keepdims=True))
        return nearer - start

    def _distances(self, offset: F64) -> F64:
        """For each column, the scaled length of its channel's part of `offset`."""
        return np.sqrt(np.bincount(self._channels, (offset * self._scales) ** 2))[self._channels]

    def corrective(self, name: str, pose: Pose, earlier: Sequence[Corrective]) -> Corrective:
        """A corrective whose weight is 1 at `pose`, and 0 at rest and at the `earlier` ones' poses."""
        row = flat_poses(pose[None])[0]
        to_rest = self._offset(row, self._rest)
        distances = self._distances(to_rest)
        if distances.max() < TOLERANCE:
            raise ValueError(
                "a corrective can't be for the rest pose, which it must leave as it is; see add_targets"
            )
        falloff = self._scales * (distances >= MIN_DRIVER * distances.max())
        falloff /= np.linalg.norm(to_rest * falloff)
        morphs = self._columns[3].ravel()
        required = morphs[
            (falloff[morphs] > 0) & (distances[morphs] >= REQUIRED_MORPH * distances[morphs].max(initial=0))
        ]
        ramps = [
            self._ramp(np.where(np.arange(len(row)) == morph, to_rest, 0), self._scales) for morph in required
        ]
        for offset in (self._offset(row, _row_of(other, self._rest)) for other in earlier):
            separation = np.linalg.norm(offset * falloff)
            if separation < 1 and self._distances(offset).max() >= TOLERANCE:
                ramps.append(self._ramp(offset, falloff if separation > MIN_SEPARATION else self._scales))
        table = np.reshape(ramps, (-1, len(row)))
        is_used = np.bincount(self._channels, (distances > 0) | table.any(axis=0))[self._channels] > 0
        rotations = self._columns[1][is_used[self._columns[1][:, 0]]]
        columns = np.append(rotations, np.setdiff1d(np.flatnonzero(is_used), rotations)).astype(np.int32)
        return Corrective(name, columns, len(rotations), row[columns], falloff[columns], table[:, columns])

    @staticmethod
    def _ramp(offset: F64, scales: F64) -> F64:
        """The gradient of a linear ramp that falls by 1 over `offset`, in the metric given by `scales`."""
        scaled = offset * scales
        ramp: F64 = scaled * scales / (scaled @ scaled)
        return ramp
