"""What a packed model and the archive of keys' clips have in common: a JSON index, a rig, and clips."""

import json
from typing import TypeVar

import msgspec

from morphpose._animation.baking import bake
from morphpose._animation.clip import Clip
from morphpose._animation.keyframes import Keyframes
from morphpose._animation.nesting import InNewThread, safe_to_nest, sources_first
from morphpose._animation.sampler import Sampler
from morphpose._base.errors import FormatError
from morphpose._formats.json_text import parse_json
from morphpose._geometry.model import Model
from morphpose._project.archives import ArchiveReader, ArchiveWriter
from morphpose._project.decoding import blamed, decode
from morphpose._project.migration import Steps, migrated
from morphpose._project.records.clips import Restored, SamplerRecord, SpanRecord, sampler_record
from morphpose._project.records.poses import RigRecord


class IndexRecord(msgspec.Struct):
    version: int
    rig: RigRecord
    samplers: list[SamplerRecord]

    def table(self) -> Restored:
        with blamed("rig"):
            table = Restored(self.rig.restored())
        for number, record in enumerate(self.samplers):
            with blamed(f"samplers[{number}]"):
                table.samplers.append(safe_to_nest(record.restored(table)))
        return table


Index = TypeVar("Index", bound=IndexRecord)


class SamplerTable:
    """The samplers of the clips that are being packed. One that several clips use is listed once."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._numbers: dict[Sampler, int] = {}
        self.records: list[SamplerRecord] = []

    def add(self, clip: Clip) -> SpanRecord:
        sampler = self._storable(clip)
        for own in sources_first(sampler):
            if isinstance(own, InNewThread):  # reading puts it back where it is needed
                self._numbers[own] = self._numbers[own.source]
            elif own not in self._numbers and (record := sampler_record(own, self._numbers.__getitem__)):
                self._numbers[own] = len(self.records)
                self.records.append(record)
        return SpanRecord(self._numbers[sampler], clip.start, clip.end)

    def _storable(self, clip: Clip) -> Sampler:
        """The clip's own sampler if that can be stored, or else its exact tracks, or else baked ones."""
        span = clip._span
        if all(
            isinstance(own, InNewThread) or sampler_record(own, id) for own in sources_first(span.sampler)
        ):
            return span.sampler
        if (tracks := span.exact_tracks) is not None:
            return Keyframes(clip(clip.start), tracks)
        return Keyframes(self._model.rest, tuple(bake(self._model, clip)))


def restored_clip(record: SpanRecord, table: Restored, place: str) -> Clip:
    with blamed(place):
        span = record.restored(table)
        return Clip(span.sampler, span.start, span.end)


def packed(index: IndexRecord, member: str, archive: ArchiveWriter) -> bytes:
    """A ZIP with the `index` as its JSON `member`."""
    text = json.dumps(msgspec.to_builtins(index, str_keys=True, enc_hook=archive.encode))
    return archive.zipped({member: text.encode()})


def unpacked(archive: ArchiveReader, member: str, kind: type[Index], name: str, steps: Steps) -> Index:
    """The reverse of `packed`. `name` is the file's, for warnings."""
    if member not in archive.members:
        raise FormatError(f"{archive.what} has no {member}")
    index = parse_json(archive.members[member])
    if not isinstance(index, dict):
        raise FormatError(f"{member} must hold an object")
    return decode(migrated(index, index.get("version", 1), steps), kind, name, archive.decode)
