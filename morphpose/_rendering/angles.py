"""The default azimuth and elevation of a model, for a camera that doesn't give them."""

import math

import numpy as np

from morphpose import _core
from morphpose._base.arrays import F32, F64, unit
from morphpose._base.cache import cached_in_argument
from morphpose._geometry.camera import angles_of, axes_of
from morphpose._model.model import Model

THREE_QUARTER = (30.0, 20.0)
THIN, FLAT = 0.1, 0.001  # a model's thickness, as a fraction of its width
# A thin model is seen face on if its morphs leave its plane by less than this fraction of their motion in it.
IN_PLANE = 0.25
MAX_SLANT = math.radians(50)  # the largest angle between the view and a thin model's normal
MAX_SAMPLES = 10_000


@cached_in_argument
def default_angles(model: Model) -> tuple[float, float]:
    """Azimuth and elevation: a three-quarter view, rotated towards the face of a thin model.

    They depend on the model alone, so that pictures of different poses can be set side by side.
    """
    model = model._drawn_model
    points = model.vertices()
    axes = _principal_axes(points)
    thickness, width = _extents(points, axes[:2])
    if not thickness < THIN * width:
        return THREE_QUARTER
    usual = axes_of(*THREE_QUARTER, model._axes)[2]
    face = axes[0] * math.copysign(1, _one_sided_area(model, points) @ axes[0] or usual @ axes[0])
    # The morph weights are unequal, so that opposite morphs don't cancel.
    morphed = model.vertices(model.rest.replace(morphs=np.linspace(1, 2, len(model.rig.morph_names))))
    out_of_plane, *in_plane = _extents(morphed - points, axes)
    is_a_flat_face = out_of_plane < IN_PLANE * max(in_plane)
    if is_a_flat_face or max(thickness, *_extents(morphed, axes[:1])) < FLAT * width:
        return _rounded_angles(face, model)
    if usual @ face >= math.cos(MAX_SLANT):
        return THREE_QUARTER
    aside = unit(usual - (usual @ face) * face)
    return _rounded_angles(math.cos(MAX_SLANT) * face + math.sin(MAX_SLANT) * aside, model)


def _principal_axes(points: F32) -> F64:
    """The principal axes as rows: first the direction in which the points spread least."""
    sample = points[:: 1 + len(points) // MAX_SAMPLES].astype(np.float64)
    sample = sample[np.isfinite(sample).all(axis=1)]
    sample -= sample.sum(axis=0) / max(len(sample), 1)
    return np.linalg.eigh(np.einsum("vi,vj->ij", sample, sample))[1].T.astype(np.float64)


def _extents(points: F32, axes: F64) -> list[float]:
    extents: list[float] = (_core.max_along(points, axes) + _core.max_along(points, -axes)).tolist()
    return extents


def _one_sided_area(model: Model, points: F32) -> F64:
    """Which way the one-sided faces point: the sum of their area vectors, or 0 if those mostly cancel."""
    one_sided = np.array([not material.two_sided for material in model._asset.materials], bool)
    corners = points[model.faces[one_sided[model._surface.materials]]].astype(np.float64)
    corners = corners[np.isfinite(corners).all(axis=(1, 2))]
    areas = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    total: F64 = areas.sum(axis=0)
    return total if np.linalg.norm(total) > np.linalg.norm(areas, axis=1).sum() / 2 else np.zeros(3)


def _rounded_angles(direction: F64, model: Model) -> tuple[float, float]:
    """The angles of `direction`, rounded to 0.1° so that an eigenvector's last bits can't change a frame."""
    azimuth, elevation = (round(angle, 1) + 0.0 for angle in angles_of(direction, model._axes))
    return (0.0 if abs(elevation) == 90 else azimuth), elevation
