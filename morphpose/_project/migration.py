"""Bringing files of earlier versions up to date, from dictionary to dictionary.

A step describes formats that are released, so it never changes, and uses nothing that might.
"""

from collections.abc import Callable, Mapping
from typing import Any

from morphpose._base.errors import FormatError
from morphpose._project.records import VERSION

Json = dict[str, Any]
Steps = Mapping[int, Callable[[Json], Json]]  # each takes a document of that version to the next


def migrated(document: Json, version: object, steps: Steps) -> Json:
    """`document`, which says that it is of `version`, in the current version."""
    if type(version) is not int or version < 1:
        raise FormatError(f"version: must be a whole number from 1 up, not {version!r:.40}")
    if version > VERSION:
        raise FormatError(
            f"the project has format version {version}, newer than {VERSION}: upgrade morphpose"
        )
    for old in range(version, VERSION):
        if old not in steps:
            raise FormatError(f"version: no file of this kind has version {old}")
        try:
            document = {**steps[old](document), "version": old + 1}
        except KeyError as error:
            raise FormatError(f"{error} is missing from a file of version {old}") from error
        except TypeError as error:
            raise FormatError(f"not a valid file of version {old}: {error}") from error
    return document


def _project_from_1(project: Json) -> Json:
    """The model says which kind it is, so that there can be more kinds."""
    model = project["model"]
    return {**project, "model": {**model, "kind": "packed" if "packed" in model else "file"}}


def _packed_model_from_1(index: Json) -> Json:
    """The rig stands apart, each array states its type and shape, and each clip names its kind."""
    return {
        "rig": {
            "names": index["nodes"],
            "parents": _array(index["parents"], "<i4", -1),
            "morph_names": index["morphs"],
        },
        "asset": {
            **{name: index[name] for name in ("up", "meters_per_unit", "warnings")},
            "rest": _pose_from_1(index["rest"]),
            "materials": [_material_from_1(material) for material in index["materials"]],
            "parts": [_part_from_1(part) for part in index["parts"]],
            "clips": {name: _clip_from_1(index["clips"][name]) for name in index["clips"]},
        },
    }


def _array(member: int, dtype: str, *shape: int) -> Json:
    return {"member": member, "dtype": dtype, "shape": list(shape)}


def _with_arrays(record: Json | None, **layouts: tuple[Any, ...]) -> Json | None:
    """`record`, with a type and a shape for each of the members named. A size of -1 is whatever fits."""
    if record is None:
        return None
    return {**record, **{name: _array(record[name], *layout) for name, layout in layouts.items()}}


def _pose_from_1(pose: Json) -> Json | None:
    triples = ("<f8", -1, 3)
    return _with_arrays(pose, translation=triples, rotation=("<f8", -1, 4), scale=triples, morphs=("<f8", -1))


def _material_from_1(material: Json) -> Json:
    if (old := material["texture"]) is None:
        return material
    texture = {
        "name": old["name"],
        "pixels": _array(old["pixels"], "|u1", -1, old["width"], 4),
        "wrap": [old["wrap_u"], old["wrap_v"]],
        "nearest": old["nearest"],
    }
    return {**material, "texture": texture}


def _part_from_1(part: Json) -> Json:
    indices, triangles = ("<i4", -1), ("<i4", -1, 3)
    skin = {"nodes": indices, "offsets": ("<f8", -1, 4, 4), "starts": indices, "bones": indices}
    return {
        **part,
        "positions": _array(part["positions"], "<f4", -1, 3),
        "faces": _array(part["faces"], *triangles),
        "materials": _array(part["materials"], *indices),
        "normals": _with_arrays(part["normals"], values=("<f4", -1, 3), corners=triangles),
        "smoothing": _with_arrays(part["smoothing"], groups=("<u4", -1)),
        "uvs": _with_arrays(part["uvs"], values=("<f4", -1, 2), corners=triangles),
        "colors": _with_arrays(part["colors"], values=("<f4", -1, 4), corners=triangles),
        "skin": _with_arrays(part["skin"], **skin, weights=("<f4", -1)),
        "shapes": {
            str(shape["morph"]): {
                "vertices": _array(shape["vertices"], *indices),
                "deltas": _array(shape["deltas"], "<f4", -1, 3),
            }
            for shape in part["shapes"]
        },
    }


def _clip_from_1(clip: Json) -> Json:
    tracks = []
    for track in clip["tracks"]:
        width = {"translation": 3, "rotation": 4, "scale": 3, "morphs": 1}[track["channel"]]
        key_shape = (3, width) if track["interpolation"] == "cubic" else (width,)
        tracks.append(_with_arrays(track, times=("<f8", -1), values=("<f8", -1, *key_shape)))
    sampler = {"kind": "keyframes", "base": _pose_from_1(clip["base"]), "tracks": tracks}
    return {"start": clip["start"], "end": clip["end"], "sampler": sampler}


PROJECT_STEPS: Steps = {1: _project_from_1}
PACKED_MODEL_STEPS: Steps = {1: _packed_model_from_1}
