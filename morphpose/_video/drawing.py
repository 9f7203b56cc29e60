"""Drawing a video's frames, in this process or on an executor."""

import hashlib
import math
import pickle
from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import Executor, Future
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from morphpose._animation.pose import Pose
from morphpose._base.arrays import F32, U8
from morphpose._rendering.backends import open_renderer
from morphpose._rendering.draw_list import DrawList
from morphpose._rendering.ground import Ground
from morphpose._rendering.settings import Settings
from morphpose._rendering.view import View

MAX_TASKS = 8  # submitted to an executor and not yet encoded
MAX_FRAMES_PER_TASK = 4
MAX_BYTES_PER_TASK = 2**24


class FrameBatch(NamedTuple):
    """The poses, views and UVs of a few consecutive frames."""

    poses: Pose
    views: list[View]
    uvs: list[F32 | None]


@dataclass(frozen=True)
class FrameDrawer:
    """Draws frames. Its fields are the same for the whole video."""

    draw_list: DrawList
    ground: Ground | None
    settings: Settings

    @property
    def batch_size(self) -> int:
        """How many frames to give `pictures` at a time."""
        return max(1, min(MAX_BYTES_PER_TASK // math.prod(self.settings.shape), MAX_FRAMES_PER_TASK))

    def pictures(self, batches: Iterable[FrameBatch], executor: Executor | None) -> Generator[U8, None, None]:
        """Yield a new picture for each frame, in order. Close the generator on the thread that reads it."""
        return self._draw(batches) if executor is None else self._delegate(batches, executor)

    def _draw(self, batches: Iterable[FrameBatch]) -> Generator[U8, None, None]:
        with open_renderer(self.draw_list, self.ground, self.settings) as renderer:
            for pose, view, uvs in (frame for batch in batches for frame in zip(*batch, strict=True)):
                picture = np.empty(self.settings.shape, np.uint8)
                renderer.draw(pose, view, picture, uvs)
                yield picture

    def _delegate(self, batches: Iterable[FrameBatch], executor: Executor) -> Generator[U8, None, None]:
        """Draw on the executor. Tasks hold arrays, so a user's functions needn't pickle."""
        workers = Workers(executor, self)
        tasks: deque[Task] = deque()
        # The queue grows gradually, or many tasks would reach a worker before it has the drawer.
        queue_size = 1
        try:
            for number, batch in enumerate(batches):
                tasks.append(workers.submit(batch, with_drawer=number == 0))
                if len(tasks) >= queue_size:
                    yield from workers.pictures(tasks.popleft())
                    queue_size = min(queue_size + 1, MAX_TASKS)
            while tasks:
                yield from workers.pictures(tasks.popleft())
        finally:
            for task in tasks:
                task.future.cancel()


class Task(NamedTuple):
    batch: FrameBatch
    future: Future[list[U8] | None]


class Workers:
    """Submits tasks, and sends the large `FrameDrawer` only to workers that don't have it yet.

    An `Executor` can't address a particular worker. So a task carries the drawer's hash, and is submitted
    again with the pickled drawer if its worker hasn't cached that hash.
    """

    def __init__(self, executor: Executor, drawer: FrameDrawer) -> None:
        self._executor = executor
        self._pickled = pickle.dumps(drawer, pickle.HIGHEST_PROTOCOL)
        self._digest = hashlib.sha256(self._pickled).hexdigest()

    def submit(self, batch: FrameBatch, *, with_drawer: bool) -> Task:
        pickled = self._pickled if with_drawer else None
        return Task(batch, self._executor.submit(_draw_batch, self._digest, pickled, batch))

    def pictures(self, task: Task) -> list[U8]:
        return task.future.result() or self.submit(task.batch, with_drawer=True).future.result() or []


# A worker caches its latest drawer, by hash, because preparing one takes longer than drawing a batch.
_cached: tuple[str, FrameDrawer] | None = None


def _draw_batch(digest: str, pickled: bytes | None, batch: FrameBatch) -> list[U8] | None:
    """Draw a batch on a worker. Return None if the drawer is neither cached nor given."""
    global _cached
    cached = _cached
    if cached is None or cached[0] != digest:
        if pickled is None:
            return None
        cached = _cached = digest, pickle.loads(pickled)
    return list(cached[1].pictures([batch], None))
