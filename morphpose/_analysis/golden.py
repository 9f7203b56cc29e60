"""Comparing frames with a golden PNG, and keeping the evidence when they differ."""

import math
import os
from collections.abc import Sequence
from pathlib import Path

import msgspec
import numpy as np
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from morphpose._base.arrays import U8, finite_number
from morphpose._base.files import replacing
from morphpose._base.images import load_image

UPDATE_VARIABLE = "MORPHPOSE_UPDATE_GOLDEN"
HOW_TO_UPDATE = f"run pytest with --morphpose-update, or set {UPDATE_VARIABLE}=1"
EVIDENCE = ("expected", "actual", "diff")
NOTES_KEYWORD = "morphpose"  # of a text chunk in the PNG
TEMPO = 0.01  # the share by which a clip's duration may change


class ClipNotes(msgspec.Struct):
    """What a clip's pictures don't show. A golden from release 1.0.0 has no notes."""

    duration: float
    distance: float  # of the camera, and its target
    target: tuple[float, float, float]


def wants_update(update: bool | None) -> bool:
    return os.environ.get(UPDATE_VARIABLE, "0") not in ("", "0") if update is None else update


def notes_in(golden: Path) -> ClipNotes | None:
    """None also for a file that is missing or damaged, which comparing with it will report."""
    try:
        with Image.open(golden) as image:
            return msgspec.json.decode(image.info[NOTES_KEYWORD], type=ClipNotes)
    except (OSError, KeyError, msgspec.DecodeError, Image.DecompressionBombError):
        return None


def mismatch(
    frames: U8,
    labels: Sequence[str],
    golden: Path,
    tolerance: float,
    share: float,
    update: bool,
    notes: ClipNotes | None = None,
) -> str | None:
    """How RGBA `frames` (N, H, W, 4) differ from their sheet in `golden`; None if they match or update it."""
    _check_options(golden, tolerance, share)
    actual = _sheet(frames)
    evidence = {kind: golden.with_suffix(f".{kind}.png") for kind in EVIDENCE}
    for stale in evidence.values():
        stale.unlink(missing_ok=True)
    if update:
        _write(golden, actual, notes)
        return None
    if not golden.exists():
        _write(evidence["actual"], actual)
        lines = [f"there is no golden image {golden}", f"  actual: {evidence['actual']}"]
        return "\n".join([*lines, f"To create it, {HOW_TO_UPDATE}."])
    expected = load_image(golden)
    gaps = _gaps(actual, expected)
    if actual.shape != expected.shape:
        faults = [f"it is {_size(expected)} pixels, but the new one is {_size(actual)}"]
    else:
        tiles = _tiles(gaps, *frames.shape[1:3])
        faults = [
            f"{label}: {wrong:,} of {tile.size:,} pixels differ by more than {tolerance:g}"
            f" (by up to {tile.max()})"
            for label, tile in zip(labels, tiles, strict=False)
            if (wrong := int((tile > tolerance).sum())) > share * tile.size
        ]
    if notes and (old := notes_in(golden)) and not math.isclose(notes.duration, old.duration, rel_tol=TEMPO):
        faults.insert(
            0, f"the clip lasts {notes.duration:.4g} s, but the golden one lasted {old.duration:.4g} s"
        )
    if not faults:
        return None
    for kind, image in zip(EVIDENCE, (expected, actual, _difference(expected, gaps, tolerance)), strict=True):
        _write(evidence[kind], image)
    lines = [*faults, *(f"{kind}: {path}" for kind, path in evidence.items())]
    return "\n  ".join([f"{golden} doesn't match", *lines]) + f"\nIf the change is meant, {HOW_TO_UPDATE}."


def _check_options(golden: Path, tolerance: float, share: float) -> None:
    if golden.suffix.lower() != ".png":
        raise ValueError(f"a golden image's name must end in .png, unlike {golden.name!r}")
    if not 0 <= finite_number(tolerance, "tolerance") < 255:
        raise ValueError(f"tolerance must be from 0 to below 255 levels, not {tolerance}")
    if not 0 <= finite_number(share, "share") < 1:
        raise ValueError(f"share must be from 0 to below 1, not {share}")


def _sheet(frames: U8) -> U8:
    """The frames in rows that make about a square."""
    count, height, width, _ = frames.shape
    columns = math.ceil(math.sqrt(count))
    padded = np.pad(frames, [(0, -count % columns), (0, 0), (0, 0), (0, 0)])
    return padded.reshape(-1, columns, height, width, 4).swapaxes(1, 2).reshape(-1, columns * width, 4)


def _tiles(sheet: U8, height: int, width: int) -> U8:
    return sheet.reshape(len(sheet) // height, height, -1, width).swapaxes(1, 2).reshape(-1, height, width)


def _size(image: U8) -> str:
    return f"{image.shape[1]}×{image.shape[0]}"


def _gaps(actual: U8, expected: U8) -> U8:
    """Each pixel's largest difference in a channel; 255 where only one image has the pixel."""
    height, width = np.minimum(actual.shape, expected.shape)[:2]
    one, other = actual[:height, :width], expected[:height, :width]
    differences = np.maximum(one, other) - np.minimum(one, other)
    # PNG optimisers rewrite the colours of pixels that are fully transparent.
    differences[(one[..., 3] == 0) & (other[..., 3] == 0)] = 0
    gaps = np.full(np.maximum(actual.shape, expected.shape)[:2], 255, np.uint8)
    gaps[:height, :width] = differences.max(axis=2)
    return gaps


def _difference(expected: U8, gaps: U8, tolerance: float) -> U8:
    """A pale copy of the golden image, red where the new one is wrong."""
    image = np.full((*gaps.shape, 4), 255, np.uint8)
    darkness = (255 - expected[..., :3].mean(axis=2)) * expected[..., 3] / 255
    image[: expected.shape[0], : expected.shape[1], :3] = (255 - darkness / 4)[..., None]
    image[gaps > tolerance] = (255, 0, 0, 255)
    return image


def _write(path: Path, image: U8, notes: ClipNotes | None = None) -> None:
    chunks = PngInfo()
    if notes:
        chunks.add_text(NOTES_KEYWORD, msgspec.json.encode(notes).decode())
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as draft:
        Image.fromarray(image).save(draft, "PNG", pnginfo=chunks)
