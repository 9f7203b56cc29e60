"""Steering travelling clips: along a path, or on from where another clip ended."""

from __future__ import annotations

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from morphpose._animation.clip import Clip
from morphpose._animation.kinematics import world_matrices_of
from morphpose._base.arrays import F64, finite, seconds_of
from morphpose._body.body import Body
from morphpose._body.feet import feet_of
from morphpose._body.root import ALONG_AN_AXIS, C128, on_ground, root_path
from morphpose._model.model import Model
from morphpose.motion._feet import can_lock, with_feet_locked
from morphpose.motion._in_place import body_for_clip
from morphpose.motion._moved import moved

# Fractions of the figure's size.
LEAST_TRAVEL = 0.1  # of a clip that can follow a path
CORNER, TURNING = 0.08, 0.2  # along a path; the deviations of the Gaussians that smooth it and the heading
MOST_PATH_SAMPLES = 2**20


def follow(model: Model, clip: Clip, path: ArrayLike) -> Clip:
    """Bend a travelling clip along a path, with its feet locked.

    The figure keeps its own speed, and faces the way that it goes. A clip that walks sideways or backward
    still does. The path's corners are rounded.

    Parameters
    ----------
    model : Model
        What is posed.
    clip : Clip
        A motion that travels. Pass one that is on the spot through `travel` first.
    path : array_like (N, 3)
        Points of the world, from the start on. Their heights are ignored.

    Returns
    -------
    Clip
        It starts when `clip` does, and ends where the path or the clip does.

    Raises
    ------
    ValueError
        If the clip doesn't travel, or the path has no length.

    Examples
    --------
    >>> import morphpose as mp
    >>> panda = mp.samples.character()
    >>> walk = mp.motion.travel(panda, mp.samples.walk().looped().trim(0, 9))
    >>> detour = mp.motion.follow(panda, walk, [(0, 0, 0), (60, 0, 0), (60, 60, 0)])
    >>> (mp.motion.root(panda, detour, detour.end)[:3, 3].round(-1) + 0).tolist()
    [60.0, 60.0, 0.0]
    """
    body = body_for_clip(model, clip)
    lengths, points, directions = _rounded(body, on_ground(body, finite(path, "path", "N", 3)))
    original = root_path(body, clip)
    steps, times = original.steps, original.times
    covered = np.append(0, np.cumsum(abs(steps)))
    if covered[-1] < LEAST_TRAVEL * body.size:
        raise ValueError(
            "the clip stays on the spot, so it can't follow a path; pass it through motion.travel"
        )
    if covered[-1] > lengths[-1]:
        end = np.interp(lengths[-1], covered, times)
        covered, times = np.append(covered[times < end], lengths[-1]), np.append(times[times < end], end)
    pivots, headings = original.at(times)
    bearing = float(np.angle(steps.sum()))  # the way that it goes, from the way that it faces
    wanted = np.interp(covered, lengths, directions) - bearing * (abs(bearing) > ALONG_AN_AXIS)
    bent = moved(body, clip, times, wanted - headings, pivots, np.interp(covered, lengths, points))
    feet = [foot for foot in feet_of(body) if can_lock(body, foot)]
    return with_feet_locked(body, bent, feet) if feet else bent


def chain(model: Model, clips: Iterable[Clip], fade: float = 0.2) -> Clip:
    """Play clips one after another, each starting where the last ended and facing as it did.

    Parameters
    ----------
    model : Model
        What is posed.
    clips : iterable of Clip
        One or more. The first stays where it is.
    fade : float
        The seconds for which each overlaps the next.

    Returns
    -------
    Clip
        It starts when the first does, and lasts all the durations, less the fades.

    Raises
    ------
    ValueError
        If there are no clips, or `fade` is longer than one of them.

    Examples
    --------
    >>> import morphpose as mp
    >>> panda = mp.samples.character()
    >>> stride = mp.motion.travel(panda, mp.samples.walk())
    >>> trip = mp.motion.chain(panda, [stride] * 3, fade=0)
    >>> round(float(panda.positions(trip(trip.end))[0, 1]))
    -90
    """
    if isinstance(clips, Clip):
        raise TypeError("clips must be a list of clips, not one clip")
    overlap, result, last = seconds_of(fade, "fade"), None, (0j, 0.0)
    for clip in clips:
        body = body_for_clip(model, clip)
        # Two clips meet in the middle of their fade, so that neither is dragged farther than the other.
        meetings = np.array([clip.start + overlap / 2, clip.end - overlap / 2])
        hips = world_matrices_of(clip(meetings), [body.hips])[:, 0, :, 3] @ body.asset.root_transform[:3].T
        (start, end), headings = on_ground(body, hips), root_path(body, clip).at(meetings)[1]
        spot, angle = (start, 0.0) if result is None else (last[0], last[1] - headings[0])
        last = spot + (end - start) * np.exp(1j * angle), headings[1] + angle
        angles, pivots, spots = np.full(2, angle), np.full(2, start), np.full(2, spot)
        placed = moved(body, clip, np.array([clip.start, clip.end]), angles, pivots, spots)
        result = clip if result is None else result.then(placed, overlap)
    if result is None:
        raise ValueError("there must be at least one clip")
    return result


def _rounded(body: Body, corners: C128) -> tuple[F64, C128, F64]:
    """A polyline with rounded corners: the distance along it, the point and the heading, at many samples."""
    from scipy.ndimage import gaussian_filter1d

    distances = np.append(0, np.cumsum(abs(np.diff(corners))))
    if not distances[-1] > 0:
        raise ValueError("the path must have two points or more that are apart over the ground")
    corner = min(CORNER * body.size, distances[-1] / 8)
    grid, step = np.linspace(
        0, distances[-1], min(math.ceil(8 * distances[-1] / corner), MOST_PATH_SAMPLES), retstep=True
    )

    def smoothed(values: C128, deviation: float) -> C128:
        margin = math.ceil(4 * deviation / step) + 1  # an odd reflection keeps the ends where they are
        padded = np.pad(values, margin, "reflect", reflect_type="odd")
        return np.asarray(gaussian_filter1d(padded, deviation / step)[margin:-margin])

    points = smoothed(np.interp(grid, distances, corners), corner)
    directions = np.unwrap(np.angle(np.gradient(points)))
    headings = smoothed(directions.astype(complex), corner * TURNING / CORNER).real
    return np.append(0, np.cumsum(abs(np.diff(points)))), points, headings
