"""Writing a user's images as a video."""

import zlib
from collections.abc import Iterable, Iterator, Sized
from itertools import chain
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from morphpose._base.arrays import U8
from morphpose._base.files import PathLike
from morphpose._base.images import pixels_of
from morphpose._rendering.settings import checked_size
from morphpose._video.stream import frame_rate
from morphpose._video.write import OPAQUE_SUFFIXES, PALETTE_FRAMES, encode, video_suffix, warn_of_white


def write_video(frames: Iterable[ArrayLike | Image.Image], path: PathLike, *, fps: float = 30) -> Path:
    """Write images of your own as a video.

    If that fails or is interrupted, any file at `path` is left unchanged.

    Parameters
    ----------
    frames : iterable of images
        Images of one size, such as a generator or a batch from `render`. Each is a Pillow image or an array
        (H, W), (H, W, 3) or (H, W, 4), in which integers run to 255 and floats to 1. Only a few are held at a
        time, and a generator may reuse one array for every frame.
    path, fps
        As for `record`. MP4 and AVI put white behind transparent pixels, and so does a WebM whose first
        frame is opaque.

    Returns
    -------
    pathlib.Path
        The path that was given.

    Raises
    ------
    ValueError
        If there are no frames, or they differ in size.

    Examples
    --------
    >>> import morphpose as mp
    >>> import numpy as np
    >>> import tempfile
    >>> fade = (np.full((48, 64), level) for level in np.linspace(0, 1, 10))
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     mp.write_video(fade, f"{folder}/fade.gif", fps=10).name
    'fade.gif'
    """
    suffix, _ = video_suffix(path), frame_rate(fps)
    if isinstance(frames, str | Path | Image.Image) or _is_one_image(frames):
        raise TypeError("frames must be an iterable of images, not one image or a path; put it in a list")
    pictures = _checked(frames)
    if (first := next(pictures, None)) is None:
        raise ValueError("there are no frames to write")
    pictures = chain([first], pictures)
    if suffix == ".gif":
        return _write_gif(pictures, first.shape, path, fps)
    transparent = suffix == ".png" or (suffix not in OPAQUE_SUFFIXES and _has_alpha(first))
    count = len(frames) if isinstance(frames, Sized) else None
    return encode(
        pictures if transparent else _on_white(pictures, suffix),
        path,
        count=count,
        fps=fps,
        transparent=transparent,
    )


def _is_one_image(frames: object) -> bool:
    return isinstance(frames, np.ndarray) and (
        frames.ndim == 2 or (frames.ndim == 3 and frames.shape[2] in (3, 4))
    )


def _checked(frames: Iterable[ArrayLike | Image.Image]) -> Iterator[U8]:
    """Copy each frame to a new RGBA array, and check that all have one size."""
    size = None
    for number, frame in enumerate(frames):
        picture = pixels_of(frame, f"frame {number}")
        size = size or checked_size(picture.shape[1::-1])
        if picture.shape[1::-1] != size:
            raise ValueError(
                f"frame {number} is {picture.shape[1]} by {picture.shape[0]} pixels, "
                f"but the first is {size[0]} by {size[1]}"
            )
        yield picture


def _has_alpha(picture: U8) -> bool:
    return bool(picture[..., 3].min() < 255)


def _on_white(pictures: Iterable[U8], suffix: str) -> Iterator[U8]:
    white = None
    for picture in pictures:
        if _has_alpha(picture):
            if white is None:
                warn_of_white(suffix)
                white = Image.new("RGBA", (picture.shape[1], picture.shape[0]), "white")
            yield np.array(Image.alpha_composite(white, Image.fromarray(picture)))
        else:
            yield picture


def _write_gif(pictures: Iterable[U8], shape: tuple[int, ...], path: PathLike, fps: float) -> Path:
    """A GIF's palette depends on later frames too, so buffer them all in a temporary file first."""
    with TemporaryFile() as file:
        ends, transparent = [0], False
        for picture in pictures:
            ends.append(ends[-1] + file.write(zlib.compress(picture.data, 1)))
            transparent = transparent or _has_alpha(picture)
        count = len(ends) - 1
        numbers = np.unique(np.linspace(0, count - 1, PALETTE_FRAMES).astype(int)).tolist()
        frames, spread = (_read_back(file, ends, chosen, shape) for chosen in (range(count), numbers))
        return encode(frames, path, count=count, fps=fps, transparent=transparent, palette_frames=spread)


def _read_back(
    file: IO[bytes], ends: list[int], numbers: Iterable[int], shape: tuple[int, ...]
) -> Iterator[U8]:
    for number in numbers:
        file.seek(ends[number])
        content = zlib.decompress(file.read(ends[number + 1] - ends[number]))
        yield np.frombuffer(content, np.uint8).reshape(shape)
