"""Reading images: TGA in C, and the rest through Pillow."""

import io
from typing import TYPE_CHECKING, cast

import numpy as np
from numpy.typing import ArrayLike

from morphpose import _core
from morphpose._base.arrays import U8
from morphpose._base.colors import rgba_of
from morphpose._base.errors import Error, FormatError, LimitError, check_limit, located
from morphpose._base.files import PathLike, read_bytes

if TYPE_CHECKING:
    from PIL.Image import Image

# Only the formats that textures use. One of Pillow's others, EPS, runs an external program on the file.
PILLOW_FORMATS = ("PNG", "JPEG", "BMP", "GIF", "PPM", "TIFF", "WEBP", "AVIF", "DDS", "PSD", "PCX", "SGI")


def load_image(path: PathLike) -> U8:
    """Read an image. Its format is detected from its content.

    Parameters
    ----------
    path : str or path
        A TGA, PNG, JPEG, BMP, GIF, TIFF, WebP, AVIF, DDS, PSD, PCX, PPM or SGI file.

    Returns
    -------
    ndarray (H, W, 4)
        uint8 RGBA with straight alpha, top row first.

    Raises
    ------
    FormatError
        If the file can't be understood.

    Examples
    --------
    >>> import morphpose as mp
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "dot.ppm")
    ...     _ = path.write_text("P3 1 1 255 200 100 0 ")
    ...     mp.load_image(path).tolist()
    [[[200, 100, 0, 255]]]
    """
    with located(path):
        return decode_image(read_bytes(path))


def pixels_of(image: "ArrayLike | Image", name: str) -> U8:
    """Copy a user's array or Pillow image to uint8 RGBA. Integers range up to 255, and floats up to 1."""
    pixels = _rgba(cast("Image", image)) if hasattr(image, "getbands") else np.asarray(image)
    check_limit(max(pixels.shape[:2], default=0), _core.MAX_TEXTURE_SIDE, f"pixels a side for {name}")
    pixels = np.repeat(pixels[..., None], 3, axis=-1) if pixels.ndim == 2 else pixels
    if pixels.ndim != 3 or not pixels.size:
        raise ValueError(f"{name} must have shape (H, W), (H, W, 3) or (H, W, 4), not {pixels.shape}")
    if pixels.dtype == np.uint8 and pixels.shape[2] in (3, 4):
        rgba = np.full((*pixels.shape[:2], 4), 255, np.uint8)
        rgba[..., : pixels.shape[2]] = pixels
        return rgba
    bands = np.array_split(pixels, 1 + pixels.size // 2**22)  # bounds the float64 temporaries
    return np.concatenate([np.rint(255 * rgba_of(band, name)).astype(np.uint8) for band in bands])


def decode_image(content: bytes) -> U8:
    # TGA has no signature, but its colour map flag and image type rule out all of `PILLOW_FORMATS`.
    if len(content) > 2 and content[1] <= 1 and content[2] != 0:
        return _core.decode_tga(content)

    from PIL import Image

    try:
        with opened_image(content) as image:
            check_limit(max(image.size), _core.MAX_TEXTURE_SIDE, "pixels a side")
            return _rgba(image)
    except Image.DecompressionBombError as error:
        raise LimitError(f"the image is too large: {error}") from error
    except (Error, MemoryError):
        raise
    except Exception as error:  # Pillow's decoders raise many types for a damaged file
        raise FormatError(f"the image is damaged or cut off: {error}") from error


def opened_image(content: bytes) -> "Image":
    """Open an image without `Image.open`, whose limit on the number of pixels is lower than ours."""
    from PIL import Image

    Image.preinit()
    for name in PILLOW_FORMATS:
        if name not in Image.OPEN:
            Image.init()
        opener, accepts = Image.OPEN.get(name, (None, None))  # Pillow may have been built without it
        if opener and accepts and accepts(content[:16]) is True:
            return opener(io.BytesIO(content), "")
    raise FormatError(f"not an image in TGA, {', '.join(PILLOW_FORMATS)}")


def _rgba(image: "Image") -> U8:
    # Pillow's conversion would clip 16-bit and float greys instead of scaling them.
    if image.mode == "F":
        levels = np.rint(255 * np.nan_to_num(np.asarray(image)).clip(0, 1))
    elif image.mode.startswith("I"):
        levels = (np.asarray(image) >> 8).clip(0, 255)
    else:
        return np.array(image.convert("RGBA"))
    grey = levels.astype(np.uint8)
    return np.dstack([grey, grey, grey, np.full_like(grey, 255)])
