"""A model's edits as JSON: each is its kind and the fields of its dataclass. Arrays go into an archive."""

from collections.abc import Iterable
from typing import Any

import msgspec

from morphpose._base.names import check_choice
from morphpose._geometry.asset import Declare, Edit
from morphpose._geometry.model import Model, asset_of, edited
from morphpose._project.archives import ArchiveReader, ArchiveWriter
from morphpose._project.asset_checks import check_asset
from morphpose._project.decoding import blamed
from morphpose.edit._correctives import AddCorrective
from morphpose.edit._joints import Rejoint
from morphpose.edit._parts import RemoveParts, SetMaterial
from morphpose.edit._targets import AddTargets

EDITS: dict[str, type[Edit]] = {
    "replace": Declare,
    "remove_parts": RemoveParts,
    "set_material": SetMaterial,
    "add_targets": AddTargets,
    "add_corrective": AddCorrective,
    "rejoint": Rejoint,
}


def edit_records(edits: Iterable[Edit], archive: ArchiveWriter) -> tuple[dict[str, Any], ...]:
    kinds = {edit: kind for kind, edit in EDITS.items()}
    return tuple(
        {"kind": kinds[type(edit)], **msgspec.to_builtins(edit, enc_hook=archive.encode)} for edit in edits
    )


def with_edits(model: Model, records: Iterable[dict[str, Any]], archive: ArchiveReader) -> Model:
    for number, record in enumerate(records):
        with blamed(f"model.edits[{number}]"):
            check_choice(record.get("kind"), "kind", EDITS)
            model = edited(model, msgspec.convert(record, EDITS[record["kind"]], dec_hook=archive.decode))
    if archive.members:
        check_asset(asset_of(model))
    return model
