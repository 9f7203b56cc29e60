"""Carrying a figure over the ground by its feet."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from morphpose._animation.changes import check_motion
from morphpose._animation.clip import Clip, check_clip
from morphpose._animation.pose import Pose, unchecked_pose
from morphpose._animation.rig import Nodes, ancestry, one_or_more
from morphpose._animation.sampler import Altered
from morphpose._base.arrays import F64
from morphpose._base.errors import check_limit
from morphpose._geometry.camera import UPRIGHT
from morphpose._geometry.deformation import world_matrices_of
from morphpose._geometry.model import Model, check_model
from morphpose.motion._body import body_of

RATE = 240  # times a second that the feet are looked at
MOST_SECONDS = 3600
STEPS_AT_ONCE = 2048
FLOOR = 2  # the percentile of a foot's heights at which it is on the ground
STANCE = 0.1  # seconds on the ground, about, over which the speed of a take-off or a landing is averaged
STRIDE = 0.3  # seconds, likewise, for the way that the figure is going
LAGGING = 0.4  # of the figure's speed; a foot lags if, planted, it would carry the figure no faster

# As shares of the figure's size.
LOW = 0.08  # what comes this near to the ground may be a foot
TOUCHING = 0.035  # above its own lowest, a foot may be planted; when none is, the figure is in the air
GRAZING = 0.012  # a flight lasts from when the feet are this high until they are this low again
TIED = 0.001  # feet that are about this near in height share the figure's weight
FIRM = 0.005  # in a mean speed, a foot that is this much higher counts e times less
HEEL = 0.01  # a joint well above its sole, as an ankle is, counts as this much higher, since the foot rolls
SKIMMING = 0.022  # a foot that lags counts as this much higher, since it is about to swing


def travel(model: Model, clip: Clip, feet: Nodes | None = None) -> Clip:
    """Move the whole figure over the ground, so that a planted foot stays put.

    The planted foot is the one that is nearest to its own lowest. In the air, the figure keeps the speed of
    its take-off and its landing. It isn't turned, raised or lowered, and it starts where the clip does.

    Parameters
    ----------
    model : Model
        What is posed.
    clip : Clip
        It may be on the spot, or jump back at the end of each loop. For several laps of a cycle, pass
        ``clip.looped().trim(0, seconds)``. A pose or a batch won't do.
    feet : str, int or iterable, optional
        The nodes that may be planted. By default, those that come near the ground.

    Returns
    -------
    Clip
        It has the same span.

    Examples
    --------
    >>> import morphpose as mp
    >>> panda, walk = mp.samples.character(), mp.samples.walk()
    >>> round(float(panda.positions(mp.motion.travel(panda, walk)(walk.end))[0, 1]))
    -30
    """
    from scipy.ndimage import median_filter

    check_model(model)
    check_clip(clip)
    check_motion(clip, model.rig)
    check_limit(math.ceil(clip.duration), MOST_SECONDS, "seconds of travel")
    body, axes = body_of(model), UPRIGHT[model.up]
    times = np.linspace(clip.start, clip.end, max(math.ceil(clip.duration * RATE), 1) + 1)
    soles = _soles(model, clip, feet)
    nodes, offsets = [body.hips, *soles], np.array([(0, 0, 0, 1), *soles.values()])
    runs = np.array_split(times, 1 + len(times) // STEPS_AT_ONCE)
    points = np.concatenate([_points(model, clip(run), nodes, offsets) for run in runs]) @ axes.T
    resting = _points(model, model.rest, nodes, offsets)[1:] @ axes[1]

    hips, heights = points[:, 0, ::2], points[:, 1:, 1]
    steps = median_filter(np.diff(hips, axis=0), (3, 1), mode="mirror")  # without the jumps of a loop
    slips = np.diff(points[:, 1:, ::2] - hips[:, None], axis=0) + steps[:, None]
    floors = np.percentile(heights, FLOOR, axis=0)
    # A foot that is held up all through the clip is not on the ground at its lowest.
    floors = np.minimum(floors, floors.min() + resting - resting.min() + GRAZING * body.size)
    lifts = ((heights[1:] + heights[:-1]) / 2 - floors) / body.size
    lifts += np.minimum((floors - floors.min()) / body.size / 4, HEEL)
    path = hips[0] + np.vstack([(0, 0), np.cumsum(steps - _ground_slip(slips, steps, lifts), axis=0)])

    conversion = model._conversion
    to_ground, from_ground = axes[::2] @ conversion[:3, :3], axes[::2] @ np.linalg.inv(conversion[:3, :3]).T
    return Clip(
        Travelling(clip._span.sampler, body.hips, times, path, to_ground, from_ground),
        clip.start,
        clip.end,
    )


@dataclass(frozen=True, eq=False)
class Travelling(Altered):
    """Shifts the roots so that the hips are over `path`. Outside its times, the figure stands still."""

    hips: int
    times: F64  # (N,)
    path: F64  # (N, 2)
    to_ground: F64  # (2, 3) from the frame of the rig's roots
    from_ground: F64  # (2, 3)

    def __call__(self, times: F64) -> Pose:
        poses = self.source(times.clip(self.times[0], self.times[-1]))
        wanted = np.column_stack([np.interp(times, self.times, axis) for axis in self.path.T])
        shifts = wanted - world_matrices_of(poses, [self.hips])[:, 0, :3, 3] @ self.to_ground.T
        translation = (
            poses.translation + (shifts @ self.from_ground)[:, None] * (poses.rig.parents < 0)[:, None]
        )
        return unchecked_pose(poses.rig, translation, poses.rotation, poses.scale, poses.morphs)


def _ground_slip(slips: F64, steps: F64, lifts: F64) -> F64:
    """How far the planted foot slips in each step (N, 2), given all the feet's `slips` and `lifts` (N, F)."""
    from scipy.ndimage import binary_propagation, gaussian_filter1d

    def of_lowest(heights: F64) -> F64:
        shares = np.exp((heights.min(axis=1, keepdims=True) - heights) / TIED)
        planted: F64 = np.einsum("nf,nfi->ni", shares / shares.sum(axis=1, keepdims=True), slips)
        return planted

    def running_mean(values: F64, heights: F64, seconds: float) -> F64:
        """Steps count for more the more firmly a foot is down."""
        firmness = np.exp(-heights.min(axis=1, keepdims=True).clip(0, 1) / FIRM)
        counted = np.column_stack([values, np.ones(len(values))]) * firmness
        sums = gaussian_filter1d(counted, seconds * RATE, axis=0, mode="constant")
        means: F64 = sums[:, :2] / sums[:, 2:]
        return means

    going = running_mean(steps - of_lowest(lifts), lifts, STRIDE)
    pushes = np.einsum("nfi,ni->nf", steps[:, None] - slips, going)
    heights = lifts + SKIMMING * (pushes < LAGGING * np.sum(going**2, axis=1, keepdims=True))
    planted, lowest = of_lowest(heights), heights.min(axis=1)
    is_down = ~binary_propagation(lowest > TOUCHING, mask=lowest > GRAZING)
    if not is_down.any():
        return np.zeros_like(steps)
    down = np.flatnonzero(is_down)
    flying = [
        np.interp(np.arange(len(steps)), down, axis)
        for axis in running_mean(planted, heights, STANCE)[down].T
    ]
    return np.where(is_down[:, None], planted, np.transpose(flying))


def _points(model: Model, poses: Pose, nodes: list[int], offsets: F64) -> F64:
    """In the world; shape (..., G, 3)."""
    points: F64 = (
        np.einsum("...gab,gb->...ga", world_matrices_of(poses, nodes), offsets) @ model._conversion[:3].T
    )
    return points


def feet_of(model: Model) -> list[int]:
    """The nodes that the model stands on at rest, without their toes."""
    body, soles = body_of(model), list(_soles(model, Clip.from_keys([model.rest], [0]), None))
    named = body.nodes_named("foot", "hand")
    ends = {next((own for own in ancestry(model.rig, node) if own in named), node) for node in soles}
    return sorted(node for node in ends if ends.isdisjoint(ancestry(model.rig, node)[1:]))


def _soles(model: Model, clip: Clip, feet: Nodes | None) -> dict[int, F64]:
    """For each foot, the point that touches the ground, (x, y, z, 1) in its own frame.

    That is its pivot. But a leg that is one piece, as a puppet's may be, stands on its lowest vertex.
    """
    body, vertices, owners = body_of(model), model.vertices(), model.skin[0][:, 0]
    seen = set(np.flatnonzero(body.is_joint).tolist() if model._asset.is_skeleton else owners.tolist()) - {-1}
    if feet is not None:
        chosen = sorted({model.rig.index(foot) for foot in one_or_more(feet)})
    elif body.nodes_named("foot"):
        chosen = sorted(body.nodes_named("foot", "toes", "hand"))
    else:
        chosen = sorted(seen.difference(ancestry(model.rig, body.hips)))
    soles = {node: np.array([0.0, 0, 0, 1]) for node in chosen}
    heights, frames = np.nan_to_num(vertices @ body.up, nan=np.inf), model.transforms()
    for node in (node for node in chosen if seen.isdisjoint(body.children[node])):
        own = np.flatnonzero(owners == node)
        if own.size and heights[own].min() < body.places[node] @ body.up - 2 * LOW * body.size:
            soles[node] = np.linalg.pinv(frames[node]) @ np.append(vertices[own[heights[own].argmin()]], 1)
    if feet is None and chosen:
        poses, nodes = clip(np.linspace(clip.start, clip.end, 64)), [*chosen, body.hips]
        lows = (_points(model, poses, nodes, np.array([*soles.values(), (0, 0, 0, 1)])) @ body.up).min(axis=0)
        limit = lows[:-1].min() + LOW * body.size
        soles = {node: soles[node] for node, low in zip(chosen, lows, strict=False) if low <= limit}
    if not soles:
        raise ValueError(
            "the model has no feet to travel on; name the nodes that touch the ground with feet="
        )
    return soles
