"""A whole model, without loss, as a ZIP: a JSON index, and a member of raw numbers for each array.

The index is the model's `Asset`, field for field, so the dataclasses are the format's only declaration. What
records.py says about new members holds for their fields too.
"""

from dataclasses import replace

import msgspec

from morphpose._animation.rig import Rig
from morphpose._geometry.asset import Asset
from morphpose._geometry.model import Model, asset_of
from morphpose._project.archives import ArchiveReader
from morphpose._project.asset_checks import check_asset
from morphpose._project.migration import PACKED_MODEL_STEPS
from morphpose._project.packing import packed, unpacked
from morphpose._project.records import VERSION

INDEX = "model.json"


class IndexRecord(msgspec.Struct):
    version: int
    rig: Rig
    asset: Asset


def pack(model: Model) -> bytes:
    """Equal models give equal bytes."""
    return packed(model, INDEX, IndexRecord(VERSION, model.rig, replace(asset_of(model), origin=None)))


def unpack(content: bytes, name: str) -> Model:
    """The reverse of `pack`. Every shape and index is checked. `name` is the file's, for warnings."""
    archive = ArchiveReader(content, "the packed model")
    asset = unpacked(archive, INDEX, IndexRecord, name, PACKED_MODEL_STEPS).asset
    check_asset(asset)
    return Model(asset)
