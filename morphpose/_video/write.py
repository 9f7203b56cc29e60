"""Choosing a format by the file's name, and encoding while the next picture is drawn."""

from collections import deque
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager
from itertools import chain
from pathlib import Path

from morphpose._base.arrays import U8
from morphpose._base.errors import warn
from morphpose._base.files import PathLike
from morphpose._base.messages import listed
from morphpose._base.progress import progress
from morphpose._video.stream import Stream, Write, frame_rate

OPAQUE_SUFFIXES = (".mp4", ".avi")
SUFFIXES = (*OPAQUE_SUFFIXES, ".webm", ".gif", ".png")

MAX_QUEUED = 2  # pictures that are drawn but not yet encoded
PALETTE_FRAMES = 16  # the number of frames from which a GIF's palette is chosen


def video_suffix(path: PathLike) -> str:
    suffix = Path(path).suffix.lower()
    if suffix not in SUFFIXES:
        raise ValueError(
            f"can't record to {Path(path).name!r}: the name must end in one of {listed(SUFFIXES)}"
        )
    return suffix


def warn_of_white(suffix: str) -> None:
    if suffix in OPAQUE_SUFFIXES:
        warn(f"{suffix} has no transparency, so white is behind the picture; .webm, .gif and .png keep it")
    else:
        warn(f"the first frame is opaque, so white is behind the later ones of this {suffix}")


def encode(
    pictures: Iterable[U8],
    path: PathLike,
    *,
    count: int | None,
    fps: float,
    transparent: bool = False,
    palette_frames: Iterable[U8] = (),
) -> Path:
    """Write `count` RGBA pictures of one shape (H, W, 4) to `path` atomically, and return the path.

    `pictures` is read on this thread. Each must be a new array, since it is encoded while the next is made.
    The pictures must be opaque unless the video is `transparent`. Only a GIF needs `count`, and only a GIF
    reads `palette_frames`, which together with the first picture determine its palette.
    """
    suffix, rate = video_suffix(path), frame_rate(fps)
    remaining = iter(pictures)
    first = next(remaining)
    stream = Stream(first.shape[1], first.shape[0], count, rate, transparent, chain([first], palette_frames))
    with _open(suffix, Path(path), stream) as write:
        _write_in_background(write, progress(chain([first], remaining), count, "frame"))
    return Path(path)


def _open(suffix: str, path: Path, stream: Stream) -> AbstractContextManager[Write]:
    if suffix == ".gif":
        from morphpose._video.gif import open_gif

        return open_gif(path, stream)
    if suffix == ".png":
        from morphpose._video.stills import open_stills

        return open_stills(path, stream)
    from morphpose._video.movie import open_movie

    return open_movie(path, suffix, stream)


def _write_in_background(write: Write, pictures: Iterable[U8]) -> None:
    """Call `write` with each picture on another thread, with at most `MAX_QUEUED` pictures queued."""
    encoder = ThreadPoolExecutor(1, "morphpose-encoder")
    waiting: deque[Future[None]] = deque()
    try:
        for picture in pictures:
            waiting.append(encoder.submit(write, picture))
            if len(waiting) > MAX_QUEUED:
                waiting.popleft().result()
        for future in waiting:
            future.result()
    finally:
        encoder.shutdown(cancel_futures=True)
