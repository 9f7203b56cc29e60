"""Meshes. Their sizes are checked against the limits first, and then their arrays are read."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from morphpose._base.arrays import F32, I32
from morphpose._base.errors import InputError
from morphpose._core import Field
from morphpose._formats.common.primitives import (
    concatenated,
    join_attributes,
    transformed_uvs,
)
from morphpose._formats.common.skipped import SkippedItems
from morphpose._formats.common.source import Source
from morphpose._formats.gltf.accessors import Accessors, stored_count
from morphpose._formats.gltf.materials import GltfMaterials, UvMap, srgb_colors
from morphpose._formats.gltf.passthrough import PassthroughReader, members_of
from morphpose._formats.gltf.properties import our_extras, printable, text_of, title_of
from morphpose._geometry.parts import EMPTY_SHAPE, Attribute, Part, Shape, Smoothing
from morphpose._geometry.passthrough import GltfPassthrough

MODES = dict(enumerate(["points", "lines", "lines", "lines", "triangles", "strip", "fan"]))
TRIANGLES = 4


@dataclass(eq=False)
class PrimitiveGroup:
    """The primitives of a mesh that share all their vertex data. They become one part."""

    attributes: Field
    targets: list[Field]
    vertex_count: int
    primitives: list[Field] = field(default_factory=list)

    @property
    def influence_sets(self) -> int:
        count = 0
        while f"JOINTS_{count}" in self.attributes:
            count += 1
        return count


class MeshOutline:
    """A mesh's primitive groups, targets and size, from the JSON alone, before any array is read."""

    def __init__(self, item: Field, accessors: Accessors, skipped: SkippedItems) -> None:
        self.item = item
        self.cost: dict[str, int] = defaultdict(int)  # of one instance, for a Budget
        self.target_count = 0
        groups: dict[str, PrimitiveGroup] = {}
        primitives = item.each("primitives")
        for primitive in primitives:
            attributes, targets = primitive.get("attributes", {}), primitive.each("targets")
            mode = primitive.get("mode", TRIANGLES).pick(MODES)
            if mode in ("points", "lines") or "POSITION" not in attributes:
                what = mode if "POSITION" in attributes else "POSITION-less primitives"
                skipped.add(f"the {what} of meshes", title_of(item))
                continue
            if targets and any(
                name.startswith(("TEXCOORD", "COLOR")) for target in targets for name in target.of(dict)
            ):
                skipped.add("the morphing UVs or colours of meshes", title_of(item))
            key = (
                repr([sorted(owner.of(dict).items()) for owner in (attributes, *targets)])
                if primitives[1:]
                else ""
            )
            if key not in groups:
                groups[key] = PrimitiveGroup(
                    attributes, targets, accessors.of(attributes, "POSITION")["count"].whole()
                )
                self._count_vertices(groups[key], accessors)
            groups[key].primitives.append(primitive)
            indexed = "indices" in primitive
            corners = (
                accessors.of(primitive, "indices")["count"].whole() if indexed else groups[key].vertex_count
            )
            self.cost["triangles"] += corners // 3 if mode == "triangles" else max(corners - 2, 0)
        self.groups = list(groups.values())
        self.cost["morph_targets"] = self.target_count * len(self.groups)

    def _count_vertices(self, group: PrimitiveGroup, accessors: Accessors) -> None:
        self.cost["vertices"] += group.vertex_count
        self.cost["mesh_instances"] += 1
        self.cost["skin_weights"] += 4 * group.vertex_count * group.influence_sets
        if group.targets:
            self._count_targets(group, accessors)

    def _count_targets(self, group: PrimitiveGroup, accessors: Accessors) -> None:
        self.target_count = max(self.target_count, len(group.targets))
        positions = (accessors.of(target, "POSITION") for target in group.targets if "POSITION" in target)
        self.cost["moved_vertices"] += sum(map(stored_count, positions))
        with suppress(InputError):  # damaged ones won't be read either
            directions = (
                accessors.of(target, name)
                for target in group.targets
                for name in ("NORMAL", "TANGENT")
                if name in target
            )
            self.cost["source_values"] += 3 * sum(map(stored_count, directions))

    @property
    def target_names(self) -> list[str | None]:
        """The names in `extras.targetNames`. Extras may hold anything, so a non-string gives None."""
        first = self.groups[0].primitives[:1] if self.groups else []
        extras = [owner["extras"].value for owner in (self.item, *first)]
        lists = [extra.get("targetNames") for extra in extras if isinstance(extra, dict)]
        given = next((names for names in lists if isinstance(names, list)), [])[: self.target_count]
        names = [printable(name) if isinstance(name, str) else None for name in given]
        return names + [None] * (self.target_count - len(names))

    @property
    def morph_names(self) -> list[str | None]:
        """The targets' names. If we exported the file, they have the suffixes that they had in the model."""
        suffixed = our_extras(self.item).get("morphs", {})
        return [name and text_of(suffixed.get(name, name)) for name in self.target_names]


class PartReader:
    def __init__(
        self, accessors: Accessors, materials: GltfMaterials, passthrough: PassthroughReader, source: Source
    ) -> None:
        self._passthrough = passthrough
        self._accessors = accessors
        self._materials = materials
        self._source = source

    def part(self, mesh: Field, group: PrimitiveGroup) -> Part:
        """Read a group of primitives as a part, not yet on any node."""
        accessors = self._accessors
        positions = accessors.floats(accessors.of(group.attributes, "POSITION"), "VEC3")
        runs = [self._faces(primitive, group.vertex_count) for primitive in group.primitives]
        faces = concatenated(runs)
        materials, maps = zip(*map(self._materials.of, group.primitives), strict=True)
        uvs = self._uvs(group, materials, maps, runs, faces)
        normals = self._values(group, "NORMAL", "VEC3")
        shapes = self._shapes(group, "POSITION") if group.targets else {}
        normal_shapes = (
            self._optional_shapes(group, "NORMAL") if group.targets and normals is not None else {}
        )
        extra = self._passthrough.attributes(group.attributes, group.vertex_count)
        return Part(
            name="",
            node=0,
            positions=positions,
            faces=faces,
            materials=np.array(materials, np.int32).repeat(list(map(len, runs))),
            normals=_attribute(normals, faces),
            smoothing=Smoothing(np.zeros(len(faces), np.uint32)) if normals is None else None,
            uvs=uvs,
            colors=self._colors(group, runs, faces),
            shapes=dict.fromkeys(normal_shapes, EMPTY_SHAPE) | shapes,
            normal_shapes=normal_shapes,
            passthrough=GltfPassthrough(
                {"mesh": members_of(mesh, "name"), "primitive": members_of(group.primitives[0])}
            ),
            passthrough_attributes=extra,
            tangent_shapes=self._optional_shapes(group, "TANGENT") if "TANGENT" in extra else {},
        )

    def _shapes(self, group: PrimitiveGroup, name: str) -> dict[int, Shape]:
        return {
            index: self._accessors.shape(self._accessors.of(target, name), group.vertex_count)
            for index, target in enumerate(group.targets)
            if name in target
        }

    def _optional_shapes(self, group: PrimitiveGroup, name: str) -> dict[int, Shape]:
        """As `_shapes`, for an attribute that isn't essential: damaged targets only give a warning."""
        try:
            shapes = self._shapes(group, name)
            if not all(np.isfinite(shape.deltas).all() for shape in shapes.values()):
                group.attributes.fail("its targets hold NaN or infinity")
        except InputError as error:
            self._source.warn(f"the {name} of morph targets was left out: {error.cause}")
            return {}
        return shapes

    def _faces(self, primitive: Field, vertex_count: int) -> I32:
        if "indices" in primitive:
            accessor = self._accessors.of(primitive, "indices")
            stored = self._accessors.unsigned(accessor, "SCALAR")
            if len(stored) and stored.item(stored.argmax()) >= vertex_count:  # `max` is slower to call
                primitive.fail(f"index {stored.max()} in {accessor.path} is past its {vertex_count} vertices")
            corners = stored.view(np.int32)
        else:
            corners = np.arange(vertex_count, dtype=np.int32)
        mode = primitive.get("mode", TRIANGLES).pick(MODES)
        if mode != "triangles":
            steps = np.arange(len(corners) - 2)
            first, odd = (steps, steps & 1) if mode == "strip" else (0 * steps, 0)
            corners = corners[np.column_stack([first, steps + 1 + odd, steps + 2 - odd]).ravel()]
        if len(corners) % 3:
            primitive.fail(f"its {len(corners)} corners don't make whole triangles")
        return corners.reshape(-1, 3)

    def _values(self, group: PrimitiveGroup, name: str, *kinds: str) -> F32 | None:
        if name not in group.attributes:
            return None
        return self._accessors.floats(
            self._accessors.of(group.attributes, name), *kinds, count=group.vertex_count
        )

    def _colors(self, group: PrimitiveGroup, runs: list[I32], faces: I32) -> Attribute | None:
        linear = self._values(group, "COLOR_0", "VEC3", "VEC4")
        if linear is None:
            return None
        colors, shown = srgb_colors(linear), list(map(self._materials.shows_vertex_colors, group.primitives))
        if all(shown):
            return Attribute(colors, faces)
        pieces = [
            Attribute(colors, run) if is_shown else None for run, is_shown in zip(runs, shown, strict=True)
        ]
        return join_attributes(pieces, list(map(len, runs)), (1, 1, 1, 1))

    def _uvs(
        self,
        group: PrimitiveGroup,
        materials: Sequence[int],
        maps: Sequence[UvMap],
        runs: list[I32],
        faces: I32,
    ) -> Attribute | None:
        """The part's UVs. `materials`, `maps` and `runs` have an entry for each primitive.

        `runs` has each primitive's faces, and `faces` is their concatenation.
        """
        tables: dict[UvMap, F32 | None] = {}
        for primitive, material, uv_map in zip(group.primitives, materials, maps, strict=True):
            if uv_map not in tables:
                uvs = self._values(group, uv_map.attribute, "VEC2")
                tables[uv_map] = None if uvs is None else transformed_uvs(uvs, uv_map.matrix)
            if tables[uv_map] is None and self._materials.used[material].textures:
                self._source.warn(f"{primitive.path} has a texture, but no {uv_map.attribute} to place it")
        if len(tables) == 1:
            return _attribute(tables[maps[0]], faces)
        pieces = [_attribute(tables[uv_map], run) for uv_map, run in zip(maps, runs, strict=True)]
        return join_attributes(pieces, list(map(len, runs)), (0, 0))


def _attribute(values: F32 | None, faces: I32) -> Attribute | None:
    return None if values is None else Attribute(values, faces)
