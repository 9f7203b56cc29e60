"""Posing one key."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from morphpose._animation.pose import Pose
from morphpose._base.labels import without_shared_start
from morphpose._base.messages import listed
from morphpose._body.feet import chosen_feet
from morphpose._editor import shapes
from morphpose._editor.drags import Drag
from morphpose._editor.events import Pixel
from morphpose._editor.modes.mode import Mode, ModeSwitcher, ShownPose
from morphpose._editor.modes.rigging import Parenting, Pivoting, guess_joints, set_parent
from morphpose._editor.shapes import Line, Shape, cross
from morphpose._editor.ui.controls import Action, Button, Menu, Row, Slider, number_field, slider_row
from morphpose._editor.ui.node_tree import node_buttons
from morphpose._editor.view3d.gizmo import Gizmo, angles_from, restored, with_angles
from morphpose._editor.view3d.grabbing import PoseForPixel, grab, grabbed_node, moves_hips, with_pins_held
from morphpose._editor.view3d.picking import hit_at
from morphpose._spaces.leading import lead_with

MORPH_SPAN = (-0.5, 1.5)
RING_COLORS = shapes.RED, shapes.GREEN, shapes.BLUE


class Posing(Mode):
    button = "Pose"
    has_selection = True

    def __init__(self, switcher: ModeSwitcher, key: str) -> None:
        super().__init__(switcher)
        self.posed_key = key

    def begin(self) -> None:
        super().begin()
        self.session.selection.key = self.posed_key
        self.session.clock.run_from(0)

    def update(self) -> None:
        if self.posed_key not in self.session.space.names:
            self.switcher.enter_default()

    def shown(self) -> ShownPose:
        if cycle := self.session.cycle_of(self.posed_key):
            return ShownPose(cycle(np.array(self.session.clock.seconds / cycle.clip.duration)))
        return ShownPose(self.session.pose_of(self.posed_key))

    @property
    def redraw_in(self) -> float | None:
        return 0 if self.session.cycle_of(self.posed_key) else None

    def hints(self) -> list[str]:
        if self.session.cycle_of(self.posed_key):
            return ["This key is a clip", "P and a click take this frame as a key", "V blends"]
        rig = self.session.model.rig
        is_loose = len(rig.names) > 2 and (rig.parents < 0).all()
        return [
            *(["The sliders set the morphs"] if rig.morph_names else []),
            *(["The parts are loose: Piece can guess the joints"] if is_loose else []),
            "Drag a piece, a hand or a foot" if len(rig.names) > 1 else "Drag turns the model",
            "P adds a key" + (", V blends" if len(self.session.space) > 1 else ""),
            "A ring turns about one axis",
            "Shift+drag moves the piece",
            "Right drag orbits",
        ]

    def overlays(self, shown: ShownPose, pointer: Pixel | None) -> list[Shape]:
        gizmo = self._gizmo(shown.pose)
        hovered, _ = (pointer and gizmo.ring_at(pointer)) or (None, 0)
        rings = (
            Line(pixels, color, 3.5) if axis == hovered else Line(pixels, color + "b0", 1.6)
            for axis, ((_, pixels), color) in enumerate(zip(gizmo.rings, RING_COLORS, strict=True))
        )
        return [*rings, *cross(gizmo.viewport.pixels(gizmo.pivot).tolist())]

    # The mouse and the keys

    def left_drag(self, pixel: Pixel) -> Drag:
        session, gizmo = self.session, self._gizmo()
        if key := session.pad.key_at(pixel):
            drag = self._drag(gizmo, pixel, partial(gizmo.rotated, pixel))
            drag.click = lambda: self.switcher.enter(Posing(self.switcher, key))
            return drag
        if ring := gizmo.ring_at(pixel):
            return self._drag(gizmo, pixel, partial(gizmo.rotated_by_ring, *ring, pixel))
        if (
            gizmo.is_on_cross(pixel)
            and moves_hips(session.model, session.selection.node)
            and session.space.pins
        ):
            return self.middle_drag(pixel)
        if hit := hit_at(session.model, gizmo.pose, gizmo.viewport, pixel):
            session.selection.node = grabbed_node(session.model, hit.node, session.selection.node)
            gizmo = self._gizmo()
            return self._drag(gizmo, pixel, grab(gizmo, hit.point, pixel, has_pins=bool(session.space.pins)))
        return self._drag(gizmo, pixel, partial(gizmo.rotated, pixel))

    def middle_drag(self, pixel: Pixel) -> Drag:
        gizmo = self._gizmo()
        return self._drag(gizmo, pixel, partial(gizmo.translated, gizmo.pivot, pixel))

    def shortcuts(self) -> Mapping[str, Action]:
        node, parents = self.session.selection.node, self.session.model.rig.parents.tolist()
        neighbours = {
            "Tab": (node + 1) % len(parents),
            "Shift+Tab": (node - 1) % len(parents),
            "ArrowUp": parents[node] if parents[node] >= 0 else node,
            "ArrowDown": parents.index(node) if node in parents else node,
        }
        return {"X": self._reset_piece} | {key: partial(self._select, to) for key, to in neighbours.items()}

    def _gizmo(self, pose: Pose | None = None) -> Gizmo:
        return Gizmo(
            self.session.model, pose or self.shown().pose, self.session.selection.node, self.viewport
        )

    def _drag(self, gizmo: Gizmo, start: Pixel, pose_for: PoseForPixel) -> Drag:
        def step(end: Pixel) -> None:
            self._repose(gizmo.pose, gizmo.pose if end == start else pose_for(end))

        return Drag(start, step, click=lambda: None)

    def _repose(self, before: Pose, after: Pose) -> None:
        """Store `after` in the posed key, with the pinned nodes held where they are in `before`."""
        session, key = self.session, self.posed_key
        if session.cycle_of(key):
            session.ui.say(f"{key} is a clip, so it can't be posed. P takes this frame as a new key.")
        else:
            pins = [pin for pin in session.space.pins if session.model.rig.index(pin) != session.pad.leader]
            held = with_pins_held(session.model, pins, before, after, session.selection.node)
            session.set_key(key, session.pad.site_of(key), held)

    def _select(self, node: int) -> None:
        self.session.selection.node = node

    def _reset_piece(self) -> None:
        pose = self.shown().pose
        self._repose(pose, restored(pose, self.session.selection.node, self.session.model.rest))

    # The side panel

    def side_panel(self) -> tuple[Sequence[Row], Sequence[Row]]:
        session, pose = self.session, self.shown().pose
        rig, rest = pose.rig, session.model.rest
        angles = angles_from(rest, pose, session.selection.node)

        def set_angle(axis: int, degrees: float) -> None:
            typed = [degrees if index == axis else angle for index, angle in enumerate(angles)]
            self._repose(pose, with_angles(rest, pose, session.selection.node, typed))

        def set_morph(name: str, amount: float) -> None:
            self._repose(pose, pose.morph({name: amount}))

        fields = [
            number_field(f"{name} angle", f"{round(angle, 1):zg}", partial(set_angle, axis), name)
            for axis, (name, angle) in enumerate(zip("XYZ", angles, strict=True))
        ]
        groups, amounts = rig.morph_groups, pose.morphs.tolist()
        morphs = [
            slider_row(Slider(label, amounts[groups[name][0]], MORPH_SPAN, partial(set_morph, name), (0, 1)))
            for name, label in zip(groups, without_shared_start(list(groups)), strict=True)
        ]
        if len(rig.names) == 1:
            return [fields], morphs
        tree = Menu("nodes", lambda: node_buttons(rig, session.selection.node, self._select))
        pins = Button("Pin the feet", self._toggle_feet, active=bool(set(self._pins) - {session.pad.leader}))
        piece = Button("Piece", menu=Menu("piece", self._piece_menu))
        return [
            [Button(without_shared_start(rig.names)[session.selection.node], menu=tree)],
            fields,
            [piece, pins],
        ], morphs

    @property
    def _pins(self) -> list[int]:
        return [self.session.model.rig.index(name) for name in self.session.space.pins]

    def _piece_menu(self) -> list[Button]:
        session, switcher, node = self.session, self.switcher, self.session.selection.node
        has_limb = session.model._body.limb_above(node)
        return [
            Button("Reset the piece", self._reset_piece, "X"),
            Button("Pin it", self._toggle_pin, active=node in self._pins).only_if(has_limb),
            Button(
                "Lead it with the cursor",
                partial(lead_with, session.space, node),
                active=node == session.pad.leader,
            ).only_if(has_limb),
            Button("Move its pivot alone", lambda: switcher.enter(Pivoting(switcher))),
            Button("Set its parent", lambda: switcher.enter(Parenting(switcher))),
            Button("Free it from its parent", partial(set_parent, session, None)).only_if(
                session.model.rig.parents[node] >= 0
            ),
            Button("Guess the joints", partial(guess_joints, session)),
        ]

    def _toggle_pin(self) -> None:
        self.session.space.pins = sorted({*self._pins} ^ {self.session.selection.node})

    def _toggle_feet(self) -> None:
        session, names = self.session, self.session.model.rig.names
        led = [pin for pin in self._pins if pin == session.pad.leader]
        if led != self._pins:
            session.space.pins = led
            return
        feet = [foot.node for foot in chosen_feet(session.model._body, None)]
        if loose := [names[foot] for foot in feet if not session.model._body.limb_above(foot)]:
            raise ValueError(
                f"No leg leads to {listed(loose, 4)}. Under Piece, set a parent or guess the joints."
            )
        session.space.pins, session.selection.node = led + feet, session.model._body.hips
        session.ui.say(
            f"Pinned {listed([names[foot] for foot in feet], 4)}. Now drag the hips, by their cross."
        )
