"""A packed model: a lossless ZIP of a whole model, with a JSON index and one member for each array."""

from morphpose._model.model import Model
from morphpose._project.archives import ArchiveReader, ArchiveWriter
from morphpose._project.asset_checks import check_asset
from morphpose._project.decoding import errors_at
from morphpose._project.migration import PACKED_MODEL_STEPS
from morphpose._project.packing import IndexRecord, SamplerPacker, packed, restored_clip, unpacked
from morphpose._project.records import VERSION
from morphpose._project.records.model import AssetRecord
from morphpose._project.records.poses import RigRecord

INDEX = "model.json"
DESCRIPTION = "the packed model"  # what error messages call the file


class ModelIndexRecord(IndexRecord):
    asset: AssetRecord


def pack(model: Model, archive: ArchiveWriter | None = None) -> bytes:
    """The ZIP's bytes, which are equal for equal models. `archive` may already hold other arrays."""
    table = SamplerPacker(model)
    asset = AssetRecord.of(model._asset, {name: table.add(clip) for name, clip in model.clips.items()})
    index = ModelIndexRecord(VERSION, RigRecord.of(model.rig), table.records, asset)
    return packed(index, INDEX, archive or ArchiveWriter())


def unpack(archive: ArchiveReader, name: str) -> Model:
    """The reverse of `pack`. It checks every shape and index. `name` is the file's name, for warnings."""
    index = unpacked(archive, INDEX, ModelIndexRecord, name, PACKED_MODEL_STEPS)
    table = index.restored_samplers()
    clips = {
        label: restored_clip(span, table, f"asset.clips[{label!r}]")
        for label, span in index.asset.clips.items()
    }
    with errors_at("asset"):
        asset = index.asset.restored(table.rig, clips)
    check_asset(asset)
    return Model(asset)
