"""An editor whose window is in a browser: events come in batches, and each is answered with one frame."""

from collections.abc import Iterable, Sequence
from itertools import zip_longest
from weakref import WeakKeyDictionary

import numpy as np

from morphpose._base.arrays import U8
from morphpose._editor.editor import Editor, Frame
from morphpose._editor.events import Event
from morphpose._editor.session import Mode
from morphpose._editor.shapes import Box, Line, Shape
from morphpose._geometry.model import Model, surface_of
from morphpose._rendering.gpu import pose_numbers
from morphpose._rendering.packing import Packable, pack, packable_mesh, packable_view
from morphpose._rendering.scene import draw_list_of
from morphpose._spaces.space import PoseSpace

Drawn = tuple[str, str, str, tuple[float, ...]]  # a shape's kind, colour, text and numbers

_meshes: WeakKeyDictionary[Model, bytes] = WeakKeyDictionary()  # views of one model share the work


class RemoteEditor:
    """A frame holds only what has changed since the last one, provided that the browser received that."""

    def __init__(self, space: PoseSpace, size: tuple[int, int]) -> None:
        self.editor = Editor(space, size)
        self._serial = 0
        self._shapes: dict[Drawn, int] = {}
        self._field: U8 | None = None
        self._model: Model | None = None

    def resize(self, width: float, height: float) -> None:
        pad = self.editor.session.pad
        if (width, height) != (pad.width, pad.height):
            self.editor.handle(Event("resize", 0, width, height))

    def handle(self, events: Sequence[Event]) -> None:
        """Of several moves in a row only the last is used, unless a take is being recorded."""
        for event, following in zip_longest(events, events[1:]):
            stale = event.kind == "move" and following and following.kind == "move"
            if not stale or self.editor.session.recorder:
                self.editor.handle(event)

    def answer(self, time: float, held: int) -> list[bytes]:
        """The next frame, and then the mesh if the browser lacks it. `held` is its last frame's serial."""
        if held != self._serial:
            self._shapes, self._field, self._model = {}, None, None
        frame = self.editor.frame(time)
        buffers = [pack(self._packable(frame))]
        if frame.model is not self._model:
            buffers.append(_packed_mesh(frame.model))
            self._model = frame.model
        return buffers

    def _packable(self, frame: Frame) -> Packable:
        """A `Frame` of browser/link.js."""
        session = self.editor.session
        self._serial += 1
        return {
            "serial": self._serial,
            "pose": pose_numbers(surface_of(frame.model), frame.pose),
            "view": packable_view(frame.view),
            "shading": frame.shading,
            "highlight": frame.highlight,
            "wake": frame.wake,
            "blending": session.mode is Mode.VIEW and len(session.space) > 1,
            "recording": session.mode is Mode.RECORD,
            **self._new_shapes(frame.shapes),
            **self._new_field(frame),
        }

    def _new_shapes(self, shapes: Iterable[Shape]) -> Packable:
        """Pack the shapes. One that was in the last frame is sent as its index in that frame."""
        drawn = [_drawn(shape) for shape in shapes]
        old, self._shapes = self._shapes, {shape: index for index, shape in enumerate(drawn)}
        return {
            "shapes": [old.get(shape, (*shape[:3], len(shape[3]))) for shape in drawn],
            "numbers": np.array([n for shape in drawn if shape not in old for n in shape[3]], np.float32),
        }

    def _new_field(self, frame: Frame) -> Packable:
        old, self._field = self._field, frame.field
        if frame.field is None:
            return {"field": None}
        return {} if frame.field is old else {"field": {"width": frame.field.shape[1], "pixels": frame.field}}


def _packed_mesh(model: Model) -> bytes:
    if model not in _meshes:
        _meshes[model] = pack(packable_mesh(draw_list_of(model)))
    return _meshes[model]


def _drawn(shape: Shape) -> Drawn:
    if isinstance(shape, Box):
        return "box", shape.color, "", (*shape[:4], shape.radius, shape.stroke)
    if isinstance(shape, Line):
        return "line", shape.color, "", (shape.width, *shape.points.ravel().tolist())
    return "text", shape.color, shape.text, (shape.x, shape.y, shape.width, shape.size)
