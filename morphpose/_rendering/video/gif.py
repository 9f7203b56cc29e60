"""Animated GIFs, a frame at a time. Pillow's own writer would hold them all in memory."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from PIL.GifImagePlugin import getdata

from morphpose._arrays import U8
from morphpose._errors import warn
from morphpose._files import replacing
from morphpose._rendering.video.palette import CLEAR, Palette
from morphpose._rendering.video.stream import Stream, Write

TICKS = 100  # a second; GIF counts time in these
KEEP, ERASE = 1, 2  # what becomes of a frame when the next is drawn
RUN = 16  # pixels of a row that are redrawn together; single ones would break up the patterns that compress
LOOP_FOR_EVER = b"!\xff\x0bNETSCAPE2.0\x03\x01\x00\x00\x00"


@contextmanager
def open_gif(path: Path, stream: Stream) -> Iterator[Write]:
    if stream.rate > TICKS:
        raise ValueError(f"a GIF can't hold more than {TICKS} frames a second, and plays well up to 50")
    if stream.rate > TICKS / 2:
        warn("browsers slow down a GIF of more than 50 frames a second; use a lower fps, or MP4 or WebM")
    with replacing(path) as draft, draft.open("wb") as file:
        yield Gif(file, stream).write
        file.write(b";")


class Gif:
    def __init__(self, file: BinaryIO, stream: Stream) -> None:
        self._file, self._stream, self._written = file, stream, 0
        self._palette = Palette(stream.previews, stream.transparent)
        self._shown = np.full((stream.height, stream.width), CLEAR, np.uint8)
        screen = struct.pack("<HHBBB", stream.width, stream.height, 0xF7, CLEAR, 0)  # 256 colours follow
        file.write(b"GIF89a" + screen + self._palette.colors.tobytes() + LOOP_FOR_EVER)

    def write(self, picture: U8) -> None:
        indices = self._palette.indices(picture)
        if self._stream.transparent:
            self._put(indices, (0, 0), ERASE)
            return
        changed, self._shown = indices != self._shown, indices
        rows, columns = _span(changed.any(axis=1)), _span(changed.any(axis=0))
        redrawn = np.where(_whole_runs(changed[rows, columns]), indices[rows, columns], np.uint8(CLEAR))
        self._put(redrawn, (columns.start, rows.start), KEEP)

    def _put(self, indices: U8, corner: tuple[int, int], disposal: int) -> None:
        # Rounding each frame's start, not its length, keeps the error from adding up.
        start, end = (round((self._written + ahead) * TICKS / self._stream.rate) for ahead in (0, 1))
        self._written += 1
        image = Image.fromarray(indices)
        chunks = getdata(image, corner, duration=10 * (end - start), disposal=disposal, transparency=CLEAR)
        self._file.writelines(chunks)
        chunks.clear()  # Pillow keeps this list in a reference cycle


def _span(changed: NDArray[np.bool_]) -> slice:
    """From the first change to the last. A frame with none still needs one pixel, to take up its time."""
    places = np.flatnonzero(changed)
    return slice(int(places[0]), int(places[-1]) + 1) if places.size else slice(0, 1)


def _whole_runs(changed: NDArray[np.bool_]) -> NDArray[np.bool_]:
    width = changed.shape[1]
    runs: NDArray[np.bool_] = np.logical_or.reduceat(changed, range(0, width, RUN), axis=1)
    return runs.repeat(RUN, axis=1)[:, :width]
