"""Drawing the model for a window that has no GPU. Our own renderer is many times faster than Mesa's."""

from dataclasses import replace

import numpy as np
from PIL import Image

from morphpose._base.arrays import U8
from morphpose._editor.editor import Frame
from morphpose._editor.shapes import BACKGROUND
from morphpose._geometry.materials import Material
from morphpose._rendering.cpu import CpuRenderer
from morphpose._rendering.draw_list import DrawList
from morphpose._rendering.settings import Settings

TINT = (0.92, 0.36, 0.72)
LEAST_SHARE = 0.4  # of a triangle, that a node must move for it to be tinted


class CpuPainter:
    def __init__(self) -> None:
        self._tinted: tuple[DrawList, int, DrawList] | None = None

    def draw(self, frame: Frame, size: tuple[int, int], *, antialias: bool) -> U8:
        settings = Settings.of(
            size=size,
            shading=frame.shading,
            antialias=antialias,
            background=BACKGROUND if frame.field is None else "transparent",
        )
        pixels = np.empty(settings.shape, np.uint8)
        CpuRenderer(self._list_of(frame), frame.scene.ground, settings).draw(frame.pose, frame.view, pixels)
        if frame.field is None:
            return pixels
        field = Image.fromarray(frame.field)
        under = Image.alpha_composite(Image.new("RGBA", field.size, BACKGROUND), field)
        return np.asarray(
            Image.alpha_composite(under.resize(size, Image.Resampling.BILINEAR), Image.fromarray(pixels))
        )

    def _list_of(self, frame: Frame) -> DrawList:
        plain, node = frame.scene.draw_list, frame.highlight
        if node < 0:
            return plain
        if not self._tinted or self._tinted[:2] != (plain, node):
            self._tinted = plain, node, _tinted(plain, node)
        return self._tinted[2]


def _tinted(plain: DrawList, node: int) -> DrawList:
    """What the node moves gets a pink twin of its material."""
    surface, skin = plain.surface, plain.surface.points.skin
    nodes = skin.nodes[skin.bones]
    is_own = (nodes == node) | (np.append(surface.controlling_joints, -1)[nodes] == node)
    shares = np.add.reduceat(skin.weights * is_own, skin.starts[:-1])
    chosen = shares[surface.triangles].mean(axis=1) >= LEAST_SHARE
    twins = tuple(Material(color=(*TINT, 1.0), two_sided=own.two_sided) for own in surface.palette)
    materials = np.where(chosen, surface.materials + len(twins), surface.materials).astype(np.int32)
    colors = surface.colors
    if colors is not None:
        colors = colors.copy()
        colors[surface.triangles[chosen]] = 1
    looks = tuple(replace(look, clay=TINT) for look in plain.looks)
    return DrawList(
        replace(surface, materials=materials, palette=surface.palette + twins, colors=colors),
        plain.looks + looks,
    )
