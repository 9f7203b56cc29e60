"""Hooks into IPython: which cell is running, and callbacks for when a cell has finished."""

import sys
from collections.abc import Callable
from typing import Any, NamedTuple
from weakref import WeakSet

from morphpose._spaces.space import PoseSpace

_watched: WeakSet[PoseSpace] = WeakSet()
listeners: list[Callable[[], None]] = []  # each is called after every cell


class CellRun(NamedTuple):
    """One execution of a cell."""

    cell_id: str
    request_id: str


def _shell() -> Any:
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None


def running_cell() -> CellRun | None:
    """The cell that is executing, or None if the front end doesn't send cell ids."""
    kernel = getattr(_shell(), "kernel", None)
    request = kernel.get_parent() if kernel else {}
    cell = request.get("metadata", {}).get("cellId")
    return CellRun(cell, request["header"]["msg_id"]) if cell else None


def watch(space: PoseSpace) -> None:
    """Make each later cell's edits to `space` one undo step."""
    space._store.commit()
    _watched.add(space)
    if (shell := _shell()) and _after_cell not in shell.events.callbacks["post_run_cell"]:
        shell.events.register("post_run_cell", _after_cell)


def _after_cell(_result: object) -> None:
    for space in list(_watched):
        space._store.commit()
    for listener in tuple(listeners):
        listener()
