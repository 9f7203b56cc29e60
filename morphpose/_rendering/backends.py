"""The interface that the CPU and OpenGL renderers share, and opening one by name."""

from contextlib import AbstractContextManager, closing
from typing import Protocol

from morphpose._animation.pose import Pose
from morphpose._base.arrays import F32, U8
from morphpose._rendering.draw_list import DrawList
from morphpose._rendering.ground import Ground
from morphpose._rendering.settings import Settings
from morphpose._rendering.view import View


class Renderer(Protocol):
    """Draws one draw list with one `Settings`. Open, use and close it on one thread."""

    def draw(self, pose: Pose, view: View, out: U8, uvs: F32 | None = None) -> None:
        """Draw a single pose of the list's rig into `out`, a C-contiguous array of the settings' shape.

        `uvs` (D, 2) replace those of the list. Give them for every frame or for none.
        """

    def close(self) -> None: ...


def open_renderer(
    draw_list: DrawList, ground: Ground | None, settings: Settings
) -> AbstractContextManager[Renderer]:
    if settings.backend == "gl":
        from morphpose._rendering.gl import GlRenderer

        return closing(GlRenderer(draw_list, ground, settings))
    from morphpose._rendering.cpu import CpuRenderer

    return closing(CpuRenderer(draw_list, ground, settings))
