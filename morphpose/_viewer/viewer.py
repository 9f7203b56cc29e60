"""The viewer's main loop, and its shutdown, which saves unsaved work and waits for a running export."""

import math
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress

from morphpose._base.errors import GraphicsError
from morphpose._base.messages import one_line
from morphpose._base.signals import ENDING_SIGNALS
from morphpose._editor.editor import Cursor, Editor, Frame
from morphpose._editor.events import Event
from morphpose._editor.modes.recording import Recording
from morphpose._editor.storage.project_file import ProjectFile
from morphpose._spaces.space import PoseSpace
from morphpose._viewer.canvas import Canvas
from morphpose._viewer.desktop_editor import DesktopEditor
from morphpose._viewer.window import DEFAULT_SIZE, Window

SHORTEST_FRAME = 1 / 72  # seconds; caps the frame rate where a buffer swap doesn't wait for the display
LONGEST_WAIT = 0.2  # seconds; Python handles signals only between waits for events
CLOSING_SIGNALS = (signal.SIGINT, *ENDING_SIGNALS)


class Viewer:
    def __init__(self, space: PoseSpace, project: ProjectFile, cursor: Cursor | None = None) -> None:
        if cursor is None and (dimensions := space.sites.shape[1]) > 3:
            raise ValueError(
                f"a pointer drives a 1D, 2D or 3D pad, but this space's keys are {dimensions}D; "
                "drive it with morphpose.view(space, cursor=...), or with sliders in a notebook"
            )
        self._project, self._polls = project, cursor is not None
        self._editor = Editor(
            space, DEFAULT_SIZE, project, close=self.close, log=_log, cursor=cursor or (lambda: None)
        )
        self._session = self._editor.session
        self._closing = self._interruptible = False
        self.interrupted = False  # by Ctrl-C

    def run(self, size: tuple[int, int] | None) -> None:
        if threading.current_thread() is not threading.main_thread():
            raise GraphicsError("a window can only be opened from the main thread; call morphpose.view there")
        with _handling(self._on_signal), suppress(KeyboardInterrupt), ExitStack() as cleanup:
            cleanup.callback(self._await_job)
            window = cleanup.enter_context(Window(self._title(), size))
            canvas = cleanup.enter_context(closing(Canvas(window)))
            cleanup.callback(self._rescue_work)  # runs first, in case the driver fails while closing
            self._loop(window, canvas)

    def close(self) -> None:
        self._closing = True

    def _loop(self, window: Window, canvas: Canvas) -> None:
        desktop = DesktopEditor(self._editor, window)
        desktop.handle(Event("resize", time.monotonic(), *window.metrics.editor_size))
        drawn, due = -math.inf, -math.inf
        while not self._closing:
            wait = max(due, drawn + SHORTEST_FRAME) - time.monotonic()
            for event in window.events(min(max(wait, 0), LONGEST_WAIT)):
                desktop.handle(event)
                self._closing |= event.kind == "close"
                due = -math.inf
            now = time.monotonic()
            if now >= max(due, drawn + SHORTEST_FRAME) and not self._closing:
                frame = self._frame(desktop, now)
                window.set_title(self._title())
                try:
                    canvas.draw(frame, now)
                except GraphicsError:
                    # If another program destroys the window, drawing fails before the "close" event arrives.
                    self._closing = any(event.kind == "close" for event in window.events(LONGEST_WAIT))
                    if not self._closing:
                        raise
                drawn = now
                redraw_in = (
                    0 if self._polls else frame.redraw_in
                )  # no event says that a user's cursor has moved
                due = min(math.inf if redraw_in is None else now + redraw_in, canvas.antialias_at)

    def _frame(self, desktop: DesktopEditor, now: float) -> Frame:
        """Compute a frame, and let a signal interrupt that.

        A user's scheme may never return. Interrupting is safe here, because no edit is under way.
        """
        self._interruptible = True
        try:
            return desktop.frame(now)
        finally:
            self._interruptible = False

    def _title(self) -> str:
        unsaved = self._project.unsaved or isinstance(self._editor.switcher.mode, Recording)
        return f"{'*' if unsaved else ''}{one_line(self._project.name)} - morphpose"

    def _on_signal(self, number: int, _frame: object) -> None:
        self._closing = True
        self.interrupted |= number == signal.SIGINT
        if self._session.ui.job:
            self._session.ui.job.cancel()
        if self._interruptible:
            raise KeyboardInterrupt

    def _rescue_work(self) -> None:
        """Save unsaved work. This never raises, because `view` must still return the space."""
        self._editor.finish(time.monotonic())
        try:
            if self._project.needs_rescue:
                _log(f"Your unsaved work is in {self._project.rescue()}")
        except (OSError, ValueError) as error:
            _log(f"Your unsaved work could not be written anywhere: {error}")

    def _await_job(self) -> None:
        if (job := self._session.ui.job) and not job.done:
            _log(f"{job.title}; Ctrl-C gives it up")
        self._editor.finish_job()


def _log(line: str) -> None:
    """Print to the terminal, where the line can still be read after the window has closed."""
    print(one_line(line), file=sys.stderr, flush=True)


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
