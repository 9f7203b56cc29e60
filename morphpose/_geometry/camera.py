"""The `Camera` class, and conversions between its angles and world directions."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace
from typing import get_args

import numpy as np
from numpy.typing import ArrayLike

from morphpose._base.arguments import check_choice
from morphpose._base.arrays import F64, finite, finite_number, unit
from morphpose._base.transforms import IDENTITY, nearest_quaternion
from morphpose._geometry.asset import Asset
from morphpose._geometry.axes import Axis, WorldAxes, axis_vector

Point = tuple[float, float, float]


@dataclass(frozen=True)
class Camera:
    """A perspective camera that orbits `target`, and stays upright on the model's up axis.

    A parameter that is None is chosen automatically. The default azimuth is 30 and the elevation 20, but a
    flat model is seen face on. The default target and distance make the figure fill 90% of the picture.

    Parameters
    ----------
    azimuth : float, optional
        Degrees around the up axis. At 0 the camera is on the model's `front` axis, and at 90 it is to the
        viewer's right.
    elevation : float, optional
        Degrees above the horizon, from −90 to 90.
    distance : float, optional
        The distance from the eye to `target`, in the model's units.
    target : array_like (3,), optional
        The point in the middle of the picture.
    fov : float
        The vertical field of view, in degrees from 0.01 to 179.
    follow : str or int, optional
        A node to track, with smoothing in a video. `target` is then an offset from that node. With a
        `distance` but no `target`, the node is in the middle of the picture.

    Examples
    --------
    >>> import morphpose as mp
    >>> mp.Camera(azimuth=90, elevation=0)
    Camera(azimuth=90.0, elevation=0.0, distance=None, target=None, fov=30.0)
    """

    azimuth: float | None = None
    elevation: float | None = None
    distance: float | None = None
    target: Point | None = None
    fov: float = 30.0
    follow: str | int | None = None
    # Whether the azimuth starts from the usual front, because the model's wasn't known; see `_for_axes`.
    _is_absolute: bool = field(default=False, kw_only=True, compare=False)

    def __post_init__(self) -> None:
        for name in ("azimuth", "elevation", "distance"):
            if (value := getattr(self, name)) is not None:
                object.__setattr__(self, name, finite_number(value, name))
        if self.target is not None:
            object.__setattr__(self, "target", tuple(finite(self.target, "target", 3).tolist()))
        object.__setattr__(self, "fov", finite_number(self.fov, "fov"))
        if not isinstance(self.follow, str | None):
            if isinstance(self.follow, bool) or not isinstance(self.follow, int | np.integer):
                raise TypeError(f"follow must be a node's name or index, not {self.follow!r}")
            object.__setattr__(self, "follow", int(self.follow))
        if self.elevation is not None and abs(self.elevation) > 90:
            raise ValueError(f"elevation must be from -90 to 90 degrees, not {self.elevation:g}")
        if self.distance is not None and self.distance <= 0:
            raise ValueError(f"distance must be positive, not {self.distance:g}")
        if not 0.01 <= self.fov <= 179:
            raise ValueError(f"fov must be from 0.01 to 179 degrees, not {self.fov:g}")

    def __repr__(self) -> str:
        names = ["azimuth", "elevation", "distance", "target", "fov", *["follow"] * (self.follow is not None)]
        return f"Camera({', '.join(f'{name}={getattr(self, name)!r}' for name in names)})"

    @staticmethod
    def look_at(eye: ArrayLike, target: ArrayLike, *, up: Axis = "y", fov: float = 30.0) -> Camera:
        """Make a camera that is at one point and looks at another.

        Parameters
        ----------
        eye, target : array_like (3,)
            Two different points in world space.
        up : {"x", "y", "z"}
            The up axis, which must be the model's.
        fov : float
            The vertical field of view, in degrees.

        Returns
        -------
        Camera
            Its angles, distance and target are all set.

        Examples
        --------
        >>> import morphpose as mp
        >>> mp.Camera.look_at((5, 0, 0), (0, 0, 0), up="z")
        Camera(azimuth=90.0, elevation=0.0, distance=5.0, target=(0.0, 0.0, 0.0), fov=30.0)
        """
        check_choice(up, "up", get_args(Axis))
        center = finite(target, "target", 3)
        offset = finite(eye, "eye", 3) - center
        if not offset.any():
            raise ValueError("eye and target must be different points")
        return Camera(
            *angles_of(offset, WorldAxes.usual(up)),
            math.hypot(*offset),
            tuple(center),
            fov,
            _is_absolute=True,
        )

    def _for_axes(self, axes: WorldAxes) -> Camera:
        """The same camera, with its azimuth measured from the front of `axes`."""
        if not self._is_absolute:
            return self
        offset = angles_of(axis_vector(axes.front), WorldAxes.usual(axes.up))[0]
        return replace(
            self, azimuth=None if self.azimuth is None else self.azimuth - offset, _is_absolute=False
        )


def angles_of(direction: F64, world: WorldAxes) -> tuple[float, float]:
    """The azimuth and elevation of an eye that lies in this world `direction` from its target."""
    right, above, front = (world.matrix @ direction).tolist()
    horizontal = math.hypot(right, front)
    azimuth = math.atan2(right, front) if horizontal > 1e-6 * abs(above) else 0.0
    return math.degrees(azimuth), math.degrees(math.atan2(above, horizontal))


def axes_of(azimuth: float, elevation: float, world: WorldAxes) -> F64:
    """The camera's right, up and backward directions in the world, as the rows of a rotation."""
    yaw, pitch = math.radians(azimuth), math.radians(elevation)
    sin_yaw, cos_yaw, sin_pitch, cos_pitch = math.sin(yaw), math.cos(yaw), math.sin(pitch), math.cos(pitch)
    upright = [
        (cos_yaw, 0.0, -sin_yaw),
        (-sin_yaw * sin_pitch, cos_pitch, -cos_yaw * sin_pitch),
        (sin_yaw * cos_pitch, sin_pitch, cos_yaw * cos_pitch),
    ]
    axes: F64 = np.array(upright) @ world.matrix
    return axes


def upright_placement(asset: Asset, world: WorldAxes) -> tuple[F64, float]:
    """The quaternion and scale that convert the rig roots' parent frame to the upright frame, in metres."""
    rotation, scale = world.matrix, asset.meters_per_unit
    if asset.conversion is not None:
        rotation = rotation @ unit(asset.conversion[:3, :3])
        scale *= float(np.linalg.norm(asset.conversion[0, :3]))
    return np.array(IDENTITY) if np.array_equal(rotation, np.eye(3)) else nearest_quaternion(rotation), scale


def check_camera(camera: object) -> None:
    if camera is not None and not isinstance(camera, Camera):
        raise TypeError(f"camera must be a Camera or None, not {type(camera).__name__}")
