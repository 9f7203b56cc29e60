"""MP4, AVI and WebM, through PyAV."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import av
import numpy as np
from av.codec.codec import UnknownCodecError
from av.container import OutputContainer
from av.video.reformatter import ColorPrimaries, ColorRange, Colorspace, ColorTrc

from morphpose import _core
from morphpose._base.arrays import U8
from morphpose._video.container import open_container
from morphpose._video.stream import Stream, Write


@dataclass(frozen=True)
class Encoding:
    codec: str
    options: dict[str, str]
    container_options: dict[str, str] = field(default_factory=dict)


# cpu-independent avoids x264's AVX-512 rate control, which reads uninitialised memory and so varies.
H264 = {"preset": "veryfast", "crf": "18", "x264-params": "cpu-independent=1"}
ENCODINGS = {
    ".mp4": Encoding("libx264", H264, {"movflags": "faststart"}),
    ".avi": Encoding("libx264", H264 | {"bf": "0"}),  # AVI has no timestamps to reorder frames by
    ".webm": Encoding(
        "libvpx-vp9",
        {"deadline": "realtime", "cpu-used": "7", "row-mt": "1", "crf": "20", "b": "0"},
        {"fflags": "+bitexact"},  # no random identifiers
    ),
}


@contextmanager
def open_movie(path: Path, suffix: str, stream: Stream) -> Iterator[Write]:
    encoding = ENCODINGS[suffix]
    _check_encoder(encoding, suffix)
    with open_container(path, suffix[1:], encoding.container_options) as container:
        movie = MovieWriter(container, encoding, stream)
        yield movie.write
        movie.flush()


def _check_encoder(encoding: Encoding, suffix: str) -> None:
    """PyAV's wheels have every encoder, but a build against the system's FFmpeg may not."""
    try:
        av.Codec(encoding.codec, "w")
    except UnknownCodecError:
        other = ".webm" if encoding.codec == "libx264" else ".mp4"
        raise ValueError(
            f"{suffix} needs the encoder {encoding.codec}, which this build of PyAV lacks; "
            f"use {other} instead, or install PyAV's wheel"
        ) from None


class MovieWriter:
    def __init__(self, container: OutputContainer, encoding: Encoding, stream: Stream) -> None:
        track = container.add_stream(encoding.codec, stream.rate, dict(encoding.options))
        assert isinstance(track, av.VideoStream)
        codec = track.codec_context
        step = 2 if encoding.codec == "libx264" else 1  # H.264 in 4:2:0 needs an even width and height
        codec.width, codec.height = stream.width + stream.width % step, stream.height + stream.height % step
        self._format = codec.pix_fmt = "yuva420p" if stream.transparent else "yuv420p"
        codec.thread_type = "AUTO"
        # Without these tags, players guess BT.601 or BT.709, and a wrong guess shifts the colours.
        codec.colorspace, codec.color_range = Colorspace.ITU709, ColorRange.MPEG
        codec.color_primaries, codec.color_trc = ColorPrimaries.BT709, ColorTrc.IEC61966_2_1  # sRGB's curve
        self._container, self._track, self._written = container, track, 0

    def write(self, picture: U8) -> None:
        frame = av.VideoFrame(self._track.codec_context.width, self._track.codec_context.height, self._format)
        for plane, levels in zip(frame.planes, (*_core.rgba_to_yuv(picture), picture[..., 3]), strict=False):
            rows = np.frombuffer(memoryview(plane), np.uint8).reshape(plane.height, plane.line_size)
            rows[:, : plane.width] = levels[: plane.height, : plane.width]
        frame.pts = self._written
        self._written += 1
        self._container.mux(self._track.encode(frame))

    def flush(self) -> None:
        self._container.mux(self._track.encode())
