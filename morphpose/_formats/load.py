"""Reading a model from a file of any format."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np

from morphpose import _core
from morphpose._animation.clip import Clip
from morphpose._base.errors import FormatError, warn
from morphpose._base.files import PathLike
from morphpose._base.messages import counted
from morphpose._base.names import unique_names
from morphpose._formats.clips import NamedClip, adopted_clips, joined_clips, own_clips
from morphpose._formats.precision import too_far_out
from morphpose._formats.readers import CLIP_READERS, MODEL_READERS, read_asset
from morphpose._formats.source import Source
from morphpose._formats.targets import with_targets
from morphpose._geometry.asset import Asset, ClipFile, FileStamp, Origin
from morphpose._geometry.model import Model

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
        An ASE, BVH, COLLADA, FBX, glTF, GLB, OBJ, PLY or VRM file. One with joints or animation but no
        triangles gives a skeleton.
    targets : mapping or iterable of paths, optional
        Reshaped copies of the model, in any of those formats, that become morph targets. Give a mapping from
        morph names to paths, or a list of paths, which are then named by their stems.
    clips : mapping or iterable of paths, optional
        Files of animation, in any of those formats or as a CSV of morphs, given as `targets` are. Their clips
        join the model's through `motion.adopt`. If a file has several, they keep their own names.
    encoding : str, optional
        The code page, such as "cp1251", of text that is not UTF-8 and has no byte order mark.
    texture_dirs : iterable of paths
        Folders to search for textures, after the model's own.

    Returns
    -------
    Model
        With its rig, morphs, materials and clips.

    Raises
    ------
    FormatError
        If the file can't be understood. It is a `LimitError` if the file is too large.
    OSError
        If the file can't be opened.

    Warns
    -----
    MorphposeWarning
        For whatever was missing or left out. The messages are also kept in `model.warnings`.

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
    shapes = _named(targets, "target")
    names = unique_names((name or file.stem for name, file in shapes), "morph")
    named_shapes = [(name, file) for name, (_, file) in zip(names, shapes, strict=True)]
    model = read_model(Path(path), named_shapes, _named(clips, "clip"), encoding, _paths(texture_dirs))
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
    """`load`, with its arguments as a project keeps them. Warnings are only kept in the model.

    Without `needs_clips`, a file of clips that can't be read gives a warning in place of an error.
    """
    _check_encoding(encoding)
    source = Source(path, encoding, texture_dirs)
    stamp, target_stamps = FileStamp.of(source.path), {name: FileStamp.of(file) for name, file in targets}
    asset = _with_something_to_show(read_asset(source), source)
    stored_single = MODEL_READERS[source.path.suffix.lower()] == "gltf"
    for fault in chain(_non_finite(asset), too_far_out(asset, stored_single)):
        source.warn(fault)
    if asset.materials and all(own.alpha_mode == "blend" and own.color[3] == 0 for own in asset.materials):
        source.warn("every material is fully transparent, so nothing will show")
    if targets:
        shapes = ((name, file, _read_target(file, source)) for name, file in targets)
        asset = with_targets(asset, shapes, source.warn)
    named, files = own_clips(asset, source.path), list[ClipFile]()
    if clips:
        added, files = _added_clips(asset, clips, source, are_needed=needs_clips)
        named = joined_clips(named, added)
    companions, sources = tuple(source.companions_read.values()), {own.name: own.source for own in named}
    origin = Origin(stamp, target_stamps, tuple(files), encoding, source.texture_dirs, companions, sources)
    asset = replace(asset, clips={own.name: own.clip for own in named})
    return Model(replace(asset, warnings=source.warnings, lost=tuple(source.lost), origin=origin))


def _added_clips(
    base: Asset, clips: ClipFiles, source: Source, *, are_needed: bool
) -> tuple[list[NamedClip], list[ClipFile]]:
    added, files = list[NamedClip](), list[ClipFile]()
    for number, (name, path) in enumerate(clips):
        try:
            file = ClipFile(name, path.absolute(), FileStamp.of(path))
            added += adopted_clips(base, _read_clips(path, source), number, name, path, source.warn)
        except (FormatError, OSError) as error:
            if are_needed:
                raise
            file = ClipFile(name, path.absolute(), None)
            cause = error.cause if isinstance(error, FormatError) else error.strerror
            source.warn(f"the clips of {path.name} were left out: {cause}")
        files.append(file)
    return added, files


def read_clips(model: Model, path: Path) -> list[Clip]:
    """A file's clips, as `load` would add them to the model's."""
    motion = _read_clips(path, Source(path))
    return [own.clip for own in adopted_clips(model._asset, motion, 0, None, path, warn)]


def _read_clips(path: Path, base: Source) -> Asset:
    source = Source(path, base.encoding, textures=False)
    asset = read_asset(source, CLIP_READERS)
    base.companions_read |= source.companions_read
    return replace(asset, warnings=source.warnings)


def _read_target(path: Path, base: Source) -> Asset:
    """Only a target's shape is used, so its textures are not read, and only faults in its shape warn."""
    source = Source(path, base.encoding, textures=False)
    asset = read_asset(source)
    base.companions_read |= source.companions_read
    for fault in _non_finite(asset):
        base.warn(f"in {path.name}, {fault}")
    return asset


def _non_finite(asset: Asset) -> Iterator[str]:
    for part in asset.parts:
        if not _core.all_finite(part.positions):
            bad = np.flatnonzero(~np.isfinite(part.positions).all(axis=1))
            how_many = counted(len(bad), "vertex", "vertices")
            yield f"{part.name!r} has {how_many} at NaN or infinity, starting with vertex {bad[0]}"


def _with_something_to_show(asset: Asset, source: Source) -> Asset:
    """The asset if it has triangles, or else its skeleton if it has one."""
    if any(len(part.faces) for part in asset.parts):
        return asset
    vertices = sum(len(part.positions) for part in asset.parts)
    if len(asset.rest.rig.names) and (asset.clips or (asset.rest.rig.parents >= 0).any()):
        if vertices:
            source.warn(f"{counted(vertices, 'vertex', 'vertices')} in no triangle were left out")
        return replace(asset, parts=(), materials=())
    counts = (vertices, "vertex", "vertices"), (len(asset.rest.rig.names), "node"), (len(asset.clips), "clip")
    held = ", ".join(counted(*count) for count in counts)
    notes = "".join(f"; {message}" for message in source.warnings[:3])
    raise FormatError(f"the file has no triangles (it holds {held}){notes}", source.path)


def _check_encoding(encoding: str | None) -> None:
    try:
        "".encode("utf-8" if encoding is None else encoding)
    except LookupError:
        raise ValueError(f"encoding must name a text encoding, such as 'cp1252', not {encoding!r}") from None


def _named(files: Files, kind: str) -> list[tuple[str | None, Path]]:
    if not isinstance(files, Mapping):
        return [(None, path) for path in _paths(files or ())]
    if wrong := [name for name in files if not isinstance(name, str) or not name]:
        raise TypeError(f"a {kind}'s name must be a string that isn't empty, not {wrong[0]!r}")
    return [(name, Path(path)) for name, path in files.items()]


def _paths(given: PathLike | Iterable[PathLike]) -> list[Path]:
    """A lone path is taken as a list of one, not as its letters."""
    return [Path(path) for path in ([given] if isinstance(given, str | os.PathLike) else given)]
