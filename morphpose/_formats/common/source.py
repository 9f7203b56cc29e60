"""The state of reading one model file: its text, the files that it refers to, and its warnings."""

import codecs
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

import webencodings

from morphpose._base.errors import FormatError, InputError, LimitError, located
from morphpose._base.files import PathLike, read_bytes, readable_size
from morphpose._formats.common.file_finder import FileFinder, relative_parts
from morphpose._formats.common.images import IMAGE_SUFFIXES, decode_texture
from morphpose._geometry.asset import FileStamp
from morphpose._geometry.materials import Texture

CHUNK_BYTES = 1 << 16
ENCODING_ADVICE = "give the file's code page, as in encoding='cp1252' or --encoding cp1252"


class Source:
    """The argument of every format's `read`. A `FormatError` that names no file is attributed to `path`."""

    def __init__(
        self,
        path: PathLike,
        encoding: str | None = None,
        texture_dirs: Iterable[PathLike] = (),
        *,
        textures: bool = True,
    ) -> None:
        self.path = Path(path)
        self.encoding = encoding
        self.texture_dirs = tuple(Path(folder).absolute() for folder in texture_dirs)
        self.finder = FileFinder(self.path.parent, self.texture_dirs)
        self.wants_textures = textures
        self.embedded: dict[str, Texture | None] = {}  # images embedded in the file, by the path that it uses
        self._images: dict[Path, Texture | None] = {}
        self._warnings: dict[str, None] = {}
        self.unexportable: dict[str, None] = {}
        self.referenced_files: dict[Path, FileStamp] = {}

    @property
    def warnings(self) -> tuple[str, ...]:
        return tuple(self._warnings)

    def warn(self, message: str) -> None:
        """Record that something was missing, repaired or left out. Duplicate messages are dropped."""
        self._warnings[message] = None

    def note_unexportable(self, what: str) -> None:
        """Record something that exports will lack, such as "the bump map of 'skin'". Exports warn of it."""
        self.unexportable[what] = None

    def content(self) -> bytes:
        """The file's bytes."""
        return read_bytes(self.path)

    def utf8_pieces(self, path: Path | None = None, declared: str = "utf-8") -> Iterator[bytes]:
        """Yield the text of the file, or of the referenced file at `path`, as chunks of UTF-8.

        A byte order mark decides the encoding. Without one, `self.encoding` does, and failing that
        `declared`. Bytes that don't decode pass through unchanged. Chunks avoid holding a second copy of a
        large file.
        """
        path = self._recorded(path) if path else self.path
        readable_size(path)
        encoding = self.encoding or declared
        default = webencodings.Encoding(encoding, codecs.lookup(encoding))
        try:
            with path.open("rb") as file:
                chunks = iter(partial(file.read, CHUNK_BYTES), b"")
                for piece in webencodings.iter_decode(chunks, default, "surrogateescape")[0]:
                    yield piece.encode(errors="surrogateescape")
        except UnicodeError as error:
            cause = f"the text is cut off or damaged, or else it is not {encoding}: {ENCODING_ADVICE}"
            raise FormatError(cause, path) from error

    def utf8(self, path: Path | None = None, declared: str = "utf-8") -> bytearray:
        """The chunks of `utf8_pieces`, concatenated."""
        text = bytearray()
        for piece in self.utf8_pieces(path, declared):
            text += piece
        return text

    def decode(self, piece: bytes | bytearray) -> str:
        """Decode a slice of `utf8`'s result. Invalid bytes become escapes, so that names stay distinct."""
        text = piece.decode(errors="backslashreplace")
        if len(text.encode()) != len(piece):
            self.warn(f"some names don't decode, and are shown with \\x escapes; {ENCODING_ADVICE}")
        return text

    def texture(self, written: str, beside: Path | None = None) -> Texture | None:
        """Load an image that the model refers to, or warn and return None. Each image is read once.

        `written` is a plain path, so unquote a URI first. `beside` is a folder to search before the others.
        """
        if not self.wants_textures:
            return None
        if written in self.embedded:
            return self.embedded[written]
        path = self.finder.find(written, IMAGE_SUFFIXES, beside)
        if path is None:
            self.warn(f"texture '{written}' was not found beside the model or in texture_dirs")
            return None
        if path not in self._images:
            try:
                self._images[path] = self.embedded_texture(path.name, read_bytes(self._recorded(path)))
            except OSError as error:
                self.warn(f"texture '{path.name}' can't be read: {error.strerror}")
                return None
        return self._images[path]

    def image_file(self, written: str) -> bytes:
        """The undecoded bytes of an image file, which is searched for in the same way as by `texture`."""
        path = self.finder.find(written, IMAGE_SUFFIXES)
        if path is None:
            raise FormatError(f"image '{written}' was not found")
        return read_bytes(self._recorded(path))

    def embedded_texture(self, name: str, content: bytes | memoryview) -> Texture | None:
        """Decode the bytes of an image file, or warn and return None."""
        if not self.wants_textures:
            return None
        try:
            return decode_texture(name, bytes(content))
        except LimitError as error:
            raise LimitError(f"texture '{name}': {error.cause}") from error
        except InputError as error:
            self.warn(f"texture '{name}' can't be read: {error.cause}")
            return None

    def buffer(self, written: str) -> bytes:
        """The bytes of a file in the model's folder or below it. `written` is a plain path, not a URI."""
        parts = relative_parts(written)
        if parts is None or ".." in parts:
            raise FormatError(f"buffer '{written}' is outside the model's folder")
        path = self.finder.find_below(self.path.parent, parts)
        if path is None:
            raise FormatError(f"buffer '{written}' was not found beside the model")
        folders = self.path.parent.resolve(), self.path.resolve().parent  # the model may itself be a link
        if not any(map(path.resolve().is_relative_to, folders)):
            raise FormatError(f"buffer '{written}' is a link to outside the model's folder")
        with located(path):
            return read_bytes(self._recorded(path))

    def _recorded(self, path: Path) -> Path:
        """Stamp a referenced file that is about to be read, so that a project can notice when it changes."""
        self.referenced_files[path] = FileStamp.of(path)
        return path
