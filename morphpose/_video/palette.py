"""One set of 256 colours for a whole video, so that what stands still never flickers.

FFmpeg's palettegen isn't used: it would choose other colours, and released GIFs must keep their pixels.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from morphpose._base.arrays import U8, U32

CLEAR = 0  # the index of the transparent colour
SIZE = 256
SAMPLES_PER_PICTURE = 2**16
MOST_SAMPLES = 2**15
MATCHED_AT_ONCE = 2**13
FLAT_SHARE = 1 / 200  # a colour with this much of the picture is kept exactly
HALF_COVERED = 128


class Palette:
    def __init__(self, pictures: Iterable[U8], transparent: bool) -> None:
        self._transparent = transparent
        codes = np.concatenate([self._sample(picture) for picture in pictures])
        chosen = _choose(*np.unique(codes, return_counts=True))
        self.colors = np.zeros((SIZE, 3), np.uint8)
        self.colors[1:] = np.resize(chosen, (SIZE - 1, 3))
        self._nearest = np.zeros(2**24, np.uint8)  # for each RGB code met so far; the rest are CLEAR

    def _sample(self, picture: U8) -> U32:
        pixels = picture.reshape(-1, 4)
        if len(pixels) > SAMPLES_PER_PICTURE:
            pixels = pixels[np.random.default_rng(0).integers(len(pixels), size=SAMPLES_PER_PICTURE)]
        return _codes(pixels[pixels[:, 3] >= HALF_COVERED] if self._transparent else pixels)

    def indices(self, picture: U8) -> U8:
        """The closest colour to each pixel; shape (H, W)."""
        codes = _codes(picture)
        indices = self._nearest.take(codes)
        if (unmet := indices == CLEAR).any():
            self._match(np.unique(codes[unmet]))
            indices[unmet] = self._nearest[codes[unmet]]
        if self._transparent:
            indices[picture[..., 3] < HALF_COVERED] = CLEAR
        return indices

    def _match(self, codes: U32) -> None:
        colors = self.colors[1:].astype(np.float32)  # in which these sums of whole numbers are exact
        lengths = (colors**2).sum(axis=1)
        for some in np.array_split(codes, 1 + len(codes) // MATCHED_AT_ONCE):
            self._nearest[some] = 1 + (lengths - 2 * (_colors(some) @ colors.T)).argmin(axis=1)


def _codes(pixels: U8) -> U32:
    codes: U32 = np.ascontiguousarray(pixels).view("<u4")[..., 0] & np.uint32(0xFFFFFF)
    return codes


def _colors(codes: U32) -> U8:
    return codes.astype("<u4").view(np.uint8).reshape(-1, 4)[:, :3]


def _choose(codes: U32, counts: NDArray[np.intp]) -> U8:
    """Fewer than `SIZE` colours that stand for `codes`, which were seen `counts` times each."""
    if len(codes) < SIZE:
        return _colors(codes)
    commonest = np.argsort(-counts, kind="stable")[: SIZE // 8]
    flat = commonest[counts[commonest] >= FLAT_SHARE * counts.sum()]
    # The square root gives small details, such as eyes, a fair share of the colours.
    others = np.repeat(np.delete(codes, flat), np.sqrt(np.delete(counts, flat)).astype(np.intp))
    strip = Image.fromarray(_colors(others[:: 1 + len(others) // MOST_SAMPLES])[None])
    reduced = strip.quantize(SIZE - 1 - len(flat), Image.Quantize.MAXCOVERAGE, kmeans=1)
    return np.vstack([_colors(codes[flat]), np.array(reduced.getpalette(), np.uint8).reshape(-1, 3)])
