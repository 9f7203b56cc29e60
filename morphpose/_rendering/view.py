"""A fully specified camera, and its matrices."""

import math
from dataclasses import dataclass

import numpy as np

from morphpose._base.arrays import F64
from morphpose._geometry.axes import WorldAxes
from morphpose._geometry.camera import Camera, Point, axes_of

NEAR = 0.01  # the near plane, as a fraction of the distance to the target; there is no far plane


@dataclass(frozen=True)
class View:
    """The numbers of a `Camera`, and the axes of the model that it looks at."""

    azimuth: float
    elevation: float
    distance: float
    target: Point
    fov: float
    world: WorldAxes

    @property
    def camera(self) -> Camera:
        return Camera(self.azimuth, self.elevation, self.distance, self.target, self.fov)

    @property
    def axes(self) -> F64:
        """Rows: the world directions of the picture's right, of its top, and from the target to the eye."""
        return axes_of(self.azimuth, self.elevation, self.world)

    @property
    def eye(self) -> F64:
        eye: F64 = self.distance * self.axes[2] + self.target
        return eye

    @property
    def near(self) -> float:
        return NEAR * self.distance

    @property
    def slope(self) -> float:
        """The tangent of half the vertical field of view."""
        return math.tan(math.radians(self.fov) / 2)

    def matrix(self) -> F64:
        """From the world to view space, where the eye looks along −Z; (4, 4), for column vectors."""
        matrix = np.eye(4)
        matrix[:3, :3] = axes = self.axes
        matrix[:3, 3] = (0, 0, -self.distance) - axes @ self.target
        return matrix

    def projection(self, aspect: float) -> F64:
        """From view space to OpenGL's clip space, for a picture whose width is `aspect` times its height."""
        zoom = 1 / self.slope
        return np.array(
            [(zoom / aspect, 0, 0, 0), (0, zoom, 0, 0), (0, 0, -1, -2 * self.near), (0, 0, -1, 0)]
        )
