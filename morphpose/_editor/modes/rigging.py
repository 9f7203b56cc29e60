"""Rigging a model of loose parts: moving a piece's pivot, and setting its parent."""

from collections.abc import Mapping
from functools import partial

import numpy as np

from morphpose._base.arrays import F64
from morphpose._editor.drags import Drag
from morphpose._editor.events import Pixel
from morphpose._editor.modes.mode import Mode, ModeSwitcher, ShownPose
from morphpose._editor.session import Session
from morphpose._editor.shapes import Shape, cross
from morphpose._editor.ui.controls import Action, Button
from morphpose._editor.view3d.picking import hit_at
from morphpose._spaces.rigging import with_joint_edit
from morphpose.edit._join_parts import guessed_joints
from morphpose.edit._joints import EditJoints, in_rig_frame


def edit_joints(session: Session, edit: EditJoints) -> None:
    session.space._store.update(lambda state: with_joint_edit(state, edit))


def _guess_joints(session: Session) -> None:
    edit_joints(session, edit := guessed_joints(session.model))
    session.ui.say(f"Joined {len(edit.parents)} pieces where they touch. Undo takes them apart.")


def guess_joints_button(session: Session, label: str) -> list[Button]:
    """The button, if the model has rigid pieces and no skin, whose joints are already known."""
    asset = session.model._asset
    is_in_pieces = len({part.node for part in asset.parts}) > 1 and not asset.has_skin
    return [Button(label, partial(_guess_joints, session))] * is_in_pieces


def set_parent(session: Session, parent: int | None) -> None:
    names = session.model.rig.names
    node, parent_name = names[session.selection.node], None if parent is None else names[parent]
    edit_joints(session, EditJoints({node: parent_name}, {}))
    session.ui.say(f"{node} now hangs from {parent_name or 'nothing'}.")


class Rigging(Mode):
    """Makes one change to the selected piece, and then returns to the previous mode."""

    button = "Pose"
    has_selection = can_cancel = True

    def __init__(self, switcher: ModeSwitcher) -> None:
        super().__init__(switcher)
        self._previous = switcher.mode

    def update(self) -> None:
        self._previous.update()

    def return_mode(self) -> Mode:
        return self._previous

    def shown(self) -> ShownPose:
        return self._previous.shown()

    def shortcuts(self) -> Mapping[str, Action]:
        return {}

    @property
    def _name(self) -> str:
        return self.session.model.rig.names[self.session.selection.node]

    @property
    def _frame(self) -> F64:
        return np.array(self.session.model.transforms(self.shown().pose)[self.session.selection.node])

    def overlays(self, shown: ShownPose, pointer: Pixel | None) -> list[Shape]:
        return cross(self.viewport.pixels(self._frame[:3, 3]).tolist())


class Pivoting(Rigging):
    _dragged_to: Pixel | None = None

    def hints(self) -> list[str]:
        return [
            f"Click where {self._name} should turn",
            "Its depth stays, so do it again from the side",
            "Esc cancels",
        ]

    def overlays(self, shown: ShownPose, pointer: Pixel | None) -> list[Shape]:
        return cross(self._dragged_to) if self._dragged_to else super().overlays(shown, pointer)

    def left_drag(self, pixel: Pixel) -> Drag:
        self._dragged_to = pixel
        return Drag(pixel, lambda end: setattr(self, "_dragged_to", end), self._drop, self._drop)

    def _drop(self) -> None:
        frame, session = self._frame, self.session
        point = self.viewport.points(
            self._dragged_to or session.pointer.pixel, self.viewport.depths(frame[:3, 3])
        )
        at_rest = session.model.transforms()[session.selection.node] @ np.linalg.pinv(frame) @ (*point, 1)
        self.cancel()
        edit_joints(
            session,
            EditJoints({}, in_rig_frame({self._name: at_rest[:3]}, session.model._asset.root_transform)),
        )


class Parenting(Rigging):
    def hints(self) -> list[str]:
        return [f"Click the piece that {self._name} should hang from", "Esc cancels"]

    def left_drag(self, pixel: Pixel) -> Drag:
        drag = self.camera_drag(pixel, pans=False)
        drag.click = lambda: self._choose(pixel)
        return drag

    def _choose(self, pixel: Pixel) -> None:
        hit = hit_at(self.session.model, self.shown().pose, self.viewport, pixel)
        self.cancel()
        if hit:
            set_parent(self.session, hit.node)
