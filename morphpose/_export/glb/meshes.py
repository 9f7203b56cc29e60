"""Parts as glTF meshes: a primitive for each material."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morphpose._base.arrays import I32
from morphpose._base.errors import warn
from morphpose._export.common import influence_columns
from morphpose._export.glb.document import INDICES, VERTICES, GlbDocument, Json, narrowed
from morphpose._export.glb.materials import GlbMaterials, linear
from morphpose._geometry.asset import Asset
from morphpose._geometry.deformation import complete_skin, skin_of_vertices
from morphpose._geometry.parts import Part, Shape, Skin
from morphpose._geometry.surface import SplitPart, split_part

STILL = Shape(np.empty(0, np.int32), np.empty((0, 3), np.float32))


def storable_skin(part: Part) -> Skin:
    """The part's skin as glTF allows it: no weight is negative, and every vertex's add up to 1."""
    skin = complete_skin(part)
    if (skin.weights >= 0).all():
        return skin
    warn(f"glTF can't hold negative skin weights, so those of {part.name!r} became 0")
    return complete_skin(replace(part, skin=replace(skin, weights=np.maximum(skin.weights, 0))))


class GlbMeshes:
    """Adds meshes to a document. Instances of one share it."""

    def __init__(self, document: GlbDocument, asset: Asset) -> None:
        self._document, self._asset = document, asset
        self._materials = GlbMaterials(document)
        self._indices: dict[Hashable, int] = {}

    def index(self, parts: Sequence[Part], morphs: Sequence[int], skin: Skin | None) -> int:
        """A mesh of `parts`, with a target for each of `morphs`. With a `skin`, there is just one part."""
        key = (*map(_identity, parts), *morphs)
        if key not in self._indices:
            primitives = [entry for part in parts for entry in self._primitives(part, morphs, skin)]
            mesh: Json = {"name": parts[0].name, "primitives": primitives}
            if morphs:
                rest = self._asset.rest
                mesh["weights"] = rest.morphs[list(morphs)].tolist()
                mesh["extras"] = {"targetNames": [rest.rig.morph_names[morph] for morph in morphs]}
            self._indices[key] = self._document.add("meshes", mesh)
        return self._indices[key]

    def _primitives(self, part: Part, morphs: Sequence[int], skin: Skin | None) -> Iterator[Json]:
        document, split = self._document, split_part(part)
        order = np.argsort(part.materials, kind="stable")
        for faces in np.split(order, np.flatnonzero(np.diff(part.materials[order])) + 1):
            material = self._asset.materials[part.materials[faces[0]]]
            used, corners = np.unique(split.triangles[faces].ravel(), return_inverse=True)
            arrays = _attributes(part, split, used, textured=material.texture is not None)
            arrays |= _influences(skin_of_vertices(skin, split.sources[used])) if skin else {}
            attributes = {
                name: document.accessor(rows, VERTICES, bounded=name == "POSITION")
                for name, rows in arrays.items()
            }
            targets = [self._target(split, morph, used) for morph in morphs]
            yield {
                "attributes": attributes,
                "indices": document.accessor(narrowed(corners), INDICES),
                "material": self._materials.index(material),
                **({"targets": targets} if targets else {}),
            }

    def _target(self, split: SplitPart, morph: int, used: I32) -> Json:
        return {
            name: self._document.deltas(_within(shapes.get(morph, STILL), used), len(used))
            for name, shapes in (("POSITION", split.shapes), ("NORMAL", split.normal_shapes))
        }


def _identity(part: Part) -> Hashable:
    """Equal for instances of one mesh that have the same materials and morphs."""
    shared = part.positions, part.faces, part.normals, part.smoothing, part.uvs, part.colors, part.skin
    return *map(id, shared), part.materials.tobytes(), *part.shapes.items()


def _attributes(part: Part, split: SplitPart, used: I32, *, textured: bool) -> dict[str, NDArray[Any]]:
    normals = split.normals[used]
    normals[~normals.any(axis=1), 1] = 1  # glTF has no way to say that a normal is unknown
    arrays = {"POSITION": part.positions[split.sources[used]], "NORMAL": normals}
    if split.uvs is not None:
        arrays["TEXCOORD_0"] = split.uvs[used]
    elif textured:
        arrays["TEXCOORD_0"] = np.zeros((len(used), 2), np.float32)
    if split.colors is not None:
        arrays["COLOR_0"] = linear(split.colors[used]).astype(np.float32)
    return arrays


def _influences(skin: Skin) -> dict[str, NDArray[Any]]:
    """Sets of four. The heaviest come first, for the viewers that read only one set."""
    bones, weights = influence_columns(skin, 4)
    weights[:, 0] = 1 - weights[:, 1:].sum(axis=1, dtype=np.float64)
    arrays: dict[str, NDArray[Any]] = {}
    for number, first in enumerate(range(0, bones.shape[1], 4)):
        arrays[f"JOINTS_{number}"] = bones[:, first : first + 4].astype(np.uint16)
        arrays[f"WEIGHTS_{number}"] = weights[:, first : first + 4]
    return arrays


def _within(shape: Shape, used: I32) -> Shape:
    """`shape` for a mesh of only the `used` vertices, which rise."""
    places = np.searchsorted(used, shape.vertices).clip(max=len(used) - 1)
    kept = used[places] == shape.vertices
    return Shape(places[kept].astype(np.int32), shape.deltas[kept])
