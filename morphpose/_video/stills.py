"""Numbered PNG files."""

import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import av

from morphpose import _core
from morphpose._base.errors import warn
from morphpose._base.files import flush, start_draft
from morphpose._base.signals import unwinding_on_termination
from morphpose._video.stream import Stream, Write

# %d, %04d, {}, {:04d} and the like. Any other percent sign or brace is text.
NUMBER = re.compile(r"%(\d{0,2})d(?![A-Za-z])|\{0?(?::(\d{0,2})d?)?\}")
MOST_THREADS = 4  # each holds a frame


def numbering(path: Path, total: int) -> Callable[[int], str]:
    """Frame number → file name. A name with no place for the number gets one before its suffix."""
    places = list(NUMBER.finditer(path.name))
    if len(places) > 1:
        raise ValueError(f"{path.name!r} has {len(places)} places for the frame's number; it may have one")
    if places:
        before, after = path.name[: places[0].start()], path.name[places[0].end() :]
        digits = int(places[0][1] or places[0][2] or 0)
    else:
        before, after, digits = f"{path.stem}_", path.suffix, max(4, len(str(total - 1)))
    return lambda index: f"{before}{index:0{digits}d}{after}"


@contextmanager
def open_stills(path: Path, stream: Stream) -> Iterator[Write]:
    """The frames gather in a hidden folder, so that none replaces an older one until all are written."""
    name_of, numbers, folder = numbering(path, stream.count or 1), count(), path.parent
    encoder = _png_encoder(stream)
    with unwinding_on_termination(), _hidden_folder(path) as drafts:

        def encode(frame: av.VideoFrame | None) -> None:
            for packet in encoder.encode(frame):
                name = name_of(next(numbers))
                draft = Path(drafts, name)
                with _blaming(folder / name):
                    start_draft(draft, folder / name)
                with _blaming(path):
                    draft.write_bytes(bytes(packet))
                    flush(draft)

        yield lambda picture: encode(av.VideoFrame.from_ndarray(picture, "rgba"))
        encode(None)
        try:
            _move_all(Path(drafts), folder)
        except KeyboardInterrupt:
            _move_all(Path(drafts), folder)  # stopping now would leave old and new frames mixed
            raise
    if (stale := folder / name_of(next(numbers))).exists():
        warn(f"{stale} and any frames after it are left from an earlier, longer recording")


def _hidden_folder(path: Path) -> TemporaryDirectory[str]:
    """A folder beside the frames; or beside their folder, if that is yet to be made."""
    home = path.parent if path.parent.is_dir() else path.parent.parent
    with _blaming(path):
        return TemporaryDirectory(".tmp", ".frames.", home)


def _move_all(source: Path, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    for file in source.iterdir():
        shutil.move(file, (folder / file.name).resolve())  # a frame may be a link to another disk


def _png_encoder(stream: Stream) -> av.VideoCodecContext:
    """FFmpeg's, which takes several frames at once. Pillow's is slower, since it tries every filter."""
    encoder = av.CodecContext.create("png", "w")
    encoder.width, encoder.height, encoder.pix_fmt = stream.width, stream.height, "rgba"
    encoder.sample_aspect_ratio = Fraction(1)
    encoder.options = {"pred": "sub", "compression_level": "3"}
    encoder.thread_type, encoder.thread_count = "FRAME", min(_core.runtime()[1], MOST_THREADS)
    return encoder


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    """Name `path` in an `OSError`, in place of a hidden file that the user has never heard of."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
