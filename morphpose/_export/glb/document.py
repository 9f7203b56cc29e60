"""Building a glTF 2.0 document, and writing it as a GLB."""

import json
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morphpose import __version__, _core
from morphpose._base.arrays import F32
from morphpose._base.errors import check_limit, warn
from morphpose._base.files import replacing
from morphpose._base.messages import listed
from morphpose._geometry.parts import Shape

Json = dict[str, Any]

VERTICES, INDICES = 34962, 34963  # a bufferView's `target`
COMPONENTS = {"uint8": 5121, "uint16": 5123, "uint32": 5125, "float32": 5126}
TYPES = {(): "SCALAR", (2,): "VEC2", (3,): "VEC3", (4,): "VEC4", (4, 4): "MAT4"}


class GlbDocument:
    def __init__(self) -> None:
        self.json: Json = {"asset": {"version": "2.0", "generator": f"morphpose {__version__}"}}
        self._pieces: list[bytes] = []
        self._size = 0
        self._shared: dict[tuple[str, str], int] = {}
        self.required_extensions: set[str] = set()

    def add(self, kind: str, entry: Json) -> int:
        """Append to a top-level list such as "nodes", and return the entry's index."""
        entries = self.json.setdefault(kind, [])
        entries.append(entry)
        return len(entries) - 1

    def add_once(self, kind: str, entry: Json) -> int:
        """As `add`, but equal entries share an index."""
        key = kind, json.dumps(entry)
        if key not in self._shared:
            self._shared[key] = self.add(kind, entry)
        return self._shared[key]

    def view(self, content: bytes, target: int | None = None) -> int:
        entry = {"buffer": 0, "byteOffset": self._size, "byteLength": len(content)}
        self._pieces += [content, bytes(-len(content) % 4)]
        self._size += len(content) + -len(content) % 4
        check_limit(self._size, _core.MAX_FILE_BYTES, "bytes")
        return self.add("bufferViews", entry | ({"target": target} if target else {}))

    def accessor(self, rows: NDArray[Any], target: int | None = None, *, bounded: bool = False) -> int:
        entry = _description(rows, len(rows)) | {"bufferView": self.view(rows.tobytes(), target)}
        return self.add("accessors", entry | (_bounds(rows) if bounded else {}))

    def deltas(self, shape: Shape, count: int) -> int:
        """An accessor of a morph's deltas for `count` vertices, sparse if it moves under half of them."""
        moved = len(shape.vertices)
        if 2 * moved >= count:
            return self.accessor(shape.dense(count), VERTICES, bounded=True)
        entry = _description(shape.deltas, count) | _bounds(np.insert(shape.deltas, 0, 0, axis=0))
        if moved:
            indices = narrowed(shape.vertices)
            entry["sparse"] = {
                "count": moved,
                "indices": {
                    "bufferView": self.view(indices.tobytes()),
                    "componentType": COMPONENTS[indices.dtype.name],
                },
                "values": {"bufferView": self.view(shape.deltas.tobytes())},
            }
        return self.add("accessors", entry)

    def write(self, path: Path) -> None:
        lists = {
            "extensionsUsed": sorted(set(_extensions_in(self.json))),
            "extensionsRequired": sorted(self.required_extensions),
            "buffers": [{"byteLength": self._size}] if self._size else [],
        }
        whole = self.json | {name: entries for name, entries in lists.items() if entries}
        text = json.dumps(whole, separators=(",", ":"), allow_nan=False).encode()
        text += b" " * (-len(text) % 4)
        chunks = [struct.pack("<I4s", len(text), b"JSON"), text]
        if self._size:
            chunks += [struct.pack("<I4s", self._size, b"BIN"), *self._pieces]
        with replacing(path) as draft, draft.open("wb") as file:
            file.write(struct.pack("<4sII", b"glTF", 2, 12 + sum(map(len, chunks))))
            file.writelines(chunks)


def add_extras(entry: Json, extras: Json) -> None:
    """Add to an entry's extras. glTF allows any JSON there, and anything but an object is replaced."""
    existing = entry.get("extras", {})
    if not isinstance(existing, dict):
        warn(f"extras that are not an object can't be exported beside {listed(extras)}: {existing!r:.60}")
        existing = {}
    entry["extras"] = existing | extras


def narrowed(indices: NDArray[Any]) -> NDArray[Any]:
    """Indices as uint16 if they fit, or else as uint32.

    The largest value is reserved for primitive restart.
    """
    return indices.astype(np.uint16 if indices.max(initial=0) < 0xFFFF else np.uint32)


def _extensions_in(value: object) -> Iterator[str]:
    if isinstance(value, list):
        for entry in value:
            yield from _extensions_in(entry)
    elif isinstance(value, dict):
        if isinstance(value.get("extensions"), dict):
            yield from value["extensions"]
        for name, member in value.items():
            if name != "extras":
                yield from _extensions_in(member)


def _description(rows: NDArray[Any], count: int) -> Json:
    if not np.isfinite(rows).all():
        raise ValueError("glTF can't hold NaN or infinity; morphpose.check finds where the model has them")
    return {"componentType": COMPONENTS[rows.dtype.name], "type": TYPES[rows.shape[1:]], "count": count}


def _bounds(rows: F32) -> Json:
    table = rows.reshape(len(rows), -1)
    return {"min": table.min(axis=0).tolist(), "max": table.max(axis=0).tolist()}
