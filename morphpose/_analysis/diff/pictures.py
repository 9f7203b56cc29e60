"""The three pictures of a change: before, after, and a heat map."""

from dataclasses import replace

import numpy as np

from morphpose._analysis.diff.changes import Change, Heat, Near
from morphpose._analysis.diff.pairing import Pairing
from morphpose._analysis.diff.version import Version
from morphpose._animation.pose import Pose
from morphpose._base.arrays import F64, U8, finite_rows
from morphpose._geometry.camera import Camera, axes_of
from morphpose._rendering.angles import default_angles
from morphpose._rendering.framing import frame_points
from morphpose._rendering.render import render

SIZE = (360, 300)
NEAR = 0.12  # of the asset's size: how far around a node its heat reaches
HOT = 0.2  # of the largest value; the camera closes in on what is hotter
CONTEXT = 0.16  # of the asset's size: how much the camera shows around that
BAR_INSET = 0.2  # of a picture's width


def pictures_of(pairing: Pairing, change: Change) -> tuple[list[U8], str]:
    """The pictures, all from one camera, and what the last one's numbers are."""
    versions = pairing.old, pairing.new
    poses = [pose or version.model.rest for pose, version in zip(change.poses, versions, strict=True)]
    side = int(bool(change.heat and change.heat.is_on_new))
    with np.errstate(all="ignore"):
        values, legend = _heat_values(pairing, change.heat, poses)
        camera = _camera(pairing, poses, side, values)
    shows_bones = isinstance(change.heat, Near)
    pictures = [
        render(version.model, pose, camera=_in_units(camera, version), size=SIZE, skeleton=shows_bones)
        for version, pose in zip(versions, poses, strict=True)
    ]
    largest = float(values[np.isfinite(values)].max(initial=0))
    heat_map = render(
        versions[side].model,
        poses[side],
        camera=_in_units(camera, versions[side]),
        size=SIZE,
        values=values,
        cmap=("#dfe3ea", "#fdb32f", "#e03131", "#7a0177"),
        colorbar=change.heat is None or (isinstance(change.heat, Heat) and np.ndim(change.heat.values) > 0),
        value_range=(0, largest if largest > 1e-3 * pairing.limit else 1),
    )
    return [*pictures, heat_map], legend


def _heat_values(pairing: Pairing, heat: Heat | Near | None, poses: list[Pose]) -> tuple[F64, str]:
    """A number for each vertex, or for each node of a skeleton."""
    version = pairing.new if heat and heat.is_on_new else pairing.old
    points = version.posed(version.model.rest)
    if isinstance(heat, Near):
        distances = np.linalg.norm(points - version.rest_frames[heat.node, :, 3], axis=1)
        return np.exp(
            -(((distances - np.nanmin(distances)) / (NEAR * version.size / 2)) ** 2)
        ), "near the node"
    if heat:
        values = np.zeros(len(points))
        np.maximum.at(values, heat.indices, heat.values)
        return values, heat.legend
    values = np.full(len(points), np.nan)
    if version.model._asset.is_skeleton:
        old, new = np.array([*pairing.nodes.items()], int).reshape(-1, 2).T
        after = pairing.new.frames(poses[1])[new, :, 3]
    else:
        old, new = pairing.vertices
        after = pairing.new.posed(poses[1])[new]
    values[old] = np.linalg.norm(after - version.posed(poses[0])[old], axis=1)
    return values, "distance (m)"


def _camera(pairing: Pairing, poses: list[Pose], side: int, values: F64) -> Camera:
    """A camera in upright metres, which sees the hottest place in both poses, from the side that it faces."""
    versions = pairing.old, pairing.new
    version, clouds = versions[side], [each.posed(pose) for each, pose in zip(versions, poses, strict=True)]
    is_hot = (values >= HOT * np.nanmax(values, initial=0)) & finite_rows(clouds[side])
    hot = [clouds[side][is_hot]]
    if not version.model._asset.is_skeleton:
        hot.append(clouds[1 - side][pairing.vertices[1 - side][is_hot[pairing.vertices[side]]]])
    spot = np.vstack(hot) if is_hot.any() else np.vstack(clouds)
    low, high = (
        np.nanmin(spot, axis=0) - CONTEXT * version.size,
        np.nanmax(spot, axis=0) + CONTEXT * version.size,
    )
    shown = np.vstack([cloud[((low <= cloud) & (cloud <= high)).all(axis=1)] for cloud in clouds])
    if len(shown) < 3 or np.ptp(shown, axis=0).max() < CONTEXT * version.size:
        shown = np.vstack([low, high, shown])
    model, (azimuth, elevation) = version.model, default_angles(version.model)
    if not model._asset.is_skeleton and is_hot.any():
        facing = np.nan_to_num(model.normals(poses[side])[is_hot]).mean(axis=0)
        azimuth += 180 * bool(facing @ axes_of(azimuth, 0, model._axes)[2] < -0.3)
    points = (shown @ np.linalg.inv(version.to_upright).T).astype(np.float32)
    view = frame_points(model, Camera(azimuth, elevation), SIZE[0] / SIZE[1], [points], BAR_INSET)
    return Camera(azimuth, elevation, view.distance * version.scale, tuple(version.to_upright @ view.target))


def _in_units(camera: Camera, version: Version) -> Camera:
    assert camera.target
    assert camera.distance
    target = np.linalg.solve(version.to_upright, camera.target)
    return replace(camera, distance=camera.distance / version.scale, target=tuple(target))
