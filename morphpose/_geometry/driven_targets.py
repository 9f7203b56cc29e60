"""Driven targets: in-betweens and correctives, whose weights are computed from a pose and not set in it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from morphpose import _core
from morphpose._animation.pose import Pose, channels, flattened
from morphpose._animation.rig import Rig, sizes_of
from morphpose._base.arrays import F64, I32, U8
from morphpose._base.cache import Cache
from morphpose._base.immutable import immutable
from morphpose._base.tables import Compiled, Item, table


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


@immutable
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


@dataclass(frozen=True)
class DrivenTargets:
    """An asset's driven targets. They are numbered after the morphs: in-betweens first, then correctives."""

    in_betweens: tuple[InBetween, ...] = ()
    correctives: tuple[Corrective, ...] = ()
    _cache: Cache = field(default_factory=Cache, init=False, repr=False, compare=False)

    @property
    def names(self) -> list[str]:
        return [target.name for target in self.in_betweens] + [target.name for target in self.correctives]

    def table(self, rig: Rig, fitted: Sequence[Item] = (0,)) -> U8:
        """The runtime's table. `fitted` has the arrays of any further targets, as an mp_kernel_targets."""
        items: list[Item] = [*sizes_of(rig), len(self.in_betweens), len(self.correctives)]
        for between in self.in_betweens:
            items += between.morph, np.array(between.stops, np.float64), between.stop
        for target in self.correctives:
            items += target.columns, target.rotation_count, target.values, target.falloff, target.ramps
        return table("targets", *items, *fitted)

    def target_weights(self, pose: Pose) -> F64:
        """The weights of the morphs and then of the driven targets, with a row for each pose of a batch."""
        if not (self.in_betweens or self.correctives):
            return pose.morphs.reshape(math.prod(pose.shape), pose.morphs.shape[-1])
        compiled = self._cache.get(sizes_of(pose.rig), lambda: Compiled([self.table(pose.rig)]))
        return _core.weigh_targets(compiled.handle, channels(flattened(pose)))
