"""A 3D pad whose cursor leads a node, as in Igarashi, Moscovich and Hughes (2005).

This needs no stored setting. The node is pinned, and each key's point is that node's position in the key's
pose. A pin goes to the weighted mean of those positions, which under a scheme with linear precision is the
cursor.
"""

import numpy as np

from morphpose._animation.take import with_points
from morphpose._base.arrays import F64
from morphpose._spaces.space import PoseSpace
from morphpose._spaces.state import State

SAME_POSITION = 1e-6  # of the model's size


def leader_of(state: State) -> int | None:
    """The pinned node whose positions are the keys' points, if there is one."""
    keys, model = state.keys, state.model
    if keys.sites.shape[1] != 3 or not state.pins:
        return None
    nodes = [model.rig.index(name) for name in state.pins]
    gaps = abs(model._node_positions(keys.batch, nodes) - keys.sites[:, None]).max(axis=(0, 2))
    return nodes[gaps.argmin()] if gaps.min() <= SAME_POSITION * model._body.size else None


def lead_with(space: PoseSpace, node: int) -> None:
    """Pin the node, and move the keys to it. Each take becomes the path that the node took."""
    keys, model, name = space._state.keys, space.model, space.model.rig.names[node]
    sites = model._node_positions(keys.batch, [node])[:, 0]
    for key, site in enumerate(sites):
        if (
            same := np.flatnonzero(abs(sites[:key] - site).max(axis=1) <= SAME_POSITION * model._body.size)
        ).size:
            raise ValueError(
                f"{name} can't lead: it is at the same place in {keys.names[same[0]]} and {keys.names[key]}"
            )

    def node_path(points: F64) -> F64:
        weights = space.weights(points)
        return np.array(weights @ sites / weights.sum(axis=1, keepdims=True))

    dims = space.sites.shape[1]
    takes = {
        take_name: with_points(take, node_path) if take.points.shape[1] == dims else take
        for take_name, take in space.takes.items()
    }
    space._store.assign(
        keys=keys.at_points(map(tuple, sites.tolist())),
        pins=tuple(dict.fromkeys([*space.pins, name])),
        takes=takes,
    )
