"""Restoring a project's model, linked or packed, with its edits; or adapting a substitute from the user."""

from dataclasses import replace
from pathlib import Path

from morphpose._base.errors import InputError, located
from morphpose._base.files import PathLike, read_bytes
from morphpose._formats.load import load
from morphpose._geometry.asset import Edit
from morphpose._model.model import Model
from morphpose._project.archives import ArchiveReader
from morphpose._project.asset_checks import check_asset
from morphpose._project.decoding import errors_at
from morphpose._project.links import follow_link, optional_file, required_file, saved_archive, warn_if_changed
from morphpose._project.packed_model import DESCRIPTION, unpack
from morphpose._project.records.edits import EditContext
from morphpose._project.records.project import LinkedModelRecord, PackedModelRecord
from morphpose.edit._joints import EditJoints
from morphpose.edit._replay import joint_edits_to_match, with_missing_edits

ModelRecord = LinkedModelRecord | PackedModelRecord


def model_of(record: ModelRecord, home: Path, given: Model | PathLike | None) -> Model:
    """The project's model. `given` is `load_project`'s `model=`: a new path for the file, or a substitute."""
    if isinstance(given, Model):
        return _substitute(given, record, home)
    moved = None if given is None else Path(given)
    if isinstance(record, PackedModelRecord):
        if moved and moved.suffix.lower() != ".zip":
            return _substitute(load(moved), record, home)
        path = moved or required_file(home, record.packed, "model.packed")
        warn_if_changed(path, record.packed, record.sha256)
        return _unpacked(record, path)
    model, is_changed = follow_link(record, home, moved)
    if moved and is_changed:
        return _substitute(model, record, home)
    arrays = _linked_arrays(record, home)
    for number, edit in enumerate(_edits(record, arrays, model)):
        with errors_at(f"model.edits[{number}]"):
            model = model._edited(edit)
    return _checked(model, arrays)


def _unpacked(record: PackedModelRecord, path: Path) -> Model:
    with located(path):
        archive = ArchiveReader(read_bytes(path), DESCRIPTION)
        model = unpack(archive, path.name)
    return Model(replace(model._asset, edits=_edits(record, archive, model)))


def _substitute(model: Model, record: ModelRecord, home: Path) -> Model:
    """`model`, with any saved edits that it lacks. The keys were posed on the edited model, and need them."""
    if isinstance(record, LinkedModelRecord):
        arrays = (
            _linked_arrays(record, home)
            if record.arrays and optional_file(home, record.arrays.path)
            else None
        )
    else:
        path = optional_file(home, record.packed)
        arrays = ArchiveReader(read_bytes(path), DESCRIPTION) if path else None
    edits = _edits(record, arrays, model)
    if isinstance(record, PackedModelRecord) and arrays and not _edits_joints(*edits, *model._asset.edits):
        # Packed models listed no edits before version 3, so infer the changes to the joints.
        edits += joint_edits_to_match(unpack(arrays, record.packed), model)
    with errors_at("model.edits"):
        return _checked(with_missing_edits(model, edits), arrays)


def _edits_joints(*edits: Edit) -> bool:
    return any(isinstance(edit, EditJoints) for edit in edits)


def _linked_arrays(record: LinkedModelRecord, home: Path) -> ArchiveReader:
    if record.arrays is None:
        return ArchiveReader(None, "")
    return saved_archive(record.arrays, home, "model.arrays.path")[1]


def _edits(record: ModelRecord, arrays: ArchiveReader | None, model: Model) -> tuple[Edit, ...]:
    """The saved edits. `arrays` is None if their archive is missing; edits that need it are then skipped."""
    context, edits = EditContext(arrays or ArchiveReader(None, ""), model._asset.root_transform), []
    for number, edit in enumerate(record.edits):
        try:
            with errors_at(f"model.edits[{number}]"):
                edits.append(edit.restored(context))
        except InputError:
            if arrays:
                raise
    return tuple(edits)


def _checked(model: Model, arrays: ArchiveReader | None) -> Model:
    if arrays and arrays.members:
        check_asset(model._asset)
    return model
