"""Thumbnails of the keys. Only a few are rendered in each frame, so that the editor never stalls."""

import itertools

from morphpose._animation.pose import Pose
from morphpose._editor.shapes import Thumbnail
from morphpose._model.model import Model
from morphpose._rendering.render import render
from morphpose._spaces.keys import Keys

SIDE = 44  # pixels
PIXEL_RATIO = 2  # rendered pixels to one of the editor's, for high-density screens
MAX_KEYS = 24  # a space with more keys gets no thumbnails
RENDERS_PER_FRAME = 2

_serials = itertools.count()


class Thumbnails:
    def __init__(self) -> None:
        self._drawn: dict[str, tuple[Pose, Thumbnail]] = {}
        self.is_behind = False  # True if some thumbnails are left for the next frame

    def of(self, model: Model, keys: Keys, *, is_busy: bool) -> dict[str, Thumbnail]:
        """The thumbnails by key name. While `is_busy` none is rendered, and changed keys keep old ones."""
        poses = dict(zip(keys.names, keys.poses, strict=True)) if len(keys.names) <= MAX_KEYS else {}
        self._drawn = {name: entry for name, entry in self._drawn.items() if name in poses}
        stale = [name for name, pose in poses.items() if self._drawn.get(name, [None])[0] is not pose]
        self.is_behind = len(stale) > RENDERS_PER_FRAME and not is_busy
        for name in [] if is_busy else stale[:RENDERS_PER_FRAME]:
            pixels = render(model, poses[name], size=(PIXEL_RATIO * SIDE,) * 2, background="transparent")
            self._drawn[name] = poses[name], Thumbnail(0, 0, SIDE, next(_serials), pixels)
        return {name: picture for name, (_, picture) in self._drawn.items()}
