"""A model's edits, as they are stored in a project. Their arrays go into an archive."""

from __future__ import annotations

from typing import Literal, NamedTuple

import numpy as np
from msgspec import Struct

from morphpose._animation.pose import Pose, channels
from morphpose._animation.rig import Rig
from morphpose._base.arrays import F64
from morphpose._geometry.asset import Edit, ReplaceSettings
from morphpose._geometry.parts import Shape
from morphpose._project.archives import ArchiveReader, ArchiveWriter, ArrayRecord
from morphpose.edit._correctives import AddCorrective
from morphpose.edit._joints import EditJoints, in_rig_frame
from morphpose.edit._parts import RemoveParts, SetMaterial
from morphpose.edit._targets import AddTargets


class EditContext(NamedTuple):
    arrays: ArchiveReader
    conversion: F64  # the `Model._conversion` of the model being edited


class NeutralRecord(Struct):
    """A declared neutral pose. Each node has its translation, quaternion and scale in one row."""

    nodes: dict[str, tuple[float, float, float, float, float, float, float, float, float, float]]

    @staticmethod
    def of(pose: Pose) -> NeutralRecord:
        rows = np.hstack(channels(pose)[:3]).tolist()
        return NeutralRecord(dict(zip(pose.rig.names, map(tuple, rows), strict=True)))

    def restored(self) -> Pose:
        rows = np.reshape(list(self.nodes.values()), (-1, 10))
        return Pose(Rig(self.nodes, [-1] * len(rows)), *np.hsplit(rows, [3, 7]))


class ReplaceRecord(Struct, tag_field="kind", tag="replace"):
    up: Literal["x", "y", "z"] | None = None
    meters_per_unit: float | None = None
    skinning: Literal["linear", "dual-quaternion"] | None = None
    front: Literal["+x", "-x", "+y", "-y", "+z", "-z"] | None = None
    neutral: NeutralRecord | None = None

    def restored(self, _: EditContext) -> Edit:
        return ReplaceSettings(
            self.up,
            self.meters_per_unit,
            self.skinning,
            self.front,
            self.neutral.restored() if self.neutral else None,
        )


class RemovePartsRecord(Struct, tag_field="kind", tag="remove_parts"):
    parts: tuple[str, ...]

    def restored(self, _: EditContext) -> Edit:
        return RemoveParts(self.parts)


class SetMaterialRecord(Struct, tag_field="kind", tag="set_material"):
    parts: tuple[str, ...]
    color: tuple[float, float, float, float]
    texture: ArrayRecord | None = None

    def restored(self, context: EditContext) -> Edit:
        pixels = context.arrays.array(self.texture, np.uint8) if self.texture else None
        return SetMaterial(self.parts, self.color, pixels)


class TargetShapeRecord(Struct):
    vertices: ArrayRecord
    deltas: ArrayRecord

    def restored(self, arrays: ArchiveReader) -> Shape:
        return Shape(arrays.array(self.vertices, np.int32), arrays.array(self.deltas, np.float32))


class AddTargetsRecord(Struct, tag_field="kind", tag="add_targets"):
    shapes: dict[str, dict[str, TargetShapeRecord]]  # by morph, and then by part
    vertex_counts: dict[str, int]

    @staticmethod
    def of(edit: AddTargets, archive: ArchiveWriter) -> AddTargetsRecord:
        shapes = {
            morph: {
                part: TargetShapeRecord(archive.add(shape.vertices), archive.add(shape.deltas))
                for part, shape in by_part.items()
            }
            for morph, by_part in edit.shapes.items()
        }
        return AddTargetsRecord(shapes, edit.vertex_counts)

    def restored(self, context: EditContext) -> AddTargets:
        shapes = {
            morph: {part: shape.restored(context.arrays) for part, shape in by_part.items()}
            for morph, by_part in self.shapes.items()
        }
        return AddTargets(shapes, self.vertex_counts)


class AddCorrectiveRecord(Struct, tag_field="kind", tag="add_corrective"):
    pose: dict[str, dict[str, tuple[float, ...]]]  # by channel, and then by name
    target: AddTargetsRecord

    def restored(self, context: EditContext) -> Edit:
        return AddCorrective(self.pose, self.target.restored(context))


class RejointRecord(Struct, tag_field="kind", tag="rejoint"):
    parents: dict[str, str | None]
    pivots: dict[str, tuple[float, float, float]]
    frame: Literal["rig", "world"] = "rig"  # the coordinate frame of `pivots`

    def restored(self, context: EditContext) -> Edit:
        conversion = context.conversion if self.frame == "world" else np.eye(4)
        return EditJoints(self.parents, in_rig_frame(self.pivots, conversion))


EditRecord = (
    ReplaceRecord
    | RemovePartsRecord
    | SetMaterialRecord
    | AddTargetsRecord
    | AddCorrectiveRecord
    | RejointRecord
)


def edit_record(edit: Edit, archive: ArchiveWriter) -> EditRecord:
    match edit:
        case ReplaceSettings():
            return ReplaceRecord(
                edit.up,
                edit.meters_per_unit,
                edit.skinning,
                edit.front,
                NeutralRecord.of(edit.neutral) if edit.neutral else None,
            )
        case RemoveParts():
            return RemovePartsRecord(edit.parts)
        case SetMaterial():
            return SetMaterialRecord(
                edit.parts, edit.color, None if edit.texture is None else archive.add(edit.texture)
            )
        case AddTargets():
            return AddTargetsRecord.of(edit, archive)
        case AddCorrective():
            return AddCorrectiveRecord(edit.pose, AddTargetsRecord.of(edit.target, archive))
        case EditJoints():
            return RejointRecord(edit.parents, edit.pivots)
    raise TypeError(f"a project can't hold a {type(edit).__name__}")
