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
PLACEHOLDER = re.compile(r"%(\d{0,2})d(?![A-Za-z])|\{0?(?::(\d{0,2})d?)?\}")
MAX_THREADS = 4  # each thread keeps a frame in memory


def numbering(path: Path, total: int) -> Callable[[int], str]:
    """A function from frame number to file name. With no placeholder, the number goes before the suffix."""
    placeholders = list(PLACEHOLDER.finditer(path.name))
    if len(placeholders) > 1:
        raise ValueError(
            f"{path.name!r} has {len(placeholders)} places for the frame's number; it may have one"
        )
    if placeholders:
        before, after = path.name[: placeholders[0].start()], path.name[placeholders[0].end() :]
        digits = int(placeholders[0][1] or placeholders[0][2] or 0)
    else:
        before, after, digits = f"{path.stem}_", path.suffix, max(4, len(str(total - 1)))
    return lambda index: f"{before}{index:0{digits}d}{after}"


@contextmanager
def open_stills(path: Path, stream: Stream) -> Iterator[Write]:
    """Write the frames to a hidden folder, so that no older frame is replaced until all are complete."""
    name_of, numbers, folder = numbering(path, stream.count or 1), count(), path.parent
    encoder = _png_encoder(stream)
    with unwinding_on_termination(), _hidden_folder(path) as drafts:

        def encode(frame: av.VideoFrame | None) -> None:
            for packet in encoder.encode(frame):
                name = name_of(next(numbers))
                draft = Path(drafts, name)
                with _errors_naming(folder / name):
                    start_draft(draft, folder / name)
                with _errors_naming(path):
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
    """A temporary folder in the frames' folder, or in its parent if that folder doesn't exist yet."""
    home = path.parent if path.parent.is_dir() else path.parent.parent
    with _errors_naming(path):
        return TemporaryDirectory(".tmp", ".frames.", home)


def _move_all(source: Path, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    for file in source.iterdir():
        shutil.move(file, (folder / file.name).resolve())  # a frame may be a link to another disk


def _png_encoder(stream: Stream) -> av.VideoCodecContext:
    """FFmpeg's encoder, which compresses frames in parallel. Pillow's is slower, as it tries every filter."""
    encoder = av.CodecContext.create("png", "w")
    encoder.width, encoder.height, encoder.pix_fmt = stream.width, stream.height, "rgba"
    encoder.sample_aspect_ratio = Fraction(1)
    encoder.options = {"pred": "sub", "compression_level": "3"}
    encoder.thread_type, encoder.thread_count = "FRAME", min(_core.runtime()[1], MAX_THREADS)
    return encoder


@contextmanager
def _errors_naming(path: Path) -> Iterator[None]:
    """Make an `OSError` name `path` instead of the temporary file."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
