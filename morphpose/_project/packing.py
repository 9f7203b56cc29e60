"""The parts that a packed model and the archive of key clips share: a JSON index, a rig and samplers."""

import json
from typing import TypeVar

import msgspec

from morphpose._animation.baking import bake
from morphpose._animation.clip import Clip
from morphpose._animation.keyframes import Keyframes
from morphpose._animation.nesting import InNewThread, safe_to_nest, sources_first
from morphpose._animation.sampler import Sampler
from morphpose._base.errors import FormatError
from morphpose._formats.common.json_text import parse_json
from morphpose._model.model import Model
from morphpose._project.archives import ArchiveReader, ArchiveWriter
from morphpose._project.decoding import decode, errors_at
from morphpose._project.migration import Steps, migrated
from morphpose._project.records.clips import RestoredSamplers, SamplerRecord, SpanRecord, sampler_record
from morphpose._project.records.poses import RigRecord


class IndexRecord(msgspec.Struct):
    version: int
    rig: RigRecord
    samplers: list[SamplerRecord]

    def restored_samplers(self) -> RestoredSamplers:
        with errors_at("rig"):
            table = RestoredSamplers(self.rig.restored())
        for number, record in enumerate(self.samplers):
            with errors_at(f"samplers[{number}]"):
                table.samplers.append(safe_to_nest(record.restored(table)))
        return table


Index = TypeVar("Index", bound=IndexRecord)


class SamplerPacker:
    """Collects the sampler records of the clips being packed. A sampler that clips share is listed once."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._numbers: dict[Sampler, int] = {}
        self.records: list[SamplerRecord] = []

    def add(self, clip: Clip) -> SpanRecord:
        sampler = self._storable(clip)
        for source in sources_first(sampler):
            if isinstance(source, InNewThread):  # not stored: `safe_to_nest` adds it again on loading
                self._numbers[source] = self._numbers[source.source]
            elif source not in self._numbers and (
                record := sampler_record(source, self._numbers.__getitem__)
            ):
                self._numbers[source] = len(self.records)
                self.records.append(record)
        return SpanRecord(self._numbers[sampler], clip.start, clip.end)

    def _storable(self, clip: Clip) -> Sampler:
        """The clip's sampler if it and all its sources have records; otherwise its exact or baked tracks."""
        span = clip._span
        if all(
            isinstance(source, InNewThread) or sampler_record(source, id)
            for source in sources_first(span.sampler)
        ):
            return span.sampler
        if (tracks := span.exact_tracks) is not None:
            return Keyframes(clip(clip.start), tracks, clip._frame_rate)
        return Keyframes(self._model.rest, tuple(bake(self._model, clip)), clip._frame_rate)


def restored_clip(record: SpanRecord, table: RestoredSamplers, json_path: str) -> Clip:
    with errors_at(json_path):
        span = record.restored(table)
        return Clip(span.sampler, span.start, span.end)


def packed(index: IndexRecord, member: str, archive: ArchiveWriter) -> bytes:
    """The archive's bytes, with `index` added as JSON under the name `member`."""
    text = json.dumps(msgspec.to_builtins(index, str_keys=True, enc_hook=archive.encode))
    return archive.zipped({member: text.encode()})


def unpacked(archive: ArchiveReader, member: str, kind: type[Index], name: str, steps: Steps) -> Index:
    """The reverse of `packed`, after migrating the index. `name` is the file's name, for warnings."""
    if member not in archive.members:
        raise FormatError(f"{archive.description} has no {member}")
    index = parse_json(archive.members[member])
    if not isinstance(index, dict):
        raise FormatError(f"{member} must hold an object")
    return decode(migrated(index, index.get("version", 1), steps), kind, name, archive.decode)
