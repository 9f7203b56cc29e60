"""A whole model, without loss, as a ZIP: a JSON index, and a member of raw numbers for each array."""

from morphpose._geometry.model import Model
from morphpose._project.archives import ArchiveReader, ArchiveWriter
from morphpose._project.asset_checks import check_asset
from morphpose._project.decoding import blamed
from morphpose._project.migration import PACKED_MODEL_STEPS
from morphpose._project.packing import IndexRecord, SamplerTable, packed, restored_clip, unpacked
from morphpose._project.records import VERSION
from morphpose._project.records.model import AssetRecord
from morphpose._project.records.poses import RigRecord

INDEX = "model.json"
WHAT = "the packed model"  # in errors


class ModelIndexRecord(IndexRecord):
    asset: AssetRecord


def pack(model: Model, archive: ArchiveWriter | None = None) -> bytes:
    """Equal models give equal bytes. `archive` may already hold other arrays."""
    table = SamplerTable(model)
    asset = AssetRecord.of(model._asset, {name: table.add(clip) for name, clip in model.clips.items()})
    index = ModelIndexRecord(VERSION, RigRecord.of(model.rig), table.records, asset)
    return packed(index, INDEX, archive or ArchiveWriter())


def unpack(archive: ArchiveReader, name: str) -> Model:
    """The reverse of `pack`. Every shape and index is checked. `name` is the file's, for warnings."""
    index = unpacked(archive, INDEX, ModelIndexRecord, name, PACKED_MODEL_STEPS)
    table = index.table()
    clips = {
        own: restored_clip(span, table, f"asset.clips[{own!r}]") for own, span in index.asset.clips.items()
    }
    with blamed("asset"):
        asset = index.asset.restored(table.rig, clips)
    check_asset(asset)
    return Model(asset)
