"""morphpose view: open the editor in a window."""

import argparse
from pathlib import Path

from morphpose import samples
from morphpose._base.files import is_same_file, protecting_inputs
from morphpose._cli.inputs import (
    FILE_OPTIONS,
    add_load_options,
    given_flags,
    is_project,
    open_file,
    open_project,
    scheme_of,
)
from morphpose._cli.output import INTERRUPTED, OK
from morphpose._cli.picture import size_of
from morphpose._editor.editor import space_to_edit
from morphpose._editor.storage.project_file import ProjectFile
from morphpose._model.model import Model
from morphpose._project.missing_methods import with_every_method
from morphpose._spaces.space import PoseSpace
from morphpose._viewer.viewer import Viewer


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", nargs="?", metavar="FILE", help="a model or a project (default: the sample character)"
    )
    parser.add_argument(
        "--project", type=Path, metavar="P.json", help="where Ctrl+S saves; if it exists, it is opened"
    )
    parser.add_argument("--size", type=size_of, metavar="WxH", help="of the window")
    parser.add_argument(
        "--scheme", type=scheme_of, help="the name of a built-in scheme, or module:name for your own"
    )
    add_load_options(parser)


def run(arguments: argparse.Namespace) -> int:
    file, project = arguments.file, arguments.project
    space = space_to_edit(_open(arguments))
    if arguments.scheme:
        space.scheme = arguments.scheme
    if project is None and file and is_project(file):
        project = Path(file)
    viewer = Viewer(space, ProjectFile(space, project))
    with protecting_inputs(False):  # saving replaces the project that was opened
        viewer.run(arguments.size)
    return INTERRUPTED if viewer.interrupted else OK


def _open(arguments: argparse.Namespace) -> Model | PoseSpace:
    file, project = arguments.file, arguments.project
    if not (project and project.exists()):
        if file is None and (flags := given_flags(arguments, *FILE_OPTIONS, "morphing", "skinning", "model")):
            raise ValueError(f"{flags[0]} needs the FILE that it applies to")
        return open_file(file, arguments, arguments.scheme) if file else samples.character()
    space = with_every_method(open_project(project, arguments, arguments.scheme), project)
    origin = space.model._asset.origin
    if file and origin and not any(is_same_file(file, path) for path in (project, origin.file.path)):
        raise ValueError(f"{project} is a project for {origin.file.path}, not {file}; give another --project")
    return space
