"""Links from a project to its model's files: creating them on saving, and following them on loading.

A link is a path and a hash. Paths are relative to `home`, the folder that holds the project file.
"""

import hashlib
import os
from collections.abc import Collection, Iterable
from functools import reduce
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import morphpose
from morphpose._base.errors import FormatError, located, warn
from morphpose._base.files import PathLike, read_bytes, readable_size
from morphpose._formats.common.file_finder import FileFinder, normalized_name
from morphpose._formats.load import read_model, with_warnings_issued
from morphpose._geometry.asset import Edit, FileStamp, Origin
from morphpose._model.model import Model
from morphpose._project.archives import ArchiveReader
from morphpose._project.decoding import errors_at
from morphpose._project.packed_model import pack
from morphpose._project.records.project import (
    ArchiveRecord,
    ClipFileRecord,
    CompanionRecord,
    LinkedModelRecord,
    TargetRecord,
)


class ModelLink(NamedTuple):
    record: LinkedModelRecord  # the writer adds the edits later
    model: Model  # what loading the link will give, once the edits are applied


def home_of(project: PathLike) -> Path:
    """The folder that a project's paths are relative to."""
    return Path(project).resolve().parent


def sha256_of(path: Path) -> str:
    readable_size(path)
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def link_to(model: Model, home: Path) -> ModelLink | None:
    """A link to the model's files, or None if they can't reproduce it and it must be packed."""
    origin = model._asset.origin
    if origin is None or not _is_linkable(origin):
        return None
    touched = [stamp for stamp in origin.stamps if not stamp.is_current]
    if not touched:
        return ModelLink(_record(origin, home, ()), model)
    # A file's size or time has changed, but perhaps not its content. No hash was taken at loading, which
    # would slow every load, so load the files again and compare the two models.
    current = _reloaded(origin, model._asset.edits)
    if current and pack(current) == pack(model):
        return ModelLink(_record(origin, home, ()), model)
    changes = f"{', '.join(stamp.path.name for stamp in touched[:6])} has changed since it was loaded"
    if current and current.rig == model.rig:
        warn(f"{changes}, and the project will open with the new file")
        return ModelLink(_record(origin, home, touched), current)
    warn(f"{changes}, and no longer fits the keys, so the model as it was is saved beside the project")
    return None


def follow_link(record: LinkedModelRecord, home: Path, moved: Path | None) -> tuple[Model, bool]:
    """Load the model, without its edits, from the saved path or else from `moved`.

    Also returns whether the model's main file has changed since the project was saved.
    """
    path = moved or required_file(home, record.path, "model.path")
    is_changed = warn_if_changed(path, record.path, record.sha256)

    def after_move(written: str) -> str:
        """The path of a file that moved together with the model, or `written` if it isn't there."""
        if moved is None or Path(written).drive != Path(record.path).drive:
            return written
        beside = moved.absolute().parent / os.path.relpath(written, Path(record.path).parent)
        return str(beside) if beside.exists() else written

    targets = []
    for number, target in enumerate(record.targets):
        file = required_file(home, after_move(target.path), f"model.targets[{number}].path")
        warn_if_changed(file, target.path, target.sha256)
        targets.append((target.name, file))
    clips = [(file.name, _resolved(home, after_move(file.path))) for file in record.clips]
    folders = [_resolved(home, after_move(folder)) for folder in record.texture_dirs]
    with errors_at("model"):
        model = read_model(path, targets, clips, record.encoding, folders, needs_clips=False)
    if origin := model._asset.origin:
        _warn_of_changed_clips(origin, record)
        _warn_of_changed_companions(origin, record)
    return with_warnings_issued(model, path), is_changed


def saved_archive(record: ArchiveRecord, home: Path, json_path: str) -> tuple[Path, ArchiveReader]:
    path = required_file(home, record.path, json_path)
    warn_if_changed(path, record.path, record.sha256)
    with located(path):
        return path, ArchiveReader(read_bytes(path), record.path)


def optional_file(home: Path, written: str) -> Path | None:
    """The file at the path `written` in the project, or None if there is none."""
    path = _resolved(home, written)
    return path if os.path.isfile(path) else None  # noqa: PTH113 (Path.is_file raises for a long name)


def required_file(home: Path, written: str, json_path: str) -> Path:
    """As `optional_file`, but a missing file raises a `FormatError` that starts with `json_path`."""
    if path := optional_file(home, written):
        return path
    raise FormatError(
        f"{json_path}: {written!r} was not found from the project's folder; "
        "if the model has moved, say where with model= or --model"
    )


def warn_if_changed(path: Path, written: str, sha256: str | None) -> bool:
    """Warn if the file's hash is not the saved one, and return whether it differs."""
    if is_changed := sha256_of(path) != sha256:
        _warn_of_change(written)
    return is_changed


def _warn_of_change(name: str) -> None:
    warn(f"{name} has changed since the project was saved, so its keys may look different")


def _warn_of_changed_clips(origin: Origin, record: LinkedModelRecord) -> None:
    for file, saved in zip(origin.clips, record.clips, strict=True):
        if file.stamp:
            warn_if_changed(file.path, saved.path, saved.sha256)


def _warn_of_changed_companions(origin: Origin, record: LinkedModelRecord) -> None:
    hashes: dict[str, set[str | None]] = {}
    for companion in record.companions:
        hashes.setdefault(normalized_name(companion.name), set()).add(companion.sha256)
    for stamp in origin.companions:
        saved = hashes.get(normalized_name(stamp.path.name))
        if saved and sha256_of(stamp.path) not in saved:
            _warn_of_change(stamp.path.name)


def _resolved(home: Path, written: str) -> Path:
    """`home / written`, allowing for the changes of case or Unicode form that copying can make to names."""
    if os.path.exists(home / written):  # noqa: PTH110 (Path.exists raises for a long name)
        return home / written
    return FileFinder(home).follow(home, PurePosixPath(written).parts) or home / written


def _is_linkable(origin: Origin) -> bool:
    """Whether every file still exists, and none is a sample, whose path depends on the installation."""
    package = Path(morphpose.__file__).resolve().parent
    paths = [stamp.path.resolve() for stamp in origin.named_files]
    return all(path.is_file() and not path.is_relative_to(package) for path in paths) and all(
        stamp.path.is_file() for stamp in origin.companions
    )


def _reloaded(origin: Origin, edits: Iterable[Edit]) -> Model | None:
    targets = [(name, stamp.path) for name, stamp in origin.targets.items()]
    clips = [(file.name, file.path) for file in origin.clips]
    try:
        model = read_model(
            origin.file.path, targets, clips, origin.encoding, origin.texture_dirs, needs_clips=False
        )
        return reduce(Model._edited, edits, model)
    except (ValueError, KeyError, OSError):
        return None


def _record(origin: Origin, home: Path, changed: Collection[FileStamp]) -> LinkedModelRecord:
    """The link's record. Files in `changed` get no hash, so that opening the project warns about them."""

    def hash_of(stamp: FileStamp | None) -> str | None:
        return None if stamp is None or stamp in changed else sha256_of(stamp.path)

    targets = origin.targets.items()
    return LinkedModelRecord(
        _relative(origin.file.path, home),
        hash_of(origin.file),
        tuple(TargetRecord(name, _relative(stamp.path, home), hash_of(stamp)) for name, stamp in targets),
        origin.encoding,
        tuple(_relative(folder, home) for folder in origin.texture_dirs),
        tuple(CompanionRecord(stamp.path.name, hash_of(stamp)) for stamp in origin.companions),
        tuple(
            ClipFileRecord(file.name, _relative(file.path, home), hash_of(file.stamp))
            for file in origin.clips
        ),
    )


def _relative(path: Path, home: Path) -> str:
    """The path from `home` to `path` with the fewest `..` steps, so that the project's folder can be moved.

    Symbolic links to folders are resolved only if that saves steps, so a linked `assets` folder in `home` is
    kept. The file itself is never resolved, because its textures are looked for beside the link. A path on
    another Windows drive stays absolute.
    """
    candidates = [
        Path(os.path.relpath(folder.resolve(), home), path.relative_to(folder))
        for folder in path.parents
        if folder.resolve().drive.casefold() == home.drive.casefold()
    ]
    return min(candidates, key=lambda candidate: candidate.parts.count(".."), default=path).as_posix()
