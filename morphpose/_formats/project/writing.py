"""Saving a pose space."""

import hashlib
import json
import os
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

import morphpose
from morphpose._errors import warn
from morphpose._files import PathLike, replacing, write_bytes
from morphpose._formats.project.common import FORMAT, NODE_CHANNELS, VERSION, home_of, sha256_of
from morphpose._formats.project.packing import pack
from morphpose._pose import Pose
from morphpose._scene import FileStamp, Origin
from morphpose._space import PoseSpace
from morphpose._take import Take
from morphpose.schemes._catalog import label, to_parameters


def save_project(space: PoseSpace, path: PathLike) -> None:
    """Save keys, takes, scheme, rotation method and camera as JSON that refers to the model's files.

    A model that has no file of its own is saved beside the project. Numbers round-trip exactly, and a save
    that fails leaves the old file as it was.

    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     space = morphpose.samples.dance()
    ...     save_project(space, f"{folder}/dance.json")
    ...     morphpose.load_project(f"{folder}/dance.json").poses == space.poses
    True
    """
    if not isinstance(space, PoseSpace):
        raise TypeError(f"expected a PoseSpace, not {type(space).__name__}")
    home, origin = home_of(path), space.model._scene.origin
    if origin and any(Path(path).resolve() == stamp.path.resolve() for stamp in _stamps(origin)):
        raise ValueError(f"{path} is the model's own file; give the project another name")
    with replacing(path) as draft:
        content = _content(space)
        if origin and _lasts(origin):
            model, packed = _reference(origin, home), b""
        else:
            packed = pack(space.model._scene)
            digest = hashlib.sha256(packed).hexdigest()
            # Named for its content, so that it can't replace a model that the old project still needs.
            model = {"packed": f"{Path(path).stem[:60]}.{digest[:12]}.model.zip", "sha256": digest}
        text = _layout({"format": FORMAT, "version": VERSION, "model": model, **content})
        draft.write_bytes(f"{text}\n".encode(errors="backslashreplace"))
        if packed:
            write_bytes(home / model["packed"], packed)


def _stamps(origin: Origin) -> list[FileStamp]:
    return [origin.file, *origin.targets.values()]


def _lasts(origin: Origin) -> bool:
    """The samples' files don't count: they move with each installation, and may change with each release."""
    package = Path(morphpose.__file__).resolve().parent
    paths = [stamp.path.resolve() for stamp in _stamps(origin)]
    return all(path.is_file() and not path.is_relative_to(package) for path in paths)


def _relative(path: Path, home: Path) -> str:
    # A link keeps its own name and folder, which is where the model's textures are looked for.
    return Path(os.path.relpath(path.parent.resolve() / path.name, home)).as_posix()


def _file(stamp: FileStamp, home: Path) -> dict[str, Any]:
    unchanged = FileStamp.of(stamp.path) == stamp
    if not unchanged:
        warn(
            f"{stamp.path.name} has changed since it was loaded, and the project will open with the new file"
        )
    return {"path": _relative(stamp.path, home), "sha256": sha256_of(stamp.path) if unchanged else None}


def _reference(origin: Origin, home: Path) -> dict[str, Any]:
    return {
        **_file(origin.file, home),
        "targets": [{"name": name, **_file(stamp, home)} for name, stamp in origin.targets.items()],
        "encoding": origin.encoding,
        "texture_dirs": [_relative(folder, home) for folder in origin.texture_dirs],
    }


def _content(space: PoseSpace) -> dict[str, Any]:
    built_in = to_parameters(space.scheme)
    keys = zip(space.names, space.sites.tolist(), space.poses, strict=True)
    return {
        "scheme": {"kind": built_in[0], "parameters": built_in[1]}
        if built_in
        else {"custom": label(space.scheme)},
        "rotation": space.rotation if isinstance(space.rotation, str) else {"custom": label(space.rotation)},
        "camera": space.camera and asdict(space.camera),
        "keys": [
            {"name": name, "point": point, **_changes(pose, space.model.rest)} for name, point, pose in keys
        ],
        "takes": [_take(name, take) for name, take in space.takes.items()],
    }


def _changes(pose: Pose, rest: Pose) -> dict[str, Any]:
    """The values that differ from rest. Differences themselves wouldn't round-trip exactly."""
    changed = {name: (getattr(pose, name) != getattr(rest, name)).any(axis=1) for name in NODE_CHANNELS}
    return {
        "nodes": {
            pose.rig.names[node]: {
                name: getattr(pose, name)[node].tolist() for name in NODE_CHANNELS if changed[name][node]
            }
            for node in np.flatnonzero(np.any(list(changed.values()), axis=0))
        },
        "morphs": {
            pose.rig.morph_names[morph]: pose.morphs[morph]
            for morph in np.flatnonzero(pose.morphs != rest.morphs)
        },
    }


def _take(name: str, take: Take) -> dict[str, Any]:
    return {"name": name, "loop": take.loop, "samples": np.column_stack([take.times, take.points]).tolist()}


def _layout(value: Any, indent: str = "") -> str:
    """JSON with a line for each member, but one for a whole list of numbers, so that diffs read well."""
    inner = indent + "  "
    if isinstance(value, dict) and value:
        lines = [f"{inner}{_layout(name)}: {_layout(member, inner)}" for name, member in value.items()]
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    if isinstance(value, list) and value and isinstance(value[0], dict | list):
        return "[\n" + ",\n".join(inner + _layout(member, inner) for member in value) + f"\n{indent}]"
    return json.dumps(value, ensure_ascii=False, allow_nan=False)
