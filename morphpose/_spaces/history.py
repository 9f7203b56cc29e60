"""Undo and redo. Each step keeps one of a space's immutable states."""

from morphpose._spaces.state import State

MOST_STEPS = 1000


class History:
    """The states that undo and redo move between. A move of the camera alone is not a step."""

    def __init__(self, state: State) -> None:
        self._states = [state]
        self._index = 0

    @property
    def can_undo(self) -> bool:
        return self._index > 0

    @property
    def can_redo(self) -> bool:
        return self._index + 1 < len(self._states)

    def append(self, state: State) -> None:
        """Add a step, unless `state` holds the same work as the current one. This discards the redo steps."""
        if not state.is_same_work(self._states[self._index]):
            self._release_current()
            self._states = [*self._states[: self._index + 1], state][-MOST_STEPS - 1 :]
            self._index = len(self._states) - 1

    def move(self, steps: int) -> State | None:
        """Go back or forward, and return the state there; or None if the history ends before it."""
        if not 0 <= self._index + steps < len(self._states):
            return None
        self._release_current()
        self._index += steps
        return self._states[self._index]

    def _release_current(self) -> None:
        """Free the current state's stacked key arrays, so that a long history doesn't hold a copy each."""
        self._states[self._index].keys.forget_arrays()
