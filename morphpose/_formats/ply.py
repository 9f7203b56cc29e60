"""Stanford PLY. C parses the file (csrc/core/parse/ply/ply.h), and this builds the asset."""

import re
from dataclasses import replace

import numpy as np

from morphpose import _core
from morphpose._animation.pose import Pose
from morphpose._animation.rig import Rig
from morphpose._base.arrays import F32, I32, starts_of
from morphpose._formats.common.parsed import Parsed
from morphpose._formats.common.primitives import finite_or_zero, rgba
from morphpose._formats.common.source import Source
from morphpose._formats.common.textures import WHITE, MappedMaterials
from morphpose._geometry.asset import Asset
from morphpose._geometry.materials import Material
from morphpose._geometry.parts import Attribute, Part

BINARY = re.compile(rb"^\s*format\s+binary", re.IGNORECASE | re.MULTILINE)
NAME = "mesh"


def read(source: Source) -> Asset:
    parsed = Parsed(source, _core.parse_ply, binary=BINARY)
    positions, vertices, sizes = parsed["positions"], parsed["corners"], parsed["sizes"]
    corners = _core.triangulate(positions, vertices, starts_of(sizes), np.zeros(len(sizes), bool))
    faces = vertices[corners]
    uvs = _attribute(parsed["corner_uvs"], corners) or _attribute(parsed["uvs"], faces)
    colors = _attribute(_colors(parsed["colors"]), faces)
    if not colors and len(parsed["face_colors"]):
        polygons = np.repeat(np.arange(len(sizes), dtype=np.int32), 3 * (sizes - 2)).reshape(-1, 3)
        colors = Attribute(_colors(parsed["face_colors"]), polygons)
    material = _material(parsed, has_uvs=bool(uvs), colors=colors)
    part = Part(
        NAME,
        0,
        positions,
        faces,
        np.zeros(len(faces), np.int32),
        normals=_attribute(parsed["normals"], faces),
        uvs=uvs and replace(uvs, values=finite_or_zero(uvs.values * (1, -1) + (0, 1))),
        colors=None if material.texture else colors,  # scanners often store the texture's colours again
    )
    return Asset(Pose(Rig([NAME], [-1])), (part,), (material,))


def _attribute(values: F32, corners: I32) -> Attribute | None:
    return Attribute(values, corners) if len(values) else None


def _colors(values: F32) -> F32:
    """Normalise colours to RGBA from 0 to 1.

    Some programs write floats up to 255, and some write an alpha of 0 everywhere to mean opaque.
    """
    if values[:, :3].max(initial=0) > 2:
        values[:, : 4 if values[:, 3].max() > 2 else 3] /= 255
    return rgba(values if values[:, 3].any() else values[:, :3])


def _material(parsed: Parsed, *, has_uvs: bool, colors: Attribute | None) -> Material:
    first, *others = parsed.strings(parsed["textures"]) or [""]
    if others:
        parsed.source.warn(f"only the first of its {len(others) + 1} textures is drawn, on every face")
    color = WHITE if colors else Material().color[:3]
    material = MappedMaterials(parsed.source).make("", color, diffuse_map=first, has_uvs=has_uvs)
    is_translucent = colors and not material.texture and colors.values[:, 3].min() < 1
    return replace(material, alpha_mode="blend") if is_translucent else material
