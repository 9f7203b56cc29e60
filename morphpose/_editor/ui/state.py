"""The transient parts of the interface: the open menu, the searches, the messages and the running job."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from morphpose._editor.clock import PlayClock
from morphpose._editor.jobs import Job
from morphpose._editor.shapes import Box
from morphpose._editor.ui.controls import Button, Menu

MESSAGE_SECONDS = 5
ERROR_SECONDS = 12
MOST_MESSAGES = 3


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
        self._messages: list[Message] = []
        self.job: Job | None = None

    @property
    def messages(self) -> list[Message]:
        """Those that are still to be shown, oldest first."""
        return [message for message in self._messages if self._clock.now < message.ends]

    def say(self, text: str, *answers: Button, error: bool = False) -> None:
        """Show a message for a few seconds. With `answers`, it stays until it is answered or another asks."""
        seconds = math.inf if answers else ERROR_SECONDS if error else MESSAGE_SECONDS
        older = [old for old in self.messages if old.text != text and not (answers and old.answers)]
        questions, others = ([old for old in older if bool(old.answers) == asks] for asks in (True, False))
        self._messages = [
            *questions,
            *others[1 - MOST_MESSAGES :],
            Message(text, error, self._clock.now + seconds, answers),
        ]

    def drop_question(self) -> None:
        self._messages = [message for message in self._messages if not message.answers]

    def start_job(self, make_job: Callable[[], Job]) -> None:
        if self.job:
            raise ValueError(f"{self.job.title} isn't over yet")
        self.job = make_job()
