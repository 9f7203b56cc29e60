"""Saving a pose space."""

import hashlib
import json
import os
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

import morphpose
from morphpose._animation.pose import Pose
from morphpose._animation.take import Take
from morphpose._base.errors import warn
from morphpose._base.files import PathLike, replacing, write_bytes
from morphpose._geometry.asset import FileStamp, Origin
from morphpose._geometry.model import asset_of
from morphpose._project.common import home_of, sha256_of
from morphpose._project.packed_model import pack
from morphpose._project.records import (
    CustomRotationRecord,
    KeyRecord,
    LinkedModelRecord,
    NodeRecord,
    PackedModelRecord,
    ProjectRecord,
    SchemeRecord,
    TakeRecord,
    TargetRecord,
)
from morphpose._spaces.space import PoseSpace, state_of
from morphpose._spaces.state import State
from morphpose.schemes._catalog import label, to_parameters


def save_project(space: PoseSpace, path: PathLike) -> None:
    """Save keys, takes, scheme, rotation method and camera as JSON that refers to the model's files.

    A model that has no file of its own is saved beside the project. Numbers round-trip exactly, and a save
    that fails leaves the old file as it was.

    Examples
    --------
    >>> import tempfile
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
    if origin and any(Path(path).resolve() == stamp.path.resolve() for stamp in _stamps(origin)):
        raise ValueError(f"{path} is the model's own file; give the project another name")
    with replacing(path) as draft:
        if origin and _lasts(origin):
            draft.write_bytes(_text(state, _linked(origin, home)))
        else:
            packed = pack(state.model)
            digest = hashlib.sha256(packed).hexdigest()
            # Named for its content, so that it can't replace a model that the old project still needs.
            name = f"{Path(path).stem[:60]}.{digest[:12]}.model.zip"
            draft.write_bytes(_text(state, PackedModelRecord(name, digest)))
            write_bytes(home / name, packed)


def _stamps(origin: Origin) -> list[FileStamp]:
    return [origin.file, *origin.targets.values()]


def _lasts(origin: Origin) -> bool:
    """Whether a project can refer to these files. The samples' own files move with each installation."""
    package = Path(morphpose.__file__).resolve().parent
    paths = [stamp.path.resolve() for stamp in _stamps(origin)]
    return all(path.is_file() and not path.is_relative_to(package) for path in paths)


def _relative(path: Path, home: Path) -> str:
    # A link keeps its own name and folder, which is where the model's textures are looked for.
    return Path(os.path.relpath(path.parent.resolve() / path.name, home)).as_posix()


def _hash(stamp: FileStamp) -> str | None:
    if FileStamp.of(stamp.path) == stamp:
        return sha256_of(stamp.path)
    warn(f"{stamp.path.name} has changed since it was loaded, and the project will open with the new file")
    return None


def _linked(origin: Origin, home: Path) -> LinkedModelRecord:
    return LinkedModelRecord(
        _relative(origin.file.path, home),
        _hash(origin.file),
        tuple(
            TargetRecord(name, _relative(stamp.path, home), _hash(stamp))
            for name, stamp in origin.targets.items()
        ),
        origin.encoding,
        tuple(_relative(folder, home) for folder in origin.texture_dirs),
    )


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
