"""The project file itself."""

from __future__ import annotations

from typing import Any, Literal

from msgspec import UNSET, Struct, UnsetType

from morphpose._geometry.camera import Camera
from morphpose._geometry.materials import Shading
from morphpose._project.records import FORMAT, VERSION
from morphpose._project.records.edits import EditRecord


class TargetRecord(Struct):
    name: str
    path: str
    sha256: str | None = None


class ClipFileRecord(Struct):
    name: str | None
    path: str
    sha256: str | None = None


class ArchiveRecord(Struct):
    """A ZIP of arrays beside the project; see archives.py."""

    path: str
    sha256: str | None = None


class CompanionRecord(Struct):
    """A buffer, material library or image that the model or a target uses. Their files give its path."""

    name: str
    sha256: str | None = None


class LinkedModelRecord(Struct, tag_field="kind", tag="file"):
    """The arguments of `load`, and the edits that followed it. Paths are relative to the project's folder."""

    path: str
    sha256: str | None = None
    targets: tuple[TargetRecord, ...] = ()
    encoding: str | None = None
    texture_dirs: tuple[str, ...] = ()
    companions: tuple[CompanionRecord, ...] = ()
    clips: tuple[ClipFileRecord, ...] = ()
    edits: tuple[EditRecord, ...] = ()
    arrays: ArchiveRecord | None = None  # holds the edits' arrays


class PackedModelRecord(Struct, tag_field="kind", tag="packed"):
    """A ZIP beside the project; see packed_model.py."""

    packed: str
    sha256: str | None = None
    edits: tuple[EditRecord, ...] = ()  # already applied, and listed only to apply to a substitute


class SchemeRecord(Struct, omit_defaults=True):
    """A built-in scheme's class name and parameters, or else the label of a custom scheme."""

    kind: str | None = None
    parameters: dict[str, Any] | None = None
    custom: str | None = None


class CustomRecord(Struct):
    """A custom rotation method or morphing, of which only a label is stored."""

    custom: str  # its label


class CameraRecord(Struct):
    azimuth: float | None = None
    elevation: float | None = None
    distance: float | None = None
    target: tuple[float, float, float] | None = None
    fov: float = 30.0
    follow: str | int | None = None
    # Before version 3, an azimuth started from the usual front, whichever way the model faced.
    absolute: bool | UnsetType = UNSET

    @staticmethod
    def of(camera: Camera | None) -> CameraRecord | None:
        return (
            CameraRecord(
                camera.azimuth, camera.elevation, camera.distance, camera.target, camera.fov, camera.follow
            )
            if camera
            else None
        )

    def restored(self) -> Camera:
        return Camera(
            self.azimuth,
            self.elevation,
            self.distance,
            self.target,
            self.fov,
            self.follow,
            _is_absolute=bool(self.absolute),
        )


class DisplayRecord(Struct):
    shading: Shading = "smooth"
    ground: bool | None = None
    bones: bool = False


class ClipSourceRecord(Struct):
    """The file that one of the model's clips came from, to find the clip again if that file is renamed."""

    file: int | None  # an index into the model's `clips`, or None for the model's main file
    name: str | None  # the clip's name in that file, or None if it is the only clip and is named externally


class NodeRecord(Struct, omit_defaults=True):
    """A node's transform in a key. A channel that is None keeps its rest value."""

    translation: tuple[float, float, float] | None = None
    rotation: tuple[float, float, float, float] | None = None
    scale: tuple[float, float, float] | None = None


class KeyRecord(Struct):
    """`nodes` and `morphs` hold, by name, only the values that differ from rest."""

    name: str
    point: tuple[float, ...]
    nodes: dict[str, NodeRecord] = {}
    morphs: dict[str, float] = {}
    clip: str | int | UnsetType = UNSET  # replaces `nodes` and `morphs`; see key_clips.py
    phase: float | UnsetType = UNSET
    source: ClipSourceRecord | UnsetType = UNSET


class PassRecord(Struct):
    names: tuple[str, ...]  # the nodes and morphs that the pass drives
    samples: list[list[float]]
    phases: list[float] | UnsetType = UNSET


class TakeRecord(Struct, kw_only=True):
    name: str
    loop: float | None = None
    samples: list[list[float]]  # each row is a time followed by a point
    phases: list[float] | UnsetType = UNSET  # one for each sample
    passes: list[PassRecord] | UnsetType = UNSET
    travels: bool | UnsetType = UNSET


class ProjectRecord(Struct, kw_only=True):
    format: str = FORMAT
    version: int = VERSION
    model: LinkedModelRecord | PackedModelRecord
    scheme: SchemeRecord
    rotation: str | CustomRecord
    camera: CameraRecord | None = None
    display: DisplayRecord | UnsetType = UNSET
    pins: tuple[str, ...] = ()
    in_place: bool = False
    morphing: str | CustomRecord = "linear"
    morph_range: Literal["auto"] | tuple[float | None, float | None] | None = "auto"
    keys: list[KeyRecord]
    clips: ArchiveRecord | None = None  # holds the keys' clips
    takes: list[TakeRecord]
