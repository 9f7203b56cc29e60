"""Decoding a COLLADA file from the encoding that its XML declaration names."""

import re

import webencodings

from morphpose._formats.common.parsed import joined_text
from morphpose._formats.common.source import Source

# The standard library has no call that returns this label without running an XML parser.
DECLARED_ENCODING = re.compile(rb"""\s*<\?xml[^>]*\sencoding\s*=\s*["']([\w.-]+)""")

# How a declaration begins in UTF-16 with no byte order mark, by appendix F of XML 1.0.
WIDE_STARTS = {b"<\0?\0": "utf-16-le", b"\0<\0?": "utf-16-be"}


def text_of(source: Source) -> memoryview:
    """The file's text as valid UTF-8. Bytes that don't decode become escapes."""
    pieces = source.utf8_pieces(declared=_declared_encoding(source))
    valid = (piece if piece.isascii() else source.decode(piece).encode() for piece in pieces)
    return joined_text(source, valid)


def _declared_encoding(source: Source) -> str:
    with source.path.open("rb") as file:
        start = file.read(1024)
    declaration = DECLARED_ENCODING.match(start)
    encoding = declaration and webencodings.lookup(declaration[1].decode())
    # A declaration that reads as ASCII isn't in UTF-16, whatever it says. The other two aren't Python codecs.
    if not encoding or encoding.name.startswith(("utf-16", "replacement", "x-user")):
        return WIDE_STARTS.get(start[:4], "utf-8")
    return str(encoding.codec_info.name)
