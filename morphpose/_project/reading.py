"""Opening a saved pose space."""

import os
from collections.abc import Sequence
from pathlib import Path

import msgspec

from morphpose import _core
from morphpose._animation.blend import RotationMethod, check_rotation
from morphpose._animation.pose import CHANNELS, Pose, channels
from morphpose._animation.take import Take
from morphpose._base.arrays import finite
from morphpose._base.errors import FormatError, check_limit, located, warn
from morphpose._base.files import PathLike, read_bytes
from morphpose._formats.json_text import parse_json
from morphpose._formats.load import load
from morphpose._geometry.model import Model
from morphpose._project.common import Absent, home_of, sha256_of
from morphpose._project.decoding import blamed, decode
from morphpose._project.migration import PROJECT_STEPS, migrated
from morphpose._project.packed_model import unpack
from morphpose._project.records import (
    FORMAT,
    CustomRotationRecord,
    KeyRecord,
    LinkedModelRecord,
    PackedModelRecord,
    ProjectRecord,
    SchemeRecord,
    TakeRecord,
    TargetRecord,
)
from morphpose._spaces.space import PoseSpace
from morphpose.schemes._catalog import from_parameters
from morphpose.schemes._pad import Scheme


def load_project(
    path: PathLike, *, scheme: str | Scheme | None = None, rotation: RotationMethod | None = None
) -> PoseSpace:
    """Open what `save_project` wrote, and the model that it refers to. No code is imported or unpickled.

    Parameters
    ----------
    path
        A project from this release or any earlier one.
    scheme, rotation
        These replace the saved ones. One of your own is saved only as a label, so it must be passed in again.

    Warns
    -----
    MorphposeWarning
        If the model has changed since the project was saved, or the file has a member that isn't known.
    """
    space = read_project(path, scheme, rotation)
    for method in (space.scheme, space.rotation):
        if isinstance(method, Absent):
            raise FormatError(method.advice, path)
    return space


def read_project(
    path: PathLike, scheme: str | Scheme | None = None, rotation: RotationMethod | None = None
) -> PoseSpace:
    """As `load_project`, but a custom method that was not passed in fails only when it is used."""
    with located(path):
        project = _record(path)
        space = PoseSpace(_model(project.model, home_of(path)))
        space.scheme = _scheme(project.scheme) if scheme is None else scheme
        space.rotation = _rotation(project.rotation) if rotation is None else rotation
        space.camera = project.camera
        for number, key in enumerate(project.keys):
            _add_key(space, key, f"keys[{number}]")
        _check_names(project.takes, "takes")
        space.takes = {
            take.name: _take(take, f"takes[{number}]") for number, take in enumerate(project.takes)
        }
    return space


def _record(path: PathLike) -> ProjectRecord:
    document = parse_json(read_bytes(path))
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise FormatError(f'not a morphpose project, which has "format": "{FORMAT}"')
    document = migrated(document, document.get("version"), PROJECT_STEPS)
    if isinstance(document.get("keys"), list):  # before the work of decoding them
        check_limit(len(document["keys"]), _core.MAX_KEYS, "keys")
    return decode(document, ProjectRecord, Path(path).name)


def _check_names(records: Sequence[TakeRecord | TargetRecord], place: str) -> None:
    seen = set()
    for number, record in enumerate(records):
        if not record.name or record.name in seen:
            raise FormatError(f"{place}[{number}].name: {record.name!r} is empty or used twice")
        seen.add(record.name)


def _file(home: Path, written: str, sha256: str | None, place: str) -> Path:
    path = home / written
    if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises for a long name)
        raise FormatError(f"{place}: {written!r} was not found; it is looked for from the project's folder")
    if sha256_of(path) != sha256:
        warn(f"{written} has changed since the project was saved, so its keys may look different")
    return path


def _model(record: LinkedModelRecord | PackedModelRecord, home: Path) -> Model:
    if isinstance(record, PackedModelRecord):
        path = _file(home, record.packed, record.sha256, "model.packed")
        with located(path):
            return unpack(read_bytes(path), path.name)
    path = _file(home, record.path, record.sha256, "model.path")
    _check_names(record.targets, "model.targets")
    targets = {
        target.name: _file(home, target.path, target.sha256, f"model.targets[{number}].path")
        for number, target in enumerate(record.targets)
    }
    folders = [home / folder for folder in record.texture_dirs]
    with blamed("model"):
        return load(path, targets=targets, encoding=record.encoding, texture_dirs=folders)


def _scheme(record: SchemeRecord) -> Scheme:
    if record.custom is not None:
        return Absent("scheme", record.custom)
    if record.kind is None or record.parameters is None:
        raise FormatError('scheme: must have "kind" and "parameters", or else "custom"')
    with blamed("scheme"):
        return from_parameters(record.kind, record.parameters)


def _rotation(record: str | CustomRotationRecord) -> RotationMethod:
    if isinstance(record, CustomRotationRecord):
        return Absent("rotation", record.custom)
    with blamed("rotation"):
        check_rotation(record)
    return record


def _add_key(space: PoseSpace, key: KeyRecord, place: str) -> None:
    with blamed(f"{place}.point"):
        point = finite(key.point, "the value", "D")
    before = len(space)
    with blamed(place):
        space.add(point, _pose(key, space.model.rest), key.name)
    if len(space) <= before:
        raise FormatError(f"{place}: has the name or the point of an earlier key")


def _pose(key: KeyRecord, rest: Pose) -> Pose:
    arrays = {name: array.copy() for name, array in zip(CHANNELS, channels(rest), strict=True)}
    for name, changes in key.nodes.items():
        node = rest.rig.index(name)
        for channel, values in msgspec.structs.asdict(changes).items():
            if values is not None:
                arrays[channel][node] = values
    for morph, amount in key.morphs.items():
        arrays["morphs"][rest.rig.morph_index(morph)] = amount
    return rest.replace(**arrays)


def _take(record: TakeRecord, place: str) -> Take:
    with blamed(place):
        samples = finite(record.samples, "samples", "N", "1 + D")
        return Take(samples[:, 1:], samples[:, :1].ravel(), loop=record.loop)
