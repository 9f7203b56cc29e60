"""The only mutable part of a pose space: the reference to its current state."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

from morphpose._base.locks import ProcessLock
from morphpose._geometry.asset import FileStamp
from morphpose._spaces.history import History
from morphpose._spaces.pipeline import Pipeline
from morphpose._spaces.state import VIEWING, State


class SavedFile(NamedTuple):
    """The project that a space was last opened from or saved to, and the state that it had then."""

    stamp: FileStamp
    state: State


class Store:
    """Holds a space's state. Every edit goes through `update`; reading needs no lock."""

    def __init__(self, pipeline: Pipeline) -> None:
        self.pipeline = pipeline
        self.observers: list[Callable[[], None]] = []  # each is called after every edit
        self.file: SavedFile | None = None
        self._lock = ProcessLock()

    @property
    def state(self) -> State:
        return self.pipeline.state

    def update(self, change: Callable[[State], State]) -> State:
        """Replace the state with `change(state)`, atomically, and return the new state."""
        with self._lock.for_this_process():
            state = change(self.state)
            self.pipeline = self.pipeline.after_edit(state)
        for observer in tuple(self.observers):
            observer()
        return state

    def assign(self, **members: Any) -> None:
        """Replace members of the state, as one edit. A model with a new rig must come with new keys."""
        self.update(lambda state: replace(state, **members))

    @cached_property
    def history(self) -> History:
        """The undo steps, which every editor of the space shares. They start when this is first read."""
        return History(self.state)

    def commit(self) -> None:
        """Make all changes since the last commit into one undo step, whoever made them."""
        self.history.append(self.state)

    def step_history(self, steps: int) -> None:
        """Undo, for −1, or redo, for 1, if there is such a step. How the space is looked at stays."""
        self.commit()
        if restored := self.history.move(steps):
            self.update(lambda state: replace(restored, **{name: getattr(state, name) for name in VIEWING}))

    def refit(self) -> None:
        """Forget the fitted scheme, so that the next use fits it, and warns, afresh."""
        with self._lock.for_this_process():
            self.pipeline = Pipeline(self.state)
