"""Driven targets: in-betweens and correctives, whose weights are computed from a pose and not set in it."""

import math
from dataclasses import dataclass

import numpy as np

from morphpose._animation.pose import Pose, flattened
from morphpose._animation.tracks import flat_poses
from morphpose._base.arrays import F64, I32


@dataclass(frozen=True)
class InBetween:
    """A shape that a morph passes through, stored as its difference from the morph's linear blend.

    Its weight is a hat function of the morph's weight: 1 at its stop, 0 at the other stops, and linearly
    interpolated and extrapolated elsewhere.
    """

    name: str
    morph: int
    stops: tuple[float, ...]  # the morph weights that have a shape: at least 2, increasing, and including 0
    stop: int  # this shape's index in `stops`

    def weight(self, morph_weights: F64) -> F64:
        """The in-between's weight at each of these weights of its morph."""
        stops = np.array(self.stops)
        below = (np.searchsorted(stops, morph_weights) - 1).clip(0, len(stops) - 2)
        fraction = (morph_weights - stops[below]) / (stops[below + 1] - stops[below])
        return np.where(below == self.stop, 1 - fraction, np.where(below + 1 == self.stop, fraction, 0.0))


@dataclass(frozen=True, eq=False)
class Corrective:
    """A corrective shape for one pose, as in pose space deformation (Lewis, Cordner and Fong, 2000).

    Its weight uses gradient band interpolation in pose space: it is the minimum of some linear ramps and one
    radial ramp, each 1 at its pose, passed through smoothstep.
    """

    name: str
    columns: I32  # (C,) the columns of `flat_poses` that it reads, including all where its pose isn't at rest
    rotation_count: int  # the number of quaternions at the start of those columns
    values: F64  # (C,) its pose, in those columns
    falloff: F64  # (C,) the radial ramp is 1 − |falloff × offset|, where offset = a pose − `values`
    ramps: F64  # (R, C) each linear ramp is 1 − row · offset

    def weight(self, rows: F64) -> F64:
        """The weight for each of the `rows` of `flat_poses`; shape (N,)."""
        values, end = rows[:, self.columns], 4 * self.rotation_count
        rotations = values[:, :end].reshape(len(rows), self.rotation_count, 4)
        signs = np.copysign(1, (rotations * self.values[:end].reshape(-1, 4)).sum(axis=2))
        values[:, :end] *= signs.repeat(4, axis=1)
        offsets = values - self.values
        drop = (offsets[:, None] * self.ramps).sum(axis=2).max(axis=1, initial=0)
        lowest = np.maximum(1 - np.maximum(np.linalg.norm(offsets * self.falloff, axis=1), drop), 0)
        eased: F64 = lowest**2 * (3 - 2 * lowest)
        return eased


@dataclass(frozen=True)
class DrivenTargets:
    """An asset's driven targets. They are numbered after the morphs: in-betweens first, then correctives."""

    in_betweens: tuple[InBetween, ...] = ()
    correctives: tuple[Corrective, ...] = ()

    @property
    def names(self) -> list[str]:
        return [target.name for target in self.in_betweens] + [target.name for target in self.correctives]

    def target_weights(self, pose: Pose) -> F64:
        """The weights of the morphs and then of the driven targets, with a row for each pose of a batch."""
        morphs = pose.morphs.reshape(math.prod(pose.shape), pose.morphs.shape[-1])
        columns = [target.weight(morphs[:, target.morph]) for target in self.in_betweens]
        if self.correctives:
            rows = flat_poses(flattened(pose))
            columns += [target.weight(rows) for target in self.correctives]
        return np.column_stack([morphs, *columns]) if columns else morphs
