"""Helpers that extract comparable values from a loaded model."""

import shutil
from dataclasses import fields, is_dataclass
from pathlib import Path

import numpy as np

from morphpose._geometry.normals import corner_normals
from tests.formats.tga_files import tga

DATA = Path(__file__).parent / "data"


def copy_of_data(folder):
    """Copy the fixtures into `folder`, and add the texture that they refer to."""
    shutil.copytree(DATA, folder, dirs_exist_ok=True)
    (folder / "stripes.tga").write_bytes(tga([[(0, 0, 255), (255, 255, 255)]]))
    return folder


def plain(value):
    if is_dataclass(value):
        return {field.name: plain(getattr(value, field.name)) for field in fields(value) if field.init}
    if isinstance(value, dict):
        return {key: plain(member) for key, member in value.items()}
    if isinstance(value, tuple):
        return [plain(member) for member in value]
    return (value.shape, value.tobytes()) if isinstance(value, np.ndarray) else value


def everything(model):
    """All of a model's data, in a form that == can compare."""
    motion = {
        name: model.vertices(clip(np.linspace(clip.start, clip.end, 5))) for name, clip in model.clips.items()
    }
    rig, asset = model.rig, model._asset
    held = rig.names, rig.parents, rig.morph_names, model.transforms(), asset.parts, asset.materials
    return plain((*held, motion, model.warnings))


def at_corners(attribute):
    return attribute.values[attribute.corners]


def drawn_normals(part):
    """The normal at each corner of each face, in the part's frame; shape (F, 3, 3)."""
    normals = corner_normals(part)
    return normals.rest[normals.clusters]


def face_materials(model):
    return [model._asset.materials[index] for part in model._asset.parts for index in part.materials]


def area_vectors(points, faces):
    a, b, c = np.moveaxis(np.asarray(points, float)[faces], 1, 0)
    return np.cross(b - a, c - a) / 2
