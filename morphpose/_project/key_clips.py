"""The clips of keys. One of the model's own is saved as its name; any other goes into a ZIP, by number."""

from pathlib import Path

import msgspec

from morphpose._animation.changes import changed, rig_of
from morphpose._animation.clip import Clip
from morphpose._animation.rig import Rig
from morphpose._base.errors import located
from morphpose._base.files import read_bytes
from morphpose._base.names import unknown
from morphpose._geometry.model import Model
from morphpose._project.archives import ArchiveReader
from morphpose._project.links import saved_file, warn_if_changed
from morphpose._project.packing import packed, unpacked
from morphpose._project.records import VERSION, ArchiveRecord
from morphpose.motion._adopt import Adoption

INDEX = "clips.json"


class ClipsRecord(msgspec.Struct):
    version: int
    rig: Rig
    clips: list[Clip]


class ClipShelf:
    """Clips, by what a key's record calls them."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._others: list[Clip] = []

    def label(self, clip: Clip) -> str | int:
        if name := next((name for name, own in self._model.clips.items() if own is clip), None):
            return name
        self._others += [] if clip in self._others else [clip]
        return self._others.index(clip)

    def zipped(self) -> bytes | None:
        if not self._others:
            return None
        return packed(self._model, INDEX, ClipsRecord(VERSION, self._model.rig, self._others))

    def read(self, record: ArchiveRecord, home: Path) -> None:
        """If the model's rig has changed, the clips apply to it by name, as poses do."""
        path = saved_file(home, record.path, "clips.path")
        warn_if_changed(path, record.path, record.sha256)
        with located(path):
            clips = unpacked(
                ArchiveReader(read_bytes(path), record.path), INDEX, ClipsRecord, path.name, {}
            ).clips
        rest = self._model.rest
        self._others = [
            clip if rig_of(clip) == rest.rig else changed(clip, Adoption.between(rig_of(clip), rest))
            for clip in clips
        ]

    def __getitem__(self, label: str | int) -> Clip:
        if isinstance(label, str):
            if label not in self._model.clips:
                raise KeyError(unknown("clip", label, self._model.clips))
            return self._model.clips[label]
        if not 0 <= label < len(self._others):
            raise KeyError(f"there is no saved clip {label}")
        return self._others[label]
