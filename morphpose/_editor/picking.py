"""Finding the piece under the pointer."""

import numpy as np

from morphpose import _gl
from morphpose._arrays import F64, gather_rows
from morphpose._model import Model
from morphpose._pose import Pose


def node_hit(model: Model, pose: Pose, origin: F64, direction: F64) -> int | None:
    """The node that most moves the first spot that a ray meets, if there is one."""
    hit = _gl.pick(model.vertices(pose), model.faces, tuple(origin), tuple(direction))
    if hit is None:
        return None
    face, _, second, third = hit
    skin = model._deformer.skin
    starts, entries = gather_rows(skin.starts, model.faces[face])
    shares = skin.weights[entries] * np.repeat([1 - second - third, second, third], np.diff(starts))
    nodes = skin.nodes[skin.bones[entries]]
    movable = nodes >= 0
    return int(np.bincount(nodes[movable], shares[movable]).argmax()) if movable.any() else None


def first_visible_node(model: Model) -> int:
    """The node nearest the root that has a surface of its own to highlight."""
    skin = model._deformer.skin
    nodes = skin.nodes[skin.bones[skin.weights >= 0.5]]
    return int(nodes[nodes >= 0].min()) if (nodes >= 0).any() else 0
