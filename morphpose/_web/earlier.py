"""Offering back the work of an earlier widget, whose cell has been run again."""

from collections import deque
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from morphpose._base.names import counted
from morphpose._editor.controls import Action, Button
from morphpose._editor.session import Session
from morphpose._geometry.model import Model
from morphpose._spaces.space import PoseSpace, state_of

MOST_KEPT = 8


class Work(NamedTuple):
    model: Model  # that its widget began with
    space: PoseSpace


_works: deque[Work] = deque(maxlen=MOST_KEPT)


def note(work: Work) -> None:
    """Someone has edited the space by hand."""
    if work in _works:
        _works.remove(work)
    _works.append(work)


def latest_for(space: PoseSpace) -> Work | None:
    """The last that was done on the same model, or on another load of it, in another space."""
    others = (own for own in reversed(_works) if own.space is space or _is_same(own.model, space.model))
    latest = next((own for own in others if len(own.space) or own.space.takes), None)
    return None if latest is None or latest.space is space else latest


def offer(work: Work, session: Session, on_answer: Action) -> None:
    """Taking it is one edit. The scheme stays, since the cell may have been run again to change that."""

    def bring() -> None:
        old, now = state_of(work.space), session.state
        model = now.model if old.model is work.model else old.model
        session.restore(replace(old, model=model, scheme=now.scheme, rotation=now.rotation))
        on_answer()

    things = [
        counted(len(work.space), "key"),
        *[counted(len(work.space.takes), "take")] * bool(work.space.takes),
    ]
    text = f"An earlier widget has {' and '.join(things)} for this model."
    session.say(text, Button("Bring them here", bring), Button("Not now", on_answer))


def _is_same(one: Model, other: Model) -> bool:
    return one is other or (
        one.rest == other.rest and np.array_equal(one.vertices(), other.vertices(), equal_nan=True)
    )
