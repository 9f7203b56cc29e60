"""One pose of a model as Wavefront OBJ, with its materials and textures in files beside it."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from itertools import pairwise
from pathlib import Path

import numpy as np

from morphpose._animation.pose import Pose
from morphpose._base.arrays import F32, starts_of, unit
from morphpose._base.files import replacing
from morphpose._base.messages import one_line
from morphpose._base.names import unique_names
from morphpose._export.common import outward_triangles, text_rows
from morphpose._export.mtl import MtlLibrary
from morphpose._model.model import Model


def write_obj(model: Model, path: Path, pose: Pose, check_path: Callable[[Path], None]) -> None:
    """`check_path` is called with the path of the MTL file and of each image, and raises to refuse it."""
    asset = model._asset
    names = unique_names((_safe_name(material.name) for material in asset.materials), "material")
    stem = one_line(path.stem).replace("\\", "_").replace("#", "_")
    library = MtlLibrary(stem)
    used = np.unique(model._surface.materials).tolist()
    text = "\n".join(library.definition(names[index], asset.materials[index]) for index in used)
    side_files = {
        path.with_name(name): content
        for name, content in {f"{stem}.mtl": text.encode(), **library.images}.items()
    }
    for side_path in side_files:
        check_path(side_path)
    # No file is replaced until all are written, and the OBJ is the last.
    with ExitStack() as files:
        with files.enter_context(replacing(path)).open("w", encoding="utf-8", newline="\n") as file:
            file.writelines(f"# {one_line(line)}\n" for line in asset.copyright.splitlines())
            file.write(f"mtllib {stem}.mtl\n")
            file.writelines(_geometry(model, pose, names))
        for side_path, content in side_files.items():
            files.enter_context(replacing(side_path)).write_bytes(content)


def _safe_name(name: str) -> str:
    """Replace the characters that OBJ would take for a separator, a comment or a line continuation."""
    return "".join(letter if letter.isprintable() and letter not in " #\\" else "_" for letter in name)


def _geometry(model: Model, pose: Pose, material_names: tuple[str, ...]) -> Iterator[str]:
    surface, parts = model._surface, model._asset.shown_parts
    vertices = _with_colors(model, model.vertices(pose))
    yield from text_rows("v" + " %.9g" * vertices.shape[1], vertices)
    textured = any(part.uvs for part in parts)
    if textured:
        yield from text_rows("vt %.8g %.8g", surface.uvs * (1, -1) + (0, 1))
    yield from text_rows("vn %.6g %.6g %.6g", unit(surface.normals(pose)[0]))
    corners = outward_triangles(model)
    columns = [model.faces, corners, corners] if textured else [model.faces, corners]
    indices = 1 + np.dstack(columns).reshape(-1, 3 * len(columns))
    face = "f" + (" %d/%d/%d" if textured else " %d//%d") * 3
    firsts = starts_of([len(part.faces) for part in parts])
    names = unique_names((_safe_name(part.name) or "mesh" for part in parts), "mesh")
    for part, name, first in zip(parts, names, firsts, strict=False):
        yield f"o {name}\n"
        runs = [*np.flatnonzero(np.diff(part.materials, prepend=-1)), len(part.faces)]
        for start, end in pairwise(runs):
            yield f"usemtl {material_names[part.materials[start]]}\n"
            yield from text_rows(face, indices[first + start : first + end])


def _with_colors(model: Model, vertices: F32) -> F32:
    """Append RGB to each vertex, if the model has vertex colours. OBJ allows one colour per vertex."""
    surface = model._surface
    if surface.colors is None:
        return vertices
    colors = np.ones_like(vertices)
    colors[surface.sources] = surface.colors[:, :3]
    return np.hstack([vertices, colors])
