"""Long tasks, such as exports, on a background thread, so that the editor stays responsive."""

import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, ThreadPoolExecutor

from morphpose._base.progress import watcher

Completion = Callable[[], str]  # runs on the editor's thread after the work, and returns a message


class Job:
    """Starts `work` immediately. `cancel` takes effect the next time that the work reports progress."""

    def __init__(self, title: str, failure: str, work: Callable[[], Completion]) -> None:
        self.title, self._failure = title, failure
        self.progress = 0.0
        self._cancelled = threading.Event()
        worker = ThreadPoolExecutor(1, "morphpose-job")
        self._future = worker.submit(self._run, work)
        worker.shutdown(wait=False)

    @property
    def done(self) -> bool:
        return self._future.done()

    def cancel(self) -> None:
        self._cancelled.set()

    def finish(self) -> tuple[str, bool]:
        """Wait for the work and run its completion. Returns a message, and whether the job failed."""
        try:
            return self._future.result()(), False
        except (Exception, SystemExit) as error:
            return f"{self._failure}: {str(error) or type(error).__name__}", True

    def _run(self, work: Callable[[], Completion]) -> Completion:
        watcher.set(self._on_progress)
        return work()

    def _on_progress(self, done: int, total: int | None) -> None:
        if self._cancelled.is_set():
            raise CancelledError("it was interrupted")
        self.progress = done / (total or 1)
