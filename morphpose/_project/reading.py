"""Opening a saved pose space."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import msgspec

from morphpose import _core
from morphpose._animation.blend import RotationMethod, check_rotation
from morphpose._animation.pose import CHANNELS, Pose, channels
from morphpose._animation.take import Take, rebuilt
from morphpose._base.arrays import finite
from morphpose._base.errors import FormatError, check_limit, located
from morphpose._base.files import PathLike, read_bytes
from morphpose._formats.common.json_text import parse_json
from morphpose._geometry.asset import FileStamp
from morphpose._geometry.morphing import Morphing, check_morphing
from morphpose._model.model import Model
from morphpose._project.decoding import decode, errors_at
from morphpose._project.key_clips import KeyClipReader
from morphpose._project.links import home_of
from morphpose._project.migration import PROJECT_STEPS, migrated
from morphpose._project.missing_methods import MissingMethod, with_every_method
from morphpose._project.models import model_of
from morphpose._project.records import FORMAT
from morphpose._project.records.project import (
    CustomRecord,
    KeyRecord,
    LinkedModelRecord,
    PassRecord,
    ProjectRecord,
    SchemeRecord,
    TakeRecord,
    TargetRecord,
)
from morphpose._spaces.space import PoseSpace
from morphpose._spaces.state import Display
from morphpose._spaces.store import SavedFile
from morphpose._spaces.takes import warn_of_unfit_takes
from morphpose.schemes._catalog import from_parameters
from morphpose.schemes._pad import Scheme


def load_project(
    path: PathLike,
    *,
    scheme: str | Scheme | None = None,
    rotation: RotationMethod | None = None,
    model: Model | PathLike | None = None,
    morphing: Morphing | None = None,
) -> PoseSpace:
    """Open a project that `save_project` wrote, and load the model that it refers to.

    No code is imported or unpickled.

    Parameters
    ----------
    path : str or path
        A project from this release or any earlier one.
    scheme, rotation : str or callable, optional
        These replace the saved ones. A custom one is saved only as a label, so it must be passed in again.
    model : Model, str or path, optional
        The new path of the model's file, if it has moved, or a `Model` to use instead. Any saved edits that
        the model lacks are applied to it, and keys are matched to it by node and morph names. Save the
        project again to keep the change.
    morphing : str or callable, optional
        Replaces the saved one, as `Model.replace` does. A custom one must be passed in again.

    Returns
    -------
    PoseSpace
        With its keys, takes and settings. The editor saves it to the same file.

    Raises
    ------
    FormatError
        If the file is not a valid project, or needs a custom method that wasn't passed in.

    Warns
    -----
    MorphposeWarning
        If the model has changed since the project was saved, or the file has a member that isn't known.

    Examples
    --------
    >>> import morphpose as mp
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = mp.save_project(mp.samples.dance(), f"{folder}/dance.json")
    ...     space = mp.load_project(path, scheme="nearest")
    >>> list(space.takes), space.scheme
    (['dance'], Nearest())
    """
    return with_every_method(read_project(path, scheme, rotation, model, morphing), path)


def read_project(
    path: PathLike,
    scheme: str | Scheme | None = None,
    rotation: RotationMethod | None = None,
    model: Model | PathLike | None = None,
    morphing: Morphing | None = None,
) -> PoseSpace:
    """As `load_project`, but a custom method that was not passed in fails only when it is used."""
    with located(path):
        stamp, project = FileStamp.of(Path(path)), _record(path)
        if isinstance(project.model, LinkedModelRecord):
            _check_names(project.model.targets, "model.targets")
        loaded = model_of(project.model, home_of(path), model)
        if morphing is None and not isinstance(model, Model):
            morphing = _method(project.morphing, "morphing", check_morphing)
        space = PoseSpace(loaded.replace(morphing=morphing))
        space.scheme = _scheme(project.scheme) if scheme is None else scheme
        space.rotation = (
            _method(project.rotation, "rotation", check_rotation) if rotation is None else rotation
        )
        with errors_at("camera"):
            space.camera = project.camera.restored() if project.camera else None
        with errors_at("pins"):
            space.pins = project.pins
        with errors_at("morph_range"):
            space.morph_range = project.morph_range
        clips = KeyClipReader(
            space.model, project.clips, home_of(path), is_linked=not isinstance(model, Model)
        )
        for number, key in enumerate(project.keys):
            _add_key(space, key, clips, f"keys[{number}]")
        _check_names(project.takes, "takes")
        # Projects from earlier releases can hold takes whose dimension isn't the keys'. Assigning to the
        # store skips the check that would refuse them, and they get a warning instead.
        takes = {take.name: _take(take, f"takes[{number}]") for number, take in enumerate(project.takes)}
        display = Display(*msgspec.structs.astuple(project.display)) if project.display else Display()
        space._store.assign(takes=takes, is_in_place=project.in_place, display=display)
        warn_of_unfit_takes(space._state)
    space._store.file = SavedFile(stamp, space._state)
    return space


def _record(path: PathLike) -> ProjectRecord:
    document = parse_json(read_bytes(path))
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise FormatError(f'not a morphpose project, which has "format": "{FORMAT}"')
    document = migrated(document, document.get("version"), PROJECT_STEPS)
    if isinstance(document.get("keys"), list):  # check the limit before decoding, which is slow
        check_limit(len(document["keys"]), _core.MAX_KEYS, "keys")
    return decode(document, ProjectRecord, Path(path).name)


def _check_names(records: Sequence[TakeRecord | TargetRecord], json_path: str) -> None:
    seen = set()
    for number, record in enumerate(records):
        if not record.name or record.name in seen:
            raise FormatError(f"{json_path}[{number}].name: {record.name!r} is empty or used twice")
        seen.add(record.name)


def _scheme(record: SchemeRecord) -> Scheme:
    if record.custom is not None:
        return MissingMethod("scheme", record.custom)
    if record.kind is None or record.parameters is None:
        raise FormatError('scheme: must have "kind" and "parameters", or else "custom"')
    with errors_at("scheme"):
        return from_parameters(record.kind, record.parameters)


def _method(record: str | CustomRecord, option: str, check: Callable[[str], None]) -> Any:
    if isinstance(record, CustomRecord):
        return MissingMethod(option, record.custom)
    with errors_at(option):
        check(record)
    return record


def _add_key(space: PoseSpace, key: KeyRecord, clips: KeyClipReader, json_path: str) -> None:
    with errors_at(f"{json_path}.point"):
        point = finite(key.point, "the value", "D")
    before = len(space)
    with errors_at(json_path):
        if key.clip is not msgspec.UNSET and (key.nodes or key.morphs):
            raise ValueError("has both a clip and a pose")
        pose_or_clip = (
            _pose(key, space.model.rest)
            if key.clip is msgspec.UNSET
            else clips.clip(key.clip, key.source or None)
        )
        space.add(point, pose_or_clip, key.name, phase=key.phase or 0)
    if len(space) <= before:
        raise FormatError(f"{json_path}: has the name or the point of an earlier key")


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


def _take(record: TakeRecord, json_path: str) -> Take:
    take = _path(record, record.loop, json_path)
    for number, layer in enumerate(record.passes or ()):
        path = _path(layer, record.loop, where := f"{json_path}.passes[{number}]")
        if path.points.shape[1] != take.points.shape[1] or (path.times[[0, -1]] != take.times[[0, -1]]).any():
            raise FormatError(f"{where}: must have the take's dimension, start and end")
        with errors_at(where):
            take = take.layer(path, layer.names)
    return rebuilt(take, travels=bool(record.travels))


def _path(record: TakeRecord | PassRecord, loop: float | None, json_path: str) -> Take:
    with errors_at(json_path):
        samples = finite(record.samples, "samples", "N", "1 + D")
        phases = None if record.phases is msgspec.UNSET else record.phases
        return Take(samples[:, 1:], samples[:, :1].ravel(), loop=loop, phases=phases)
