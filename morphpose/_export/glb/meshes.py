"""Parts as glTF meshes: a primitive for each material."""

from collections.abc import Hashable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morphpose._animation.rig import plain_morph_names
from morphpose._base.arrays import I32
from morphpose._base.colors import to_linear
from morphpose._export.glb.document import INDICES, VERTICES, GlbDocument, Json, add_extras, narrowed
from morphpose._export.glb.materials import GlbMaterials
from morphpose._formats.common.primitives import finite_or_zero
from morphpose._formats.gltf.properties import OUR_EXTRAS
from morphpose._geometry.asset import Asset
from morphpose._geometry.deformation import influence_columns, skin_of_vertices
from morphpose._geometry.materials import Material
from morphpose._geometry.parts import EMPTY_SHAPE, Part, Shape, Skin, SplitPart
from morphpose._geometry.surface import copied_shapes, split_part


class GlbMeshes:
    """Adds meshes to a document. Instances of the same mesh share one entry."""

    def __init__(self, document: GlbDocument, asset: Asset) -> None:
        self._document, self._asset = document, asset
        self._materials = GlbMaterials(document)
        self._plain_names = plain_morph_names(asset.rest.rig)
        self._indices: dict[Hashable, int] = {}

    def index(self, parts: Sequence[Part], morphs: Sequence[int], skin: Skin | None) -> int:
        """The index of a mesh of `parts`, with a target for each of `morphs`. A `skin` implies one part."""
        key = (*map(_identity, parts), *morphs)
        if key not in self._indices:
            primitives = [entry for part in parts for entry in self._primitives(part, morphs, skin)]
            mesh: Json = {"name": parts[0].name, **_passthrough(parts[0], "mesh"), "primitives": primitives}
            if morphs:
                mesh["weights"] = self._asset.rest.morphs[list(morphs)].tolist()
                add_extras(mesh, self._target_names(morphs))
            self._indices[key] = self._document.add("meshes", mesh)
        return self._indices[key]

    def _target_names(self, morphs: Sequence[int]) -> Json:
        """A mesh's extras: plain target names for other programs, and suffixed ones for our reader."""
        suffixed = [self._asset.rest.rig.morph_names[morph] for morph in morphs]
        plain = [self._plain_names[morph] for morph in morphs]
        if plain == suffixed or len(set(plain)) < len(plain):
            return {"targetNames": suffixed}
        return {"targetNames": plain, OUR_EXTRAS: {"morphs": dict(zip(plain, suffixed, strict=True))}}

    def _primitives(self, part: Part, morphs: Sequence[int], skin: Skin | None) -> Iterator[Json]:
        document, split = self._document, split_part(part)
        deltas = {"POSITION": split.shapes, "NORMAL": split.normal_shapes}
        if part.tangent_shapes:
            deltas["TANGENT"] = copied_shapes(part.tangent_shapes, split.sources, len(part.positions))
        order = np.argsort(part.materials, kind="stable")
        for faces in np.split(order, np.flatnonzero(np.diff(part.materials[order])) + 1):
            material = self._asset.materials[part.materials[faces[0]]]
            used, corners = np.unique(split.triangles[faces].ravel(), return_inverse=True)
            arrays = _attributes(part, split, used, material)
            arrays |= _influences(skin_of_vertices(skin, split.sources[used])) if skin else {}
            attributes = {
                name: document.accessor(rows, VERTICES, bounded=name == "POSITION")
                for name, rows in arrays.items()
            }
            targets = [self._target(deltas, morph, used) for morph in morphs]
            yield {
                **_passthrough(part, "primitive"),
                "attributes": attributes,
                "indices": document.accessor(narrowed(corners), INDICES),
                "material": self._materials.index(material),
                **({"targets": targets} if targets else {}),
            }

    def _target(self, deltas: dict[str, dict[int, Shape]], morph: int, used: I32) -> Json:
        return {
            name: self._document.deltas(_within(shapes.get(morph, EMPTY_SHAPE), used), len(used))
            for name, shapes in deltas.items()
        }


def _passthrough(part: Part, kind: str) -> Json:
    members: Json = part.passthrough.members().get(kind, {}) if part.passthrough else {}
    return members


def _identity(part: Part) -> Hashable:
    """A key that is equal for instances of one mesh that have the same materials and morphs."""
    shared = part.positions, part.faces, part.normals, part.smoothing, part.uvs, part.colors, part.skin
    return *map(id, shared), part.materials.tobytes(), *part.shapes.items()


def _attributes(part: Part, split: SplitPart, used: I32, material: Material) -> dict[str, NDArray[Any]]:
    normals = split.normals[used]
    normals[~normals.any(axis=1), 1] = 1  # glTF has no way to say that a normal is unknown
    arrays = {"POSITION": part.positions[split.sources[used]], "NORMAL": normals}
    if split.uvs is not None:
        arrays["TEXCOORD_0"] = split.uvs[used]
    elif material.textures:
        arrays["TEXCOORD_0"] = np.zeros((len(used), 2), np.float32)
    for name, rows in part.passthrough_attributes.items():
        # A passed-through material has its own texture transforms, so it needs the file's original UVs.
        if material.passthrough or name not in arrays:
            values = finite_or_zero(rows[split.sources[used]])
            arrays[name] = values[:, 0] if values.shape[1] == 1 else values
    if split.colors is not None:
        arrays["COLOR_0"] = to_linear(split.colors[used]).astype(np.float32)
    return arrays


def _influences(skin: Skin) -> dict[str, NDArray[Any]]:
    """JOINTS_n and WEIGHTS_n, in sets of four. The heaviest come first, as some viewers read one set."""
    bones, weights = influence_columns(skin, 4)
    weights[:, 0] = 1 - weights[:, 1:].sum(axis=1, dtype=np.float64)
    arrays: dict[str, NDArray[Any]] = {}
    for number, first in enumerate(range(0, bones.shape[1], 4)):
        arrays[f"JOINTS_{number}"] = bones[:, first : first + 4].astype(np.uint16)
        arrays[f"WEIGHTS_{number}"] = weights[:, first : first + 4]
    return arrays


def _within(shape: Shape, used: I32) -> Shape:
    """Reindex `shape` for a mesh that has only the vertices `used`, which are sorted."""
    indices = np.searchsorted(used, shape.vertices).clip(max=len(used) - 1)
    kept = used[indices] == shape.vertices
    return Shape(indices[kept].astype(np.int32), shape.deltas[kept])
