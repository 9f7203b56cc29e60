"""Arguments that name a model or a project, shared by the commands that read one."""

import argparse
import os
import sys
from collections.abc import Collection, Iterable
from functools import reduce
from importlib import import_module
from pathlib import Path
from typing import Any, get_args

from morphpose._base.files import PathLike, files_under
from morphpose._formats.load import load
from morphpose._geometry.asset import Skinning
from morphpose._geometry.axes import Axis, SignedAxis
from morphpose._model.model import Model
from morphpose._spaces.space import PoseSpace
from morphpose.edit import remove_parts

# The options that a project refuses, because it stores how its model was read.
FILE_OPTIONS = "target", "clips", "without", "up", "front", "meters_per_unit", "encoding", "texture_dir"


def add_load_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading a model")
    group.add_argument(
        "--target",
        action="append",
        default=[],
        metavar="[NAME=]FILE",
        help="a reshaped copy of the model, to use as a morph target; may be repeated",
    )
    group.add_argument(
        "--clips",
        action="append",
        default=[],
        metavar="[NAME=]FILE",
        help="a file of animation for the model, or a CSV of morphs; may be repeated",
    )
    group.add_argument(
        "--without", action="append", default=[], metavar="PART", help="leave out a mesh; may be repeated"
    )
    group.add_argument("--up", choices=get_args(Axis), help="the axis that points up, if the file is wrong")
    group.add_argument(
        "--front", choices=get_args(SignedAxis), help="the axis that it faces, as in --front=-z"
    )
    group.add_argument("--meters-per-unit", type=float, metavar="M", help="the length of a unit, likewise")
    group.add_argument("--encoding", help="the code page of an old text file, such as cp1251")
    group.add_argument(
        "--texture-dir", action="append", default=[], metavar="DIR", help="also look here for textures"
    )
    add_model_options(group)


def add_model_options(parser: argparse._ActionsContainer) -> None:
    """Add the options that apply to both a model and a project."""
    parser.add_argument(
        "--morphing", metavar="METHOD", help="how morphs blend: linear, gradient or MODULE:NAME"
    )
    parser.add_argument("--skinning", choices=get_args(Skinning), help="how bones blend")
    parser.add_argument("--model", metavar="FILE", help="where a project's model is now, if it has moved")


def is_project(path: str) -> bool:
    return Path(path).suffix.lower() == ".json"


def files_in(paths: Iterable[str], suffixes: Collection[str]) -> list[Path]:
    """The files that are named, and those in each folder that have one of the suffixes."""
    files = []
    for path in map(Path, paths):
        found = files_under(path, suffixes) if path.is_dir() else [path]
        if not found:
            raise ValueError(f"{path} has no file that ends in {', '.join(suffixes)}")
        files += found
    return list(dict.fromkeys(files))


def _files(words: list[str], kind: str) -> dict[str, str] | list[str]:
    """The `--target` or `--clips` options as `load` takes them."""
    if all("=" not in word or Path(word).exists() for word in words):
        return words
    files: dict[str, str] = {}
    for word in words:
        name, path = (
            word.split("=", 1) if "=" in word and not Path(word).exists() else (Path(word).stem, word)
        )
        if name in files:
            raise ValueError(f"two {kind} are named {name!r}")
        files[name] = path
    return files


def open_model(path: str, arguments: argparse.Namespace) -> Model:
    model = load(
        path,
        targets=_files(arguments.target, "targets"),
        clips=_files(arguments.clips, "clips"),
        encoding=arguments.encoding,
        texture_dirs=arguments.texture_dir,
    )
    model = model.replace(
        up=arguments.up,
        front=arguments.front,
        meters_per_unit=arguments.meters_per_unit,
        morphing=_morphing(arguments),
        skinning=arguments.skinning,
    )
    return remove_parts(model, arguments.without) if arguments.without else model


def given_flags(arguments: argparse.Namespace, *names: str) -> list[str]:
    return [
        f"--{name.replace('_', '-')}" for name in names if getattr(arguments, name, None) not in (None, [])
    ]


def open_file(path: str, arguments: argparse.Namespace, scheme: Any = None) -> Model | PoseSpace:
    """Open a .json file as a project, and any other as a model. `scheme` overrides a project's scheme."""
    if not is_project(path):
        if arguments.model:
            raise ValueError(f"{path} is a model; --model is for a project whose model has moved")
        return open_model(path, arguments)
    return open_project(path, arguments, scheme)


def open_project(path: PathLike, arguments: argparse.Namespace, scheme: Any = None) -> PoseSpace:
    """Open a project. A custom method that the options don't supply raises only when it is used."""
    from morphpose._project.reading import read_project

    if flags := given_flags(arguments, *FILE_OPTIONS):
        raise ValueError(f"{path} is a project, which keeps its own {', '.join(flags)}")
    space = read_project(path, scheme, model=arguments.model, morphing=_morphing(arguments))
    if arguments.skinning not in (None, space.model.skinning):
        space._store.assign(model=space.model.replace(skinning=arguments.skinning))
    return space


def _morphing(arguments: argparse.Namespace) -> Any:
    return arguments.morphing and name_or_import(arguments.morphing, "morphing")


def scheme_of(word: str) -> Any:
    """Resolve `--scheme`: a built-in scheme's name is returned as it is, and `module:name` is imported."""
    return name_or_import(word, "scheme")


def name_or_import(word: str, kind: str) -> Any:
    module, colon, name = word.partition(":")
    if not colon:
        return word
    if os.curdir not in sys.path:
        sys.path.insert(0, os.curdir)  # as `python -m` does, so that a file in this folder is found
    try:
        return reduce(getattr, name.split("."), import_module(module))
    except Exception as error:
        raise ValueError(f"can't import the {kind} {word}: {type(error).__name__}: {error}") from error
