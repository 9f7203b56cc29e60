"""The transient parts of the interface: the open menu, the searches, the message and the running job."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from morphpose._editor.clock import PlayClock
from morphpose._editor.jobs import Job
from morphpose._editor.shapes import Box
from morphpose._editor.ui.controls import Button, Menu

MESSAGE_SECONDS = 5
ERROR_SECONDS = 12


class Message(NamedTuple):
    text: str
    is_error: bool = False
    ends: float = 0.0  # the time at which it disappears
    answers: Sequence[Button] = ()


class UiState:
    def __init__(self, clock: PlayClock) -> None:
        self._clock = clock
        self.menu: tuple[Menu, Box] | None = None  # the open menu, and the box that it is anchored to
        self.searches: dict[str, str] = {}  # the text of each search field, by the name of its list
        self.message = Message("")
        self.job: Job | None = None

    def say(self, text: str, *answers: Button, error: bool = False) -> None:
        """Show a message for a few seconds. With `answers`, it stays until it is answered or replaced."""
        seconds = math.inf if answers else ERROR_SECONDS if error else MESSAGE_SECONDS
        self.message = Message(text, error, self._clock.now + seconds, answers)

    def start_job(self, make_job: Callable[[], Job]) -> None:
        if self.job:
            raise ValueError(f"{self.job.title} isn't over yet")
        self.job = make_job()
