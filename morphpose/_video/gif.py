"""Animated GIFs, through PyAV, a frame at a time. Pillow's writer would hold them all in memory."""

from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.container import OutputContainer

from morphpose._base.arrays import U8
from morphpose._base.errors import warn
from morphpose._video.container import open_container
from morphpose._video.palette import CLEAR, Palette
from morphpose._video.stream import Stream, Write

TICKS = 100  # a second; GIF counts time in these

# A frame's control block is these bytes, its flags, two bytes of delay, and the index of its clear colour.
CONTROL_BLOCK = b"\x21\xf9\x04"
ERASE_AFTERWARDS, HAS_CLEAR_COLOR = 0b1000, 0b1
HEADER_SIZE = 13 + 3 * 256  # with the palette; it comes before the first frame


@contextmanager
def open_gif(path: Path, stream: Stream) -> Iterator[Write]:
    if stream.rate > TICKS:
        raise ValueError(f"a GIF can't hold more than {TICKS} frames a second, and plays well up to 50")
    if stream.rate > TICKS / 2:
        warn("browsers slow down a GIF of more than 50 frames a second; use a lower fps, or MP4 or WebM")
    assert stream.count is not None
    last_delay = _start(stream.count, stream) - _start(stream.count - 1, stream)
    with open_container(path, "gif", {"loop": "0", "final_delay": str(last_delay)}) as container:
        yield Gif(container, stream).write


class Gif:
    def __init__(self, container: OutputContainer, stream: Stream) -> None:
        self._container, self._stream, self._written = container, stream, 0
        self._palette = Palette(stream.previews, stream.transparent)
        # An opaque frame stores only what has changed. A transparent one is stored whole.
        flags = "0" if stream.transparent else "offsetting+transdiff"
        self._track = container.add_stream("gif", TICKS, {"gifflags": flags})
        assert isinstance(self._track, av.VideoStream)
        codec = self._track.codec_context
        codec.width, codec.height, codec.pix_fmt = stream.width, stream.height, "pal8"
        opacities = np.where(np.arange(256) == CLEAR, 0, 255).astype(np.uint8)
        self._argb = np.column_stack([opacities, self._palette.colors])

    def write(self, picture: U8) -> None:
        paletted: Any = self._palette.indices(picture), self._argb  # PyAV's stubs omit this form
        frame = av.VideoFrame.from_ndarray(paletted, "pal8")
        frame.pts, frame.time_base = _start(self._written, self._stream), Fraction(1, TICKS)
        for packet in self._track.encode(frame):
            if self._stream.transparent:
                _mark_transparent(packet, HEADER_SIZE if self._written == 0 else 0)
            self._container.mux(packet)
        self._written += 1


def _start(number: int, stream: Stream) -> int:
    """When a frame starts, in ticks. Rounding this, and not its length, keeps errors from adding up."""
    return round(number * TICKS / stream.rate)


def _mark_transparent(packet: "av.Packet[av.VideoStream]", search_from: int) -> None:
    """Mark a frame as transparent, and to be erased before the next.

    FFmpeg leaves these flags off a frame that happens to have no clear pixel, which would then show through
    the frames after it.
    """
    content = bytearray(packet)
    flags = content.index(CONTROL_BLOCK, search_from) + len(CONTROL_BLOCK)
    content[flags], content[flags + 3] = ERASE_AFTERWARDS | HAS_CLEAR_COLOR, CLEAR
    packet.update(bytes(content))
