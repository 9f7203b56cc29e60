"""A view through a window: between pixels and the world, and moving the camera."""

from dataclasses import dataclass, replace

import numpy as np

from morphpose._base.arrays import F64
from morphpose._editor.events import Pixel
from morphpose._rendering.view import View

DEGREES_PER_PIXEL = 0.4
ZOOM_PER_NOTCH = 1.12
NEAREST, FARTHEST = 1e-12, 1e15  # distances at which float32 still draws something


@dataclass(frozen=True)
class Lens:
    view: View
    width: float
    height: float

    @property
    def _step(self) -> float:
        """The length of a pixel at a depth of 1."""
        return 2 * self.view.slope / self.height

    def ray(self, pixel: Pixel) -> tuple[F64, F64]:
        """The origin, on the near plane, and the direction of what is seen at `pixel`."""
        offset = (pixel[0] - self.width / 2) * self._step, (self.height / 2 - pixel[1]) * self._step, -1
        direction = np.array(offset) @ self.view.axes
        return self.view.eye + self.view.near * direction, direction

    def pixel(self, point: F64) -> Pixel | None:
        """Where a point of the world is seen, unless it is behind the eye."""
        x, y, z = (self.view.axes @ (point - self.view.eye)).tolist()
        if not -z >= self.view.near:
            return None
        return self.width / 2 - x / z / self._step, self.height / 2 + y / z / self._step

    def shift(self, point: F64, start: Pixel, end: Pixel) -> F64:
        """The move, parallel to the picture, that makes `point` follow a drag."""
        right, up, back = self.view.axes
        depth = max(float(back @ (self.view.eye - point)), self.view.near)
        shift: F64 = ((end[0] - start[0]) * right - (end[1] - start[1]) * up) * depth * self._step
        return shift

    def orbited(self, start: Pixel, end: Pixel) -> View:
        azimuth = self.view.azimuth - (end[0] - start[0]) * DEGREES_PER_PIXEL
        elevation = self.view.elevation + (end[1] - start[1]) * DEGREES_PER_PIXEL
        return replace(self.view, azimuth=(azimuth + 180) % 360 - 180, elevation=min(max(elevation, -90), 90))

    def panned(self, start: Pixel, end: Pixel) -> View:
        target = np.array(self.view.target)
        x, y, z = (target - self.shift(target, start, end)).tolist()
        return replace(self.view, target=(x, y, z))

    def zoomed(self, notches: float) -> View:
        distance = self.view.distance / ZOOM_PER_NOTCH ** min(max(notches, -10), 10)
        return replace(self.view, distance=min(max(distance, NEAREST), FARTHEST))
