"""Reading a model from a file of any format."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np

from morphpose import _core
from morphpose._animation.clip import Clip
from morphpose._animation.placeholders import without_placeholders
from morphpose._base.errors import FormatError, InputError, warn
from morphpose._base.files import PathLike
from morphpose._base.messages import counted
from morphpose._base.names import unique_names
from morphpose._formats.clips import NamedClip, adopted_clips, joined_clips, model_clips
from morphpose._formats.common.source import Source
from morphpose._formats.precision import precision_warnings
from morphpose._formats.readers import CLIP_READERS, MODEL_READERS, read_asset
from morphpose._formats.targets import with_targets
from morphpose._geometry.asset import Asset, ClipFile, FileStamp, Origin
from morphpose._geometry.materials import Material
from morphpose._model.model import Model

Files = Mapping[str, PathLike] | Iterable[PathLike] | None
TargetFiles = Sequence[tuple[str, Path]]
ClipFiles = Sequence[tuple[str | None, Path]]


def load(
    path: PathLike,
    *,
    targets: Files = None,
    clips: Files = None,
    encoding: str | None = None,
    texture_dirs: Iterable[PathLike] = (),
) -> Model:
    """Read a model, keeping its file's axes, units and vertex order.

    Parameters
    ----------
    path : str or path
        An ASE, BVH, COLLADA, FBX, glTF, GLB, OBJ, PLY, VRM or VRMA file; a motion of AMASS (.npz) or
        HumanML3D (.npy); or an .npz from `export`. A file with joints or animation but no triangles gives a
        skeleton.
    targets : mapping or iterable of paths, optional
        Reshaped copies of the model, in any of those formats, that become morph targets. Give a mapping from
        morph names to paths, or a list of paths, which are then named by their stems.
    clips : mapping or iterable of paths, optional
        Animation files, in any of those formats or as a CSV of morph weights. Give a mapping or a list, as
        for `targets`. Their clips are converted to the model's units and axes, retargeted if their
        skeleton differs, and added to its clips. If a file has several clips, they keep the names that they
        have in it.
    encoding : str, optional
        The code page, such as "cp1251", of text that is not UTF-8 and has no byte order mark.
    texture_dirs : iterable of paths
        Folders to search for textures, after the model's folder.

    Returns
    -------
    Model
        The model, with its rig, morphs, materials and clips.

    Raises
    ------
    FormatError
        If the file can't be understood. It is a `LimitError` if the file is too large.
    OSError
        If the file can't be opened.

    Warns
    -----
    MorphposeWarning
        For anything that was missing or left out. The messages are also kept in `model.warnings`.

    Examples
    --------
    >>> import morphpose as mp
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     flat, tall = pathlib.Path(folder, "flat.obj"), pathlib.Path(folder, "tall.obj")
    ...     _ = flat.write_text("v 0 0 0\\nv 1 0 0\\nv 0 1 0\\nf 1 2 3\\n")
    ...     _ = tall.write_text("v 0 0 0\\nv 1 0 0\\nv 0 3 0\\nf 1 2 3\\n")
    ...     model = mp.load(flat, targets=[tall])
    >>> model.vertices(model.rest.morph(tall=0.5))[2].tolist()
    [0.0, 2.0, 0.0]
    """
    shapes = _named_paths(targets, "target")
    names = unique_names((name or file.stem for name, file in shapes), "morph")
    named_shapes = [(name, file) for name, (_, file) in zip(names, shapes, strict=True)]
    model = read_model(Path(path), named_shapes, _named_paths(clips, "clip"), encoding, _paths(texture_dirs))
    return with_warnings_issued(model, Path(path))


def with_warnings_issued(model: Model, path: Path) -> Model:
    for message in model.warnings:
        warn(f"{path.name}: {message}")
    return model


def read_model(
    path: Path,
    targets: TargetFiles,
    clips: ClipFiles,
    encoding: str | None,
    texture_dirs: Iterable[Path],
    *,
    needs_clips: bool = True,
) -> Model:
    """`load`, with its arguments in the form that a project stores.

    Warnings are kept in the model, but not issued. If `needs_clips` is false, a clip file that can't be read
    gives a warning instead of an error.
    """
    _check_encoding(encoding)
    source = Source(path, encoding, texture_dirs)
    stamp, target_stamps = FileStamp.of(source.path), {name: FileStamp.of(file) for name, file in targets}
    asset = _mesh_or_skeleton(read_asset(source), source)
    stores_float32 = MODEL_READERS[source.path.suffix.lower()] == "gltf"
    for message in chain(_non_finite_warnings(asset), precision_warnings(asset, stores_float32)):
        source.warn(message)
    if asset.materials and all(map(_is_invisible, asset.materials)):
        source.warn("every material is fully transparent, so nothing will show")
    if targets:
        shapes = ((name, file, _read_target(file, source)) for name, file in targets)
        asset = with_targets(asset, shapes, source.warn)
    named, files = model_clips(asset, source.path), list[ClipFile]()
    if clips:
        added, files = _added_clips(asset, clips, source, required=needs_clips)
        named = joined_clips(named, added, asset.rest)
    referenced = tuple(source.referenced_files.values())
    sources = {entry.name: entry.source for entry in named}
    origin = Origin(stamp, target_stamps, tuple(files), encoding, source.texture_dirs, referenced, sources)
    by_name = {entry.name: entry.clip for entry in named}
    return Model(
        replace(
            asset, clips=by_name, warnings=source.warnings, lost=tuple(source.unexportable), origin=origin
        )
    )


def _is_invisible(material: Material) -> bool:
    return material.alpha_mode == "blend" and material.color[3] == 0


def _added_clips(
    base: Asset, clips: ClipFiles, source: Source, *, required: bool
) -> tuple[list[NamedClip], list[ClipFile]]:
    added, files = list[NamedClip](), list[ClipFile]()
    for number, (name, path) in enumerate(clips):
        try:
            file = ClipFile(name, path.absolute(), FileStamp.of(path))
            added += adopted_clips(base, _read_clips(path, source), number, name, path, source.warn)
        except (InputError, OSError) as error:
            if required:
                raise
            file = ClipFile(name, path.absolute(), None)
            cause = error.cause if isinstance(error, InputError) else error.strerror
            source.warn(f"the clips of {path.name} were left out: {cause}")
        files.append(file)
    return added, files


def read_clips(model: Model, path: Path) -> list[Clip]:
    """Read a file's clips and fit them to the model's rig, as `load(clips=...)` does."""
    motion = _read_clips(path, Source(path))
    return [entry.clip for entry in adopted_clips(model._asset, motion, 0, None, path, warn)]


def _read_clips(path: Path, base: Source) -> Asset:
    source = Source(path, base.encoding, textures=False)
    asset = read_asset(source, CLIP_READERS)
    base.referenced_files |= source.referenced_files
    return replace(asset, warnings=source.warnings, clips=without_placeholders(asset.clips, asset.rest))


def _read_target(path: Path, base: Source) -> Asset:
    """Read a morph target's file. Only its shape is used, so skip its textures and most warnings."""
    source = Source(path, base.encoding, textures=False)
    asset = read_asset(source)
    base.referenced_files |= source.referenced_files
    for message in _non_finite_warnings(asset):
        base.warn(f"in {path.name}, {message}")
    return asset


def _non_finite_warnings(asset: Asset) -> Iterator[str]:
    """Yield a warning for each part that has NaN or infinite positions."""
    for part in asset.parts:
        if not _core.all_finite(part.positions):
            bad = np.flatnonzero(~np.isfinite(part.positions).all(axis=1))
            how_many = counted(len(bad), "vertex", "vertices")
            yield f"{part.name!r} has {how_many} at NaN or infinity, starting with vertex {bad[0]}"


def _mesh_or_skeleton(asset: Asset, source: Source) -> Asset:
    """Return the asset if it has triangles, or else just its skeleton. Raise if it has neither."""
    if any(len(part.faces) for part in asset.parts):
        return asset
    vertices = sum(len(part.positions) for part in asset.parts)
    if len(asset.rest.rig.names) and (asset.clips or (asset.rest.rig.parents >= 0).any()):
        if vertices:
            source.warn(f"{counted(vertices, 'vertex', 'vertices')} in no triangle were left out")
        return replace(asset, parts=(), materials=())
    counts = (vertices, "vertex", "vertices"), (len(asset.rest.rig.names), "node"), (len(asset.clips), "clip")
    contents = ", ".join(counted(*count) for count in counts)
    notes = "".join(f"; {message}" for message in source.warnings[:3])
    raise FormatError(f"the file has no triangles (it holds {contents}){notes}", source.path)


def _check_encoding(encoding: str | None) -> None:
    try:
        "".encode("utf-8" if encoding is None else encoding)
    except LookupError:
        raise ValueError(f"encoding must name a text encoding, such as 'cp1252', not {encoding!r}") from None


def _named_paths(files: Files, kind: str) -> list[tuple[str | None, Path]]:
    """Normalise `targets` or `clips` to (name, path) pairs. The name is None if none was given."""
    if not isinstance(files, Mapping):
        return [(None, path) for path in _paths(files or ())]
    if wrong := [name for name in files if not isinstance(name, str) or not name]:
        raise TypeError(f"a {kind}'s name must be a string that isn't empty, not {wrong[0]!r}")
    return [(name, Path(path)) for name, path in files.items()]


def _paths(given: PathLike | Iterable[PathLike]) -> list[Path]:
    """Normalise one path, or several, to a list."""
    return [Path(path) for path in ([given] if isinstance(given, str | os.PathLike) else given)]
