"""Recording a take as a video on another thread, so that the window stays alive."""

import threading
from concurrent.futures import CancelledError, ThreadPoolExecutor
from copy import copy
from dataclasses import dataclass
from pathlib import Path

from morphpose._animation.clip import Clip, sampler_of
from morphpose._animation.pose import Pose
from morphpose._animation.sampler import Unaltered
from morphpose._animation.take import Take
from morphpose._base.arrays import F64
from morphpose._rendering.settings import Shading
from morphpose._spaces.space import PoseSpace
from morphpose._video.record import record


class Export:
    """Starts at once, on the space as it is now. The file is written whole or not at all."""

    def __init__(self, space: PoseSpace, take: Take, shading: Shading, path: Path) -> None:
        self.path = path.absolute()
        self._cancelled = threading.Event()
        worker = ThreadPoolExecutor(1, "morphpose-export")
        self._future = worker.submit(self._record, copy(space), take, shading)
        worker.shutdown(wait=False)

    @property
    def done(self) -> bool:
        return self._future.done()

    def cancel(self) -> None:
        self._cancelled.set()

    def outcome(self) -> tuple[str, bool]:
        """Waits for the end. Returns a line for the user, and whether it failed."""
        error = self._future.exception()
        if error is None:
            return f"Exported {self.path}", False
        return f"{self.path.name} was not exported: {error or type(error).__name__}", True

    def _record(self, space: PoseSpace, take: Take, shading: Shading) -> None:
        clip = space.animate(take)
        watched = Clip(Cancellable(sampler_of(clip), self._cancelled), clip.start, clip.end)
        record(space.model, watched, self.path, shading=shading, camera=space.camera)


@dataclass(frozen=True)
class Cancellable(Unaltered):
    """Stops a recording from within, at the next pose that it asks for."""

    cancelled: threading.Event

    def __call__(self, times: F64) -> Pose:
        if self.cancelled.is_set():
            raise CancelledError("it was interrupted")
        return self.source(times)
