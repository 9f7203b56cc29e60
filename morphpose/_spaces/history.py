"""Undo and redo. Each step keeps one of a space's immutable states."""

from dataclasses import replace
from weakref import WeakKeyDictionary, proxy

from morphpose._spaces.space import PoseSpace, store_of
from morphpose._spaces.store import Store

MOST_STEPS = 1000


class History:
    """Every change to the store counts, whoever made it, except for the camera's moves."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._states = [store.state]
        self._place = 0

    @property
    def can_undo(self) -> bool:
        return self._place > 0

    @property
    def can_redo(self) -> bool:
        return self._place + 1 < len(self._states)

    def commit(self) -> None:
        """Make whatever has changed since the last commit into one step."""
        if not self._store.state.is_same_work(self._states[self._place]):
            self._leave()
            self._states = [*self._states[: self._place + 1], self._store.state][-MOST_STEPS - 1 :]
            self._place = len(self._states) - 1

    def step(self, steps: int) -> None:
        """Undo, for −1, or redo, for 1, if there is a step there."""
        self.commit()
        if 0 <= self._place + steps < len(self._states):
            self._leave()
            self._place += steps
            self._store.update(lambda now: replace(self._states[self._place], camera=now.camera))

    def _leave(self) -> None:
        self._states[self._place].keys.forget_arrays()


_histories: WeakKeyDictionary[Store, History] = WeakKeyDictionary()


def history_of(space: PoseSpace) -> History:
    """It starts when it is first asked for, and lasts as long as the space."""
    store = store_of(space)
    return _histories.get(store) or _histories.setdefault(store, History(proxy(store)))
