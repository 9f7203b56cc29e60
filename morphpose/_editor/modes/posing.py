"""Posing one key."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from morphpose._animation.pose import Pose
from morphpose._editor import shapes
from morphpose._editor.drags import Drag
from morphpose._editor.events import Pixel
from morphpose._editor.modes.mode import Mode, ModeSwitcher, ShownPose
from morphpose._editor.modes.pose_panel import PosePanel, phase_rows
from morphpose._editor.shapes import Line, Shape, cross
from morphpose._editor.ui.controls import Action, Row
from morphpose._editor.view3d.gizmo import Gizmo, changed_alike
from morphpose._editor.view3d.grabbing import PoseForPixel, grab, grabbed_node, moves_hips, with_pins_held
from morphpose._editor.view3d.picking import hit_at
from morphpose._spaces.keys import Keys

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
        return 0 if self.session.cycle_of(self.posed_key) and self.session.clock.is_running else None

    def hints(self) -> list[str]:
        if self.session.cycle_of(self.posed_key):
            return ["This key is a clip", "P and a click take this frame as a key", "V blends"]
        rig = self.session.model.rig
        is_loose = len(rig.names) > 2 and (rig.parents < 0).all()
        return [
            *(["Every key changes alike"] if self.session.options.changes_all else []),
            *(["The sliders set the morphs"] if rig.morph_names else []),
            *(["The parts are loose: Piece can guess the joints"] if is_loose else []),
            "Drag a piece, a hand or a foot" if len(rig.names) > 1 else "Drag turns the model",
            "P adds a key" + (", V blends" if len(self.session.space) > 1 else ""),
            "A ring turns about one axis",
            "Shift+drag moves the piece",
            "Right drag orbits",
        ]

    def overlays(self, shown: ShownPose, pointer: Pixel | None) -> list[Shape]:
        if not self.session.selection.is_shown:
            return []
        gizmo = self._gizmo(shown.pose)
        hovered, _ = (pointer and self._ring_at(gizmo, pointer)) or (None, 0)
        rings = (
            Line(pixels, color, 3.5) if axis == hovered else Line(pixels, color + "b0", 1.6)
            for axis, ((_, pixels), color) in enumerate(zip(gizmo.rings, RING_COLORS, strict=True))
        )
        return [*rings, *cross(gizmo.viewport.pixels(gizmo.pivot).tolist())]

    # The mouse and the keys

    def _ring_at(self, gizmo: Gizmo, pixel: Pixel) -> tuple[int, float] | None:
        """A ring that is edge on is only a line, so a press where it crosses the figure isn't for it."""
        ring = gizmo.ring_at(pixel) if self.session.selection.is_shown else None
        is_covered = (
            ring and gizmo.is_edge_on(ring[0]) and hit_at(gizmo.model, gizmo.pose, gizmo.viewport, pixel)
        )
        return None if is_covered else ring

    def left_drag(self, pixel: Pixel) -> Drag:
        session, gizmo = self.session, self._gizmo()
        selection, pins = session.selection, [session.model.rig.index(pin) for pin in session.space.pins]
        if key := session.pad.key_at(pixel):
            return self._background_drag(
                gizmo, pixel, lambda: self.switcher.enter(Posing(self.switcher, key))
            )
        if ring := self._ring_at(gizmo, pixel):
            return self._drag(gizmo, pixel, partial(gizmo.rotated_by_ring, *ring, pixel))
        if (
            selection.is_shown
            and gizmo.is_on_cross(pixel)
            and moves_hips(session.model, selection.node)
            and pins
        ):
            return self.middle_drag(pixel)
        if hit := hit_at(session.model, gizmo.pose, gizmo.viewport, pixel):
            selection.select(grabbed_node(session.model, hit.node, selection.node))
            gizmo = self._gizmo()
            return self._drag(gizmo, pixel, grab(gizmo, hit.point, pixel, pins))
        return self._background_drag(gizmo, pixel, partial(setattr, selection, "is_shown", False))

    def _background_drag(self, gizmo: Gizmo, pixel: Pixel, click: Action) -> Drag:
        """It turns the selected piece, or the camera if there is none."""
        is_shown = self.session.selection.is_shown
        drag = (
            self._drag(gizmo, pixel, partial(gizmo.rotated, pixel))
            if is_shown
            else self.camera_drag(pixel, pans=False)
        )
        drag.click = click
        return drag

    def middle_drag(self, pixel: Pixel) -> Drag:
        if not self.session.selection.is_shown:
            return self.camera_drag(pixel, pans=True)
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
        return {"X": lambda: self._panel().reset_piece()} | {
            key: partial(self.session.selection.select, to) for key, to in neighbours.items()
        }

    def _gizmo(self, pose: Pose | None = None) -> Gizmo:
        return Gizmo(
            self.session.model, pose or self.shown().pose, self.session.selection.node, self.viewport
        )

    def _drag(self, gizmo: Gizmo, start: Pixel, pose_for: PoseForPixel) -> Drag:
        keys = self.session.state.keys

        def step(end: Pixel) -> None:
            self._repose(keys, gizmo.pose if end == start else pose_for(end))

        return Drag(start, step, click=lambda: None)

    def _repose(self, keys: Keys, after: Pose) -> None:
        """Change the posed key from what it is in `keys` to `after`, and if the user asks, the others alike.

        Pinned nodes are held where each key had them.
        """
        session, key = self.session, self.posed_key
        if session.cycle_of(key):
            session.ui.say(f"{key} is a clip, so it can't be posed. P takes this frame as a new key.")
            return
        poses = {each.name: each.pose for each in keys.members if not each.cycle}
        pins = [pin for pin in session.space.pins if session.model.rig.index(pin) != session.pad.leader]
        for name in poses if session.options.changes_all else [key]:
            changed = after if name == key else changed_alike(poses[name], poses[key], after)
            held = with_pins_held(session.model, pins, poses[name], changed, session.selection.node)
            session.set_key(name, session.pad.site_of(name), held)
        if session.options.changes_all and keys.has_clips:
            session.ui.say("The keys that are clips can't be posed, so they are as they were.")

    def _panel(self) -> PosePanel:
        return PosePanel(self.switcher, self.shown().pose, partial(self._repose, self.session.state.keys))

    def side_panel(self) -> tuple[Sequence[Row], Sequence[Row]]:
        if cycle := self.session.cycle_of(self.posed_key):
            return phase_rows(self.session, self.posed_key, cycle), ()
        panel = self._panel()
        return panel.rows(), panel.morph_rows()
