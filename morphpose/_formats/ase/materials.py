"""ASE's materials and sub-materials, and the UV transforms of their maps."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from morphpose._base.arrays import F64, I32, U32
from morphpose._formats.common.parsed import Parsed
from morphpose._formats.common.textures import FLIP_V, WHITE, MappedMaterials
from morphpose._geometry.materials import Material


class MeshTraits(NamedTuple):
    """The properties of a mesh that change how a material is drawn on it."""

    has_uvs: bool
    has_colors: bool  # its vertex colours replace the diffuse colour


class AseMaterials:
    """The file's materials. Each is built, and its textures are read, only when a face first uses it."""

    def __init__(self, parsed: Parsed) -> None:
        self.materials: list[Material] = []
        self._parsed = parsed
        self._maker = MappedMaterials(parsed.source)
        self._uv_transforms: list[F64] = []  # (2, 3) for each material
        self._made: dict[object, int] = {}
        # Each material's row in the parser's table, by its parent's row (-1 for none) and then by its number.
        self._children: dict[int, dict[int, int]] = {}
        for record, (owner, number) in enumerate(parsed["materials"][["owner", "number"]].tolist()):
            siblings = self._children.setdefault(owner, {})
            siblings[number if 0 <= number < 2**31 and number not in siblings else len(siblings)] = record

    def of_faces(
        self, number: int, ids: U32, wire_color: tuple[float, ...], traits: MeshTraits
    ) -> tuple[I32, dict[int, F64]]:
        """Return each face's material, and the UV transform of each material that is used.

        `number` is the mesh's *MATERIAL_REF, and `ids` has each face's *MESH_MTLID.
        """
        record = self._children.get(-1, {}).get(number)
        if record in self._children:
            distinct, inverse = np.unique(ids, return_inverse=True)
            used = [self._from_record(self._leaf(record, face_id), traits) for face_id in distinct.tolist()]
            return np.array(used, np.int32)[inverse], {
                material: self._uv_transforms[material] for material in used
            }
        if record is not None:
            only = self._from_record(record, traits)
        else:
            only = self._plain(WHITE if traits.has_colors else wire_color)
            if number >= 0:
                self._parsed.source.warn(f"*MATERIAL_REF {number} names no material in the file")
        return np.full(len(ids), only, np.int32), {only: self._uv_transforms[only]}

    def _leaf(self, record: int, face_id: int) -> int:
        while children := self._children.get(record):
            wrapped = children.get(face_id % len(children), next(iter(children.values())))
            record = children.get(face_id, wrapped)
        return record

    def _add(self, key: object, material: Material, matrix: F64) -> None:
        self._made[key] = len(self.materials)
        self.materials.append(material)
        self._uv_transforms.append(matrix)

    def _plain(self, color: tuple[float, ...]) -> int:
        if color not in self._made:
            self._add(color, self._maker.make("", color, has_uvs=False), FLIP_V)
        return self._made[color]

    def _from_record(self, record: int, traits: MeshTraits) -> int:
        if (record, traits) not in self._made:
            row, string = self._parsed["materials"][record], self._parsed.string
            diffuse_map, opacity_map = (
                _bitmap(string(row[f"{kind}_map.bitmap"])) for kind in ("diffuse", "opacity")
            )
            name = string(row["name"])
            if row["has_other_maps"]:
                self._parsed.source.note_unexportable(
                    f"the maps of material {name!r}, but for colour and opacity"
                )
            color = WHITE if traits.has_colors else row["diffuse"].tolist()
            opacity = 1 - float(row["transparency"])
            material = self._maker.make(
                name, color, opacity, diffuse_map, opacity_map, has_uvs=traits.has_uvs
            )
            matrix = _uv_transform(row, "opacity_map" if opacity_map and not diffuse_map else "diffuse_map")
            self._add((record, traits), replace(material, unlit=bool(row["self_illumination"] >= 1)), matrix)
        return self._made[record, traits]


def _bitmap(written: str) -> str:
    """The path of a bitmap, or "" if it is one of the placeholders that exporters write."""
    name = written.replace("\\", "/").rpartition("/")[2]
    is_placeholder = name in ("", "None") or name.rfind(".") == 0
    return "" if is_placeholder else written


def _uv_transform(row: Any, which: str) -> F64:
    """A map's UV transform (2, 3). 3ds Max offsets a map, and then rotates and tiles it about its centre."""
    offset, tiling, angle = row[f"{which}.offset"], row[f"{which}.tiling"], row[f"{which}.angle"]
    rotation = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    linear = np.where(tiling == 0, 1, tiling)[:, None] * rotation
    matrix: F64 = FLIP_V @ np.vstack([np.column_stack([linear, 0.5 - linear @ (0.5 + offset)]), (0, 0, 1)])
    return matrix
