"""The side panel of the key that is being posed."""

import math
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from morphpose._animation.pose import Pose
from morphpose._base.labels import without_shared_start
from morphpose._base.messages import listed
from morphpose._body.feet import pinnable_feet
from morphpose._editor.modes.mode import ModeSwitcher
from morphpose._editor.modes.rigging import Parenting, Pivoting, guess_joints_button, set_parent
from morphpose._editor.session import Session
from morphpose._editor.ui.controls import Button, Menu, Note, Row, Slider, number_field, slider_row
from morphpose._editor.ui.node_tree import node_buttons
from morphpose._editor.view3d.gizmo import angles_from, restored, with_angles
from morphpose._editor.view3d.grabbing import with_position
from morphpose._spaces.cycles import Cycle
from morphpose._spaces.leading import lead_with

MORPH_SPAN = (-0.5, 1.5)


def phase_rows(session: Session, key: str, cycle: Cycle) -> list[Row]:
    """For a key that is a clip. Changing its phase pauses it, to show the pose that it then starts in."""
    clock = session.clock

    def set_phase(phase: float) -> None:
        keys = session.state.keys
        shifted = cycle.at_phase(phase)
        session.space._store.assign(
            keys=keys.added(session.pad.site_of(key), shifted(np.array(0.0)), key, shifted)[0]
        )
        clock.pause_at(0)

    phase = cycle.phase if 0 <= cycle.phase <= 1 else cycle.phase % 1
    toggle = partial(clock.pause_at if clock.is_running else clock.run_from, clock.seconds)
    return [
        slider_row(Slider("Phase", phase, (0, 1), set_phase, (0.25, 0.5, 0.75))),
        [Button("Pause" if clock.is_running else "Play on", toggle)],
    ]


class PosePanel:
    """For a key that is a `pose`. `repose` stores a changed copy of that."""

    def __init__(self, switcher: ModeSwitcher, pose: Pose, repose: Callable[[Pose], None]) -> None:
        self._switcher, self._session, self._pose, self._repose = switcher, switcher.session, pose, repose
        self._model, self._node = self._session.model, self._session.selection.node

    def rows(self) -> Sequence[Row]:
        session, rig = self._session, self._model.rig
        everywhere = [[session.options.toggle_button("Change all the keys", "changes_all")]] * (
            len(session.space) > 1
        )
        if len(rig.names) == 1:
            return [*everywhere, *self._transform_rows()]
        tree = Menu("nodes", lambda: node_buttons(rig, self._node, session.selection.select))
        if not session.selection.is_shown:
            return [*everywhere, [Button("Select a piece", menu=tree)]]
        is_pinned = bool(set(self._pins) - {session.pad.leader})
        pins = [Button("Pin the feet", self._toggle_feet, active=is_pinned)] * bool(
            pinnable_feet(self._model._body)
        )
        return [
            *everywhere,
            [Button(without_shared_start(rig.names)[self._node], menu=tree)],
            *self._transform_rows(),
            [Button("Piece", menu=Menu("piece", self._piece_menu)), *pins],
        ]

    def morph_rows(self) -> Sequence[Row]:
        def set_morph(name: str, amount: float) -> None:
            self._repose(self._pose.morph({name: amount}))

        groups, amounts = self._model.rig.morph_groups, self._pose.morphs.tolist()
        return [
            slider_row(Slider(label, amounts[groups[name][0]], MORPH_SPAN, partial(set_morph, name), (0, 1)))
            for name, label in zip(groups, without_shared_start(list(groups)), strict=True)
        ]

    def reset_piece(self) -> None:
        self._repose(restored(self._pose, self._node, self._model.rest))

    def _transform_rows(self) -> list[Row]:
        if not self._session.selection.is_shown:
            return []
        model, pose, node = self._model, self._pose, self._node
        angles, position = angles_from(model.rest, pose, node), model.positions(pose)[node].tolist()
        # Positions are shown to about a ten-thousandth of the figure, whatever its unit.
        decimals = 3 - math.floor(math.log10(model._body.size))

        def set_angle(axis: int, degrees: float) -> None:
            self._repose(with_angles(model.rest, pose, node, [*angles[:axis], degrees, *angles[axis + 1 :]]))

        def set_position(axis: int, value: float) -> None:
            self._repose(with_position(model, pose, node, [*position[:axis], value, *position[axis + 1 :]]))

        def fields(kind: str, values: list[float], digits: int, change: Callable[[int, float], None]) -> Row:
            return [
                number_field(f"{name} {kind}", f"{round(value, digits):zg}", partial(change, axis), name)
                for axis, (name, value) in enumerate(zip("XYZ", values, strict=True))
            ]

        return [
            [Note("Angles")],
            fields("angle", angles, 1, set_angle),
            [Note("Position")],
            fields("position", position, decimals, set_position),
        ]

    @property
    def _pins(self) -> list[int]:
        return [self._model.rig.index(name) for name in self._session.space.pins]

    def _piece_menu(self) -> list[Button]:
        session, switcher = self._session, self._switcher
        # An open menu outlives this panel, so it reads the selection afresh.
        node, pins = session.selection.node, self._pins
        for_limbs = [
            Button(
                "Pin it",
                lambda: setattr(session.space, "pins", sorted({*pins} ^ {node})),
                active=node in pins,
            ),
            Button(
                "Lead it with the cursor",
                partial(lead_with, session.space, node),
                active=node == session.pad.leader,
            ),
        ]
        return [
            Button("Reset the piece", switcher.mode.shortcuts().get("X"), "X"),
            *(button.only_if(session.model._body.limb_above(node)) for button in for_limbs),
            Button("Move its pivot alone", lambda: switcher.enter(Pivoting(switcher))),
            Button("Set its parent", lambda: switcher.enter(Parenting(switcher))),
            Button("Free it from its parent", partial(set_parent, session, None)).only_if(
                session.model.rig.parents[node] >= 0
            ),
            *guess_joints_button(session, "Guess the joints"),
        ]

    def _toggle_feet(self) -> None:
        session, body = self._session, self._model._body
        led = [pin for pin in self._pins if pin == session.pad.leader]
        if led != self._pins:
            session.space.pins = led
            return
        feet = pinnable_feet(body)
        session.space.pins = led + feet
        session.selection.select(body.hips)
        session.ui.say(
            f"Pinned {listed([body.rig.names[foot] for foot in feet], 4)}. Now drag the hips, by their cross."
        )
