"""Comparing frames with a golden PNG, and writing the expected, actual and diff images on a mismatch."""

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
FAILURE_IMAGES = ("expected", "actual", "diff")
NOTES_KEYWORD = "morphpose"  # the key of the PNG text chunk that holds the `ClipNotes`
DURATION_TOLERANCE = 0.01  # relative
# Rounding, as in a conversion, moves an edge past a few samples. This share of a clip's pixels may differ so.
STRAY_SHARE = 5e-4


class ClipNotes(msgspec.Struct):
    """Metadata stored in a clip's golden PNG. Goldens written by release 1.0.0 have none, and still work."""

    duration: float
    distance: float  # the camera's distance and target
    target: tuple[float, float, float]
    is_upright: bool = (
        False  # those are in metres, Y up and facing +Z; in 1.1.0 they were in the file's terms
    )


def wants_update(update: bool | None) -> bool:
    return os.environ.get(UPDATE_VARIABLE, "0") not in ("", "0") if update is None else update


def notes_in(golden: Path) -> ClipNotes | None:
    """The golden's notes, if any. A missing or damaged file also gives None, and `mismatch` reports it."""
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
    """Compare RGBA `frames` (N, H, W, 4) with the sheet in `golden`, or with `update` write it.

    Returns the message for a failure, or None. `share` is the fraction of each frame's pixels that may differ
    by more than `tolerance`.
    """
    _check_options(golden, tolerance, share)
    actual = _sheet(frames)
    failure_paths = {kind: golden.with_suffix(f".{kind}.png") for kind in FAILURE_IMAGES}
    for stale in failure_paths.values():
        stale.unlink(missing_ok=True)
    if update:
        _write(golden, actual, notes)
        return None
    if not golden.exists():
        _write(failure_paths["actual"], actual)
        lines = [f"there is no golden image {golden}", f"  actual: {failure_paths['actual']}"]
        return "\n".join([*lines, f"To create it, {HOW_TO_UPDATE}."])
    expected = load_image(golden)
    errors = _pixel_errors(actual, expected)
    if actual.shape != expected.shape:
        faults = [f"it is {_size(expected)} pixels, but the new one is {_size(actual)}"]
    else:
        tiles = _tiles(errors, *frames.shape[1:3])
        if notes and tolerance:
            for tile, frame in zip(tiles, frames, strict=False):
                _forgive_strays(tile, frame, tolerance)
        faults = [
            f"{label}: {wrong:,} of {tile.size:,} pixels differ by more than {tolerance:g}"
            f" (by up to {tile.max()})"
            for label, tile in zip(labels, tiles, strict=False)
            if (wrong := int((tile > tolerance).sum())) > share * tile.size
        ]
    if (
        notes
        and (old := notes_in(golden))
        and not math.isclose(notes.duration, old.duration, rel_tol=DURATION_TOLERANCE)
    ):
        faults.insert(
            0, f"the clip lasts {notes.duration:.4g} s, but the golden one lasted {old.duration:.4g} s"
        )
    if not faults:
        return None
    for kind, image in zip(
        FAILURE_IMAGES, (expected, actual, _diff_image(expected, errors, tolerance)), strict=True
    ):
        _write(failure_paths[kind], image)
    lines = [*faults, *(f"{kind}: {path}" for kind, path in failure_paths.items())]
    return "\n  ".join([f"{golden} doesn't match", *lines]) + f"\nIf the change is meant, {HOW_TO_UPDATE}."


def _check_options(golden: Path, tolerance: float, share: float) -> None:
    if golden.suffix.lower() != ".png":
        raise ValueError(f"a golden image's name must end in .png, unlike {golden.name!r}")
    if not 0 <= finite_number(tolerance, "tolerance") < 255:
        raise ValueError(f"tolerance must be from 0 to below 255 levels, not {tolerance}")
    if not 0 <= finite_number(share, "share") < 1:
        raise ValueError(f"share must be from 0 to below 1, not {share}")


def _sheet(frames: U8) -> U8:
    """The frames tiled into one image, in a roughly square grid."""
    count, height, width, _ = frames.shape
    columns = math.ceil(math.sqrt(count))
    padded = np.pad(frames, [(0, -count % columns), (0, 0), (0, 0), (0, 0)])
    return padded.reshape(-1, columns, height, width, 4).swapaxes(1, 2).reshape(-1, columns * width, 4)


def _tiles(sheet: U8, height: int, width: int) -> U8:
    return sheet.reshape(len(sheet) // height, height, -1, width).swapaxes(1, 2).reshape(-1, height, width)


def _size(image: U8) -> str:
    return f"{image.shape[1]}×{image.shape[0]}"


def _pixel_errors(actual: U8, expected: U8) -> U8:
    """Each pixel's largest difference in a channel; 255 where only one image has the pixel."""
    height, width = np.minimum(actual.shape, expected.shape)[:2]
    one, other = actual[:height, :width], expected[:height, :width]
    differences = np.maximum(one, other) - np.minimum(one, other)
    # PNG optimisers rewrite the colours of pixels that are fully transparent.
    differences[(one[..., 3] == 0) & (other[..., 3] == 0)] = 0
    errors = np.full(np.maximum(actual.shape, expected.shape)[:2], 255, np.uint8)
    errors[:height, :width] = differences.max(axis=2)
    return errors


def _forgive_strays(errors: U8, frame: U8, tolerance: float) -> None:
    """Clear a frame's errors if they are few, and each is at an edge of at least that contrast."""
    wrong = np.argwhere(errors > tolerance)
    if len(wrong) <= STRAY_SHARE * errors.size:
        around = (frame[max(row - 1, 0) : row + 2, max(column - 1, 0) : column + 2] for row, column in wrong)
        contrasts = [np.ptp(pixels, axis=(0, 1)).max() for pixels in around]
        if (errors[*wrong.T] <= contrasts).all():
            errors[*wrong.T] = 0


def _diff_image(expected: U8, errors: U8, tolerance: float) -> U8:
    """A pale copy of the golden image, with the pixels that exceed the tolerance in red."""
    image = np.full((*errors.shape, 4), 255, np.uint8)
    darkness = (255 - expected[..., :3].mean(axis=2)) * expected[..., 3] / 255
    image[: expected.shape[0], : expected.shape[1], :3] = (255 - darkness / 4)[..., None]
    image[errors > tolerance] = (255, 0, 0, 255)
    return image


def _write(path: Path, image: U8, notes: ClipNotes | None = None) -> None:
    chunks = PngInfo()
    if notes:
        chunks.add_text(NOTES_KEYWORD, msgspec.json.encode(notes).decode())
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as draft:
        Image.fromarray(image).save(draft, "PNG", pnginfo=chunks)
