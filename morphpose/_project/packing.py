"""Rigs, poses and clips as JSON, with their arrays in an archive.

A sampler is its kind and the fields of its dataclass, so an edited clip is saved as the edits that made it.
"""

import json
from dataclasses import fields, is_dataclass
from typing import Any, TypeVar

import msgspec
import numpy as np

from morphpose._animation.baking import bake
from morphpose._animation.changes import Change, Changed
from morphpose._animation.clip import Clip, Excerpt, key_times, span_of
from morphpose._animation.keyframes import Keyframes
from morphpose._animation.pose import CHANNELS, Pose, channels
from morphpose._animation.rig import Rig, plain_morph_names
from morphpose._animation.sampler import Sampler, Span
from morphpose._animation.timing import Followed, Layered, Looped, Retimed, Trimmed
from morphpose._base.arrays import F64, I32
from morphpose._base.errors import FormatError
from morphpose._base.names import check_choice
from morphpose._formats.json_text import parse_json
from morphpose._geometry.model import Model
from morphpose._project.archives import ArchiveReader, ArchiveWriter
from morphpose._project.asset_checks import check_tracks
from morphpose._project.decoding import blamed, decode
from morphpose._project.migration import Steps, migrated
from morphpose.motion._in_place import InPlace
from morphpose.motion._mirror import Mirroring
from morphpose.motion._travel import Travelling

Index = TypeVar("Index")

# Those whose fields are plain data, by their names in a file. A change must keep the rig.
SAMPLERS: dict[str, type[Sampler]] = {
    "keyframes": Keyframes,
    "excerpt": Excerpt,
    "trim": Trimmed,
    "retime": Retimed,
    "looped": Looped,
    "then": Followed,
    "layer": Layered,
    "travel": Travelling,
    "changed": Changed,
}
CHANGES: dict[str, type[Change]] = {"mirror": Mirroring, "in_place": InPlace}
DEEPEST = 100  # edits of edits, counting their spans; more would be past the limit on nesting


class RigRecord(msgspec.Struct):
    names: tuple[str, ...]
    parents: I32
    morph_names: tuple[str, ...]  # those of a group are alike


def packed(model: Model, member: str, index: object) -> bytes:
    """A ZIP with the `index` as its JSON `member`. That is a record with a `version`, and then the `rig`."""
    packer = _Packer(model)
    text = json.dumps(msgspec.to_builtins(index, str_keys=True, enc_hook=packer.encode))
    return packer.zipped({member: text.encode()})


def unpacked(archive: ArchiveReader, member: str, kind: type[Index], name: str, steps: Steps) -> Index:
    """The reverse of `packed`. `name` is the file's, for warnings."""
    if member not in archive.members:
        raise FormatError(f"{archive.what} has no {member}")
    index = parse_json(archive.members[member])
    if not isinstance(index, dict):
        raise FormatError(f"{member} must hold an object")
    index = migrated(index, index.get("version", 1), steps)
    with blamed("rig"):
        unpacker = _Unpacker(archive, index.get("rig"))
    return decode(index, kind, name, unpacker.decode)


class _Packer(ArchiveWriter):
    """Turns what msgspec doesn't know into what it does."""

    def __init__(self, model: Model) -> None:
        super().__init__()
        self._model = model

    def encode(self, value: object) -> object:
        match value:
            case Rig():
                return RigRecord(value.names, value.parents, tuple(plain_morph_names(value)))
            case Pose():
                return dict(zip(CHANNELS, channels(value), strict=True))
            case Clip():
                return _tagged(Span(self._saved_form(value), value.start, value.end))
        return super().encode(value)

    def _saved_form(self, clip: Clip) -> Sampler:
        """The clip's own sampler if that can be saved, or else its exact tracks, or else baked ones."""
        span = span_of(clip)
        if _is_plain(span.sampler, DEEPEST):
            return span.sampler
        if (tracks := span.exact_tracks) is not None:
            return Keyframes(clip(clip.start), tracks)
        return Keyframes(self._model.rest, tuple(bake(self._model, clip)))


def _kind_of(value: object) -> str | None:
    return next((kind for kind, own in (SAMPLERS | CHANGES).items() if type(value) is own), None)


def _fields_of(value: object) -> dict[str, Any]:
    return {field.name: getattr(value, field.name) for field in fields(value)} if is_dataclass(value) else {}


def _is_plain(value: object, depth: int) -> bool:
    if not isinstance(value, Sampler | Change | Span):
        return True
    is_known = depth > 0 and (isinstance(value, Span) or _kind_of(value) is not None)
    return is_known and all(_is_plain(member, depth - 1) for member in _fields_of(value).values())


def _tagged(value: object) -> object:
    if not isinstance(value, Sampler | Change | Span):
        return value
    members = {name: _tagged(member) for name, member in _fields_of(value).items()}
    return members if isinstance(value, Span) else {"kind": _kind_of(value), **members}


class _Unpacker:
    """Makes the types that msgspec doesn't know."""

    def __init__(self, archive: ArchiveReader, rig: object) -> None:
        self._archive = archive
        record = self._convert(rig, RigRecord)
        self._rig = Rig(record.names, record.parents, record.morph_names)

    def decode(self, kind: Any, value: object) -> object:
        if kind is Rig:
            return self._rig
        if kind is Pose:
            return self._pose(value)
        if kind is Clip:
            return self._clip(self._convert(value, Span))
        if kind is Sampler or kind is Change:
            return self._of_its_kind(value, SAMPLERS if kind is Sampler else CHANGES)
        return self._archive.decode(kind, value)

    def _convert(self, value: object, kind: Any) -> Any:
        return msgspec.convert(value, kind, dec_hook=self.decode)

    def _pose(self, value: object) -> Pose:
        arrays = self._convert(value, dict[str, F64])
        if arrays.keys() != set(CHANNELS) or (pose := Pose(self._rig, **arrays)).shape:
            raise ValueError(f"must be a single pose, with {', '.join(CHANNELS)}")
        return pose

    def _of_its_kind(self, value: object, kinds: dict[str, Any]) -> object:
        kind = self._convert(value, dict[str, Any]).get("kind")
        check_choice(kind, "kind", kinds)
        made = self._convert(value, kinds[kind])
        if isinstance(made, Keyframes):
            check_tracks(made.tracks, self._rig)
        return made

    def _clip(self, span: Span) -> Clip:
        """An edit's numbers reach only NumPy, which checks them itself. So they are tried, and no more."""
        clip = Clip(span.sampler, span.start, span.end)
        try:
            with np.errstate(divide="raise", invalid="raise"):
                Pose(self._rig, *channels(clip(key_times(clip)[[0, -1]])))
        except (IndexError, ArithmeticError) as error:
            raise ValueError(f"can't be played: {error}") from error
        return clip
