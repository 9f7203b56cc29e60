"""Saving a pose space."""

import hashlib
import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from morphpose._animation.pose import Pose
from morphpose._animation.take import Take
from morphpose._base.errors import InputError
from morphpose._base.files import PathLike, replacing, write_bytes
from morphpose._geometry.asset import FileStamp
from morphpose._model.model import Model
from morphpose._project.archives import ArchiveReader, ArchiveWriter
from morphpose._project.key_clips import KeyClipWriter, unpack_clips
from morphpose._project.links import ModelLink, home_of, link_to, sha256_of
from morphpose._project.packed_model import pack, unpack
from morphpose._project.records.edits import edit_record
from morphpose._project.records.project import (
    ArchiveRecord,
    CameraRecord,
    CustomRecord,
    DisplayRecord,
    KeyRecord,
    LinkedModelRecord,
    NodeRecord,
    PackedModelRecord,
    PassRecord,
    ProjectRecord,
    SchemeRecord,
    TakeRecord,
)
from morphpose._spaces.morph_range import as_json
from morphpose._spaces.space import PoseSpace
from morphpose._spaces.state import Display, State
from morphpose._spaces.store import SavedFile
from morphpose.schemes._catalog import label, to_parameters
from morphpose.schemes._pad import Scheme


def save_project(space: PoseSpace, path: PathLike) -> Path:
    """Save a space, with its keys, takes and settings, as JSON that refers to the model's files.

    A model that has no file is saved in a ZIP beside the project. So are the arrays of a model's edits, and
    any key that is a clip from outside `model.clips`. Numbers round-trip exactly, and a save that fails
    leaves the old file as it was.

    Parameters
    ----------
    space : PoseSpace
        What to save. A scheme, rotation method or morphing that you wrote is saved only as a label.
    path : str or path
        The file to write, for `load_project` to open. The editor then saves the space there too.

    Returns
    -------
    pathlib.Path
        The path that was given.

    Raises
    ------
    ValueError
        If `path` is one of the model's own files.

    Examples
    --------
    >>> import morphpose as mp
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     space = mp.samples.dance()
    ...     path = mp.save_project(space, f"{folder}/dance.json")
    ...     mp.load_project(path).poses == space.poses
    True
    """
    if not isinstance(space, PoseSpace):
        raise TypeError(f"expected a PoseSpace, not {type(space).__name__}")
    state = space._state
    write_project(state, path)
    space._store.file = SavedFile(FileStamp.of(Path(path)), state)
    return Path(path)


def write_project(state: State, path: PathLike) -> None:
    """As `save_project`, but the space doesn't remember `path` as its file. It is used for copies."""
    home, origin = home_of(path), state.model._asset.origin
    if origin and origin.includes(path):
        raise ValueError(f"{path} is the model's own file; give the project another name")
    with replacing(path) as draft:
        sidecars, link = _Sidecars(home, Path(path).stem), link_to(state.model, home)
        clips = KeyClipWriter(state.model, link.model if link else state.model)
        model, keys, archive = _model_record(state.model, link, sidecars), _key_records(state, clips), None
        if content := clips.zipped():
            archive = ArchiveRecord(*sidecars.add("clips", content, partial(unpack_clips, model=state.model)))
        draft.write_bytes(_text(state, model, keys, archive))
        for name, content in sidecars.files.items():
            write_bytes(home / name, content)


class _Sidecars:
    """The ZIP archives that are written beside a project."""

    def __init__(self, home: Path, stem: str) -> None:
        self._home, self._stem = home, stem
        self.files: dict[str, bytes] = {}  # the content, by name, of each that must still be written

    def add(self, kind: str, content: bytes, read: Callable[[ArchiveReader, str], object]) -> tuple[str, str]:
        """Add an archive, and return its file name and hash.

        A new archive is first passed to `read`, so that a project that wouldn't open is never saved.
        """
        digest = hashlib.sha256(content).hexdigest()
        # The name includes the hash, so it can't overwrite an archive that the old project still needs.
        name = f"{self._stem[:60]}.{digest[:12]}.{kind}.zip"
        if not (self._home / name).is_file() or sha256_of(self._home / name) != digest:
            try:
                read(ArchiveReader(content, name), name)
            except InputError as error:
                raise ValueError(
                    f"the project was not saved, since its {kind} would not open: {error}"
                ) from error
            self.files[name] = content
        return name, digest


def _model_record(
    model: Model, link: ModelLink | None, sidecars: _Sidecars
) -> LinkedModelRecord | PackedModelRecord:
    archive = ArchiveWriter()
    edits = tuple(edit_record(edit, archive) for edit in model._asset.edits)
    if link is None:
        return PackedModelRecord(*sidecars.add("model", pack(model, archive), unpack), edits)
    link.record.edits = edits
    if archive.members:
        link.record.arrays = ArchiveRecord(*sidecars.add("edits", archive.zipped({}), lambda *_: None))
    return link.record


def _text(
    state: State,
    model: LinkedModelRecord | PackedModelRecord,
    keys: list[KeyRecord],
    clips: ArchiveRecord | None,
) -> bytes:
    project = ProjectRecord(
        model=model,
        scheme=scheme_record(state.scheme),
        rotation=_method_record(state.rotation),
        camera=CameraRecord.of(state.camera),
        display=msgspec.UNSET if state.display == Display() else DisplayRecord(*state.display),
        pins=state.pins,
        in_place=state.is_in_place,
        morphing=_method_record(state.model.morphing),
        morph_range=as_json(state.morph_range),
        keys=keys,
        clips=clips,
        takes=[_take_record(name, take) for name, take in state.takes.items()],
    )
    # The hook converts names and numbers that are NumPy scalars.
    document = msgspec.to_builtins(
        project, enc_hook=lambda value: value.item() if isinstance(value, np.generic) else str(value)
    )
    return f"{_formatted_json(document)}\n".encode(errors="backslashreplace")


def _method_record(method: object) -> str | CustomRecord:
    return method if isinstance(method, str) else CustomRecord(label(method))


def scheme_record(scheme: Scheme) -> SchemeRecord:
    built_in = to_parameters(scheme)
    return SchemeRecord(*built_in) if built_in else SchemeRecord(custom=label(scheme))


def _key_records(state: State, clips: KeyClipWriter) -> list[KeyRecord]:
    keys = state.keys
    return [
        clips.record(name, point, cycle) if cycle else pose_record(name, point, pose, state.model.rest)
        for name, point, pose, cycle in zip(keys.names, keys.points, keys.poses, keys.cycles, strict=True)
    ]


def pose_record(name: str, point: tuple[float, ...], pose: Pose, rest: Pose) -> KeyRecord:
    """A key's record, with only the values that differ from rest.

    They are stored as they are, since an offset from rest wouldn't round-trip exactly.
    """
    nodes: dict[int, dict[str, Any]] = {}
    for channel in NodeRecord.__struct_fields__:
        values = getattr(pose, channel)
        for node in np.flatnonzero((values != getattr(rest, channel)).any(axis=1)).tolist():
            nodes.setdefault(node, {})[channel] = values[node].tolist()
    morphs = np.flatnonzero(pose.morphs != rest.morphs).tolist()
    return KeyRecord(
        name,
        point,
        {pose.rig.names[node]: NodeRecord(**nodes[node]) for node in sorted(nodes)},
        {pose.rig.morph_names[morph]: float(pose.morphs[morph]) for morph in morphs},
    )


def _take_record(name: str, take: Take) -> TakeRecord:
    def samples(path: Take) -> list[list[float]]:
        rows: list[list[float]] = np.column_stack([path.times, path.points]).tolist()
        return rows

    def phases(path: Take) -> list[float] | msgspec.UnsetType:
        return msgspec.UNSET if path.phases is None else path.phases.tolist()

    return TakeRecord(
        name=name,
        loop=take.loop,
        samples=samples(take),
        phases=phases(take),
        passes=[PassRecord(names, samples(path), phases(path)) for path, names in take.layers]
        or msgspec.UNSET,
        travels=take.travels or msgspec.UNSET,
    )


def _formatted_json(value: Any, indent: str = "") -> str:
    """JSON with a line for each member, and each list of numbers on one line, so that diffs read well."""
    inner = indent + "  "
    if isinstance(value, dict) and value:
        lines = [
            f"{inner}{_formatted_json(name)}: {_formatted_json(member, inner)}"
            for name, member in value.items()
        ]
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    if isinstance(value, list | tuple) and value and isinstance(value[0], dict | list):
        return "[\n" + ",\n".join(inner + _formatted_json(member, inner) for member in value) + f"\n{indent}]"
    return json.dumps(value, ensure_ascii=False, allow_nan=False)
