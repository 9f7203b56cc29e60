"""Drawing a run of frames, here or on an executor."""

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
from morphpose._base.arrays import U8
from morphpose._rendering.backends import open_renderer
from morphpose._rendering.draw_list import DrawList
from morphpose._rendering.ground import Ground
from morphpose._rendering.settings import Settings
from morphpose._rendering.view import View

MOST_TASKS = 8  # submitted to an executor and not yet encoded
MOST_FRAMES_PER_TASK = 4
MOST_BYTES_PER_TASK = 2**24


class Moments(NamedTuple):
    """A few frames in a row."""

    poses: Pose
    views: list[View]


@dataclass(frozen=True)
class Shot:
    """What all the frames share."""

    draw_list: DrawList
    ground: Ground | None
    settings: Settings

    @property
    def batch_size(self) -> int:
        """How many frames to give `pictures` at a time."""
        return max(1, min(MOST_BYTES_PER_TASK // math.prod(self.settings.shape), MOST_FRAMES_PER_TASK))

    def pictures(self, batches: Iterable[Moments], executor: Executor | None) -> Generator[U8, None, None]:
        """A new picture for each frame of each batch, in order. Close it on the thread that reads it."""
        return self._draw(batches) if executor is None else self._delegate(batches, executor)

    def _draw(self, batches: Iterable[Moments]) -> Generator[U8, None, None]:
        with open_renderer(self.draw_list, self.ground, self.settings) as renderer:
            for pose, view in (frame for moments in batches for frame in zip(*moments, strict=True)):
                picture = np.empty(self.settings.shape, np.uint8)
                renderer.draw(pose, view, picture)
                yield picture

    def _delegate(self, batches: Iterable[Moments], executor: Executor) -> Generator[U8, None, None]:
        """Draw on the executor. It is sent poses and views, so a user's scheme or camera needn't pickle."""
        workers = Workers(executor, self)
        tasks: deque[Task] = deque()
        # Few tasks are in flight at first, or many would reach a worker before it has the shot.
        most = 1
        try:
            for number, moments in enumerate(batches):
                tasks.append(workers.submit(moments, with_shot=number == 0))
                if len(tasks) >= most:
                    yield from workers.pictures(tasks.popleft())
                    most = min(most + 1, MOST_TASKS)
            while tasks:
                yield from workers.pictures(tasks.popleft())
        finally:
            for task in tasks:
                task.future.cancel()


class Task(NamedTuple):
    moments: Moments
    future: Future[list[U8] | None]


class Workers:
    """Sends a shot only to those workers that turn out to lack it.

    An `Executor` has no way to address a worker. So a task names its shot, and is sent again with the shot
    itself if its worker doesn't know that name.
    """

    def __init__(self, executor: Executor, shot: Shot) -> None:
        self._executor = executor
        self._packed = pickle.dumps(shot, pickle.HIGHEST_PROTOCOL)
        self._name = hashlib.sha256(self._packed).hexdigest()

    def submit(self, moments: Moments, *, with_shot: bool) -> Task:
        packed = self._packed if with_shot else None
        return Task(moments, self._executor.submit(_draw_known, self._name, packed, moments))

    def pictures(self, task: Task) -> list[U8]:
        return task.future.result() or self.submit(task.moments, with_shot=True).future.result() or []


# A worker keeps its last shot, because preparing one takes longer than drawing it.
_known: tuple[str, Shot] | None = None


def _draw_known(name: str, packed: bytes | None, moments: Moments) -> list[U8] | None:
    """Runs on a worker. Returns None if it has never been sent the shot."""
    global _known
    known = _known
    if known is None or known[0] != name:
        if packed is None:
            return None
        known = _known = name, pickle.loads(packed)
    return list(known[1].pictures([moments], None))
