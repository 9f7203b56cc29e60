"""Finding the piece under the pointer."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from morphpose import _gl
from morphpose._animation.pose import Pose
from morphpose._base.arrays import F64, gather_rows
from morphpose._base.cache import cached_in_argument
from morphpose._editor.events import Pixel
from morphpose._editor.view3d.viewport import Viewport
from morphpose._model.model import Model

PIXEL_OFFSETS = (
    (0, 0),
    (3, 0),
    (-3, 0),
    (0, 3),
    (0, -3),
    (5, 5),
    (-5, 5),
    (5, -5),
    (-5, -5),
)  # the pixels to try in turn, so that a thin limb is easy to hit
MAX_FACES = 50_000  # a larger mesh is subsampled to estimate `surface_fractions`


class Hit(NamedTuple):
    node: int  # the joint with the largest skin weight at the hit
    point: F64  # in world space, under the pointer


def hit_at(model: Model, pose: Pose, viewport: Viewport, pixel: Pixel) -> Hit | None:
    """The nearest surface at `pixel`, or failing that a few pixels from it."""
    figure = model._drawn_model
    vertices = figure.vertices(pose)
    rays = (viewport.ray((pixel[0] + x, pixel[1] + y)) for x, y in PIXEL_OFFSETS)
    hits = (_gl.pick(vertices, figure.faces, tuple(origin), tuple(direction)) for origin, direction in rays)
    hit = next(filter(None, hits), None)
    if hit is None:
        return None
    face, _, second, third = hit
    skin, corners = figure._deformer.skin, np.array([1 - second - third, second, third])
    starts, entries = gather_rows(skin.starts, figure.faces[face])
    totals = _sums_by_joint(model, entries, np.repeat(corners, np.diff(starts)))
    depth = viewport.depths(corners @ vertices[figure.faces[face]])
    return Hit(int(totals.argmax()), viewport.points(pixel, depth)) if totals.any() else None


def centroid_of(model: Model, pose: Pose, node: int) -> F64 | None:
    """The mean of the vertices whose main influence is `node`, or None if there are none."""
    figure = model._drawn_model
    is_carried = np.append(model._asset.controlling_joints, -1)[figure.skin[0][:, 0]] == node
    return figure.vertices(pose)[is_carried].mean(axis=0, dtype=np.float64) if is_carried.any() else None


@cached_in_argument
def surface_fractions(model: Model) -> F64:
    """The fraction of the surface's area that each joint moves; shape (J,)."""
    figure = model._drawn_model
    faces = figure.faces[:: 1 + len(figure.faces) // MAX_FACES]
    first, second, third = figure.vertices()[faces].astype(np.float64).transpose(1, 0, 2)
    with np.errstate(invalid="ignore"):
        areas = np.nan_to_num(np.linalg.norm(np.cross(second - first, third - first), axis=1), posinf=0)
    starts, entries = gather_rows(figure._deformer.skin.starts, faces.ravel())
    totals = _sums_by_joint(model, entries, np.repeat(areas.repeat(3), np.diff(starts)))
    return totals / (float(totals.sum()) or 1)


def first_visible_node(model: Model) -> int:
    """The node nearest the root that moves enough of the surface for its highlight to be noticed."""
    fractions = surface_fractions(model)
    return int((fractions >= fractions.mean()).argmax())


@cached_in_argument
def sample_points(model: Model) -> F64:
    """Up to 500 vertices of the figure at rest, from which to estimate its bounds."""
    vertices = model._drawn_model.vertices()
    few = vertices[:: 1 + len(vertices) // 500].astype(np.float64)
    return np.nan_to_num(few, posinf=0, neginf=0) if len(few) else np.zeros((1, 3))


def _sums_by_joint(model: Model, entries: NDArray[np.integer], amounts: F64) -> F64:
    """For each joint, the sum of `amounts` times the skin weight, over these entries of the sparse skin."""
    skin = model._drawn_model._deformer.skin
    nodes, weighted = skin.nodes[skin.bones[entries]], skin.weights[entries] * amounts
    joints = model._asset.controlling_joints[nodes[nodes >= 0]]
    return np.bincount(joints, weighted[nodes >= 0], minlength=len(model.rig.names)).astype(np.float64)
