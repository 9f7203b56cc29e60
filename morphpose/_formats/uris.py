"""The URIs by which glTF and COLLADA files name other files, or hold them."""

import base64
import re
from urllib.parse import unquote, unquote_to_bytes

from morphpose._base.errors import FormatError
from morphpose._formats.source import Source
from morphpose._geometry.materials import Texture

# Autodesk's exporters put the scheme before a relative path, as in "file://maps\skin.png".
RELATIVE_FILE = re.compile(r"^file://(?![/\\])", re.IGNORECASE)


def embedded(uri: str) -> bytes | None:
    """What a data URI holds, or None for any other URI."""
    if uri[:5].lower() != "data:":
        return None
    header, _, payload = uri.partition(",")
    content = unquote_to_bytes(payload)
    if not header.lower().endswith(";base64"):
        return content
    try:
        return base64.b64decode(b"".join(content.split()), validate=True)
    except ValueError as error:
        raise FormatError(f"its base64 data is damaged or cut off ({error})") from None


def image_at(source: Source, uri: str, name: str) -> Texture | str:
    """The texture at `uri`. If that is missing, a name by which to report it.

    `name` is used for an embedded image.
    """
    content = embedded(uri)
    if content is not None:
        return source.embedded_texture(name, content) or name
    path = unquote(RELATIVE_FILE.sub("", uri))
    return source.texture(path) or path
