"""Decoding textures from image files, and encoding them for export."""

import io
import re
from contextlib import suppress

import numpy as np

from morphpose._base.arrays import U8
from morphpose._base.images import decode_image, opened_image
from morphpose._geometry.materials import Texture

# The suffixes to try, in order, when a texture isn't found under the suffix that its model gives.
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
CORE_GLTF_TYPES = ("image/png", "image/jpeg")  # glTF needs an extension for the others


def decode_texture(name: str, content: bytes) -> Texture:
    """Decode an image file. The texture keeps the file's bytes for export, if they are portable."""
    pixels = decode_image(content)
    return Texture(name, pixels, file=np.frombuffer(content, np.uint8) if _is_portable(content) else None)


def _is_portable(content: bytes) -> bool:
    """Whether the file is a PNG or JPEG that every program decodes to the same pixels as we do.

    Browsers apply the EXIF orientation, which we don't, and they convert CMYK differently.
    """
    from PIL import ExifTags, Image

    if media_type(content) not in CORE_GLTF_TYPES:
        return False
    with opened_image(content) as image, suppress(Exception):  # damaged EXIF is no reason to fail
        exif = Image.Exif()
        exif.load(image.info.get("exif", b""))
        return image.mode != "CMYK" and exif.get(ExifTags.Base.Orientation, 1) == 1
    return False


def media_type(content: bytes) -> str | None:
    """The MIME type of an image file, or None if glTF can't hold that kind of image."""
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
