"""Drawing the editor's frames in the window."""

import math
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from morphpose import _gl
from morphpose._base.arrays import F64, U8
from morphpose._editor.editor import Frame
from morphpose._editor.shapes import BACKGROUND, Box, Line, Picture, Shape, Text
from morphpose._rendering.gl_painter import Painter
from morphpose._rendering.scene import Scene
from morphpose._viewer.atlas import Atlas, AtlasFullError, Texels
from morphpose._viewer.cpu_painter import CpuPainter
from morphpose._viewer.window import Window

Rgba = tuple[float, float, float, float]

SETTLE_SECONDS = 0.15  # how long the scene must be unchanged before it is drawn with anti-aliasing
UNROTATED, UNTEXTURED = (1, 0), (0, 0, 0, 0)  # a quad's (cosine, sine), and its texels


class Canvas:
    """Draws the scene, and then each shape as quads of 16 floats: `mp_quad` in csrc/gl/window/overlay.h.

    With no GPU, anti-aliasing would halve the frame rate, so it is left out until the scene stops changing.
    """

    def __init__(self, window: Window) -> None:
        self._window = window
        self._atlas = Atlas(window.handle)
        self._painter: tuple[Scene, Painter] | None = None
        self._cpu = None if window.has_gpu else CpuPainter()
        self._settling = SETTLE_SECONDS if self._cpu else 0
        self._scene: tuple[object, ...] = ()
        self._field: U8 | None = None
        self.antialias_at = math.inf  # when to draw again with anti-aliasing; infinite once that is done

    def close(self) -> None:
        if self._painter:
            self._painter[1].close()
            self._painter = None

    def draw(self, frame: Frame, now: float) -> None:
        if min(self._window.metrics.pixels) < 1:
            self._scene, self.antialias_at = (), math.inf
        else:
            self._show_scene(frame, now)
            self._draw_shapes(frame.shapes)
            _gl.present_frame(self._window.handle)

    def _show_scene(self, frame: Frame, now: float) -> None:
        scene = (
            frame.scene,
            frame.pose,
            frame.view,
            frame.shading,
            frame.highlight,
            self._window.metrics.pixels,
        )
        if scene != self._scene or frame.field is not self._field:
            self._scene, self._field, self.antialias_at = scene, frame.field, now + self._settling
            if now < self.antialias_at:
                self._draw_scene(frame, antialias=False)
        if now >= self.antialias_at:
            self.antialias_at = math.inf
            self._draw_scene(frame, antialias=True)
        _gl.show_frame(self._window.handle)

    def _draw_scene(self, frame: Frame, *, antialias: bool) -> None:
        handle, pixels = self._window.handle, self._window.metrics.pixels
        if self._cpu:
            _gl.load_frame(handle, self._cpu.draw(frame, pixels, antialias=antialias))
            return
        _gl.begin_frame(handle, pixels, _rgba(BACKGROUND))
        if frame.field is not None:
            self._flush(_image(0, 0, *pixels, (1, 1, 1, 1), self._atlas.field(frame.field)))
        painter = self._painter_of(frame.scene)
        painter.ground = frame.ground
        painter.draw(frame.pose, frame.view, pixels, frame.shading, frame.highlight)

    def _painter_of(self, scene: Scene) -> Painter:
        if not self._painter or self._painter[0] is not scene:
            self.close()
            self._painter = scene, Painter(scene.draw_list, scene.ground)
        return self._painter[1]

    def _draw_shapes(self, shapes: list[Shape]) -> None:
        numbers: list[float] = []
        for shape in shapes:
            try:
                numbers += self._quads(shape)
            except AtlasFullError:
                self._flush(numbers)
                numbers = self._quads(shape)
        self._flush(numbers)

    def _flush(self, numbers: ArrayLike) -> None:
        quads = np.array(numbers, np.float32).reshape(-1, 4, 4)
        _gl.draw_quads(self._window.handle, quads, self._window.metrics.pixels)

    def _quads(self, shape: Shape) -> list[float]:
        scale = self._window.metrics.scale
        if isinstance(shape, Picture):
            x, y, width, height = (round(number * scale) for number in shape[:4])
            return _image(x, y, width, height, (1, 1, 1, 1), self._atlas.picture(shape, width, height))
        color = _rgba(shape.color)
        if isinstance(shape, Line):
            return _segments(shape.points * scale, shape.width * scale / 2, color)
        return _box(shape, scale, color) if isinstance(shape, Box) else self._text(shape, scale, color)

    def _text(self, text: Text, scale: float, color: Rgba) -> list[float]:
        left, top, right, bottom = texels = self._atlas.text(text.text, text.size, scale)
        # Aligns texels with pixels.
        x, y = round(text.x * scale) - 1, round(text.y * scale) - (bottom - top) / 2
        return _image(x, y, right - left, bottom - top, color, texels)


@cache
def _rgba(color: str) -> Rgba:
    red, green, blue, alpha = (level / 255 for level in bytes.fromhex(color[1:].ljust(8, "f")))
    return red, green, blue, alpha


def _image(x: float, y: float, width: float, height: float, color: Rgba, texels: Texels) -> list[float]:
    return [x + width / 2, y + height / 2, width / 2, height / 2, *UNROTATED, 0, 0, *color, *texels]


def _box(box: Box, scale: float, color: Rgba) -> list[float]:
    edges = [scale * edge for edge in (box.x, box.y, box.x + box.width, box.y + box.height)]
    is_disc = 2 * box.radius == box.width == box.height
    left, top, right, bottom = edges if is_disc else map(round, edges)  # whole pixels keep edges sharp
    bounds = (left + right) / 2, (top + bottom) / 2, (right - left) / 2, (bottom - top) / 2
    return [
        *bounds,
        *UNROTATED,
        min(box.radius * scale, *bounds[2:]),
        box.stroke * scale,
        *color,
        *UNTEXTURED,
    ]


def _segments(points: F64, radius: float, color: Rgba) -> list[float]:
    steps = np.diff(points, axis=0)
    angles = np.arctan2(steps[:, 1], steps[:, 0])
    quads = np.tile([0, 0, radius, radius, *UNROTATED, radius, 0, *color, *UNTEXTURED], (len(steps), 1))
    quads[:, :2] = points[:-1] + steps / 2
    quads[:, 2] += np.hypot(*steps.T) / 2
    quads[:, 4], quads[:, 5] = np.cos(angles), np.sin(angles)
    numbers: list[float] = quads.ravel().tolist()
    return numbers
