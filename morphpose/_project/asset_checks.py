"""Validation of the shapes and indices in a model read from an archive. The C core doesn't check them."""

import numpy as np

from morphpose import _core
from morphpose._animation.rig import Rig
from morphpose._animation.tracks import flat_poses
from morphpose._base.arrays import check_shape, finite, finite_number, indices, rising_times
from morphpose._base.errors import check_limit
from morphpose._geometry.asset import Asset
from morphpose._geometry.driven_targets import Corrective
from morphpose._geometry.materials import Material
from morphpose._geometry.parts import Part, Shape, Skin
from morphpose._project.decoding import errors_at


def check_asset(asset: Asset) -> None:
    with errors_at("asset"):
        if finite_number(asset.meters_per_unit, "meters_per_unit") <= 0:
            raise ValueError("meters_per_unit must be positive")
        if asset.conversion is not None:
            finite(asset.conversion, "conversion", 4, 4)
        for name in (*asset.joints, *asset.humanoid.values()):
            asset.rest.rig.index(name)
        for between in asset.in_betweens:
            indices(between.morph, "an in-between's morph", len(asset.rest.morphs))
            indices(
                between.stop, "an in-between's stop", len(rising_times(between.stops, len(between.stops)))
            )
            if len(between.stops) < 2:
                raise ValueError("an in-between needs two stops")
    for number, corrective in enumerate(asset.correctives):
        with errors_at(f"asset.correctives[{number}]"):
            _check_corrective(corrective, flat_poses(asset.rest[None]).size)
    for number, material in enumerate(asset.materials):
        with errors_at(f"asset.materials[{number}]"):
            _check_material(material)
    for number, part in enumerate(asset.parts):
        with errors_at(f"asset.parts[{number}]"):
            _check_part(part, asset.rest.rig, len(asset.materials))
            _check_shapes(part.in_between_shapes, len(asset.in_betweens), len(part.positions))
            _check_shapes(part.corrective_shapes, len(asset.correctives), len(part.positions))


def _check_corrective(corrective: Corrective, column_count: int) -> None:
    count = len(indices(corrective.columns, "columns", column_count, "C"))
    indices(corrective.rotation_count, "turns", count // 4 + 1)
    finite(corrective.values, "values", count)
    finite(corrective.falloff, "falloff", count)
    finite(corrective.ramps, "ramps", "R", count)


def _check_material(material: Material) -> None:
    finite(
        [*material.color, material.alpha_cutoff, *material.emission], "color, alpha_cutoff and emission", 8
    )
    for texture in material.textures:
        pixels = texture.pixels
        check_shape(pixels, "pixels", "H", "W", 4)
        check_limit(max(pixels.shape[:2]), _core.MAX_TEXTURE_SIDE, "pixels a side for a texture")
        if not pixels.size:
            raise ValueError("its texture has no pixels")


def _check_part(part: Part, rig: Rig, material_count: int) -> None:
    indices(part.node, "node", len(rig.names))
    check_shape(part.positions, "positions", "V", 3)
    vertex_count, face_count = len(part.positions), len(part.faces)
    indices(part.faces, "faces", vertex_count, "F", 3)
    indices(part.materials, "materials", material_count, face_count)
    for name, attribute, width in (
        ("normals", part.normals, 3),
        ("uvs", part.uvs, 2),
        ("colors", part.colors, 4),
    ):
        if attribute:
            check_shape(attribute.values, f"{name}.values", "N", width)
            indices(attribute.corners, f"{name}.corners", len(attribute.values), face_count, 3)
    if part.smoothing:
        check_shape(part.smoothing.groups, "smoothing.groups", face_count)
    if part.skin:
        _check_skin(part.skin, len(rig.names), vertex_count)
    for name, rows in part.passthrough_attributes.items():
        check_shape(rows, name, vertex_count, "W")
    for shapes in (part.shapes, part.normal_shapes, part.tangent_shapes):
        _check_shapes(shapes, len(rig.morph_names), vertex_count)


def _check_shapes(shapes: dict[int, Shape], morph_count: int, vertex_count: int) -> None:
    indices(list(shapes), "shapes", morph_count, "M")
    for shape in shapes.values():
        if (np.diff(indices(shape.vertices, "a shape's vertices", vertex_count, "N")) <= 0).any():
            raise ValueError("a shape's vertices must rise")
        check_shape(shape.deltas, "a shape's deltas", len(shape.vertices), 3)


def _check_skin(skin: Skin, node_count: int, vertex_count: int) -> None:
    # -1 binds to the world, not to a node.
    indices(skin.nodes[skin.nodes != -1], "skin.nodes", node_count, "B")
    check_shape(skin.nodes, "skin.nodes", "B")
    finite(skin.offsets, "skin.offsets", len(skin.nodes), 4, 4)
    if (
        skin.dual_weights is not None
        and (abs(finite(skin.dual_weights, "skin.duals", vertex_count) - 0.5) > 0.5).any()
    ):
        raise ValueError("skin.duals must be from 0 to 1")
    entry_count = len(indices(skin.bones, "skin.bones", len(skin.nodes), "N"))
    check_shape(skin.weights, "skin.weights", entry_count)
    starts = indices(skin.starts, "skin.starts", entry_count + 1, vertex_count + 1)
    if starts[0] != 0 or starts[-1] != entry_count or (np.diff(starts) < 0).any():
        raise ValueError(f"skin.starts must rise from 0 to {entry_count}")
