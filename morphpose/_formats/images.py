"""Reading images: TGA in C, and the rest through Pillow."""

import io
import re
from contextlib import suppress
from typing import TYPE_CHECKING

import numpy as np

from morphpose import _core
from morphpose._base.arrays import U8
from morphpose._base.errors import Error, FormatError, LimitError, check_limit, located
from morphpose._base.files import PathLike, read_bytes
from morphpose._geometry.materials import Texture

if TYPE_CHECKING:
    from PIL.Image import Image

# Formats that hold textures. Pillow has others, and one of them runs an outside program on the file.
PILLOW_FORMATS = ("PNG", "JPEG", "BMP", "GIF", "PPM", "TIFF", "WEBP", "AVIF", "DDS", "PSD", "PCX", "SGI")

# In order of preference, for a texture that is no longer in the format that its model names.
IMAGE_SUFFIXES = (
    *(".png", ".tga", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".webp", ".dds", ".gif"),
    *(".psd", ".pcx", ".ppm", ".pgm", ".sgi", ".rgb", ".avif"),
)

SIGNATURES = {
    "image/png": rb"\x89PNG",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/webp": rb"RIFF....WEBP",
    "image/avif": rb"....ftypavi[fs]",
    "image/ktx2": rb"\xabKTX 20",
}
PLAIN_TYPES = ("image/png", "image/jpeg")  # glTF needs an extension for the others


def load_image(path: PathLike) -> U8:
    """Read an image. Its format is told from its content.

    Parameters
    ----------
    path
        A TGA, PNG, JPEG, BMP, GIF, TIFF, WebP, AVIF, DDS, PSD, PCX, PPM or SGI file.

    Returns
    -------
    uint8 of shape (H, W, 4): RGBA with straight alpha, top row first.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "dot.ppm")
    ...     _ = path.write_text("P3 1 1 255 200 100 0 ")
    ...     load_image(path).tolist()
    [[[200, 100, 0, 255]]]
    """
    with located(path):
        return decode_image(read_bytes(path))


def decode_image(content: bytes) -> U8:
    # TGA has no signature, but its colour map flag and image type rule out every format above.
    if len(content) > 2 and content[1] <= 1 and content[2] != 0:
        return _core.decode_tga(content)

    from PIL import Image

    try:
        with _opened(content) as image:
            check_limit(max(image.size), _core.MAX_TEXTURE_SIDE, "pixels a side")
            return _rgba(image)
    except Image.DecompressionBombError as error:
        raise LimitError(f"the image is too large: {error}") from error
    except (Error, MemoryError):
        raise
    except Exception as error:  # Pillow's decoders raise many kinds for a damaged file
        raise FormatError(f"the image is damaged or cut off: {error}") from error


def _opened(content: bytes) -> "Image":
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
    # Pillow would clip deep greys to 255, and not scale them.
    if image.mode == "F":
        levels = np.rint(255 * np.nan_to_num(np.asarray(image)).clip(0, 1))
    elif image.mode.startswith("I"):
        levels = (np.asarray(image) >> 8).clip(0, 255)
    else:
        return np.array(image.convert("RGBA"))
    grey = levels.astype(np.uint8)
    return np.dstack([grey, grey, grey, np.full_like(grey, 255)])


def decode_texture(name: str, content: bytes) -> Texture:
    """A texture, which keeps its file if every program would see the same pixels in that."""
    pixels = decode_image(content)
    return Texture(name, pixels, file=np.frombuffer(content, np.uint8) if _is_portable(content) else None)


def _is_portable(content: bytes) -> bool:
    """Browsers turn a picture as its EXIF says, which we don't, and convert CMYK in their own way."""
    from PIL import ExifTags, Image

    if media_type(content) not in PLAIN_TYPES:
        return False
    with _opened(content) as image, suppress(Exception):  # as above; damaged EXIF is no reason to fail
        exif = Image.Exif()
        exif.load(image.info.get("exif", b""))
        return image.mode != "CMYK" and exif.get(ExifTags.Base.Orientation, 1) == 1
    return False


def media_type(content: bytes) -> str | None:
    """Of an image file, if it is of a kind that glTF can hold."""
    return next(
        (kind for kind, signature in SIGNATURES.items() if re.match(signature, content, re.DOTALL)), None
    )


def file_of(texture: Texture) -> bytes:
    """The PNG or JPEG that the texture came from, or else a new PNG."""
    return png_of(texture.pixels) if texture.file is None else texture.file.tobytes()


def png_of(pixels: U8) -> bytes:
    """An RGBA image as a PNG file, which has no alpha if the image is opaque."""
    from PIL import Image

    image, file = Image.fromarray(pixels), io.BytesIO()
    (image.convert("RGB") if pixels[..., 3].min() == 255 else image).save(file, "PNG")
    return file.getvalue()
