"""The "gl" backend: OpenGL through EGL, with no window or display."""

import os
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar, TypeVarTuple

import numpy as np

from morphpose import _gl
from morphpose._animation.pose import Pose
from morphpose._base.arrays import F32, U8
from morphpose._base.errors import GraphicsError
from morphpose._rendering.draw_list import DrawList
from morphpose._rendering.gl_painter import Painter
from morphpose._rendering.ground import Ground
from morphpose._rendering.settings import Settings
from morphpose._rendering.view import View

Arguments = TypeVarTuple("Arguments")
Result = TypeVar("Result")

DEVICE_VARIABLE = "MORPHPOSE_EGL_DEVICE"
REMEDY = (
    "Install EGL and a driver (Debian and Ubuntu: apt install libegl1 libgl1-mesa-dri), "
    'or use backend="cpu", which needs neither.'
    if sys.platform == "linux"
    else 'Drawing with no window needs EGL, which is for Linux. Use backend="cpu".'
)


class GlRenderer:
    """A `Renderer` on the process's headless context."""

    def __init__(self, draw_list: DrawList, ground: Ground | None, settings: Settings) -> None:
        self._settings = settings
        self._context = _context_on(os.environ.get(DEVICE_VARIABLE, ""))
        self._painter = self._context.run(Painter, draw_list, ground)

    def draw(self, pose: Pose, view: View, out: U8, uvs: F32 | None = None) -> None:
        if uvs is not None:
            self._context.run(self._painter.set_uvs, uvs)
        self._context.run(self._draw, pose, view, out)

    def close(self) -> None:
        self._context.run(self._close)

    def _draw(self, pose: Pose, view: View, out: U8) -> None:
        settings, handle = self._settings, self._context.handle
        size = settings.width, settings.height
        background = np.divide(settings.background, 255)
        background[:3] *= background[3]
        _gl.begin_offscreen(handle, *size, settings.antialias, background)
        self._painter.draw(pose, view, size, settings.shading, background=settings.background)
        _gl.read_offscreen(handle, out)

    def _close(self) -> None:
        self._painter.close()
        # The context outlives its renderers, so shrink its framebuffer to release a large frame's memory.
        _gl.begin_offscreen(self._context.handle, 1, 1, False, np.zeros(4))


class _Context:
    """An EGL context that is current on a dedicated thread.

    So any thread can render, without displacing a context that a window or another library has made current
    on it.
    """

    def __init__(self, device: str) -> None:
        self._thread = ThreadPoolExecutor(1, "morphpose-gl")
        self.handle = self.run(_open_device, device)

    def run(self, function: Callable[[*Arguments], Result], *arguments: *Arguments) -> Result:
        _gl.claim_process()  # raises in a forked child, which lacks the thread and would hang
        return self._thread.submit(function, *arguments).result()


_context_on = cache(_Context)


def _open_device(device: str) -> object:
    """A context on the device with this index, or on the first that works if it is empty."""
    try:
        names = dict(enumerate(_gl.egl_devices()))
    except GraphicsError as error:
        raise GraphicsError(f"OpenGL isn't available: {error}. {REMEDY}") from None
    chosen = [index for index in names if device in ("", str(index))]
    if names and not chosen:
        listing = "; ".join(f"{index}, {name}" for index, name in names.items())
        raise GraphicsError(f"{DEVICE_VARIABLE} is {device!r}, but the EGL devices are: {listing}")
    failures = []
    for index in chosen:
        try:
            return _gl.open_headless(index)
        except GraphicsError as error:
            failures.append(f"device {index}, {names[index]}: {error}")
    raise GraphicsError(f"OpenGL isn't available: {'; '.join(failures) or 'EGL has no devices'}. {REMEDY}")
