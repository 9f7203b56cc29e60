"""In-between shapes, which bend a morph's straight path so that it passes through them.

Each is stored as its distance from that path, and is then one more linear target. Its weight is no part of a
pose, but follows from its morph's.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from morphpose._base.arrays import F64


@dataclass(frozen=True)
class InBetween:
    """Its weight is 1 at its own stop and 0 at the others, and runs straight between and beyond them."""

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


def target_weights(morphs: F64, in_betweens: Sequence[InBetween]) -> F64:
    """The weights of the morphs (..., M), followed by those of the in-betweens."""
    if not in_betweens:
        return morphs
    return np.concatenate([morphs, *(own.weight(morphs[..., [own.morph]]) for own in in_betweens)], axis=-1)
