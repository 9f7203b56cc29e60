"""Blending the keys under the pointer, and moving their markers."""

from collections.abc import Callable

import numpy as np

from morphpose._base.arrays import F64
from morphpose._editor.drags import Drag
from morphpose._editor.events import Pixel
from morphpose._editor.modes.mode import Mode, ShownPose
from morphpose._editor.modes.posing import Posing
from morphpose._editor.shapes import FAINT, ORANGE, Shape, cursor_discs, disc
from morphpose._editor.view3d.pad_mappings import SpatialMapping


class Viewing(Mode):
    button = "View"

    @property
    def touch_hovers(self) -> bool:  # type: ignore[override]
        return len(self.session.space) > 1

    def shown(self) -> ShownPose:
        session, cursor = self.session, self.session.pointer.eased_cursor
        pose, weights = session.blender.at(cursor, session.clock.now, walks=session.has_ground)
        return ShownPose(pose, weights, cursor if session.pointer.is_active else None)

    @property
    def redraw_in(self) -> float | None:
        return 0 if self.session.state.keys.has_clips else None

    def hints(self) -> list[str]:
        session = self.session
        if len(session.space) < 2:
            clips = ["C plays the model's clips"] if session.model.clips else []
            which = "a second" if len(session.space) else "your first"
            return [f"Press P, then click to place {which} key pose", *clips, "Drag to orbit", "Wheel zooms"]
        return [
            "Move the mouse to blend the keys"
            if session.pointer.driven is None
            else "Your cursor blends the keys",
            "R records",
            "P adds a key",
            *(["Space plays"] if session.take else []),
            *(["Up and Down change the depth"] if session.pad.dims == 3 else []),
            "Click a marker to edit it, or drag it" + (" or its shadow" if session.pad.dims == 3 else ""),
        ]

    def overlays(self, shown: ShownPose, pointer: Pixel | None) -> list[Shape]:
        """The cursor, if it is not at the pointer: a user's code drives it, or it has stopped short."""
        if shown.cursor is None:
            return []
        if self.session.pointer.driven is not None:
            return cursor_discs(self.session.pad.mapping.pixels(shown.cursor).tolist(), ORANGE)
        if np.allclose(shown.cursor, self.session.pointer.cursor, rtol=1e-12, atol=0):
            return []
        return [disc(self.session.pad.mapping.pixels(shown.cursor).tolist(), 6, FAINT, 1.5)]

    def left_drag(self, pixel: Pixel) -> Drag | None:
        session, pad = self.session, self.session.pad.mapping
        if key := session.pad.key_at(pixel):
            return key_drag(self, key, pixel, pad.dragged)
        if isinstance(pad, SpatialMapping) and (
            key := session.pad.key_at(pixel, pad.shadows(session.pad.sites))
        ):
            return key_drag(self, key, pixel, pad.dragged_by_shadow)
        return super().left_drag(pixel)


def key_drag(mode: Mode, key: str, start: Pixel, dragged: Callable[[F64, Pixel], F64]) -> Drag:
    """A press on a key's marker: dragging moves the key, and a click starts posing it."""
    session = mode.session
    site, pose = session.pad.site_of(key), session.pose_of(key)

    def step(end: Pixel) -> None:
        session.set_key(key, *session.led_to(dragged(site, end), pose))

    return Drag(start, step, click=lambda: mode.switcher.enter(Posing(mode.switcher, key)))
