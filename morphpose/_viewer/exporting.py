"""Recording a take as a video on another thread, so that the window stays alive."""

import threading
from concurrent.futures import CancelledError, ThreadPoolExecutor
from pathlib import Path

from morphpose._arrays import F64
from morphpose._clip import Clip
from morphpose._pose import Pose
from morphpose._rendering.record import record
from morphpose._rendering.settings import Shading
from morphpose._space import PoseSpace
from morphpose._take import Take


class Export:
    """Starts at once, on the space as it is now. The file is written whole or not at all."""

    def __init__(self, space: PoseSpace, take: Take, shading: Shading, path: Path) -> None:
        self.path = path.absolute()
        self._cancelled = threading.Event()
        worker = ThreadPoolExecutor(1, "morphpose-export")
        self._future = worker.submit(self._record, space.__copy__(), take, shading)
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

        def sample(times: F64) -> Pose:
            if self._cancelled.is_set():
                raise CancelledError("it was interrupted")
            return clip(times)

        record(
            space.model, Clip(sample, clip.start, clip.end), self.path, shading=shading, camera=space.camera
        )
