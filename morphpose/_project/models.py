"""A project's model: linked or packed, with its edits; or another that the user gives in its place."""

from dataclasses import replace
from pathlib import Path

from morphpose._base.errors import FormatError, located
from morphpose._base.files import PathLike, read_bytes
from morphpose._formats.load import load
from morphpose._geometry.asset import Edit
from morphpose._geometry.model import Model
from morphpose._project.archives import ArchiveReader
from morphpose._project.asset_checks import check_asset
from morphpose._project.decoding import blamed
from morphpose._project.links import follow_link, found_file, saved_archive, saved_file, warn_if_changed
from morphpose._project.packed_model import WHAT, unpack
from morphpose._project.records.edits import EditContext
from morphpose._project.records.project import LinkedModelRecord, PackedModelRecord
from morphpose.edit._joints import Rejoint
from morphpose.edit._replay import joints_like, with_missing_edits

ModelRecord = LinkedModelRecord | PackedModelRecord


def model_of(record: ModelRecord, home: Path, given: Model | PathLike | None) -> Model:
    """`given` is where the model's file has moved to, or what takes its place."""
    if isinstance(given, Model):
        return _in_its_place(given, record, home)
    moved = None if given is None else Path(given)
    if isinstance(record, PackedModelRecord):
        if moved and moved.suffix.lower() != ".zip":
            return _in_its_place(load(moved), record, home)
        path = moved or saved_file(home, record.packed, "model.packed")
        warn_if_changed(path, record.packed, record.sha256)
        return _unpacked(record, path)
    model, is_changed = follow_link(record, home, moved)
    if moved and is_changed:
        return _in_its_place(model, record, home)
    arrays = _linked_arrays(record, home)
    for number, edit in enumerate(_edits(record, arrays, model)):
        with blamed(f"model.edits[{number}]"):
            model = model._edited(edit)
    return _checked(model, arrays)


def _unpacked(record: PackedModelRecord, path: Path) -> Model:
    with located(path):
        archive = ArchiveReader(read_bytes(path), WHAT)
        model = unpack(archive, path.name)
    return Model(replace(model._asset, edits=_edits(record, archive, model)))


def _in_its_place(model: Model, record: ModelRecord, home: Path) -> Model:
    """The keys were posed on the edited model, so one that takes its place needs the same edits."""
    if isinstance(record, LinkedModelRecord):
        arrays = (
            _linked_arrays(record, home) if record.arrays and found_file(home, record.arrays.path) else None
        )
    else:
        path = found_file(home, record.packed)
        arrays = ArchiveReader(read_bytes(path), WHAT) if path else None
    edits = _edits(record, arrays, model)
    if isinstance(record, PackedModelRecord) and arrays and not _has_rejoint(*edits, *model._asset.edits):
        edits += joints_like(unpack(arrays, record.packed), model)  # before version 3, no edits were listed
    with blamed("model.edits"):
        return _checked(with_missing_edits(model, edits), arrays)


def _has_rejoint(*edits: Edit) -> bool:
    return any(isinstance(edit, Rejoint) for edit in edits)


def _linked_arrays(record: LinkedModelRecord, home: Path) -> ArchiveReader:
    if record.arrays is None:
        return ArchiveReader(None, "")
    return saved_archive(record.arrays, home, "model.arrays.path")[1]


def _edits(record: ModelRecord, arrays: ArchiveReader | None, model: Model) -> tuple[Edit, ...]:
    """If the archive is gone, so that `arrays` is None, the edits that have arrays are left out."""
    context, edits = EditContext(arrays or ArchiveReader(None, ""), model._conversion), []
    for number, own in enumerate(record.edits):
        try:
            with blamed(f"model.edits[{number}]"):
                edits.append(own.restored(context))
        except FormatError:
            if arrays:
                raise
    return tuple(edits)


def _checked(model: Model, arrays: ArchiveReader | None) -> Model:
    if arrays and arrays.members:
        check_asset(model._asset)
    return model
