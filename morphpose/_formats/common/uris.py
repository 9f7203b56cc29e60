"""The URIs by which glTF and COLLADA files refer to other files, or embed them."""

import base64
import re
from urllib.parse import unquote, unquote_to_bytes

from morphpose._base.errors import FormatError
from morphpose._formats.common.source import Source
from morphpose._geometry.materials import Texture

# Autodesk's exporters put the scheme before a relative path, as in "file://maps\skin.png".
RELATIVE_FILE = re.compile(r"^file://(?![/\\])", re.IGNORECASE)


def embedded(uri: str) -> bytes | None:
    """The content of a data URI, or None for any other URI."""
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
    """Load the texture at `uri`. If it is missing or unreadable, return a name to report it by.

    `name` is the name to give an embedded image.
    """
    content = embedded(uri)
    if content is not None:
        return source.embedded_texture(name, content) or name
    path = unquote(RELATIVE_FILE.sub("", uri))
    return source.texture(path) or path
