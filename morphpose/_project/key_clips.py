"""The clips of keys. One of the model's own is saved as its name; any other goes into a ZIP, by number."""

from pathlib import Path

from msgspec import UNSET

from morphpose._animation.changes import changed
from morphpose._animation.clip import Clip
from morphpose._base.errors import located
from morphpose._base.messages import unknown
from morphpose._formats.companions import folded
from morphpose._geometry.asset import ClipSource
from morphpose._geometry.model import Model
from morphpose._project.archives import ArchiveReader, ArchiveWriter
from morphpose._project.links import saved_archive
from morphpose._project.migration import KEY_CLIPS_STEPS
from morphpose._project.packing import IndexRecord, SamplerTable, packed, restored_clip, unpacked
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
        """`reopened` is the model that the project will open with. It differs if the files have changed."""
        self._model, self._reopened = model, reopened
        self._others: dict[Clip, int] = {}

    def record(self, name: str, point: tuple[float, ...], cycle: Cycle) -> KeyRecord:
        own = next((own for own, clip in self._model.clips.items() if clip is cycle.clip), None)
        source = _sources(self._model).get(own or "")
        if own is None or own not in self._reopened.clips or source != _sources(self._reopened).get(own):
            number = self._others.setdefault(cycle.clip, len(self._others))
            return KeyRecord(name, point, clip=number, phase=cycle.phase)
        stored = ClipSourceRecord(source.file, source.name) if source else UNSET
        return KeyRecord(name, point, clip=own, phase=cycle.phase, source=stored)

    def zipped(self) -> bytes | None:
        if not self._others:
            return None
        table = SamplerTable(self._model)
        clips = list(map(table.add, self._others))
        index = ClipsIndexRecord(VERSION, RigRecord.of(self._model.rig), table.records, clips)
        return packed(index, INDEX, ArchiveWriter())


def unpack_clips(archive: ArchiveReader, name: str, model: Model) -> list[Clip]:
    """If the model's rig has changed, the clips apply to it by name, as poses do."""
    index = unpacked(archive, INDEX, ClipsIndexRecord, name, KEY_CLIPS_STEPS)
    table = index.table()
    clips = [restored_clip(span, table, f"clips[{number}]") for number, span in enumerate(index.clips)]
    if table.rig == model.rig:
        return clips
    adoption = Adoption.between(table.rig, model.rest)
    return [changed(clip, adoption) for clip in clips]


class KeyClipReader:
    def __init__(self, model: Model, record: ArchiveRecord | None, home: Path, *, is_linked: bool) -> None:
        """`is_linked` says that the model was read from the project's own list of files."""
        self._model, self._is_linked, self._others = model, is_linked, list[Clip]()
        if record:
            path, archive = saved_archive(record, home, "clips.path")
            with located(path):
                self._others = unpack_clips(archive, path.name, model)

    def clip(self, label: str | int, source: ClipSourceRecord | None) -> Clip:
        if isinstance(label, str):
            return self._model.clips[
                self._name_now(label, ClipSource(source.file, source.name) if source else None)
            ]
        if not 0 <= label < len(self._others):
            raise KeyError(f"there is no saved clip {label}")
        return self._others[label]

    def _name_now(self, name: str, source: ClipSource | None) -> str:
        """A clip that is named after its file has another name once the file has."""
        origin, names = self._model._asset.origin, self._model.clips
        for number, file in enumerate(origin.clips if origin and self._is_linked else ()):
            if source and source.file == number and file.stamp is None:
                raise KeyError(f"its clip {name!r} is in {file.path.name}, which could not be read")
        by_source = [own for own, found in _sources(self._model).items() if found == source]
        by_name = [name] if name in names else [own for own in names if folded(own) == folded(name)]
        if matches := by_source + by_name if self._is_linked else by_name + by_source:
            return matches[0]
        raise KeyError(unknown("clip", name, names))


def _sources(model: Model) -> dict[str, ClipSource]:
    origin = model._asset.origin
    return origin.clip_sources if origin else {}
