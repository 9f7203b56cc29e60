"""ASE's materials and sub-materials, and the placing of their maps."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from morphpose._base.arrays import F64, I32, U32
from morphpose._formats.common.parsed import Parsed
from morphpose._formats.common.textures import FLIP_V, WHITE, MappedMaterials
from morphpose._geometry.materials import Material


class Look(NamedTuple):
    """The facts about a mesh that change how a material looks on it."""

    has_uvs: bool
    painted: bool  # its vertex colours show in place of the diffuse colour


class AseMaterials:
    """The file's materials. One is made, and its textures read, only when a face first uses it."""

    def __init__(self, parsed: Parsed) -> None:
        self.materials: list[Material] = []
        self._parsed = parsed
        self._maker = MappedMaterials(parsed.source)
        self._placings: list[F64] = []  # (2, 3) for each material: from a mesh's UVs to its texture's
        self._made: dict[object, int] = {}
        self._members: dict[int, dict[int, int]] = {}  # records by their owner, and then by their number
        for record, (owner, number) in enumerate(parsed["materials"][["owner", "number"]].tolist()):
            siblings = self._members.setdefault(owner, {})
            siblings[number if 0 <= number < 2**31 and number not in siblings else len(siblings)] = record

    def of_faces(
        self, number: int, ids: U32, wire_color: tuple[float, ...], look: Look
    ) -> tuple[I32, dict[int, F64]]:
        """The material of each face, from *MATERIAL_REF and *MESH_MTLID, and how each one places its map."""
        record = self._members.get(-1, {}).get(number)
        if record in self._members:
            distinct, places = np.unique(ids, return_inverse=True)
            used = [self._listed(self._leaf(record, face_id), look) for face_id in distinct.tolist()]
            return np.array(used, np.int32)[places], {material: self._placings[material] for material in used}
        if record is not None:
            only = self._listed(record, look)
        else:
            only = self._plain(WHITE if look.painted else wire_color)
            if number >= 0:
                self._parsed.source.warn(f"*MATERIAL_REF {number} names no material in the file")
        return np.full(len(ids), only, np.int32), {only: self._placings[only]}

    def _leaf(self, record: int, face_id: int) -> int:
        while members := self._members.get(record):
            wrapped = members.get(face_id % len(members), next(iter(members.values())))
            record = members.get(face_id, wrapped)
        return record

    def _add(self, key: object, material: Material, placing: F64) -> None:
        self._made[key] = len(self.materials)
        self.materials.append(material)
        self._placings.append(placing)

    def _plain(self, color: tuple[float, ...]) -> int:
        if color not in self._made:
            self._add(color, self._maker.make("", color, has_uvs=False), FLIP_V)
        return self._made[color]

    def _listed(self, record: int, look: Look) -> int:
        if (record, look) not in self._made:
            row, string = self._parsed["materials"][record], self._parsed.string
            diffuse_map, opacity_map = (
                _bitmap(string(row[f"{kind}_map.bitmap"])) for kind in ("diffuse", "opacity")
            )
            name = string(row["name"])
            if row["has_other_maps"]:
                self._parsed.source.note_unexportable(
                    f"the maps of material {name!r}, but for colour and opacity"
                )
            color = WHITE if look.painted else row["diffuse"].tolist()
            opacity = 1 - float(row["transparency"])
            material = self._maker.make(name, color, opacity, diffuse_map, opacity_map, has_uvs=look.has_uvs)
            placing = _placing(row, "opacity_map" if opacity_map and not diffuse_map else "diffuse_map")
            self._add((record, look), replace(material, unlit=bool(row["self_illumination"] >= 1)), placing)
        return self._made[record, look]


def _bitmap(written: str) -> str:
    """The path of a bitmap, or nothing for what exporters write in place of one."""
    name = written.replace("\\", "/").rpartition("/")[2]
    is_placeholder = name in ("", "None") or name.rfind(".") == 0
    return "" if is_placeholder else written


def _placing(row: Any, which: str) -> F64:
    """3ds Max shifts a map, and then turns and tiles it about its centre."""
    offset, tiling, angle = row[f"{which}.offset"], row[f"{which}.tiling"], row[f"{which}.angle"]
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    linear = np.where(tiling == 0, 1, tiling)[:, None] * turn
    placing: F64 = FLIP_V @ np.vstack([np.column_stack([linear, 0.5 - linear @ (0.5 + offset)]), (0, 0, 1)])
    return placing
