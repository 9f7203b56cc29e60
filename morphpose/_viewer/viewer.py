"""The viewer's loop: events to the editor, frames to the window, and a tidy end."""

import math
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress

from morphpose._base.errors import GraphicsError
from morphpose._base.names import one_line
from morphpose._base.signals import ENDING_SIGNALS
from morphpose._editor.editor import Editor, Frame
from morphpose._spaces.space import PoseSpace
from morphpose._viewer.canvas import Canvas
from morphpose._viewer.exporting import Export
from morphpose._viewer.saving import ProjectFile, unused_path
from morphpose._viewer.window import DEFAULT_SIZE, Window

SHORTEST_FRAME = 1 / 72  # seconds; not every display makes a swap wait
LONGEST_WAIT = 0.2  # seconds; Python hears of a signal only between waits
CLOSING_SIGNALS = (signal.SIGINT, *ENDING_SIGNALS)


class Viewer:
    def __init__(self, space: PoseSpace, project: ProjectFile) -> None:
        self._project = project
        self._editor = Editor(
            space, DEFAULT_SIZE, {"save": self._save, "export": self._export, "quit": self.close}
        )
        self._session = self._editor.session
        self._running_export: Export | None = None
        self._closing = self._interruptible = False
        self.interrupted = False  # by Ctrl-C

    def run(self, size: tuple[int, int] | None) -> None:
        if threading.current_thread() is not threading.main_thread():
            raise GraphicsError("a window can only be opened from the main thread; call morphpose.view there")
        with _handling(self._on_signal), suppress(KeyboardInterrupt), ExitStack() as ending:
            ending.callback(self._await_export)
            window = ending.enter_context(Window(self._title(), size))
            canvas = ending.enter_context(closing(Canvas(window, self._session.model)))
            ending.callback(self._keep_work)  # first of all, in case the driver fails on the way out
            self._loop(window, canvas)

    def close(self) -> None:
        self._closing = True

    def _loop(self, window: Window, canvas: Canvas) -> None:
        self._session.resize(*window.metrics.editor_size)
        drawn, due = -math.inf, -math.inf
        while not self._closing:
            wait = max(due, drawn + SHORTEST_FRAME) - time.monotonic()
            for event in window.events(min(max(wait, 0), LONGEST_WAIT)):
                self._editor.handle(event)
                self._closing |= event.kind == "close"
                due = -math.inf
            now = time.monotonic()
            if self._running_export and self._running_export.done:
                self._session.now = now
                self._end_export(self._running_export)
                due = -math.inf
            if now >= max(due, drawn + SHORTEST_FRAME) and not self._closing:
                frame = self._frame(now)
                window.set_title(self._title())
                canvas.draw(frame, now)
                drawn = now
                due = min(math.inf if frame.wake is None else now + frame.wake, canvas.smoothing_due)

    def _frame(self, now: float) -> Frame:
        """Compute a frame, and let a signal interrupt that.

        A user's scheme may never return. Interrupting is safe here, because no edit is under way.
        """
        self._interruptible = True
        try:
            return self._editor.frame(now)
        finally:
            self._interruptible = False

    def _title(self) -> str:
        unsaved = self._session.history.unsaved or self._session.recorder
        return f"{'*' if unsaved else ''}{one_line(self._project.name)} - morphpose"

    def _save(self) -> None:
        try:
            path = self._project.save()
        except (OSError, ValueError) as error:
            self._report(f"Not saved: {error}", failed=True)
        else:
            self._session.history.mark_saved()
            self._report(f"Saved {path}")

    def _export(self) -> None:
        session = self._session
        if self._running_export is None and session.take:
            path = unused_path(self._project.stem, ".mp4")
            self._running_export = Export(session.space, session.take, session.shading, path)
        if self._running_export:
            session.say(
                f"Exporting {self._running_export.path.name}… You can go on working.", seconds=math.inf
            )
        else:
            session.say("There is no take to export yet. Press R, and move the mouse among the keys.")

    def _end_export(self, export: Export) -> None:
        message, failed = export.outcome()
        self._running_export = None
        self._report(message, failed=failed)

    def _report(self, message: str, *, failed: bool = False) -> None:
        """Show a message in the window, and print it so that it can still be read after that has closed."""
        self._session.say(message, error=failed)
        print(one_line(message), file=sys.stderr, flush=True)

    def _on_signal(self, number: int, _frame: object) -> None:
        self._closing = True
        self.interrupted |= number == signal.SIGINT
        if self._running_export:
            self._running_export.cancel()
        if self._interruptible:
            raise KeyboardInterrupt

    def _keep_work(self) -> None:
        """Save unsaved work. This never raises, because `view` must still return the space."""
        self._editor.finish(time.monotonic())
        try:
            if self._session.history.unsaved:
                self._report(f"Your unsaved work is in {self._project.rescue()}")
        except OSError as error:
            self._report(f"Your unsaved work could not be written anywhere: {error}", failed=True)

    def _await_export(self) -> None:
        if export := self._running_export:
            if not export.done:
                self._report(f"Finishing {export.path.name}; Ctrl-C gives it up")
            self._end_export(export)


@contextmanager
def _handling(handler: Callable[[int, object], None]) -> Iterator[None]:
    """Send the closing signals to `handler`, except for any that is being ignored, as under nohup."""
    previous = {number: signal.getsignal(number) for number in CLOSING_SIGNALS}
    replaced = {number: old for number, old in previous.items() if old not in (None, signal.SIG_IGN)}
    for number in replaced:
        signal.signal(number, handler)
    try:
        yield
    finally:
        for number, old in replaced.items():
            signal.signal(number, old)
