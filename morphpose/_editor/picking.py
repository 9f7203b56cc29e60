"""Finding the piece under the pointer."""

import numpy as np

from morphpose import _gl
from morphpose._animation.pose import Pose
from morphpose._base.arrays import gather_rows
from morphpose._editor.events import Pixel
from morphpose._editor.lens import Lens
from morphpose._geometry.model import Model, deformer_of, figure_of

TRIES = ((0, 0), (3, 0), (-3, 0), (0, 3), (0, -3), (5, 5), (-5, 5), (5, -5), (-5, -5))  # for thin limbs
MOST_FACES = 50_000  # that the first selection looks at


def node_at(model: Model, pose: Pose, lens: Lens, pixel: Pixel) -> int | None:
    """The node that most moves the spot that is seen at `pixel`, or failing that just beside it."""
    model = figure_of(model)
    vertices = model.vertices(pose)
    rays = (lens.ray((pixel[0] + x, pixel[1] + y)) for x, y in TRIES)
    hits = (_gl.pick(vertices, model.faces, tuple(origin), tuple(direction)) for origin, direction in rays)
    hit = next(filter(None, hits), None)
    if hit is None:
        return None
    face, _, second, third = hit
    skin = deformer_of(model).skin
    starts, entries = gather_rows(skin.starts, model.faces[face])
    shares = skin.weights[entries] * np.repeat([1 - second - third, second, third], np.diff(starts))
    nodes = skin.nodes[skin.bones[entries]]
    movable = nodes >= 0
    return int(np.bincount(nodes[movable], shares[movable]).argmax()) if movable.any() else None


def first_visible_node(model: Model) -> int:
    """The node nearest the root that has enough of the surface for its highlight to be seen."""
    model = figure_of(model)
    faces, skin = model.faces[:: 1 + len(model.faces) // MOST_FACES], deformer_of(model).skin
    first, second, third = model.vertices()[faces].astype(np.float64).transpose(1, 0, 2)
    with np.errstate(invalid="ignore"):
        areas = np.nan_to_num(np.linalg.norm(np.cross(second - first, third - first), axis=1), posinf=0)
    starts, entries = gather_rows(skin.starts, faces[:, 0])
    shares = skin.weights[entries] * np.repeat(areas, np.diff(starts))
    nodes = skin.nodes[skin.bones[entries]]
    totals = np.bincount(nodes[nodes >= 0], shares[nodes >= 0], minlength=1)
    return int((totals >= totals.mean()).argmax())
