"""Evaluating a node's stack of transforms while animation channels drive some of its values."""

from dataclasses import dataclass

import numpy as np

from morphpose._animation.tracks import Interpolation
from morphpose._base.arrays import F64, unit
from morphpose._base.transforms import nearest_quaternion, rotation_matrix
from morphpose._formats.collada import sampling, transforms
from morphpose._formats.collada.curves import Curve
from morphpose._formats.collada.element import Element
from morphpose._formats.collada.targets import Target
from morphpose._formats.common.assembly import LocalTransforms
from morphpose._formats.common.budget import Budget

MAX_ANGLE_STEP = 45  # degrees between samples, since tracks interpolate along the shortest arc


@dataclass(frozen=True)
class Driver:
    """An animation <channel>: a curve, and the columns that it sets in a transform or in morph weights."""

    address: str  # the target, as the file wrote it
    target: Target
    columns: slice
    curve: Curve


class AnimatedStack:
    """Call it with times to get a node's local transforms. Later channels override earlier ones."""

    def __init__(self, node: Element, drivers: list[Driver], mirror: F64, budget: Budget) -> None:
        self._node = node
        self._drivers = drivers
        self._mirror = mirror
        self._budget = budget
        self._rest = {element: transforms.values_of(element) for element in transforms.stack_of(node)}

    def key_times(self) -> tuple[F64, Interpolation]:
        """The times to sample, and the interpolation, with which tracks reproduce the animation."""
        keys, before_jumps, interpolation = sampling.key_times(
            [driver.curve for driver in self._drivers], self._budget
        )
        if interpolation != "linear" or not self._is_curved:
            return keys, interpolation
        pieces = np.where(np.isin(keys[:-1], before_jumps), 1, self._swept_angles(keys) / MAX_ANGLE_STEP)
        times = sampling.subdivided(keys, keys, pieces, self._budget)
        return sampling.refined(
            lambda at: self(at).channels, keys, times, before_jumps, self._budget
        ), "linear"

    @property
    def drives_a_matrix(self) -> bool:
        return any(
            driver.target.transform and driver.target.transform.tag == "matrix" for driver in self._drivers
        )

    @property
    def _is_curved(self) -> bool:
        """Whether it must be sampled between its keys.

        Linear keys of a <matrix> need not be. They are samples of a motion, and interpolating their entries
        would shrink the node.
        """
        tags = {driver.target.transform.tag for driver in self._drivers if driver.target.transform}
        return tags != {"matrix"} or any(driver.curve.handles is not None for driver in self._drivers)

    def _values(self, at: F64) -> dict[Element, F64]:
        self._budget.spend(source_values=16 * len(at) * (len(self._rest) + len(self._drivers)))
        values = {transform: np.tile(rest, (len(at), 1)) for transform, rest in self._rest.items()}
        for driver in self._drivers:
            if driver.target.transform:
                values[driver.target.transform][:, driver.columns] = driver.curve(at)
        return values

    def _swept_angles(self, times: F64) -> F64:
        """The total angle in degrees that the <rotate> elements sweep from each time to the next."""
        angles = [rows[:, 3] for transform, rows in self._values(times).items() if transform.tag == "rotate"]
        total: F64 = abs(np.diff(np.reshape(angles, (-1, len(times))))).sum(axis=0)
        return total

    def __call__(self, at: F64) -> LocalTransforms:
        kinds = [transform.tag for transform in self._rest]
        return transforms.evaluate(
            [self._node] * len(at), kinds, list(self._values(at).values()), self._mirror
        )


def stable_rotations(times: F64, keys: LocalTransforms) -> tuple[F64, F64]:
    """The times and rotations of a track that doesn't spin where the node is scaled to a point or a line.

    Such a matrix doesn't determine a rotation. It gets two keys at the same time: one with the rotation of
    the last valid key before it, and one with that of the next. So the rotation changes only at an instant
    when that can't be seen.
    """
    sizes = abs(keys.scale)
    collapsed = np.sort(sizes, axis=1)[:, 1] <= 1e-9 * sizes.max()
    valid, degenerate = np.flatnonzero(~collapsed), np.flatnonzero(collapsed)
    if not valid.size or not degenerate.size:
        return times, keys.rotation
    following = np.searchsorted(valid, degenerate)
    # A line keeps its direction, and takes only its roll from the neighbouring key.
    axes = unit(keys.matrices[degenerate, :3, :3].swapaxes(1, 2), 1e-9 * sizes.max()).swapaxes(1, 2)
    axes *= np.sign(keys.scale[degenerate])[:, None]
    before, after = (
        nearest_quaternion(
            axes + 1e-6 * rotation_matrix(keys.rotation[valid[neighbors.clip(0, len(valid) - 1)]])
        )
        for neighbors in (following - 1, following)
    )
    rotations = keys.rotation.copy()
    rotations[degenerate] = after
    return np.insert(times, degenerate, times[degenerate]), np.insert(rotations, degenerate, before, axis=0)
