"""A packed model, as it is stored in an archive's index. asset_checks.py checks what is restored."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Literal

from msgspec import UNSET, Struct, UnsetType

from morphpose._animation.clip import Clip
from morphpose._animation.rig import Rig
from morphpose._base.arrays import F32, F64, I32, U8, U32
from morphpose._formats.common.json_text import parse_json
from morphpose._geometry.asset import Asset
from morphpose._geometry.driven_targets import Corrective, InBetween
from morphpose._geometry.materials import Material, Texture
from morphpose._geometry.parts import Attribute, Part, Shape, Skin, Smoothing
from morphpose._geometry.passthrough import GltfPassthrough
from morphpose._project.records.clips import SpanRecord
from morphpose._project.records.poses import PoseRecord

Wrap = Literal["repeat", "clamp", "mirror"]


class CarriedRecord(Struct):
    text: str = "{}"
    images: tuple[U8, ...] = ()

    @staticmethod
    def of(carried: GltfPassthrough | None) -> CarriedRecord | None:
        return CarriedRecord(json.dumps(carried.parsed), carried.images) if carried else None

    def restored(self) -> GltfPassthrough:
        if not isinstance(parsed := parse_json(self.text), dict):
            raise ValueError("carried must hold a JSON object")
        return GltfPassthrough(parsed, self.images)


class TextureRecord(Struct):
    name: str
    pixels: U8
    wrap: tuple[Wrap, Wrap] = ("repeat", "repeat")
    nearest: bool = False
    file: U8 | None = None

    @staticmethod
    def of(texture: Texture | None) -> TextureRecord | None:
        return (
            TextureRecord(texture.name, texture.pixels, texture.wrap, texture.nearest, texture.file)
            if texture
            else None
        )

    def restored(self) -> Texture:
        return Texture(self.name, self.pixels, self.wrap, self.nearest, self.file)


class MaterialRecord(Struct, kw_only=True):
    name: str = ""
    color: tuple[float, float, float, float] = (0.8, 0.8, 0.8, 1.0)
    texture: TextureRecord | None = None
    alpha_mode: Literal["opaque", "cutout", "blend"] = "opaque"
    alpha_cutoff: float = 0.5
    two_sided: bool = True
    unlit: bool = False
    missing_texture: str | None = None
    emission: tuple[float, float, float] = (0.0, 0.0, 0.0)
    emission_texture: TextureRecord | None = None
    linear: bool | UnsetType = UNSET  # older files have this member; it is ignored, and never written
    carried: CarriedRecord | None = None

    @staticmethod
    def of(material: Material) -> MaterialRecord:
        return MaterialRecord(
            name=material.name,
            color=material.color,
            texture=TextureRecord.of(material.texture),
            alpha_mode=material.alpha_mode,
            alpha_cutoff=material.alpha_cutoff,
            two_sided=material.two_sided,
            unlit=material.unlit,
            missing_texture=material.missing_texture,
            emission=material.emission,
            emission_texture=TextureRecord.of(material.emission_texture),
            carried=CarriedRecord.of(material.passthrough),
        )

    def restored(self) -> Material:
        return Material(
            name=self.name,
            color=self.color,
            texture=self.texture.restored() if self.texture else None,
            alpha_mode=self.alpha_mode,
            alpha_cutoff=self.alpha_cutoff,
            two_sided=self.two_sided,
            unlit=self.unlit,
            missing_texture=self.missing_texture,
            emission=self.emission,
            emission_texture=self.emission_texture.restored() if self.emission_texture else None,
            passthrough=self.carried.restored() if self.carried else None,
        )


class AttributeRecord(Struct):
    values: F32
    corners: I32

    @staticmethod
    def of(attribute: Attribute | None) -> AttributeRecord | None:
        return AttributeRecord(attribute.values, attribute.corners) if attribute else None

    def restored(self) -> Attribute:
        return Attribute(self.values, self.corners)


class SmoothingRecord(Struct):
    groups: U32
    masks: bool = False


class SkinRecord(Struct):
    nodes: I32
    offsets: F64
    starts: I32
    bones: I32
    weights: F32
    duals: F32 | None = None

    @staticmethod
    def of(skin: Skin | None) -> SkinRecord | None:
        return (
            SkinRecord(skin.nodes, skin.offsets, skin.starts, skin.bones, skin.weights, skin.dual_weights)
            if skin
            else None
        )

    def restored(self) -> Skin:
        return Skin(self.nodes, self.offsets, self.starts, self.bones, self.weights, dual_weights=self.duals)


class ShapeRecord(Struct):
    vertices: I32
    deltas: F32


def _shape_records(shapes: Mapping[int, Shape]) -> dict[int, ShapeRecord]:
    return {index: ShapeRecord(shape.vertices, shape.deltas) for index, shape in shapes.items()}


def _shapes(records: Mapping[int, ShapeRecord]) -> dict[int, Shape]:
    return {index: Shape(record.vertices, record.deltas) for index, record in records.items()}


class PartRecord(Struct, kw_only=True):
    name: str
    node: int
    positions: F32
    faces: I32
    materials: I32
    normals: AttributeRecord | None = None
    smoothing: SmoothingRecord | None = None
    uvs: AttributeRecord | None = None
    colors: AttributeRecord | None = None
    skin: SkinRecord | None = None
    shapes: dict[int, ShapeRecord] = {}
    normal_shapes: dict[int, ShapeRecord] = {}
    in_between_shapes: dict[int, ShapeRecord] = {}
    corrective_shapes: dict[int, ShapeRecord] = {}
    hidden: bool = False
    carried: CarriedRecord | None = None
    carried_attributes: dict[str, F32] = {}
    tangent_shapes: dict[int, ShapeRecord] = {}

    @staticmethod
    def of(part: Part) -> PartRecord:
        return PartRecord(
            name=part.name,
            node=part.node,
            positions=part.positions,
            faces=part.faces,
            materials=part.materials,
            normals=AttributeRecord.of(part.normals),
            smoothing=SmoothingRecord(part.smoothing.groups, part.smoothing.masks)
            if part.smoothing
            else None,
            uvs=AttributeRecord.of(part.uvs),
            colors=AttributeRecord.of(part.colors),
            skin=SkinRecord.of(part.skin),
            shapes=_shape_records(part.shapes),
            normal_shapes=_shape_records(part.normal_shapes),
            in_between_shapes=_shape_records(part.in_between_shapes),
            corrective_shapes=_shape_records(part.corrective_shapes),
            hidden=part.hidden,
            carried=CarriedRecord.of(part.passthrough),
            carried_attributes=part.passthrough_attributes,
            tangent_shapes=_shape_records(part.tangent_shapes),
        )

    def restored(self) -> Part:
        return Part(
            name=self.name,
            node=self.node,
            positions=self.positions,
            faces=self.faces,
            materials=self.materials,
            normals=self.normals.restored() if self.normals else None,
            smoothing=Smoothing(self.smoothing.groups, self.smoothing.masks) if self.smoothing else None,
            uvs=self.uvs.restored() if self.uvs else None,
            colors=self.colors.restored() if self.colors else None,
            skin=self.skin.restored() if self.skin else None,
            shapes=_shapes(self.shapes),
            normal_shapes=_shapes(self.normal_shapes),
            in_between_shapes=_shapes(self.in_between_shapes),
            corrective_shapes=_shapes(self.corrective_shapes),
            hidden=self.hidden,
            passthrough=self.carried.restored() if self.carried else None,
            passthrough_attributes=self.carried_attributes,
            tangent_shapes=_shapes(self.tangent_shapes),
        )


class InBetweenRecord(Struct):
    name: str
    morph: int
    stops: tuple[float, ...]
    stop: int


class CorrectiveRecord(Struct):
    name: str
    columns: I32
    turns: int
    values: F64
    falloff: F64
    ramps: F64


class AssetRecord(Struct, kw_only=True):
    rest: PoseRecord
    parts: list[PartRecord]
    materials: list[MaterialRecord]
    up: Literal["x", "y", "z"] = "y"
    meters_per_unit: float = 1.0
    clips: dict[str, SpanRecord] = {}
    warnings: tuple[str, ...] = ()
    conversion: F64 | None = None
    copyright: str = ""
    carried: CarriedRecord | None = None
    lost: tuple[str, ...] = ()
    in_betweens: list[InBetweenRecord] = []
    mixes: tuple[str, ...] = ()
    joints: tuple[str, ...] = ()
    humanoid: dict[str, str] = {}
    correctives: list[CorrectiveRecord] = []
    front: Literal["+x", "-x", "+y", "-y", "+z", "-z"] | None = None
    neutral: PoseRecord | None = None
    inferred: tuple[Literal["up", "meters_per_unit"], ...] = ()

    @staticmethod
    def of(asset: Asset, clips: dict[str, SpanRecord]) -> AssetRecord:
        return AssetRecord(
            rest=PoseRecord.of(asset.rest),
            parts=list(map(PartRecord.of, asset.parts)),
            materials=list(map(MaterialRecord.of, asset.materials)),
            up=asset.up,
            front=asset.front,
            neutral=PoseRecord.of(asset.neutral) if asset.neutral else None,
            inferred=asset.inferred,
            meters_per_unit=asset.meters_per_unit,
            clips=clips,
            warnings=asset.warnings,
            conversion=asset.conversion,
            copyright=asset.copyright,
            carried=CarriedRecord.of(asset.passthrough),
            lost=asset.lost,
            in_betweens=[
                InBetweenRecord(between.name, between.morph, between.stops, between.stop)
                for between in asset.in_betweens
            ],
            mixes=asset.mixed_morphs,
            joints=asset.joints,
            humanoid=asset.humanoid,
            correctives=[
                CorrectiveRecord(
                    corrective.name,
                    corrective.columns,
                    corrective.rotation_count,
                    corrective.values,
                    corrective.falloff,
                    corrective.ramps,
                )
                for corrective in asset.correctives
            ],
        )

    def restored(self, rig: Rig, clips: dict[str, Clip]) -> Asset:
        return Asset(
            rest=self.rest.restored(rig),
            parts=tuple(part.restored() for part in self.parts),
            materials=tuple(material.restored() for material in self.materials),
            up=self.up,
            front=self.front if self.front and self.front[1] != self.up else None,
            neutral=self.neutral.restored(rig) if self.neutral else None,
            inferred=self.inferred,
            meters_per_unit=self.meters_per_unit,
            clips=clips,
            warnings=self.warnings,
            conversion=self.conversion,
            copyright=self.copyright,
            passthrough=self.carried.restored() if self.carried else None,
            lost=self.lost,
            in_betweens=tuple(
                InBetween(between.name, between.morph, between.stops, between.stop)
                for between in self.in_betweens
            ),
            mixed_morphs=self.mixes,
            joints=self.joints,
            humanoid=self.humanoid,
            correctives=tuple(
                Corrective(
                    corrective.name,
                    corrective.columns,
                    corrective.turns,
                    corrective.values,
                    corrective.falloff,
                    corrective.ramps,
                )
                for corrective in self.correctives
            ),
        )
