"""A node's stack of transforms while channels drive parts of it."""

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

LARGEST_TURN = 45  # degrees between samples, since tracks turn the short way


@dataclass(frozen=True)
class Driver:
    """A channel: a curve, and the columns of a transform or of some weights that it sets."""

    address: str  # the target, as the file wrote it
    target: Target
    columns: slice
    curve: Curve


class MovingStack:
    """Times → a node's placement. Later channels override earlier ones."""

    def __init__(self, node: Element, drivers: list[Driver], mirror: F64, budget: Budget) -> None:
        self._node = node
        self._drivers = drivers
        self._mirror = mirror
        self._budget = budget
        self._rest = {own: transforms.values_of(own) for own in transforms.stack_of(node)}

    def key_times(self) -> tuple[F64, Interpolation]:
        """Times at which to sample it, for tracks that play as it does."""
        keys, brinks, interpolation = sampling.key_times([own.curve for own in self._drivers], self._budget)
        if interpolation != "linear" or not self._is_curved:
            return keys, interpolation
        pieces = np.where(np.isin(keys[:-1], brinks), 1, self._turns(keys) / LARGEST_TURN)
        times = sampling.subdivided(keys, keys, pieces, self._budget)
        return sampling.refined(lambda at: self(at).channels, keys, times, brinks, self._budget), "linear"

    @property
    def drives_a_matrix(self) -> bool:
        return any(own.target.transform and own.target.transform.tag == "matrix" for own in self._drivers)

    @property
    def _is_curved(self) -> bool:
        """Whether it must be sampled between its keys.

        Linear keys of a <matrix> need not be. They are samples of a motion, and interpolating their entries
        would shrink the node.
        """
        tags = {own.target.transform.tag for own in self._drivers if own.target.transform}
        return tags != {"matrix"} or any(own.curve.handles is not None for own in self._drivers)

    def _values(self, at: F64) -> dict[Element, F64]:
        self._budget.spend(source_values=16 * len(at) * (len(self._rest) + len(self._drivers)))
        values = {transform: np.tile(own, (len(at), 1)) for transform, own in self._rest.items()}
        for driver in self._drivers:
            if driver.target.transform:
                values[driver.target.transform][:, driver.columns] = driver.curve(at)
        return values

    def _turns(self, times: F64) -> F64:
        """The degrees that the <rotate> elements turn through, together, from each time to the next."""
        angles = [own[:, 3] for transform, own in self._values(times).items() if transform.tag == "rotate"]
        total: F64 = abs(np.diff(np.reshape(angles, (-1, len(times))))).sum(axis=0)
        return total

    def __call__(self, at: F64) -> LocalTransforms:
        kinds = [transform.tag for transform in self._rest]
        return transforms.place([self._node] * len(at), kinds, list(self._values(at).values()), self._mirror)


def steadied(times: F64, keys: LocalTransforms) -> tuple[F64, F64]:
    """The times and rotations of a track that doesn't spin where the node is scaled to a point or a line.

    A matrix like that doesn't say how it is turned. It gets two keys: one that is turned like the last sound
    key before it, and one like the next. So the node turns only in the instant when that can't be seen.
    """
    sizes = abs(keys.scale)
    collapsed = np.sort(sizes, axis=1)[:, 1] <= 1e-9 * sizes.max()
    sound, unsound = np.flatnonzero(~collapsed), np.flatnonzero(collapsed)
    if not sound.size or not unsound.size:
        return times, keys.rotation
    following = np.searchsorted(sound, unsound)
    # A line keeps its own direction, and takes only its roll from the neighbour.
    axes = unit(keys.exact[unsound, :3, :3].swapaxes(1, 2), 1e-9 * sizes.max()).swapaxes(1, 2)
    axes *= np.sign(keys.scale[unsound])[:, None]
    before, after = (
        nearest_quaternion(
            axes + 1e-6 * rotation_matrix(keys.rotation[sound[places.clip(0, len(sound) - 1)]])
        )
        for places in (following - 1, following)
    )
    rotations = keys.rotation.copy()
    rotations[unsound] = after
    return np.insert(times, unsound, times[unsound]), np.insert(rotations, unsound, before, axis=0)
