"""Arguments that name a model or a project, shared by the commands that read one."""

import argparse
import os
import sys
from functools import reduce
from importlib import import_module
from pathlib import Path
from typing import Any, get_args

from morphpose._formats.load import load
from morphpose._geometry.asset import Axis
from morphpose._geometry.model import Model
from morphpose._spaces.space import PoseSpace
from morphpose.edit import remove_parts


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
    group.add_argument("--meters-per-unit", type=float, metavar="M", help="the length of a unit, likewise")
    group.add_argument("--encoding", help="the code page of an old text file, such as cp1251")
    group.add_argument(
        "--texture-dir", action="append", default=[], metavar="DIR", help="also look here for textures"
    )
    add_model_option(group)


def add_model_option(parser: argparse._ActionsContainer) -> None:
    parser.add_argument("--model", metavar="FILE", help="where a project's model is now, if it has moved")


def is_project(path: str) -> bool:
    return Path(path).suffix.lower() == ".json"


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
    if arguments.up or arguments.meters_per_unit is not None:
        model = model.replace(up=arguments.up, meters_per_unit=arguments.meters_per_unit)
    return remove_parts(model, arguments.without) if arguments.without else model


def given_load_options(arguments: argparse.Namespace) -> list[str]:
    """The flags of those options that were given."""
    names = "target", "clips", "without", "up", "meters_per_unit", "encoding", "texture_dir"
    return [f"--{name.replace('_', '-')}" for name in names if getattr(arguments, name) not in (None, [])]


def open_file(path: str, arguments: argparse.Namespace, scheme: Any = None) -> Model | PoseSpace:
    """A project if the name ends in .json, with `scheme`, if given, in place of its own; or else a model."""
    if not is_project(path):
        if arguments.model:
            raise ValueError(f"{path} is a model; --model is for a project whose model has moved")
        return open_model(path, arguments)
    if flags := given_load_options(arguments):
        raise ValueError(f"{path} is a project, which keeps its own {', '.join(flags)}")
    from morphpose._project.reading import read_project

    return read_project(path, scheme, model=arguments.model)


def scheme_of(word: str) -> Any:
    """A `--scheme` option: the name of a built-in scheme, or `module:name` for a user's own."""
    module, colon, name = word.partition(":")
    if not colon:
        return word
    if os.curdir not in sys.path:
        sys.path.insert(0, os.curdir)  # as `python -m` does, so that a file in this folder is found
    try:
        return reduce(getattr, name.split("."), import_module(module))
    except Exception as error:
        raise ValueError(f"can't import the scheme {word}: {type(error).__name__}: {error}") from error
