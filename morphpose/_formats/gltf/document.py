"""The JSON and the binary data of a glTF or GLB file."""

import codecs
import re
import struct
from collections.abc import Callable, Mapping
from urllib.parse import unquote

from morphpose import _core
from morphpose._base.errors import FormatError, InputError
from morphpose._core import Field
from morphpose._formats.common.budget import Budget
from morphpose._formats.common.json_text import parse_json
from morphpose._formats.common.skipped import SkippedItems
from morphpose._formats.common.source import Source
from morphpose._formats.common.uris import embedded
from morphpose._formats.gltf.extensions import CONVERTED, MESHOPT, can_pass_through, is_supported
from morphpose._formats.gltf.properties import extension_of, text_of

GLB_MAGIC = b"glTF"
GLB_HEADER = struct.Struct("<4sII")  # magic, version, length of the file
CHUNK_HEADER = struct.Struct("<I4s")  # length, type
NOT_ASCII = re.compile(rb"[\x80-\xff]+")

# What C needs to find a bufferView's bytes: the views, the buffers, each buffer's content, and a function
# that gives the bytes of a view that is compressed, or else None.
Storage = tuple[list[Field], list[Field], Mapping[Field, memoryview], Callable[[Field], memoryview | None]]


class BufferContents(dict[Field, memoryview]):
    """Each buffer's bytes. They are read on first use, since a buffer that nothing needs may be missing."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._by_uri: dict[str, memoryview] = {}  # several buffers may have one

    def __missing__(self, buffer: Field) -> memoryview:
        uri = text_of(buffer["uri"])
        if uri not in self._by_uri:
            try:
                content = embedded(uri)
                self._by_uri[uri] = memoryview(
                    self._source.buffer(unquote(uri)) if content is None else content
                )
            except InputError as error:
                error.cause = f"{buffer.path}: {error.cause}"
                raise
        return self.setdefault(buffer, self._by_uri[uri])


class GltfDocument:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.skipped = SkippedItems()
        with source.path.open("rb") as file:
            binary = file.read(4) == GLB_MAGIC
        if not binary and source.path.suffix.lower() != ".gltf":
            raise FormatError("this is not a GLB file, which starts with 'glTF'", offset=0)
        text, chunk = _split_glb(source) if binary else (source.utf8(), None)
        self.root = Field(parse_json(_decoded(text, source)), "")
        self._check_version()
        self._required = list(map(text_of, self.root.each("extensionsRequired")))
        self._check_extensions()
        self._buffers = self.root.each("buffers")
        self.views = self.root.each("bufferViews")
        self._contents = BufferContents(source)
        if chunk is not None and self._buffers and "uri" not in self._buffers[0]:
            self._contents[self._buffers[0]] = chunk
        self._decompressed: dict[Field, memoryview] = {}
        self.budget = Budget()  # for compressed data

    def _check_version(self) -> None:
        asset = self.root.get("asset", {})
        if "version" not in asset and not isinstance(self.root["meshes"].value, dict):
            raise FormatError("asset.version is missing, so this is not a glTF file")
        version = ascii(asset.get("version", 1).value).strip("'")
        if version.partition(".")[0] != "2":
            asset.fail(f"glTF {version[:8]} is not supported; convert the file to glTF 2.0")
        if (needed := text_of(asset.get("minVersion", "2.0"))) != "2.0":
            asset.fail(f"the file needs glTF {needed}, and only 2.0 is supported")

    def _check_extensions(self) -> None:
        for name in self._required:
            if not is_supported(name):
                raise FormatError(f"extensionsRequired lists {name}, which is not supported")
        for name in map(text_of, self.root.each("extensionsUsed")):
            if not is_supported(name):
                self.source.warn(f"the extension {name} is not supported, and was left out")
            if name not in CONVERTED and not can_pass_through(name):
                self.source.note_unexportable(f"the extension {name}")

    @property
    def storage(self) -> Storage:
        return self.views, self._buffers, self._contents, self._decompress

    def view(self, view: Field) -> memoryview:
        """The bytes of a bufferView."""
        return _core.gltf_view(self.storage, view)

    def add_view(self, content: bytes) -> int:
        """Add a buffer and a bufferView for decompressed bytes, and return the view's index."""
        span = {"buffer": len(self._buffers), "byteLength": len(content)}
        self._buffers.append(Field(span, "a decompressed buffer"))
        self._contents[self._buffers[-1]] = memoryview(content)
        self.views.append(Field(span, "a decompressed bufferView"))
        return len(self.views) - 1

    def _decompress(self, view: Field) -> memoryview | None:
        if view not in self._decompressed and (stream := self._meshopt_stream(view)):
            self._decompressed[view] = self._decode_meshopt(stream)
        return self._decompressed.get(view)

    def _meshopt_stream(self, view: Field) -> Field | None:
        """The view's meshopt extension, or None if it has none or the file has an uncompressed fallback."""
        for name in MESHOPT:
            if stream := extension_of(view, name):
                buffer = view["buffer"].link(self._buffers)
                is_stored = "uri" in buffer or buffer in self._contents
                return None if is_stored and name not in self._required else stream
        return None

    def _decode_meshopt(self, stream: Field) -> memoryview:
        count, stride = stream["count"].whole(), stream["byteStride"].whole()
        mode, chosen_filter = (
            stream.get(member, "NONE").pick({name: number for number, name in enumerate(names)})
            for member, names in (("mode", _core.MESHOPT_MODES), ("filter", _core.MESHOPT_FILTERS))
        )
        self.budget.spend(decompressed_bytes=count * stride)
        content = _core.gltf_view((*self.storage[:3], lambda _: None), stream)  # it has a view's members
        try:
            return _core.decode_meshopt(content, count, stride, mode, chosen_filter).data
        except InputError as error:
            stream.fail(error.cause)


def _decoded(text: bytes | bytearray, source: Source) -> str:
    """Decode the JSON text. Invalid bytes become \\x escapes, with the backslash doubled for JSON."""
    if not text.isascii():
        text = NOT_ASCII.sub(lambda run: source.decode(run[0]).replace("\\", "\\\\").encode(), text)
    return text.decode()


def _split_glb(source: Source) -> tuple[bytes, memoryview | None]:
    """The JSON as UTF-8, and the binary chunk if there is one."""
    content = memoryview(source.content())
    if len(content) < GLB_HEADER.size:
        raise FormatError("the file is cut off in its header", offset=len(content))
    _, version, length = GLB_HEADER.unpack_from(content)
    if version != 2:
        raise FormatError(f"binary glTF {version} is not supported; convert the file to glTF 2.0", offset=4)
    if length > len(content):
        raise FormatError(f"the file is cut off: its header gives {length} bytes", offset=len(content))
    chunks: dict[bytes, memoryview] = {}
    position = GLB_HEADER.size
    while position < length and b"BIN\0" not in chunks:
        start = position + CHUNK_HEADER.size
        size, kind = CHUNK_HEADER.unpack_from(content, position) if start <= length else (0, b"")
        if start + size > length or kind in chunks:
            raise FormatError("a chunk is repeated, or runs past the end of the file", offset=position)
        chunks[kind] = content[start : start + size]
        position = start + size
    if b"JSON" not in chunks:
        raise FormatError("the file has no JSON chunk", offset=GLB_HEADER.size)
    text = bytes(chunks[b"JSON"]).rstrip(b"\0 ").removeprefix(codecs.BOM_UTF8)
    if source.encoding:
        text = text.decode(source.encoding, "replace").encode(errors="replace")
    return text, chunks.get(b"BIN\0")
