"""The GLFW window. It converts positions to the editor's device-independent pixels, and timestamps events."""

from __future__ import annotations

import os
import time
from typing import NamedTuple

from morphpose import _gl
from morphpose._base.errors import GraphicsError
from morphpose._editor.events import Event, Pixel

DEFAULT_SIZE = (960, 720)
SOFTWARE_RENDERERS = (b"llvmpipe", b"softpipe", b"SwiftShader", b"Software")


class Metrics(NamedTuple):
    """On a high-density screen, macOS and Wayland make `pixels` larger than `size`. X11 only sets `scale`."""

    size: tuple[int, int]  # in the pointer's coordinates
    pixels: tuple[int, int]  # of the framebuffer
    scale: float  # framebuffer pixels to one of the editor's

    def to_editor(self, x: float, y: float) -> Pixel:
        (width, height), (across, down) = self.size, self.pixels
        return x * across / (max(width, 1) * self.scale), y * down / (max(height, 1) * self.scale)

    @property
    def editor_size(self) -> Pixel:
        return self.to_editor(*self.size)


class Window:
    def __init__(self, title: str, size: tuple[int, int] | None) -> None:
        self.handle = _gl.open_window(_glfw_path(), title, size or DEFAULT_SIZE, size is None)
        self.metrics = Metrics(*_gl.window_metrics(self.handle))
        self._title = title
        self._polled = time.monotonic()

    def __enter__(self) -> Window:
        return self

    def __exit__(self, *_: object) -> None:
        _gl.close_window(self.handle)

    @property
    def has_gpu(self) -> bool:
        return not any(name in _gl.window_renderer(self.handle) for name in SOFTWARE_RENDERERS)

    @property
    def clipboard(self) -> str:
        """The system clipboard's text, or "" if it holds none."""
        return _gl.window_clipboard(self.handle).decode(errors="replace")

    @clipboard.setter
    def clipboard(self, text: str) -> None:
        _gl.set_window_clipboard(self.handle, text.encode(errors="replace"))

    def set_title(self, title: str) -> None:
        if title != self._title:
            self._title = title
            _gl.set_window_title(self.handle, title)

    def events(self, seconds: float) -> list[Event]:
        """The events since the last call. If there are none, it waits up to `seconds` for some."""
        earliest, raw = self._polled, _gl.window_events(self.handle, 0)
        if not raw and seconds > 0:
            raw = _gl.window_events(self.handle, seconds)
            earliest = time.monotonic()
        self._polled = time.monotonic()
        if any(kind == "resize" for kind, *_ in raw):
            self.metrics = Metrics(*_gl.window_metrics(self.handle))

        # GLFW's events have no timestamps. Those that queued up during a slow frame are spread evenly over
        # it, which keeps a recorded take smooth.
        step = (self._polled - earliest) / max(len(raw), 1)
        events = []
        for number, (kind, x, y, button, key, shift, ctrl, amount) in enumerate(raw, 1):
            pixel = self.metrics.editor_size if kind == "resize" else self.metrics.to_editor(x, y)
            events.append(Event(kind, earliest + number * step, *pixel, button, key, shift, ctrl, amount))
        return events


def _glfw_path() -> bytes:
    """The library that the glfw package chose for this desktop.

    The package has no public way to tell. Searching for ourselves would repeat its rules for X11, Wayland,
    conda and PYGLFW_LIBRARY, so we read its `library` module, here alone.
    """
    try:
        from glfw.library import glfw as library
    except ImportError as error:
        raise GraphicsError(
            f"the window needs GLFW ({error}); pip install glfw; on Debian, apt install libx11-6 libgl1"
        ) from error
    assert library  # or the package would have raised the ImportError
    return os.fsencode(library._name)  # ctypes documents this attribute
