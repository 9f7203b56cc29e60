"""Animated GIFs, written through PyAV a frame at a time. Pillow's writer would hold every frame in memory."""

from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path

import av
from av.container import OutputContainer
from av.filter import Graph
from av.filter.context import FilterContext

from morphpose._base.arrays import U8
from morphpose._base.errors import warn
from morphpose._video.container import open_container
from morphpose._video.stream import Stream, Write

TICKS_PER_SECOND = 100
TICK = Fraction(1, TICKS_PER_SECOND)

# A frame's graphic control extension is these bytes, flags, two bytes of delay, and the transparent index.
CONTROL_EXTENSION = b"\x21\xf9\x04"
RESTORE_BACKGROUND, HAS_TRANSPARENCY = 0b1000, 0b1
TRANSPARENT_INDEX = 255  # the palette entry that palettegen reserves
HEADER_SIZE = 13 + 3 * 256  # including the palette; the first packet starts with it


@contextmanager
def open_gif(path: Path, stream: Stream) -> Iterator[Write]:
    if stream.rate > TICKS_PER_SECOND:
        raise ValueError(
            f"a GIF can't hold more than {TICKS_PER_SECOND} frames a second, and plays well up to 50"
        )
    if stream.rate > TICKS_PER_SECOND / 2:
        warn("browsers slow down a GIF of more than 50 frames a second; use a lower fps, or MP4 or WebM")
    assert stream.count is not None
    last_delay = _start_tick(stream.count, stream) - _start_tick(stream.count - 1, stream)
    with open_container(path, "gif", {"loop": "0", "final_delay": str(last_delay)}) as container:
        yield GifWriter(container, stream).write


class GifWriter:
    """Maps every frame to one palette, without dithering, so that static areas never flicker."""

    def __init__(self, container: OutputContainer, stream: Stream) -> None:
        self._container, self._stream, self._written = container, stream, 0
        # An opaque frame stores only the pixels that changed. A transparent frame is stored whole.
        flags = "0" if stream.transparent else "offsetting+transdiff"
        self._track = container.add_stream("gif", TICKS_PER_SECOND, {"gifflags": flags})
        assert isinstance(self._track, av.VideoStream)
        codec = self._track.codec_context
        codec.width, codec.height, codec.pix_fmt = stream.width, stream.height, "pal8"

        # In one graph with palettegen, paletteuse would queue every frame until the palette was ready.
        palette, self._graph = _palette(stream), _new_graph()
        self._frames = _source(self._graph, stream.width, stream.height, "rgba")
        palettes = _source(self._graph, palette.width, palette.height, palette.format.name)
        paletteuse = self._graph.add("paletteuse", dither="none", diff_mode="rectangle")
        self._graph.link_nodes(self._frames, paletteuse, self._graph.add("buffersink"))
        palettes.link_to(paletteuse, input_idx=1)
        self._graph.configure()
        palettes.push(palette)
        palettes.push(None)

    def write(self, picture: U8) -> None:
        self._frames.push(_frame(picture, _start_tick(self._written, self._stream)))
        for packet in self._track.encode(self._graph.vpull()):
            if self._stream.transparent:
                _mark_transparent(packet, HEADER_SIZE if self._written == 0 else 0)
            self._container.mux(packet)
        self._written += 1


def _palette(stream: Stream) -> av.VideoFrame:
    graph = _new_graph()
    graph.link_nodes(
        _source(graph, stream.width, stream.height, "rgba"),
        graph.add("palettegen", transparency_color="black"),
        graph.add("buffersink"),
    ).configure()
    for picture in stream.palette_frames:
        graph.vpush(_frame(picture, 0))
    graph.vpush(None)
    return graph.vpull()


def _new_graph() -> Graph:
    """A graph without worker threads, which would live until garbage collection and not survive a fork."""
    graph = Graph()
    if hasattr(graph, "threads"):  # PyAV 17.0 lacks this, but frees a graph at once
        graph.threads = 1
    return graph


def _source(graph: Graph, width: int, height: int, pixel_format: str) -> FilterContext:
    return graph.add_buffer(width=width, height=height, format=pixel_format, time_base=TICK)


def _frame(picture: U8, tick: int) -> av.VideoFrame:
    frame = av.VideoFrame.from_ndarray(picture, "rgba")
    frame.pts, frame.time_base = tick, TICK
    return frame


def _start_tick(index: int, stream: Stream) -> int:
    """The time at which a frame starts. Rounding starts, not durations, keeps errors from accumulating."""
    return round(index * TICKS_PER_SECOND / stream.rate)


def _mark_transparent(packet: "av.Packet[av.VideoStream]", search_from: int) -> None:
    """Flag a frame as transparent, and as erased before the next frame is drawn.

    FFmpeg has no option for this. It omits both flags from a frame that has no transparent pixel, and that
    frame then shows through the later ones.
    """
    content = bytearray(packet)
    flags = content.index(CONTROL_EXTENSION, search_from) + len(CONTROL_EXTENSION)
    if not content[flags] & HAS_TRANSPARENCY:
        content[flags + 3] = TRANSPARENT_INDEX
    content[flags] = RESTORE_BACKGROUND | HAS_TRANSPARENCY
    packet.update(bytes(content))
