"""A file's text, in the encoding that its XML declaration names."""

from contextlib import suppress
from xml.parsers import expat

import webencodings

from morphpose._formats.common.parsed import joined_text
from morphpose._formats.common.source import Source


def text_of(source: Source) -> memoryview:
    """As valid UTF-8."""
    pieces = source.utf8_pieces(declared=_declared_encoding(source))
    return joined_text(source, (own if own.isascii() else source.decode(own).encode() for own in pieces))


def _declared_encoding(source: Source) -> str:
    labels = []
    parser = expat.ParserCreate("utf-8")
    parser.XmlDeclHandler = lambda _version, label, _standalone: labels.append(label or "")
    with source.path.open("rb") as file, suppress(expat.ExpatError):  # the real parse reports errors
        parser.Parse(file.read(1024).lstrip())
    encoding = webencodings.lookup(labels[0]) if labels else None
    # A declaration that could be read as ASCII isn't in UTF-16, whatever it says.
    if not encoding or encoding.name.startswith(("utf-16", "replacement", "x-user")):
        return "utf-8"
    return str(encoding.codec_info.name)
