"""A camera's view in a window: projecting between world and pixels, and orbiting, panning and zooming."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from morphpose._base.arrays import F64
from morphpose._editor.events import Pixel
from morphpose._rendering.view import View

DEGREES_PER_PIXEL = 0.4
ZOOM_PER_NOTCH = 1.12
MIN_DISTANCE, MAX_DISTANCE = 1e-12, 1e15  # camera distances at which float32 still draws something


@dataclass(frozen=True)
class Viewport:
    view: View
    width: float
    height: float

    @property
    def _pixel_length(self) -> float:
        """The length of a pixel at a depth of 1."""
        return 2 * self.view.slope / self.height

    def ray(self, pixel: Pixel) -> tuple[F64, F64]:
        """The ray through `pixel`: its origin on the near plane, and its direction."""
        direction = self.points(pixel, 1) - self.view.eye
        return self.view.eye + self.view.near * direction, direction

    def depths(self, points: ArrayLike) -> F64:
        """The distance of points (..., 3) along the view direction, clamped to the near plane."""
        depths: F64 = np.maximum(np.subtract(self.view.eye, points) @ self.view.axes[2], self.view.near)
        return depths

    def pixels(self, points: ArrayLike) -> F64:
        """Project world points (..., 3) to pixels (..., 2)."""
        offsets = np.subtract(points, self.view.eye) @ self.view.axes[:2].T / self.depths(points)[..., None]
        return np.add(offsets / (self._pixel_length, -self._pixel_length), (self.width / 2, self.height / 2))

    def points(self, pixels: ArrayLike, depths: ArrayLike) -> F64:
        """Unproject `pixels` (..., 2) to world points at these depths."""
        offsets = np.subtract(pixels, (self.width / 2, self.height / 2)) * (
            self._pixel_length,
            -self._pixel_length,
        )
        axes = self.view.axes
        points: F64 = self.view.eye + (offsets @ axes[:2] - axes[2]) * np.expand_dims(depths, -1)
        return points

    def shift(self, point: F64, start: Pixel, end: Pixel) -> F64:
        """The translation, parallel to the screen, that makes the world `point` follow a drag."""
        first, last = self.points([start, end], self.depths(point))
        return np.array(last - first)

    def orbited(self, start: Pixel, end: Pixel) -> View:
        azimuth = self.view.azimuth - (end[0] - start[0]) * DEGREES_PER_PIXEL
        elevation = self.view.elevation + (end[1] - start[1]) * DEGREES_PER_PIXEL
        return replace(self.view, azimuth=(azimuth + 180) % 360 - 180, elevation=min(max(elevation, -90), 90))

    def panned(self, start: Pixel, end: Pixel) -> View:
        target = np.array(self.view.target)
        x, y, z = (target - self.shift(target, start, end)).tolist()
        return replace(self.view, target=(x, y, z))

    def zoomed(self, notches: float, pixel: Pixel) -> View:
        """Zoom about `pixel`: the point under it at the target's depth stays under it."""
        distance = self.view.distance / ZOOM_PER_NOTCH ** min(max(notches, -10), 10)
        distance, fixed = (
            min(max(distance, MIN_DISTANCE), MAX_DISTANCE),
            self.points(pixel, self.view.distance),
        )
        x, y, z = (fixed + (self.view.target - fixed) * distance / self.view.distance).tolist()
        return replace(self.view, distance=distance, target=(x, y, z))
