"""Storage of keys that are clips.

A clip in `model.clips` is saved by name. Any other is packed into a ZIP beside the project, and saved as its
index there.
"""

from pathlib import Path

from msgspec import UNSET

from morphpose._animation.changes import changed
from morphpose._animation.clip import Clip
from morphpose._base.errors import located
from morphpose._base.messages import unknown
from morphpose._formats.common.file_finder import normalized_name
from morphpose._formats.common.source import Source
from morphpose._formats.readers import read_asset
from morphpose._geometry.asset import ClipSource
from morphpose._model.model import Model
from morphpose._project.archives import ArchiveReader, ArchiveWriter
from morphpose._project.links import saved_archive
from morphpose._project.migration import KEY_CLIPS_STEPS
from morphpose._project.packing import IndexRecord, SamplerPacker, packed, restored_clip, unpacked
from morphpose._project.records import VERSION
from morphpose._project.records.clips import SpanRecord
from morphpose._project.records.poses import RigRecord
from morphpose._project.records.project import ArchiveRecord, ClipSourceRecord, KeyRecord
from morphpose._spaces.cycles import Cycle
from morphpose.motion._adopt import Adoption

INDEX = "clips.json"


class ClipsIndexRecord(IndexRecord):
    clips: list[SpanRecord]


class KeyClipWriter:
    def __init__(self, model: Model, reopened: Model) -> None:
        """`reopened` is the model that the project will load. It isn't `model` if its files have changed."""
        self._model, self._reopened = model, reopened
        self._packed_clips: dict[Clip, int] = {}

    def record(self, name: str, point: tuple[float, ...], cycle: Cycle) -> KeyRecord:
        clip_name = next((label for label, clip in self._model.clips.items() if clip is cycle.source), None)
        source = _sources(self._model).get(clip_name or "")
        if (
            clip_name is None
            or clip_name not in self._reopened.clips
            or source != _sources(self._reopened).get(clip_name)
        ):
            number = self._packed_clips.setdefault(cycle.source, len(self._packed_clips))
            return KeyRecord(name, point, clip=number, phase=cycle.phase)
        stored = ClipSourceRecord(source.file, source.name) if source else UNSET
        return KeyRecord(name, point, clip=clip_name, phase=cycle.phase, source=stored)

    def zipped(self) -> bytes | None:
        if not self._packed_clips:
            return None
        table = SamplerPacker(self._model)
        clips = list(map(table.add, self._packed_clips))
        index = ClipsIndexRecord(VERSION, RigRecord.of(self._model.rig), table.records, clips)
        return packed(index, INDEX, ArchiveWriter())


def unpack_clips(archive: ArchiveReader, name: str, model: Model) -> list[Clip]:
    """The clips in the archive. If they were saved for another rig, they are mapped to `model` by name."""
    index = unpacked(archive, INDEX, ClipsIndexRecord, name, KEY_CLIPS_STEPS)
    table = index.restored_samplers()
    clips = [restored_clip(span, table, f"clips[{number}]") for number, span in enumerate(index.clips)]
    for clip in clips:
        _ = clip._span.key_times  # a loop of too many laps is refused now, and not when it is first played
    if table.rig == model.rig:
        return clips
    adoption = Adoption.between(table.rig, model._asset)
    return [changed(clip, adoption) for clip in clips]


class KeyClipReader:
    def __init__(self, model: Model, record: ArchiveRecord | None, home: Path, *, is_linked: bool) -> None:
        """`is_linked` is false if the caller passed a `Model`, whose files may not be the saved ones."""
        self._model, self._is_linked, self._packed_clips = model, is_linked, list[Clip]()
        if record:
            path, archive = saved_archive(record, home, "clips.path")
            with located(path):
                self._packed_clips = unpack_clips(archive, path.name, model)

    def clip(self, label: str | int, source: ClipSourceRecord | None) -> Clip:
        if isinstance(label, str):
            return self._named(label, ClipSource(source.file, source.name) if source else None)
        if not 0 <= label < len(self._packed_clips):
            raise KeyError(f"there is no saved clip {label}")
        return self._packed_clips[label]

    def _named(self, name: str, source: ClipSource | None) -> Clip:
        """The clip that was saved as `name`. It has another if it is named after a renamed file."""
        origin, names = self._model._asset.origin, self._model.clips
        for number, file in enumerate(origin.clips if origin and self._is_linked else ()):
            if source and source.file == number and file.stamp is None:
                raise KeyError(f"its clip {name!r} is in {file.path.name}, which could not be read")
        by_source = [label for label, found in _sources(self._model).items() if found == source]
        by_name = (
            [name]
            if name in names
            else [label for label in names if normalized_name(label) == normalized_name(name)]
        )
        if matches := by_source + by_name if self._is_linked else by_name + by_source:
            return names[matches[0]]
        if origin and origin.file.is_current:  # the key may be a placeholder, which `load` leaves out
            whole = read_asset(Source(origin.file.path, origin.encoding, textures=False))
            if name in whole.clips:
                return changed(whole.clips[name], Adoption.between(whole.rest.rig, self._model._asset))
        raise KeyError(unknown("clip", name, names))


def _sources(model: Model) -> dict[str, ClipSource]:
    origin = model._asset.origin
    return origin.clip_sources if origin else {}
