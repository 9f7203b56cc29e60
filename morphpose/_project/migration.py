"""Migrations, which convert the parsed JSON of an earlier format version to the current one.

Each step converts between released formats. So it must never change, nor use a record or other code that
might.
"""

from collections.abc import Callable, Mapping
from pathlib import PurePosixPath
from typing import Any

from morphpose._base.errors import FormatError
from morphpose._project.records import VERSION

Json = dict[str, Any]
Steps = Mapping[int, Callable[[Json], Json]]  # by version, the function that converts it to the next


def migrated(document: Json, version: object, steps: Steps) -> Json:
    """Convert `document`, whose stated version is `version`, to the current version."""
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
        except (TypeError, AttributeError) as error:
            raise FormatError(f"not a valid file of version {old}: {error}") from error
    return document


def _project_from_1(project: Json) -> Json:
    """Version 2 adds the model's `kind`."""
    model = project["model"]
    return {**project, "model": {**model, "kind": "packed" if "packed" in model else "file"}}


def _packed_model_from_1(index: Json) -> Json:
    """Version 2 takes the rig out of the asset, and adds arrays' types and shapes and clips' kinds."""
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
    """`record`, with each named member expanded to an array record. A layout is (dtype, *shape)."""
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


def _project_from_2(project: Json) -> Json:
    """Version 3 adds each pivot's `frame` and each clip key's `source`. Older files have unbounded morphs."""
    model = project["model"]
    if "edits" in model:
        edits = [
            {**edit, "frame": "world"} if edit.get("kind") == "rejoint" else edit for edit in model["edits"]
        ]
        model = {**model, "edits": edits}
    sources = _sources_by_name(model) if model["kind"] == "file" else {}
    keys = [
        {**key, "source": sources[key["clip"]]} if key.get("clip") in sources else key
        for key in project["keys"]
    ]
    camera = project.get("camera") and {**project["camera"], "absolute": True}
    return {"morph_range": None, **project, "model": model, "keys": keys, "camera": camera}


def _sources_by_name(model: Json) -> dict[str, Json]:
    """The `source` for each name that version 2 could have given a clip after its file."""
    files = {PurePosixPath(model["path"]).stem: None} | {
        file["name"] or PurePosixPath(file["path"]).stem: number
        for number, file in enumerate(model.get("clips", ()))
    }
    return {name: {"file": file, "name": None} for name, file in files.items()}


def _packed_model_from_2(index: Json) -> Json:
    """Version 3 lists the samplers in a flat table, and drops two unused members."""
    asset, table = _without(index["asset"], "origin"), list[Json]()
    clips = {name: _span_from_2(clip, table) for name, clip in asset.get("clips", {}).items()}
    parts = [
        {**part, "skin": part.get("skin") and _without(part["skin"], "conversion")} for part in asset["parts"]
    ]
    return {**index, "samplers": table, "asset": {**asset, "clips": clips, "parts": parts}}


def _key_clips_from_2(index: Json) -> Json:
    table = list[Json]()
    return {**index, "samplers": table, "clips": [_span_from_2(clip, table) for clip in index["clips"]]}


def _without(record: Json, name: str) -> Json:
    return {key: member for key, member in record.items() if key != name}


def _span_from_2(span: Json, table: list[Json]) -> Json:
    return {**span, "sampler": _sampler_from_2(span["sampler"], table)}


def _sampler_from_2(sampler: Json, table: list[Json]) -> int:
    """Append a sampler to the table, after the samplers nested in it, and return its index."""
    kind = sampler["kind"]
    spans = {"then": ("first", "second"), "layer": ("base", "over")}.get(kind, ("span",))
    flat = sampler | {name: _span_from_2(sampler[name], table) for name in spans if name in sampler}
    if "source" in sampler:
        flat["source"] = _sampler_from_2(sampler["source"], table)
    if kind == "then":
        flat = {"kind": "sequence", "spans": [flat["first"], flat["second"]], "fades": [flat["fade"]]}
    elif kind == "changed":
        flat = {**flat["change"], "source": flat["source"]}
    table.append(flat)
    return len(table) - 1


PROJECT_STEPS: Steps = {1: _project_from_1, 2: _project_from_2}
PACKED_MODEL_STEPS: Steps = {1: _packed_model_from_1, 2: _packed_model_from_2}
KEY_CLIPS_STEPS: Steps = {2: _key_clips_from_2}
