"""Reading a model from a file of any format."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from importlib import import_module
from itertools import chain
from pathlib import Path

import numpy as np

from morphpose._base.errors import FormatError, located, warn
from morphpose._base.files import PathLike, readable_size
from morphpose._base.names import counted, unique_names
from morphpose._formats.precision import too_far_out
from morphpose._formats.source import Source
from morphpose._formats.targets import add_targets
from morphpose._geometry.asset import Asset, FileStamp, Origin
from morphpose._geometry.model import Model

# Each of these modules has `read(source: Source) -> Asset`.
READERS = {".ase": "ase", ".dae": "collada", ".glb": "gltf", ".gltf": "gltf", ".obj": "obj"}

GIT_LFS_POINTER = b"version https://git-lfs"


def load(
    path: PathLike,
    *,
    targets: Mapping[str, PathLike] | Iterable[PathLike] | None = None,
    encoding: str | None = None,
    texture_dirs: Iterable[PathLike] = (),
) -> Model:
    """Read a model, keeping its file's axes, units and vertex order.

    Parameters
    ----------
    path
        An ASE, COLLADA, glTF, GLB or OBJ file.
    targets
        Reshaped copies of the model, in any of those formats, that become morph targets. Give a mapping from
        morph names to paths, or a list of paths, which are then named by their stems.
    encoding
        The code page, such as "cp1251", of text that is not UTF-8 and has no byte order mark.
    texture_dirs
        Folders to search for textures, after the model's own.

    Raises
    ------
    FormatError
        If the file can't be read.

    Warns
    -----
    MorphposeWarning
        For whatever was missing or left out. The messages are also kept in `model.warnings`.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     flat, tall = pathlib.Path(folder, "flat.obj"), pathlib.Path(folder, "tall.obj")
    ...     _ = flat.write_text("v 0 0 0\\nv 1 0 0\\nv 0 1 0\\nf 1 2 3\\n")
    ...     _ = tall.write_text("v 0 0 0\\nv 1 0 0\\nv 0 3 0\\nf 1 2 3\\n")
    ...     model = load(flat, targets=[tall])
    >>> model.vertices(model.rest.morph(tall=0.5))[2].tolist()
    [0.0, 2.0, 0.0]
    """
    _check_encoding(encoding)
    model = read_model(Path(path), _named(targets), encoding, _paths(texture_dirs))
    for message in model.warnings:
        warn(f"{Path(path).name}: {message}")
    return model


def read_model(
    path: Path, target_paths: Mapping[str, Path], encoding: str | None, texture_dirs: Iterable[Path]
) -> Model:
    """As `load`, but the warnings are only kept in the model."""
    source = Source(path, encoding, texture_dirs)
    origin = Origin(
        FileStamp.of(source.path),
        {name: FileStamp.of(target) for name, target in target_paths.items()},
        encoding,
        source.texture_dirs,
    )
    asset = _read(source)
    _require_triangles(asset, source)
    for fault in chain(_non_finite(asset), too_far_out(asset, READERS[source.path.suffix.lower()] == "gltf")):
        source.warn(fault)
    if all(material.alpha_mode == "blend" and material.color[3] == 0 for material in asset.materials):
        source.warn("every material is fully transparent, so nothing will show")
    if target_paths:
        shapes = ((name, target, _read_target(target, source)) for name, target in target_paths.items())
        asset = add_targets(asset, shapes, source.warn)
    origin = replace(origin, companions=tuple(source.companions_read.values()))
    return Model(replace(asset, warnings=source.warnings, lost=tuple(source.lost), origin=origin))


def _read(source: Source) -> Asset:
    with located(source.path):
        size = readable_size(source.path)
        suffix = source.path.suffix.lower()
        if suffix not in READERS:
            advice = "; load_project reads a project" if suffix == ".json" else ""
            raise FormatError(f"a model's name must end in one of {', '.join(READERS)}{advice}")
        if not size:
            raise FormatError("the file is empty")
        if size < 200 and source.content().startswith(GIT_LFS_POINTER):
            raise FormatError("the file is a Git LFS pointer; `git lfs pull` fetches its content")
        asset: Asset = import_module(f"morphpose._formats.{READERS[suffix]}").read(source)
    return asset


def _read_target(path: Path, base: Source) -> Asset:
    """Only a target's shape is used, so its textures are not read, and only faults in its shape warn."""
    source = Source(path, base.encoding, textures=False)
    asset = _read(source)
    base.companions_read |= source.companions_read
    for fault in _non_finite(asset):
        base.warn(f"in {path.name}, {fault}")
    return asset


def _non_finite(asset: Asset) -> Iterator[str]:
    for part in asset.parts:
        if not np.isfinite(part.positions).all():
            bad = np.flatnonzero(~np.isfinite(part.positions).all(axis=1))
            how_many = counted(len(bad), "vertex", "vertices")
            yield f"{part.name!r} has {how_many} at NaN or infinity, starting with vertex {bad[0]}"


def _require_triangles(asset: Asset, source: Source) -> None:
    if not any(len(part.faces) for part in asset.parts):
        vertices = counted(sum(len(part.positions) for part in asset.parts), "vertex", "vertices")
        held = (
            f"{vertices}, {counted(len(asset.rest.rig.names), 'node')}, {counted(len(asset.clips), 'clip')}"
        )
        notes = "".join(f"; {message}" for message in source.warnings[:3])
        raise FormatError(f"the file has no triangles (it holds {held}){notes}", source.path)


def _check_encoding(encoding: str | None) -> None:
    try:
        "".encode("utf-8" if encoding is None else encoding)
    except LookupError:
        raise ValueError(f"encoding must name a text encoding, such as 'cp1252', not {encoding!r}") from None


def _named(targets: Mapping[str, PathLike] | Iterable[PathLike] | None) -> dict[str, Path]:
    if isinstance(targets, Mapping):
        if wrong := [name for name in targets if not isinstance(name, str) or not name]:
            raise TypeError(f"a target's name must be a string that isn't empty, not {wrong[0]!r}")
        return {name: Path(path) for name, path in targets.items()}
    paths = _paths(targets or ())
    return dict(zip(unique_names((path.stem for path in paths), "morph"), paths, strict=True))


def _paths(given: PathLike | Iterable[PathLike]) -> list[Path]:
    """A lone path is taken as a list of one, not as its letters."""
    return [Path(path) for path in ([given] if isinstance(given, str | os.PathLike) else given)]
