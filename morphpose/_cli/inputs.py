"""Arguments that name a model or a project, shared by the commands that read one."""

import argparse
import os
import sys
from functools import reduce
from importlib import import_module
from pathlib import Path
from typing import Any

from morphpose._formats.load import load
from morphpose._geometry.model import Model
from morphpose._spaces.space import PoseSpace


def add_load_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading a model")
    group.add_argument(
        "--target",
        action="append",
        default=[],
        metavar="[NAME=]FILE",
        help="a reshaped copy of the model, to use as a morph target; may be repeated",
    )
    group.add_argument("--encoding", help="the code page of an old text file, such as cp1251")
    group.add_argument(
        "--texture-dir", action="append", default=[], metavar="DIR", help="also look here for textures"
    )
    add_model_option(group)


def add_model_option(parser: argparse._ActionsContainer) -> None:
    parser.add_argument("--model", metavar="FILE", help="where a project's model is now, if it has moved")


def is_project(path: str) -> bool:
    return Path(path).suffix.lower() == ".json"


def targets_of(arguments: argparse.Namespace) -> dict[str, str] | list[str]:
    """The `--target` options as `load` takes them."""
    words: list[str] = arguments.target
    if all("=" not in word or Path(word).exists() for word in words):
        return words
    targets: dict[str, str] = {}
    for word in words:
        name, path = (
            word.split("=", 1) if "=" in word and not Path(word).exists() else (Path(word).stem, word)
        )
        if name in targets:
            raise ValueError(f"two targets are named {name!r}")
        targets[name] = path
    return targets


def open_model(path: str, arguments: argparse.Namespace) -> Model:
    return load(
        path, targets=targets_of(arguments), encoding=arguments.encoding, texture_dirs=arguments.texture_dir
    )


def open_file(path: str, arguments: argparse.Namespace, scheme: Any = None) -> Model | PoseSpace:
    """A project if the name ends in .json, with `scheme`, if given, in place of its own; or else a model."""
    if not is_project(path):
        if arguments.model:
            raise ValueError(f"{path} is a model; --model is for a project whose model has moved")
        return open_model(path, arguments)
    if arguments.target or arguments.encoding or arguments.texture_dir:
        raise ValueError(f"{path} is a project, which keeps its own --target, --encoding and --texture-dir")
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
