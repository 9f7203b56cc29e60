"""Drawing the model for a window that has no GPU. Our own renderer is many times faster than Mesa's."""

from functools import lru_cache

import numpy as np
from PIL import Image

from morphpose._base.arrays import U8
from morphpose._editor.editor import Frame
from morphpose._editor.shapes import BACKGROUND
from morphpose._rendering.cpu import CpuRenderer
from morphpose._rendering.draw_list import DrawList
from morphpose._rendering.settings import Settings


class CpuPainter:
    def __init__(self) -> None:
        self._highlight_weights = lru_cache(1)(DrawList.highlight_weights)

    def draw(self, frame: Frame, size: tuple[int, int], *, antialias: bool) -> U8:
        settings = Settings.of(
            size=size,
            shading=frame.shading,
            antialias=antialias,
            background=BACKGROUND if frame.field is None else "transparent",
        )
        pixels = np.empty(settings.shape, np.uint8)
        draw_list, node = frame.scene.draw_list, frame.highlight
        weights = None if node < 0 else self._highlight_weights(draw_list, node)
        CpuRenderer(draw_list, frame.ground, settings).draw(frame.pose, frame.view, pixels, None, weights)
        if frame.field is None:
            return pixels
        field = Image.fromarray(frame.field)
        under = Image.alpha_composite(Image.new("RGBA", field.size, BACKGROUND), field)
        return np.asarray(
            Image.alpha_composite(under.resize(size, Image.Resampling.BILINEAR), Image.fromarray(pixels))
        )
