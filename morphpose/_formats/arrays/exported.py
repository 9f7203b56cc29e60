"""The NPZ that `export` writes, as a model again. docs/files.md lists its arrays."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count, pairwise, takewhile
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from morphpose import _core
from morphpose._animation.clip import Clip, clip_of_frames
from morphpose._animation.pose import CHANNELS, Pose
from morphpose._animation.rig import Rig
from morphpose._animation.tracks import flat_poses
from morphpose._base.arguments import check_choice
from morphpose._base.arrays import F32, I32, frozen
from morphpose._base.errors import FormatError, check_limit
from morphpose._base.images import pixels_of
from morphpose._base.names import unique_names
from morphpose._formats.arrays.members import Members
from morphpose._formats.common.source import Source
from morphpose._geometry.asset import Asset, ReplaceSettings
from morphpose._geometry.driven_targets import Corrective, InBetween
from morphpose._geometry.materials import AlphaMode, Material, Texture
from morphpose._geometry.parts import Attribute, Part, Shape, Skin


def exported_asset(source: Source, members: Members) -> Asset:
    if "bind_vertices" not in members:
        raise FormatError("the file has no bind pose, as version 1.1.0 wrote none; export it again")
    check_limit(max(members.shape("names"), default=0), _core.MAX_NODES, "nodes")
    rig = Rig(members.texts("names", "J"), members.read("parents", "J"), members.texts("morph_groups", "M"))
    rest, conversion = _poses(members, "", rig), members.finite("root_transform", 4, 4)
    materials = _materials(members) if "face_materials" in members else ()
    in_betweens, correctives = tuple(_in_betweens(members, rig)), tuple(_correctives(members, rest))
    is_joint = members.read("is_joint", len(rig.names)).astype(bool)
    humanoid = dict(members.texts("humanoid", "N", 2))
    if not np.linalg.det(conversion) or not set(humanoid.values()) <= set(rig.names):
        raise FormatError("root_transform or humanoid is damaged")
    asset = Asset(
        rest,
        tuple(_parts(members, rig, len(materials), len(in_betweens), len(correctives))),
        materials,
        clips=_clips(members, rig),
        conversion=None if np.array_equal(conversion, np.eye(4)) else conversion,
        in_betweens=in_betweens,
        correctives=correctives,
        joints=() if is_joint.all() else tuple(np.array(rig.names)[is_joint].tolist()),
        humanoid=humanoid,
    )
    if (morphing := members.texts("morphing")) != "linear":
        source.warn(f"it was exported with {morphing} morphing; set that again with replace(morphing=...)")
    if "sites" in members:
        source.note_unexportable("the keys and takes of its space")
    settings = members.texts("up"), float(members.finite("meters_per_unit")), None, members.texts("front")
    return ReplaceSettings(*settings).applied(asset)


def _poses(members: Members, prefix: str, rig: Rig, *batch: int) -> Pose:
    nodes = len(rig.names)
    shapes = (nodes, 3), (nodes, 4), (nodes, 3), (len(rig.morph_names),)
    pairs = zip(CHANNELS, shapes, strict=True)
    return Pose(rig, *(members.finite(prefix + channel, *batch, *shape) for channel, shape in pairs))


def _numbered(members: Members, pattern: str) -> Iterator[str]:
    """The names, such as "texture0" and "texture1", for as long as the file has them."""
    return takewhile(members.__contains__, map(pattern.format, count()))


def _clips(members: Members, rig: Rig) -> dict[str, Clip]:
    names, clips = unique_names(members.texts("clip_names", "C"), "clip"), {}
    for number, (name, rate) in enumerate(zip(names, members.finite("clip_fps", len(names)), strict=True)):
        times = members.finite(f"clip{number}_times", "T")
        if not times.size:
            raise FormatError(f"clip{number}_times is empty")
        poses = _poses(members, f"clip{number}_", rig, len(times))
        clips[name] = clip_of_frames(poses, times, max(float(rate), 0))
    return clips


def _materials(members: Members) -> tuple[Material, ...]:
    colors = members.finite("material_colors", "N", 4).clip(0, 1).tolist()
    textures: list[Texture | None] = [
        Texture(name, frozen(pixels_of(members.read(name, "H", "W", 4), name)))
        for name in _numbered(members, "texture{}")
    ]
    chosen = members.indices("material_textures", -1, len(textures), len(colors))
    modes = members.texts("material_alpha_modes", len(colors))
    for mode in modes:
        check_choice(mode, "an alpha mode", get_args(AlphaMode))
    return tuple(
        Material("", tuple(color), [*textures, None][texture], mode)
        for color, texture, mode in zip(colors, chosen, modes, strict=True)
    )


def _in_betweens(members: Members, rig: Rig) -> Iterator[InBetween]:
    for prefix in (name.removesuffix("stops") for name in _numbered(members, "in_between{}_stops")):
        stops = members.finite(prefix + "stops", "S")
        if len(stops) < 2 or (np.diff(stops) <= 0).any():
            raise FormatError(f"{prefix}stops must be two or more rising weights")
        morph = int(members.indices(prefix + "morph", 0, len(rig.morph_names)))
        stop = int(members.indices(prefix + "stop", 0, len(stops)))
        yield InBetween(members.texts(prefix + "name"), morph, tuple(stops.tolist()), stop)


def _correctives(members: Members, rest: Pose) -> Iterator[Corrective]:
    for prefix in (name.removesuffix("columns") for name in _numbered(members, "corrective{}_columns")):
        columns = members.indices(prefix + "columns", 0, flat_poses(rest[None]).size, "C")
        yield Corrective(
            members.texts(prefix + "name"),
            columns,
            int(members.indices(prefix + "rotation_count", 0, len(columns) // 4 + 1)),
            members.finite(prefix + "values", len(columns)),
            members.finite(prefix + "falloff", len(columns)),
            members.finite(prefix + "ramps", "R", len(columns)),
        )


def _floats(members: Members, name: str, *shape: int | str) -> F32:
    """Geometry, in which NaN and infinity are kept, as they are from any other format."""
    return members.read(name, *shape).astype(np.float32, casting="same_kind")


def _parts(members: Members, rig: Rig, materials: int, in_betweens: int, correctives: int) -> Iterator[Part]:
    for name, limit in (("bind_vertices", _core.MAX_VERTICES), ("bind_faces", _core.MAX_TRIANGLES)):
        check_limit(max(members.shape(name)[:1], default=0), limit, name.removeprefix("bind_"))
    names, positions = (
        unique_names(members.texts("part_names", "P"), "part"),
        _floats(members, "bind_vertices", "V", 3),
    )
    if not names:
        return
    faces, morphs = members.indices("bind_faces", 0, len(positions), "F", 3), len(rig.morph_names)
    starts = members.indices("part_starts", 0, len(positions) + 1, len(names) + 1)
    face_parts = np.searchsorted(starts, faces, side="right") - 1
    if (
        starts[0]
        or starts[-1] != len(positions)
        or (np.diff(starts) < 0).any()
        or np.ptp(face_parts, axis=1).any()
    ):
        raise FormatError("part_starts must divide the vertices into runs that share no face")
    nodes = members.indices("part_nodes", 0, len(rig.names), len(names)).tolist()
    is_skinned = members.read("part_is_skinned", len(names)).astype(bool)
    face_materials = members.indices("face_materials", 0, materials, len(faces))
    deltas = _floats(members, "bind_deltas", morphs + in_betweens + correctives, len(positions), 3)
    skins, attributes = _skins(members, rig, starts), _corner_values(members, len(faces))
    order = np.argsort(face_parts[:, 0], kind="stable")
    part_faces = np.split(order, np.searchsorted(face_parts[order, 0], np.arange(1, len(names))))
    for number, (first, end) in enumerate(pairwise(starts.tolist())):
        rows, skin = part_faces[number], next(skins)
        groups = np.split(deltas[:, first:end], [morphs, morphs + in_betweens])
        shapes, in_between_shapes, corrective_shapes = map(_shapes, groups)
        corners = np.arange(3 * len(rows), dtype=np.int32).reshape(-1, 3)
        yield Part(
            names[number],
            nodes[number],
            positions[first:end],
            faces[rows] - np.int32(first),
            face_materials[rows],
            skin=skin if is_skinned[number] else None,
            shapes=shapes,
            in_between_shapes=in_between_shapes,
            corrective_shapes=corrective_shapes,
        ).changed(
            **{
                name: Attribute(values[rows].reshape(-1, values.shape[2]), corners)
                for name, values in attributes.items()
            }
        )


def _corner_values(members: Members, faces: int) -> dict[str, NDArray[Any]]:
    """The members of a `Part` that have a value at each corner, in the order of `bind_faces`."""
    is_flipped = (members.read("faces", faces, 3) != members.read("bind_faces", faces, 3)).any(axis=1)
    found = {"normals": members.finite("bind_normals", faces, 3, 3)}
    for name, width in (("uvs", 2), ("colors", 4)):
        if name in members:
            values = members.finite(name, faces, 3, width)
            values = np.where(is_flipped[:, None, None], values[:, [0, 2, 1]], values)
            found[name] = values * (1, -1) + (0, 1) if name == "uvs" else values
    return {name: values.astype(np.float32) for name, values in found.items()}


def _shapes(deltas: F32) -> dict[int, Shape]:
    return {
        index: Shape.from_deltas(deltas[index]) for index in np.flatnonzero(deltas.any(axis=(1, 2))).tolist()
    }


def _skins(members: Members, rig: Rig, starts: I32) -> Iterator[Skin]:
    nodes, vertices = members.indices("bone_nodes", -1, len(rig.names), "B"), int(starts[-1])
    offsets = members.finite("inverse_bind_matrices", len(nodes), 4, 4)
    bones = members.indices("skin_bones", 0, len(nodes), vertices, "I")
    weights = members.finite("skin_weights", *bones.shape)
    duals = (
        members.finite("dual_weights", vertices).clip(0, 1)
        if "dual_weights" in members
        else np.zeros(vertices)
    )
    for rows in (slice(*ends) for ends in pairwise(starts)):
        is_used = weights[rows] != 0
        used = np.unique(bones[rows][is_used])
        skin = Skin.from_columns(
            nodes[used], offsets[used], np.searchsorted(used, bones[rows]), weights[rows], is_used
        )
        yield replace(skin, dual_weights=duals[rows].astype(np.float32)) if duals[rows].any() else skin
