"""A whole model, without loss, as a ZIP: a JSON index, and a member of raw numbers for each array.

The index is the model's `Asset`, field for field, so the dataclasses are the format's only declaration. What
records.py says about new members holds for their fields too.
"""

import json
from dataclasses import fields, is_dataclass, replace
from typing import Any

import msgspec

from morphpose._animation.baking import bake
from morphpose._animation.clip import Clip, sampler_of
from morphpose._animation.keyframes import Keyframes
from morphpose._animation.pose import CHANNELS, Pose, channels
from morphpose._animation.rig import Rig, plain_morph_names
from morphpose._animation.sampler import Sampler
from morphpose._base.arrays import F64, I32
from morphpose._base.errors import FormatError
from morphpose._base.names import check_choice
from morphpose._formats.json_text import parse_json
from morphpose._geometry.asset import Asset
from morphpose._geometry.model import Model, asset_of
from morphpose._project.archives import ArchiveReader, ArchiveWriter
from morphpose._project.asset_checks import check_asset, check_tracks
from morphpose._project.decoding import blamed, decode
from morphpose._project.migration import PACKED_MODEL_STEPS, migrated
from morphpose._project.records import VERSION

INDEX = "model.json"

# The class of each `Sampler.saved_form`, by its name in the file.
SAMPLERS: dict[str, type[Sampler]] = {"keyframes": Keyframes}


class RigRecord(msgspec.Struct):
    names: tuple[str, ...]
    parents: I32
    morph_names: tuple[str, ...]  # those of a group are alike


class ClipRecord(msgspec.Struct):
    start: float
    end: float
    sampler: Sampler


class IndexRecord(msgspec.Struct):
    version: int
    rig: Rig  # it comes first, since poses can't be read without it
    asset: Asset


def pack(model: Model) -> bytes:
    """Equal models give equal bytes."""
    packer = _Packer(model)
    record = IndexRecord(VERSION, model.rig, replace(asset_of(model), origin=None))
    index = json.dumps(msgspec.to_builtins(record, str_keys=True, enc_hook=packer.encode))
    return packer.zipped({INDEX: index.encode()})


def unpack(content: bytes, name: str) -> Model:
    """The reverse of `pack`. Every shape and index is checked. `name` is the file's, for warnings."""
    archive = ArchiveReader(content, "the packed model")
    if INDEX not in archive.members:
        raise FormatError(f"the packed model has no {INDEX}")
    index = parse_json(archive.members[INDEX])
    if not isinstance(index, dict):
        raise FormatError(f"{INDEX} must hold an object")
    index = migrated(index, index.get("version", 1), PACKED_MODEL_STEPS)
    with blamed("rig"):
        unpacker = _Unpacker(archive, index.get("rig"))
    asset = decode(index, IndexRecord, name, unpacker.decode).asset
    check_asset(asset)
    return Model(asset)


class _Packer(ArchiveWriter):
    """Turns what msgspec doesn't know into what it does."""

    def __init__(self, model: Model) -> None:
        super().__init__()
        self._model = model

    def encode(self, value: object) -> object:
        match value:
            case Rig():
                return RigRecord(value.names, value.parents, tuple(plain_morph_names(value)))
            case Pose():
                return dict(zip(CHANNELS, channels(value), strict=True))
            case Clip():
                return ClipRecord(value.start, value.end, _tagged(self._saved_form(value)))
        return super().encode(value)

    def _saved_form(self, clip: Clip) -> Sampler:
        """The clip's own form if it has one, or else its exact tracks, or else baked ones."""
        sampler = sampler_of(clip)
        if sampler.saved_form is not None:
            return sampler.saved_form
        if sampler.exact_tracks is not None:
            return Keyframes(clip(clip.start), sampler.exact_tracks)
        return Keyframes(self._model.rest, tuple(bake(self._model, clip)))


def _tagged(value: Any) -> Any:
    """A sampler as its kind and its fields, and likewise the samplers among those."""
    if not (isinstance(value, Sampler) and is_dataclass(value)):
        return value
    kinds = {sampler: kind for kind, sampler in SAMPLERS.items()}
    members = {field.name: _tagged(getattr(value, field.name)) for field in fields(value)}
    return {"kind": kinds[type(value)], **members}


class _Unpacker:
    """Makes the types that msgspec doesn't know."""

    def __init__(self, archive: ArchiveReader, rig: object) -> None:
        self._archive = archive
        record = self._convert(rig, RigRecord)
        self._rig = Rig(record.names, record.parents, record.morph_names)

    def decode(self, kind: Any, value: object) -> object:
        if kind is Rig:
            return self._rig
        if kind is Pose:
            return self._pose(value)
        if kind is Clip:
            record = self._convert(value, ClipRecord)
            return Clip(record.sampler, record.start, record.end)
        if kind is Sampler:
            return self._sampler(value)
        return self._archive.decode(kind, value)

    def _convert(self, value: object, kind: Any) -> Any:
        return msgspec.convert(value, kind, dec_hook=self.decode)

    def _pose(self, value: object) -> Pose:
        arrays = self._convert(value, dict[str, F64])
        if arrays.keys() != set(CHANNELS) or (pose := Pose(self._rig, **arrays)).shape:
            raise ValueError(f"must be a single pose, with {', '.join(CHANNELS)}")
        return pose

    def _sampler(self, value: object) -> Sampler:
        kind = self._convert(value, dict[str, Any]).get("kind")
        check_choice(kind, "kind", SAMPLERS)
        sampler: Sampler = self._convert(value, SAMPLERS[kind])
        check_tracks(sampler.exact_tracks or (), self._rig)
        return sampler
