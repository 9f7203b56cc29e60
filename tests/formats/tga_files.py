"""Small TGA files of every kind, with the pixels that they stand for. Run it to write them to a folder."""

import itertools
import struct
import sys
from pathlib import Path

import numpy as np

MAPPED, COLOR, GREY = 1, 2, 3
TOP, RIGHT = 0x20, 0x10


def packets(pixels):
    """Run-length packets, which may cross the ends of rows."""
    encoded = b""
    for repeats, runs in itertools.groupby(
        (list(run) for _, run in itertools.groupby(pixels)), lambda r: len(r) > 1
    ):
        runs = list(runs)
        if repeats:
            encoded += b"".join(bytes([127 + len(run)]) + run[0] for run in runs)
        else:
            encoded += bytes([len(runs) - 1]) + b"".join(run[0] for run in runs)
    return encoded


def tga(stored, kind=COLOR, *, bits=None, descriptor=TOP, rle=False, palette=None, first=0, attribute=None):
    """A file of `stored` bytes (H, W, B), top row first. `palette` has the colour map's bytes (N, B)."""
    stored = np.asarray(stored, np.uint8)
    height, width, depth = stored.shape
    stored = stored[:: 1 if descriptor & TOP else -1, :: -1 if descriptor & RIGHT else 1]
    entries = np.zeros((0, 0), np.uint8) if palette is None else np.asarray(palette, np.uint8)
    colour_map = len(entries) > 0, kind + 8 * rle, first, len(entries), 8 * entries.shape[1]
    content = struct.pack("<BBBHHB4xHHBB", 2, *colour_map, width, height, bits or 8 * depth, descriptor)
    pixels = [pixel.tobytes() for pixel in stored.reshape(-1, depth)]
    content += b"id" + entries.tobytes() + (packets(pixels) if rle else b"".join(pixels))
    if attribute is None:
        return content
    return content + struct.pack("<H492xBII", 495, attribute, len(content), 0) + b"TRUEVISION-XFILE.\0"


def examples():
    """Names, files and their RGBA pixels."""
    palette = np.array([(255, 0, 0, 255), (0, 255, 0, 0), (0, 0, 255, 255), (255, 255, 0, 255)], np.uint8)
    indices = np.array([[0, 1, 2, 3, 3], [3, 3, 0, 0, 1], [2, 1, 1, 1, 0]])
    rgba = palette[indices]
    opaque = rgba | np.array([0, 0, 0, 255], np.uint8)
    bgra = palette[:, [2, 1, 0, 3]]
    packed = np.array([0xFC00, 0x03E0, 0x801F, 0xFFE0], "<u2").view(np.uint8).reshape(4, 2)
    grey = np.dstack([60 * indices] * 3 + [rgba[..., 3]])
    kinds = {
        "bgr": (opaque, bgra[indices, :3], {}),
        "bgra": (rgba, bgra[indices], {"alpha": 8}),
        "15-bit": (opaque, packed[indices], {"bits": 15}),
        "16-bit": (rgba, packed[indices], {"alpha": 1, "attribute": 3}),
        "grey": (grey | opaque & (0, 0, 0, 255), grey[..., :1], {"kind": GREY}),
        "grey-alpha": (grey, grey[..., 2:], {"kind": GREY, "alpha": 8}),
        "map-16": (opaque, indices[..., None], {"kind": MAPPED, "palette": packed}),
        "map-24": (opaque, indices[..., None] + 9, {"kind": MAPPED, "palette": bgra[:, :3], "first": 9}),
        "map-32": (
            rgba,
            np.dstack([indices, indices * 0 + 1]),
            {"kind": MAPPED, "palette": bgra, "first": 256},
        ),
    }
    for name, (expected, stored, options) in kinds.items():
        alpha = options.pop("alpha", 0)
        for rle, origin in [(False, 0), (True, TOP), (True, RIGHT), (False, TOP | RIGHT)]:
            content = tga(stored, descriptor=origin | alpha, rle=rle, **options)
            yield f"{name}-{'rle' if rle else 'raw'}-{origin}", content, expected


if __name__ == "__main__":
    for name, content, _ in examples():
        Path(sys.argv[1], f"{name}.tga").write_bytes(content)
