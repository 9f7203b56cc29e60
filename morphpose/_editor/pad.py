"""The window as a pad."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from morphpose._base.arrays import F64
from morphpose._editor.events import Pixel

INSET = 8  # pixels from the window's edge at which a marker is whole
MARGIN = 1.2  # how much wider than its keys a widened pad is


@dataclass(frozen=True)
class ScreenPad:
    """The centre is (0, 0), y is up, and the shorter side spans from −`extent` to `extent`."""

    width: float
    height: float
    extent: float = 1.0

    @property
    def step(self) -> float:
        """The length of a pixel on the pad."""
        return 2 * self.extent / min(self.width, self.height)

    def holding(self, sites: F64) -> ScreenPad:
        """This pad, widened if any of `sites` (K, 2) lies outside it."""
        half = np.array([self.width, self.height]) * self.step / 2
        excess = float((abs(sites) / half).max(initial=0))
        return replace(self, extent=self.extent * excess * MARGIN) if excess > 1 + 1e-9 else self

    def inside(self, pixel: Pixel) -> Pixel:
        """The closest pixel that is in the window."""
        return min(max(pixel[0], 0), self.width), min(max(pixel[1], 0), self.height)

    def points(self, pixels: ArrayLike) -> F64:
        """Shape (..., 2), like `pixels`."""
        offsets = np.asarray(pixels, np.float64) - (self.width / 2, self.height / 2)
        points: F64 = offsets * (self.step, -self.step) + 0.0  # never −0.0, which would be saved as such
        return points

    def pixels(self, points: ArrayLike) -> F64:
        offsets = np.asarray(points, np.float64) / (self.step, -self.step)
        return np.add(offsets, (self.width / 2, self.height / 2))

    def markers(self, sites: F64) -> F64:
        """Where keys (K, 2) are marked: at their pixels, except that none is cut by the window's edge."""
        return np.clip(self.pixels(sites), INSET, (self.width - INSET, self.height - INSET))
