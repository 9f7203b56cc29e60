"""Drawing a run of poses from one place, here or on an executor."""

import math
import pickle
from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import Executor, Future
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from morphpose._animation.pose import Pose
from morphpose._base.arrays import U8
from morphpose._geometry.model import Model, pose_or_rest
from morphpose._rendering.backends import Backend, open_renderer
from morphpose._rendering.settings import Settings
from morphpose._rendering.view import View

MOST_TASKS = 8  # submitted to an executor and not yet encoded
MOST_FRAMES_PER_TASK = 4
MOST_BYTES_PER_TASK = 2**24


@dataclass(frozen=True)
class Shot:
    model: Model
    settings: Settings
    view: View
    backend: Backend

    @property
    def batch_size(self) -> int:
        """How many poses to give `pictures` at a time."""
        return max(1, min(MOST_BYTES_PER_TASK // math.prod(self.settings.shape), MOST_FRAMES_PER_TASK))

    def pictures(self, batches: Iterable[Pose], executor: Executor | None) -> Generator[U8, None, None]:
        """A new picture for each pose of each batch, in order. Close it on the thread that reads it."""
        return self._draw(batches) if executor is None else self._delegate(batches, executor)

    def _draw(self, batches: Iterable[Pose]) -> Generator[U8, None, None]:
        with open_renderer(self.backend, self.model, self.settings) as renderer:
            for pose in (pose for poses in batches for pose in poses):
                picture = np.empty(self.settings.shape, np.uint8)
                renderer.draw(pose_or_rest(self.model, pose), self.view, picture)
                yield picture

    def _delegate(self, batches: Iterable[Pose], executor: Executor) -> Generator[U8, None, None]:
        """Draw on the executor. It is sent poses and not the clip, so a user's scheme needn't pickle."""
        packed = pickle.dumps(self, pickle.HIGHEST_PROTOCOL)
        tasks: deque[Future[list[U8]]] = deque()
        try:
            for poses in batches:
                tasks.append(executor.submit(_draw_packed, packed, poses))
                if len(tasks) == MOST_TASKS:
                    yield from tasks.popleft().result()
            while tasks:
                yield from tasks.popleft().result()
        finally:
            for task in tasks:
                task.cancel()


@lru_cache(maxsize=1)
def _unpacked(packed: bytes) -> Shot:
    """A worker keeps its last shot, because compiling a model takes longer than drawing it."""
    shot: Shot = pickle.loads(packed)
    return shot


def _draw_packed(packed: bytes, poses: Pose) -> list[U8]:
    return list(_unpacked(packed).pictures([poses], None))
