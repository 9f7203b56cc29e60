"""Undo, redo, and whether there is unsaved work. Each step keeps one of the space's immutable states."""

from dataclasses import replace

from morphpose._spaces.space import PoseSpace, state_of, store_of

MOST_STEPS = 1000


class History:
    """Every change to `space` counts, whoever made it, except for the camera's moves."""

    def __init__(self, space: PoseSpace) -> None:
        self._space = space
        self._states = [state_of(space)]
        self._place = 0
        self._saved = state_of(space)

    @property
    def unsaved(self) -> bool:
        return not state_of(self._space).is_same_work(self._saved)

    @property
    def can_undo(self) -> bool:
        return self._place > 0

    @property
    def can_redo(self) -> bool:
        return self._place + 1 < len(self._states)

    def mark_saved(self) -> None:
        self._saved = state_of(self._space)

    def commit(self) -> None:
        """Make whatever has changed since the last commit into one step."""
        if not state_of(self._space).is_same_work(self._states[self._place]):
            self._states = [*self._states[: self._place + 1], state_of(self._space)][-MOST_STEPS - 1 :]
            self._place = len(self._states) - 1

    def step(self, steps: int) -> None:
        """Undo, for −1, or redo, for 1, if there is a step there."""
        self.commit()
        if 0 <= self._place + steps < len(self._states):
            self._place += steps
            store_of(self._space).update(lambda now: replace(self._states[self._place], camera=now.camera))
