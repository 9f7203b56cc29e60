"""Reconstructing a clip from some of its frames."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass

import numpy as np

from morphpose._animation.clip import Clip
from morphpose._animation.splines import Curve, check_curve
from morphpose._base.arguments import check_count
from morphpose._model.model import Model


@dataclass(frozen=True)
class Keyframes:
    """Keeps one of a clip's frames in `every`, and the last, and interpolates between them.

    It learns nothing, so every seed gives the same result.

    Parameters
    ----------
    curve : {"linear", "cubic", "monotone"} or callable
        As for `Clip.from_keys`.
    every : int
        In frames of `clip.times()`.

    Examples
    --------
    >>> import morphpose as mp
    >>> panda, walk = mp.samples.character(), mp.samples.walk()
    >>> mp.methods.Keyframes("cubic", every=3)(panda, {}, 0)(walk)
    <Clip of 0.9 s, from 0 to 0.9>
    """

    curve: Curve
    _: KW_ONLY
    every: int = 5

    def __post_init__(self) -> None:
        check_curve(self.curve)
        check_count(self.every, "every", 1)

    def __call__(self, model: Model, train: Mapping[str, Clip], seed: int) -> Callable[[Clip], Clip]:
        """Give the function that interpolates a clip.

        Parameters
        ----------
        model, train, seed
            As for any method. They aren't used.

        Returns
        -------
        callable
            It takes a clip, and returns the curve through its kept frames.
        """
        return self._interpolated

    def _interpolated(self, clip: Clip) -> Clip:
        times = clip.times()
        kept = np.union1d(times[:: self.every], times[-1])
        return Clip.from_keys(clip(kept), kept, curve=self.curve)
