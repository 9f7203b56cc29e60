"""Wavefront OBJ. C parses the text (csrc/core/parse/obj/obj.h), and this builds the asset."""

from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from morphpose import _core
from morphpose._animation.pose import Pose
from morphpose._animation.rig import Rig
from morphpose._base.arrays import F32, F64, I32
from morphpose._base.colors import to_linear
from morphpose._base.messages import listed
from morphpose._formats.common.parsed import Parsed
from morphpose._formats.common.source import Source
from morphpose._formats.common.textures import FLIP_V, WHITE, MappedMaterials, uvs_by_material
from morphpose._formats.obj.mtl import Definition, Map, read_libraries
from morphpose._geometry.asset import Asset
from morphpose._geometry.deformation import weld
from morphpose._geometry.materials import Material, Texture
from morphpose._geometry.parts import Attribute, Part, Smoothing

UNNAMED = "mesh"

# What exporters write after `usemtl` for faces that have no material.
NO_MATERIAL = ("", "(null)", "None", "default", "Default")


class Runs(NamedTuple):
    """Runs of consecutive triangles that share one value of a setting, such as `usemtl`."""

    values: list[str]  # the distinct values
    codes: I32  # (R,) each run's index into `values`
    bounds: I32  # (R + 1,) each run's first triangle, and then the total

    def by_face(self) -> I32:
        return np.repeat(self.codes, np.diff(self.bounds))

    def common_name(self, first: int = 0, stop: int | None = None) -> str:
        """The value that runs `first` to `stop` all have, or `UNNAMED` if they differ or have none."""
        codes = set(self.codes[first:stop].tolist())
        return (self.values[codes.pop()] if len(codes) == 1 else "") or UNNAMED


def read(source: Source) -> Asset:
    parsed = Parsed(source, _core.parse_obj)
    used = _runs(parsed, "usemtl")
    materials, definitions = _materials(parsed, used.values)
    face_materials = used.by_face()
    uvs = _attribute(parsed["uvs"], parsed["uv_faces"])
    whole = Part(
        UNNAMED,
        0,
        parsed["positions"],
        parsed["faces"],
        face_materials,
        _attribute(parsed["normals"], parsed["normal_faces"]),
        _smoothing(parsed),
        uvs and uvs_by_material(uvs, dict(enumerate(map(_uv_transform, definitions))), face_materials),
        _colors(parsed["colors"], parsed["faces"]),
    )
    has_objects = len(_statements(parsed, "o")) > 0
    parts = _split(whole, _runs(parsed, "o" if has_objects else "g"), source)
    if whole.colors and whole.colors.values[:, 3].min() < 1:
        materials = [replace(material, alpha_mode="blend") for material in materials]
    rig = Rig([part.name for part in parts], np.full(len(parts), -1))
    named = (replace(part, name=name) for part, name in zip(parts, rig.names, strict=True))
    return Asset(Pose(rig), tuple(named), tuple(materials))


def _statements(parsed: Parsed, keyword: str) -> NDArray[Any]:
    """The file's statements that start with `keyword`, which is one of `_core.OBJ_SETTINGS`."""
    statements = parsed["statements"]
    chosen: NDArray[Any] = statements[statements["setting"] == _core.OBJ_SETTINGS.index(keyword)]
    return chosen


def _runs(parsed: Parsed, keyword: str) -> Runs:
    statements = _statements(parsed, keyword)
    bounds = np.concatenate([[0], statements["first_triangle"], [len(parsed["faces"])]], dtype=np.int32)
    has_faces = np.diff(bounds) > 0
    spans = np.concatenate([[(0, 0)], statements["name"]])[has_faces]
    labels, firsts = weld(spans)
    code_by_value: dict[str, int] = {}
    codes = [code_by_value.setdefault(value, len(code_by_value)) for value in parsed.strings(spans[firsts])]
    return Runs(list(code_by_value), np.array(codes, np.int32)[labels], bounds[np.append(has_faces, True)])


def _materials(parsed: Parsed, names: list[str]) -> tuple[list[Material], list[Definition]]:
    source = parsed.source
    defined, complete = read_libraries(source, parsed.strings(_statements(parsed, "mtllib")["name"]))
    unknown = [name for name in names if name not in defined and name not in NO_MATERIAL]
    if unknown and complete:
        source.warn(f"no material library defines {listed(unknown)}")
    default = (
        Definition(source.path.parent, WHITE) if len(parsed["colors"]) else Definition(source.path.parent)
    )
    definitions = [defined.get(name, default) for name in names]
    maker, materials = MappedMaterials(source), []
    has_uvs = len(parsed["uv_faces"]) > 0
    for name, definition in zip(names, definitions, strict=True):
        maps = definition.diffuse_map.path, definition.opacity_map.path
        material = maker.make(
            name,
            definition.color,
            definition.opacity,
            *maps,
            has_uvs=has_uvs,
            tints=True,
            beside=definition.folder,
            opacity_channel=definition.opacity_map.channel,
        )
        material = replace(
            material, texture=_clamped(material.texture, definition.diffuse_map), unlit=definition.unlit
        )
        materials.append(
            material if definition.unlit else _with_emission(material, definition, source, has_uvs)
        )
        if definition.filter not in (None, 0, 1) and definition.opacity >= 1:
            source.warn(f"the Tf of material {name!r} was left out, because its d or Tr makes it opaque")
        for keyword in definition.other_maps:
            source.note_unexportable(f"the {keyword} of material {name!r}")
    return materials, definitions


def _with_emission(material: Material, definition: Definition, source: Source, has_uvs: bool) -> Material:
    red, green, blue = to_linear(definition.emission).tolist()
    emission_map, uv_map = definition.emission_map, definition.uv_map
    if not emission_map.path:
        return replace(material, emission=(red, green, blue))
    texture = source.texture(emission_map.path, definition.folder)
    if texture is None or not has_uvs:  # without its map, the whole surface would glow
        return replace(
            material, missing_texture=material.missing_texture or (None if texture else emission_map.path)
        )
    if (emission_map.offset, emission_map.scale) != (uv_map.offset, uv_map.scale):
        source.warn(
            f"the map_Ke of material {material.name!r} isn't drawn: it is placed unlike its other maps"
        )
        return material
    # Exporters leave Ke black when there is a map_Ke, and mean white.
    emission = (red, green, blue) if red or green or blue else WHITE
    return replace(material, emission=emission, emission_texture=_clamped(texture, emission_map))


def _clamped(texture: Texture | None, texture_map: Map) -> Texture | None:
    return replace(texture, wrap=("clamp", "clamp")) if texture and texture_map.clamp else texture


def _attribute(values: F32, corners: I32) -> Attribute | None:
    """Build an attribute. Corners with no index get zeros; a zero normal is computed later."""
    if not len(corners):
        return None
    if corners.min() < 0:
        corners[corners < 0] = len(values)
        values = np.pad(values, ((0, 1), (0, 0)))
    return Attribute(values, corners)


def _uv_transform(definition: Definition) -> F64:
    """The UV transform (2, 3) of a material: its map's scale and offset, and then a flip of V."""
    uv_map = definition.uv_map
    matrix: F64 = FLIP_V @ [
        (uv_map.scale[0], 0, uv_map.offset[0]),
        (0, uv_map.scale[1], uv_map.offset[1]),
        (0, 0, 1),
    ]
    return matrix


def _colors(colors: F32, faces: I32) -> Attribute | None:
    if not len(colors):
        return None
    if colors.max() > 2:  # the file uses 0 to 255
        colors /= 255
    colors[colors < 0] = 1
    return Attribute(colors.clip(0, 1, out=colors), faces)


def _smoothing(parsed: Parsed) -> Smoothing | None:
    """The smoothing groups, or None (smooth everywhere) if the file has no `s` statement, as in scans."""
    if not len(_statements(parsed, "s")):
        return None
    runs = _runs(parsed, "s")
    numbers = {"": 0, "off": 0, "0": 0, "null": 0}
    words = (value.partition("#")[0].strip().lower() for value in runs.values)
    groups = np.array([numbers.setdefault(word, len(numbers)) for word in words], np.uint32)
    return Smoothing(groups[runs.by_face()])


def _split(whole: Part, runs: Runs, source: Source) -> list[Part]:
    """Make a part and a node for each named run of faces.

    Runs whose vertices are interleaved stay in one part, so that vertices keep the order of the file.
    """
    if len(runs.values) <= 1:
        return [replace(whole, name=runs.common_name())]
    corners, bounds = whole.faces.ravel(), runs.bounds
    highest_before = np.maximum.accumulate(np.maximum.reduceat(corners, 3 * bounds[:-1]))[:-1]
    lowest_after = np.minimum.accumulate(np.minimum.reduceat(corners, 3 * bounds[:-1])[::-1])[::-1][1:]
    cuts = np.flatnonzero((highest_before < lowest_after) & (np.diff(runs.codes) != 0))
    if len(cuts) >= _core.MAX_NODES:
        source.warn(f"its {len(cuts) + 1:,} objects are more than a rig holds, so they became one part")
        return [whole]
    run_ranges = pairwise([0, *(cuts + 1).tolist(), len(runs.codes)])
    vertices = pairwise([0, *lowest_after[cuts].tolist(), len(whole.positions)])
    return [
        _piece(whole, runs.common_name(first, stop), node, slice(*span), slice(bounds[first], bounds[stop]))
        for node, ((first, stop), span) in enumerate(zip(run_ranges, vertices, strict=True))
    ]


def _piece(whole: Part, name: str, node: int, vertices: slice, faces: slice) -> Part:
    """A part made of a slice of `whole`. It renumbers those faces in place, which invalidates `whole`."""
    corners = whole.faces[faces]
    corners -= vertices.start
    return Part(
        name,
        node,
        whole.positions[vertices],
        corners,
        whole.materials[faces],
        whole.normals and _attribute_of_faces(whole.normals, faces),
        whole.smoothing and Smoothing(whole.smoothing.groups[faces]),
        whole.uvs and _attribute_of_faces(whole.uvs, faces),
        whole.colors and Attribute(whole.colors.values[vertices], corners),
    )


def _attribute_of_faces(attribute: Attribute, faces: slice) -> Attribute:
    """The attribute for a slice of faces. Unused values are dropped, or every part would hold them all."""
    corners = attribute.corners[faces]
    first, last = corners.min(), corners.max()
    if last - first < corners.size:
        corners -= first
        return Attribute(attribute.values[first : last + 1], corners)
    values = attribute.values[corners.ravel()]
    corners[:] = np.arange(corners.size).reshape(-1, 3)
    return Attribute(values, corners)
