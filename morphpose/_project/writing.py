"""Saving a pose space."""

import hashlib
import json
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from morphpose._animation.pose import Pose
from morphpose._animation.take import Take
from morphpose._base.files import PathLike, is_same_file, replacing, write_bytes
from morphpose._geometry.model import Model, asset_of
from morphpose._project.archives import ArchiveWriter
from morphpose._project.common import home_of, sha256_of
from morphpose._project.edits import edit_records
from morphpose._project.links import link_to
from morphpose._project.packed_model import pack
from morphpose._project.records import (
    ArchiveRecord,
    CustomRotationRecord,
    KeyRecord,
    LinkedModelRecord,
    NodeRecord,
    PackedModelRecord,
    ProjectRecord,
    SchemeRecord,
    TakeRecord,
)
from morphpose._spaces.space import PoseSpace, state_of
from morphpose._spaces.state import State
from morphpose.schemes._catalog import label, to_parameters


def save_project(space: PoseSpace, path: PathLike) -> None:
    """Save keys, takes, scheme, rotation method and camera as JSON that refers to the model's files.

    A model that has no file of its own is saved beside the project, and so are the arrays of a model's edits.
    Numbers round-trip exactly, and a save
    that fails leaves the old file as it was.

    Examples
    --------
    >>> import morphpose, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     space = morphpose.samples.dance()
    ...     save_project(space, f"{folder}/dance.json")
    ...     morphpose.load_project(f"{folder}/dance.json").poses == space.poses
    True
    """
    if not isinstance(space, PoseSpace):
        raise TypeError(f"expected a PoseSpace, not {type(space).__name__}")
    state = state_of(space)
    home, origin = home_of(path), asset_of(state.model).origin
    if origin and any(is_same_file(path, stamp.path) for stamp in origin.stamps):
        raise ValueError(f"{path} is the model's own file; give the project another name")
    with replacing(path) as draft:
        record, beside = _model_record(state.model, home, Path(path).stem)
        draft.write_bytes(_text(state, record))
        for name, content in beside.items():
            if not (home / name).is_file() or sha256_of(home / name) != hashlib.sha256(content).hexdigest():
                write_bytes(home / name, content)


def _model_record(
    model: Model, home: Path, stem: str
) -> tuple[LinkedModelRecord | PackedModelRecord, dict[str, bytes]]:
    """The record, and the files to write beside the project."""
    beside: dict[str, bytes] = {}

    def added(kind: str, content: bytes) -> tuple[str, str]:
        digest = hashlib.sha256(content).hexdigest()
        # Named for its content, so that it can't replace a file that the old project still needs.
        name = f"{stem[:60]}.{digest[:12]}.{kind}.zip"
        beside[name] = content
        return name, digest

    origin, linked = asset_of(model).origin, link_to(model, home)
    if origin is None or linked is None:
        return PackedModelRecord(*added("model", pack(model))), beside
    archive = ArchiveWriter()
    linked.edits = edit_records(origin.edits, archive)
    if archive.members:
        linked.arrays = ArchiveRecord(*added("edits", archive.zipped({})))
    return linked, beside


def _text(state: State, model: LinkedModelRecord | PackedModelRecord) -> bytes:
    built_in, rotation = to_parameters(state.scheme), state.rotation
    keys = zip(state.keys.names, state.keys.points, state.keys.poses, strict=True)
    project = ProjectRecord(
        model=model,
        scheme=SchemeRecord(*built_in) if built_in else SchemeRecord(custom=label(state.scheme)),
        rotation=rotation if isinstance(rotation, str) else CustomRotationRecord(label(rotation)),
        camera=state.camera,
        keys=[_key(name, point, pose, state.model.rest) for name, point, pose in keys],
        takes=[_take(name, take) for name, take in state.takes.items()],
    )
    # The hook is for names that are of a subclass of str, such as NumPy's.
    document = msgspec.to_builtins(project, enc_hook=str)
    return f"{_layout(document)}\n".encode(errors="backslashreplace")


def _key(name: str, point: tuple[float, ...], pose: Pose, rest: Pose) -> KeyRecord:
    """The record holds each value that differs from rest, whole. A difference wouldn't round-trip exactly."""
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


def _take(name: str, take: Take) -> TakeRecord:
    return TakeRecord(name=name, loop=take.loop, samples=np.column_stack([take.times, take.points]).tolist())


def _layout(value: Any, indent: str = "") -> str:
    """JSON with a line for each member, but one for a whole list of numbers, so that diffs read well."""
    inner = indent + "  "
    if isinstance(value, dict) and value:
        lines = [f"{inner}{_layout(name)}: {_layout(member, inner)}" for name, member in value.items()]
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    if isinstance(value, list | tuple) and value and isinstance(value[0], dict | list):
        return "[\n" + ",\n".join(inner + _layout(member, inner) for member in value) + f"\n{indent}]"
    return json.dumps(value, ensure_ascii=False, allow_nan=False)
