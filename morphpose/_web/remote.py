"""An editor whose window is in a browser: events come in batches, and each is answered with one frame."""

from collections.abc import Sequence
from itertools import zip_longest

import numpy as np

from morphpose._base.arrays import U8
from morphpose._editor.editor import Editor, Frame
from morphpose._editor.events import Event
from morphpose._editor.shapes import Box, Line, Picture, Shape
from morphpose._editor.ui.controls import Button, Panel, PlacedControl, Slider
from morphpose._editor.ui.layout import indent_of
from morphpose._rendering.gpu import pose_numbers
from morphpose._rendering.packing import Packable, pack, packable_ground, packable_mesh, packable_view
from morphpose._rendering.scene import Scene

Drawn = tuple[str, str, str, tuple[float, ...]]  # a shape's kind, colour, text and numbers


class RemoteEditor:
    """Sends each frame as its changes from the last one, or whole if the browser missed the last one."""

    def __init__(self, editor: Editor) -> None:
        self.editor = editor
        self._serial = 0
        self._forget_frame()

    def _forget_frame(self) -> None:
        self._shapes: dict[Drawn, int] = {}
        self._pictures: set[int] = set()
        self._panels: list[Packable] = []
        self._field: U8 | None = None
        self._scene: Scene | None = None

    def resize(self, width: float, height: float) -> None:
        if (width, height) != self.editor.session.pad.size:
            self.editor.handle(Event("resize", 0, width, height))

    def handle(self, events: Sequence[Event]) -> None:
        """Of consecutive moves, only the last is handled, unless a take is being recorded."""
        for event, following in zip_longest(events, events[1:]):
            is_stale = event.kind in ("move", "slide") and following and following.kind == event.kind
            if not is_stale or self.editor.switcher.mode.is_recording:
                self.editor.handle(event)
            if (
                event.kind == "use"
            ):  # a field whose text was refused is unchanged here, but not in the browser
                self._panels = []

    def answer(self, frame: Frame, last_serial: int, printed: str) -> list[bytes]:
        """The packed frame, then the mesh if the browser lacks it. The browser has frame `last_serial`."""
        if last_serial != self._serial:
            self._forget_frame()
        buffers = [pack({**self._packable(frame), "printed": printed})]
        if frame.scene is not self._scene:
            buffers.append(_packed_mesh(frame.scene))
            self._scene = frame.scene
        return buffers

    def _packable(self, frame: Frame) -> Packable:
        """A `Frame` of browser/link.js."""
        mode, surface = self.editor.switcher.mode, frame.scene.draw_list.surface
        shadows = frame.ground and frame.ground.shadow_map(surface.points(frame.pose))
        self._serial += 1
        return {
            "serial": self._serial,
            "pose": pose_numbers(surface, frame.pose),
            "view": packable_view(frame.view),
            "shading": frame.shading,
            "highlight": frame.highlight,
            "ground": packable_ground(shadows) if shadows else None,
            "redrawIn": frame.redraw_in,
            "touchHovers": mode.touch_hovers,
            "recording": mode.is_recording,
            "usedKeys": ["Escape"] * self.editor.can_cancel + ["Tab"] * ("Tab" in mode.shortcuts()),
            **self._new_shapes(frame.shapes),
            **self._new_panels(frame.panels),
            **self._new_field(frame),
        }

    def _new_shapes(self, shapes: Sequence[Shape]) -> Packable:
        """Pack the shapes. One that was in the last frame is sent as its index in that frame."""
        drawn = [_drawn(shape) for shape in shapes]
        old, self._shapes = self._shapes, {shape: index for index, shape in enumerate(drawn)}
        pictures = {shape.serial: shape.pixels for shape in shapes if isinstance(shape, Picture)}
        sent, self._pictures = self._pictures, set(pictures)
        return {
            "shapes": [old.get(shape, (*shape[:3], len(shape[3]))) for shape in drawn],
            "numbers": np.array([n for shape in drawn if shape not in old for n in shape[3]], np.float32),
            "pictures": {
                serial: None if serial in sent else _packable_image(image)
                for serial, image in pictures.items()
            },
        }

    def _new_panels(self, panels: Sequence[Panel]) -> Packable:
        """Pack the panels. One that is unchanged since the last frame is sent as just its name."""
        old, self._panels = self._panels, [_packable_panel(panel) for panel in panels]
        return {"panels": [panel["name"] if panel in old else panel for panel in self._panels]}

    def _new_field(self, frame: Frame) -> Packable:
        old, self._field = self._field, frame.field
        if frame.field is None:
            return {"field": None}
        return {} if frame.field is old else {"field": _packable_image(frame.field)}


def _packable_image(pixels: U8) -> Packable:
    return {"width": pixels.shape[1], "pixels": pixels}


def _packed_mesh(scene: Scene) -> bytes:
    draw_list, has_ground = scene.draw_list, bool(scene.ground)
    return draw_list.cache.get(
        ("packed", has_ground), lambda: pack(packable_mesh(draw_list, has_ground=has_ground))
    )


def _drawn(shape: Shape) -> Drawn:
    if isinstance(shape, Box):
        return "box", shape.color, "", (*shape[:4], shape.radius, shape.stroke)
    if isinstance(shape, Line):
        return "line", shape.color, "", (shape.width, *shape.points.ravel().tolist())
    if isinstance(shape, Picture):
        return "picture", "", str(shape.serial), shape[:4]
    return "text", shape.color, shape.text, (shape.x, shape.y, shape.width, shape.size)


def _packable_panel(panel: Panel) -> Packable:
    """A `Panel` of browser/controls.js."""
    return {
        "name": panel.name,
        "style": panel.style,
        "box": _rounded(panel.box),
        "height": round(panel.content_height),
        "inert": panel.is_inert,
        "items": [_packable_item(item) for item in panel.items],
    }


def _packable_item(item: PlacedControl) -> Packable:
    control = item.control
    members: Packable = {
        name: value for name, value in control._asdict().items() if isinstance(value, str | float | int)
    }
    if isinstance(control, Button):
        members |= {"enabled": control.enabled, "opens": bool(control.menu), "indent": indent_of(control)}
    elif isinstance(control, Slider):
        members |= {"span": control.span, "ticks": control.ticks}
    return {"id": item.id, "kind": type(control).__name__, "box": _rounded(item.box), **members}


def _rounded(box: Box) -> list[int]:
    return [round(number) for number in box[:4]]
