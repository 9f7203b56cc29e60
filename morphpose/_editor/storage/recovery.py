"""Offering to merge in work from another space, such as that of a widget whose cell has been run again."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from morphpose._base.files import is_same_file
from morphpose._base.messages import counted, listed
from morphpose._editor.session import Session
from morphpose._editor.ui.controls import Button, Menu
from morphpose._editor.ui.state import Message
from morphpose._model.model import Model
from morphpose._spaces.merging import merged
from morphpose._spaces.space import PoseSpace
from morphpose._spaces.state import State


@dataclass(eq=False)
class RecoverableWork:
    """The changes that a user made to a space."""

    space: PoseSpace
    base: State  # the state before those changes, which is the base of the three-way merge
    source: str = "An earlier widget"  # names the origin in the offer
    edited_at: float = field(default_factory=time.time)
    is_recovered: bool = False  # already merged into a later space, which is offered instead

    @property
    def contents(self) -> str:
        takes = self.space.takes
        return counted(len(self.space), "key") + (f" and {counted(len(takes), 'take')}" if takes else "")

    def is_for_model(self, model: Model) -> bool:
        """Whether the work was done on this model, or on another load or version of it."""
        asset, other = self.space.model._asset, model._asset
        if asset.origin and other.origin and is_same_file(asset.origin.file.path, other.origin.file.path):
            return True
        has_same_nodes = set(asset.rest.rig.names) == set(model.rig.names)
        return has_same_nodes and bool(asset.first_vertices[-1] == other.first_vertices[-1])

    def merged_into(self, space: PoseSpace) -> State:
        source, target = self.space._store.file, space._store.file
        # A space that was opened from this work's file already has everything saved there.
        base = source.state if source and target and source.stamp == target.stamp else self.base
        try:
            return merged(space._state, self.space._state, base)
        except KeyError as error:
            raise ValueError(f"That work doesn't fit this model: {error.args[0]}") from error


class Recovery:
    """The work that can be merged into `space`, newest first. All the views of one widget share this."""

    def __init__(self, space: PoseSpace, candidates: Sequence[RecoverableWork]) -> None:
        self._space = space
        self._candidates = [
            work for work in candidates if work.space is not space and work.is_for_model(space.model)
        ]
        self._unanswered = [work for work in self._candidates if not work.is_recovered]
        self._skip_redundant_offers()

    def offer(self, session: Session) -> Message | None:
        if not self._unanswered:
            return None
        work = self._unanswered[0]
        answers = (
            Button("Bring them here", partial(self._recover, work, session)),
            Button("Not now", partial(self._decline, session)),
        )
        return Message(f"{work.source} has {work.contents} for this model.", answers=answers)

    def buttons(self, session: Session) -> list[Button]:
        def items() -> list[Button]:
            return [
                Button(
                    f"{work.contents}, at {time.strftime('%H:%M:%S', time.localtime(work.edited_at))}",
                    partial(self._recover, work, session),
                    detail=listed(work.space.names, 4),
                )
                for work in self._candidates
            ]

        return [Button("Earlier work", menu=Menu("earlier work", items))] if self._candidates else []

    def _decline(self, session: Session) -> None:
        self._unanswered = []
        session.ui.say("It stays under More, in Earlier work.")

    def _recover(self, work: RecoverableWork, session: Session) -> None:
        """Merge `work` into the space, as one edit that can be undone."""
        self._unanswered = [other for other in self._unanswered if other is not work]
        session.restore(work.merged_into(self._space))
        self._adopt_file(work)
        work.is_recovered = True
        session.ui.say(f"Brought {work.contents} here. Undo takes them away again.")
        self._skip_redundant_offers()

    def _adopt_file(self, work: RecoverableWork) -> None:
        """If the space has no file, give it the work's. It contains that work, so saving loses nothing."""
        store = self._space._store
        store.file = store.file or work.space._store.file

    def _skip_redundant_offers(self) -> None:
        """Drop offers from the front of the queue while accepting them would change nothing."""
        while self._unanswered:
            try:
                if not self._unanswered[0].merged_into(self._space).is_same_work(self._space._state):
                    return
            except ValueError:  # the error is shown if the user accepts the offer
                return
            self._adopt_file(self._unanswered.pop(0))
