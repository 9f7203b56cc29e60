"""The records of a project file, each declared once for both reading and writing.

docs/project-file.md describes them. A new member needs a default that gives the old behaviour, so that files
without it still open. Any other change after a release needs a new `VERSION`, and a step in migration.py.
"""

from typing import Any

from msgspec import UNSET, Struct, UnsetType

from morphpose._geometry.camera import Camera

FORMAT = "morphpose-project"
VERSION = 2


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
    """A buffer, material library or image that the model or a target uses. They know where it is."""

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
    edits: tuple[dict[str, Any], ...] = ()  # see edits.py
    arrays: ArchiveRecord | None = None  # of the edits


class PackedModelRecord(Struct, tag_field="kind", tag="packed"):
    """A ZIP beside the project; see packed_model.py."""

    packed: str
    sha256: str | None = None


class SchemeRecord(Struct, omit_defaults=True):
    """A built-in class with its parameters, or else the label of a user's own scheme."""

    kind: str | None = None
    parameters: dict[str, Any] | None = None
    custom: str | None = None


class CustomRecord(Struct):
    """A user's own rotation method or morphing."""

    custom: str  # its label


class NodeRecord(Struct, omit_defaults=True):
    """Whatever is None is as at rest."""

    translation: tuple[float, float, float] | None = None
    rotation: tuple[float, float, float, float] | None = None
    scale: tuple[float, float, float] | None = None


class KeyRecord(Struct):
    """`nodes` and `morphs` hold, by name, only the values that differ from rest."""

    name: str
    point: tuple[float, ...]
    nodes: dict[str, NodeRecord] = {}
    morphs: dict[str, float] = {}
    clip: str | int | UnsetType = UNSET  # in place of those; see key_clips.py
    phase: float | UnsetType = UNSET


class PassRecord(Struct):
    names: tuple[str, ...]  # of nodes and morphs
    samples: list[list[float]]


class TakeRecord(Struct, kw_only=True):
    name: str
    loop: float | None = None
    samples: list[list[float]]  # each a time, and then a point
    passes: list[PassRecord] | UnsetType = UNSET
    travels: bool | UnsetType = UNSET


class ProjectRecord(Struct, kw_only=True):
    format: str = FORMAT
    version: int = VERSION
    model: LinkedModelRecord | PackedModelRecord
    scheme: SchemeRecord
    rotation: str | CustomRecord
    camera: Camera | None = None
    pins: tuple[str, ...] = ()
    in_place: bool = False
    morphing: str | CustomRecord = "linear"
    morph_range: tuple[float | None, float | None] | None = None
    keys: list[KeyRecord]
    clips: ArchiveRecord | None = None  # of the keys
    takes: list[TakeRecord]
