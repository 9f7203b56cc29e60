"""Thumbnails of the keys. Only a few are rendered in each frame, so that the editor never stalls."""

import math
from dataclasses import dataclass, replace

import numpy as np

from morphpose._animation.pose import Pose
from morphpose._base.arrays import F32
from morphpose._editor.shapes import Picture
from morphpose._geometry.camera import Camera
from morphpose._model.model import Model
from morphpose._rendering.framing import frame_points
from morphpose._rendering.render import render
from morphpose._spaces.keys import Keys

SIDE = 44  # pixels
PIXEL_RATIO = 2  # rendered pixels to one of the editor's, for high-density screens
MAX_KEYS = 24  # a space with more keys gets no thumbnails
RENDERS_PER_FRAME = 2
MOST_POINTS = 4000  # vertices that are compared between the keys
NOTICEABLE = 0.1  # a vertex differs if it moves this fraction of the farthest that any does
MARGIN = 1.15  # around the vertices that differ, so that what they belong to can be recognised
CLOSEST = 0.1  # as a fraction of the distance that shows the whole figure
SAME_VIEW = (
    0.1  # a camera that would move by less than this fraction of its picture stays, with its thumbnails
)


@dataclass
class _Entry:
    pose: Pose
    points: F32 | None = None  # some of the pose's vertices
    picture: Picture | None = None  # it may be of an earlier pose or view
    is_stale: bool = True


class Thumbnails:
    def __init__(self) -> None:
        self._entries: dict[str, _Entry] = {}
        self._model: Model | None = None
        self._camera: Camera | None = None
        self._is_framed = False
        self.is_behind = False  # True if some thumbnails are left for the next frame

    def of(self, model: Model, keys: Keys, *, is_busy: bool) -> dict[str, Picture]:
        """The thumbnails by key name. While `is_busy` none is rendered, and changed keys keep old ones."""
        if not is_busy:
            self._track(
                model, dict(zip(keys.names, keys.poses, strict=True)) if len(keys.names) <= MAX_KEYS else {}
            )
            self._work(model)
        self.is_behind = not is_busy and any(entry.is_stale for entry in self._entries.values())
        return {name: entry.picture for name, entry in self._entries.items() if entry.picture}

    def _track(self, model: Model, poses: dict[str, Pose]) -> None:
        old, self._entries = self._entries, {}
        for name, pose in poses.items():
            entry = old.get(name)
            is_same = entry and entry.pose is pose and model is self._model
            self._entries[name] = (
                entry if entry and is_same else _Entry(pose, picture=entry.picture if entry else None)
            )
        self._is_framed &= list(map(id, old.values())) == list(map(id, self._entries.values()))
        self._model = model

    def _work(self, model: Model) -> None:
        """Do one frame's share: first measure the keys, then choose the camera, and then render."""
        entries = list(self._entries.values())
        for entry in [entry for entry in entries if entry.points is None][: 4 * RENDERS_PER_FRAME]:
            points = model._drawn_model.vertices(entry.pose)
            entry.points = points[:: 1 + len(points) // MOST_POINTS].copy()
        clouds = [entry.points for entry in entries if entry.points is not None]
        if not entries or len(clouds) < len(entries):
            return
        if not self._is_framed:
            self._is_framed, camera = True, _close_up(model, np.array(clouds))
            if not _is_same_view(camera, self._camera):
                self._camera = camera
                for entry in entries:
                    entry.is_stale = True
        for entry in [entry for entry in entries if entry.is_stale][:RENDERS_PER_FRAME]:
            size = (PIXEL_RATIO * SIDE,) * 2
            pixels = render(model, entry.pose, size=size, camera=self._camera, background="transparent")
            entry.picture, entry.is_stale = Picture.of(pixels)._replace(width=SIDE, height=SIDE), False


def _close_up(model: Model, clouds: F32) -> Camera | None:
    """A camera on the points (K, V, 3) that differ between the keys; or None if that is the whole figure."""
    with np.errstate(invalid="ignore", over="ignore"):
        spreads = np.nan_to_num(np.ptp(clouds, axis=0), posinf=0).max(axis=1)
    if not spreads.any():
        return None
    whole, part = (
        frame_points(model, Camera(), 1, [np.ascontiguousarray(points)])
        for points in (clouds[0], clouds[:, spreads >= NOTICEABLE * spreads.max()])
    )
    distance = max(MARGIN * part.distance, CLOSEST * whole.distance)
    return replace(part, distance=distance).camera if distance < whole.distance else None


def _is_same_view(one: Camera | None, other: Camera | None) -> bool:
    if not (one and one.target and one.distance and other and other.target and other.distance):
        return one is other
    height = 2 * one.distance * math.tan(math.radians(one.fov) / 2)
    return (
        max(math.dist(one.target, other.target) / height, abs(other.distance / one.distance - 1)) < SAME_VIEW
    )
