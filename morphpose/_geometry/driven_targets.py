"""Linear targets whose weights are no part of a pose, but follow from it: in-betweens and correctives."""

import math
from dataclasses import dataclass

import numpy as np

from morphpose._animation.pose import Pose, flattened
from morphpose._animation.tracks import flat_poses
from morphpose._base.arrays import F64, I32


@dataclass(frozen=True)
class InBetween:
    """A shape that a morph passes through, stored as its distance from the morph's straight path.

    Its weight is 1 at its own stop and 0 at the others, and runs straight between and beyond them.
    """

    name: str
    morph: int
    stops: tuple[float, ...]  # the morph's weights at which there is a shape: rising, at least 2, with 0
    stop: int

    def weight(self, amounts: F64) -> F64:
        """At these weights of its morph."""
        stops = np.array(self.stops)
        below = (np.searchsorted(stops, amounts) - 1).clip(0, len(stops) - 2)
        share = (amounts - stops[below]) / (stops[below + 1] - stops[below])
        return np.where(below == self.stop, 1 - share, np.where(below + 1 == self.stop, share, 0.0))


@dataclass(frozen=True, eq=False)
class Corrective:
    """A shape that belongs to one pose (Lewis, Cordner and Fong, 2000).

    It is weighed as a key of `GradientBand` is, by the lowest of its ramps. One more ramp falls in every
    direction, and the result is eased.
    """

    name: str
    columns: I32  # (C,) of `flat_poses`, with every one in which its pose is not at rest
    rotation_count: int  # how many quaternions those begin with
    values: F64  # (C,) in its pose
    falloff: F64  # (C,) the ramp in every direction falls by the length of this times an offset from `values`
    ramps: F64  # (R, C) and each of the others by its dot product with the offset

    def weight(self, rows: F64) -> F64:
        """For rows of `flat_poses`; shape (N,)."""
        own, end = rows[:, self.columns], 4 * self.rotation_count
        turns = own[:, :end].reshape(len(rows), self.rotation_count, 4)
        sides = np.copysign(1, (turns * self.values[:end].reshape(-1, 4)).sum(axis=2))
        own[:, :end] *= sides.repeat(4, axis=1)
        offsets = own - self.values
        falls = (offsets[:, None] * self.ramps).sum(axis=2).max(axis=1, initial=0)
        lowest = np.maximum(1 - np.maximum(np.linalg.norm(offsets * self.falloff, axis=1), falls), 0)
        eased: F64 = lowest**2 * (3 - 2 * lowest)
        return eased


@dataclass(frozen=True)
class DrivenTargets:
    """Their targets come after the morphs', in this order."""

    in_betweens: tuple[InBetween, ...] = ()
    correctives: tuple[Corrective, ...] = ()

    @property
    def names(self) -> list[str]:
        return [own.name for own in self.in_betweens] + [own.name for own in self.correctives]

    def target_weights(self, pose: Pose) -> F64:
        """The morphs' weights and then their own, with a row for each pose of a batch."""
        morphs = pose.morphs.reshape(math.prod(pose.shape), pose.morphs.shape[-1])
        columns = [own.weight(morphs[:, own.morph]) for own in self.in_betweens]
        if self.correctives:
            rows = flat_poses(flattened(pose))
            columns += [own.weight(rows) for own in self.correctives]
        return np.column_stack([morphs, *columns]) if columns else morphs
