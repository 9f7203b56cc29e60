"""Undo, redo and whether there is unsaved work. A space's states are immutable, so each is a snapshot."""

from dataclasses import replace

from morphpose._space import PoseSpace, State

MOST_STEPS = 1000


class History:
    """Every change to `space` counts, whoever made it, except for the camera's moves."""

    def __init__(self, space: PoseSpace) -> None:
        self._space = space
        self._states = [space._state]
        self._place = 0
        self._saved = space._state

    @property
    def unsaved(self) -> bool:
        return not same_work(self._space._state, self._saved)

    @property
    def can_undo(self) -> bool:
        return self._place > 0

    @property
    def can_redo(self) -> bool:
        return self._place + 1 < len(self._states)

    def mark_saved(self) -> None:
        self._saved = self._space._state

    def commit(self) -> None:
        """Make whatever has changed since the last commit into one step."""
        if not same_work(self._space._state, self._states[self._place]):
            self._states = [*self._states[: self._place + 1], self._space._state][-MOST_STEPS - 1 :]
            self._place = len(self._states) - 1

    def step(self, steps: int) -> None:
        """Undo, for −1, or redo, for 1, if there is a step there."""
        self.commit()
        if 0 <= self._place + steps < len(self._states):
            self._place += steps
            self._space._restore(replace(self._states[self._place], camera=self._space.camera))


def same_work(one: State, other: State) -> bool:
    return (
        one.keys is other.keys
        and one.takes is other.takes
        and one.scheme is other.scheme
        and one.rotation is other.rotation
    )
