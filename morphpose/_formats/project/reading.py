"""Opening a saved pose space."""

import os
from pathlib import Path

from morphpose import _core
from morphpose._blend import RotationMethod
from morphpose._camera import Camera
from morphpose._errors import FormatError, check_limit, located, warn
from morphpose._files import PathLike, read_bytes
from morphpose._formats.fields import Field, parse_json
from morphpose._formats.load import load
from morphpose._formats.project.common import FORMAT, NODE_CHANNELS, VERSION, Absent, home_of, sha256_of
from morphpose._formats.project.unpacking import unpack
from morphpose._model import Model
from morphpose._names import check_choice
from morphpose._pose import Pose
from morphpose._space import PoseSpace
from morphpose._take import Take
from morphpose.schemes._catalog import from_parameters
from morphpose.schemes._pad import Scheme


def load_project(
    path: PathLike, *, scheme: str | Scheme | None = None, rotation: RotationMethod | None = None
) -> PoseSpace:
    """Open what `save_project` wrote, and the model that it refers to. No code is imported or unpickled.

    `scheme` and `rotation` replace the saved ones. A custom one is saved only as a label, so it must be
    passed in again. A model that has changed since gives a warning.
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
        project = Field(parse_json(read_bytes(path)))
        _check_version(project)
        check_limit(len(project["keys"].of(list)), _core.MAX_KEYS, "keys")
        space = PoseSpace(_model(project["model"], home_of(path)))
        space.scheme = _scheme(project["scheme"]) if scheme is None else scheme
        if rotation is None:
            _set_rotation(space, project["rotation"])
        else:
            space.rotation = rotation
        for key in project["keys"]:
            _add_key(space, key)
        space.takes = {name: _take(take) for name, take in _by_name(project["takes"]).items()}
        if camera := project["camera"]:
            with camera.blamed():
                space.camera = Camera(**camera.of(dict))
    return space


def _check_version(project: Field) -> None:
    if not isinstance(project.value, dict) or project["format"].value != FORMAT:
        raise FormatError(f'not a morphpose project, which has "format": "{FORMAT}"')
    version = project["version"].of(int)
    if version > VERSION:
        raise FormatError(
            f"the project has format version {version}, newer than {VERSION}: upgrade morphpose"
        )
    if version < 1:
        project["version"].fail(f"there is no version {version}")


def _by_name(entries: Field) -> dict[str, Field]:
    named: dict[str, Field] = {}
    for entry in entries:
        name = entry["name"].of(str)
        if not name or name in named:
            entry["name"].fail(f"{name!r} is empty or used twice")
        named[name] = entry
    return named


def _file(entry: Field, member: str, home: Path) -> Path:
    written = entry[member].of(str)
    path = home / written
    if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises for a long name)
        entry[member].fail(f"{written!r} was not found; it is looked for from the project's folder")
    if sha256_of(path) != entry["sha256"].value:
        warn(f"{written} has changed since the project was saved, so its keys may look different")
    return path


def _model(entry: Field, home: Path) -> Model:
    if entry["packed"]:
        path = _file(entry, "packed", home)
        with located(path):
            return Model(unpack(read_bytes(path)))
    path = _file(entry, "path", home)
    targets = {name: _file(target, "path", home) for name, target in _by_name(entry["targets"]).items()}
    encoding = entry["encoding"].of(str) if entry["encoding"] else None
    folders = [home / folder.of(str) for folder in entry["texture_dirs"]]
    with entry.blamed():
        return load(path, targets=targets, encoding=encoding, texture_dirs=folders)


def _scheme(entry: Field) -> Scheme:
    if entry["custom"]:
        return Absent("scheme", entry["custom"].of(str))
    with entry.blamed():
        return from_parameters(entry["kind"].of(str), entry["parameters"].of(dict))


def _set_rotation(space: PoseSpace, entry: Field) -> None:
    with entry.blamed():
        custom = isinstance(entry.value, dict)
        space.rotation = Absent("rotation", entry["custom"].of(str)) if custom else entry.of(str)


def _add_key(space: PoseSpace, key: Field) -> None:
    before = len(space)
    with key.blamed():
        space.add(key["point"].numbers("D"), _pose(key, space.model.rest), key["name"].of(str))
    if len(space) <= before:
        key.fail("has the name or the point of an earlier key")


def _pose(key: Field, rest: Pose) -> Pose:
    arrays = {name: getattr(rest, name).copy() for name in (*NODE_CHANNELS, "morphs")}
    for node, changes in key["nodes"].members():
        for channel, values in changes.members():
            check_choice(channel, f"each member of {changes.path}", NODE_CHANNELS)
            arrays[channel][rest.rig.index(node)] = values.numbers(arrays[channel].shape[1])
    for morph, amount in key["morphs"].members():
        arrays["morphs"][rest.rig.morph_index(morph)] = amount.number()
    return rest.replace(**arrays)


def _take(entry: Field) -> Take:
    samples = entry["samples"].numbers("N", "1 + D")
    with entry.blamed():
        loop = entry["loop"].number() if entry["loop"] else None
        return Take(samples[:, 1:], samples[:, :1].ravel(), loop=loop)
