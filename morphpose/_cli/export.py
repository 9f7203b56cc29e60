"""morphpose export: a model or project in another format."""

import argparse
from contextlib import nullcontext
from pathlib import Path

from morphpose._base.files import is_same_file, protecting_inputs
from morphpose._base.messages import one_line
from morphpose._cli.choosing import chosen
from morphpose._cli.inputs import add_load_options
from morphpose._cli.output import OK
from morphpose._cli.picture import add_picture_options, export_options
from morphpose._cli.pose_options import add_pose_options, chosen_pose, open_posable
from morphpose._cli.video import rate
from morphpose._export.export import export
from morphpose._export.motions import motions_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a model, or a project (.json)")
    parser.add_argument(
        "-o", "--output", required=True, metavar="FILE", help="a .glb, .html, .obj, .npz or .bvh"
    )
    parser.add_argument(
        "--clip",
        "--take",
        action="append",
        metavar="NAME",
        help="only this clip or take, by name or number from 0; may be repeated (default: all)",
    )
    parser.add_argument(
        "--fps", type=rate, help="sample the clips at this rate (default: the keys they need)"
    )
    add_pose_options(parser, "the pose of an .obj or .npz (default: the rest pose)")
    add_picture_options(parser, "how a page (.html) looks", for_page=True)
    add_load_options(parser)


def run(arguments: argparse.Namespace) -> int:
    model, space = open_posable(arguments)
    clips = arguments.clip and [chosen(word, motions_of(model, space), "clip") for word in arguments.clip]
    if clips and Path(arguments.output).suffix.lower() == ".obj":
        if arguments.time is None or len(clips) > 1:
            raise ValueError(".obj holds one pose; --time chooses a moment of one clip")
        clips = None
    pose = chosen_pose(model, space, arguments, arguments.clip and arguments.clip[0])
    options = export_options(arguments, None if space is None else space.camera)
    # Allow exporting a file onto itself. `export` still refuses if that would lose anything.
    with protecting_inputs(False) if is_same_file(arguments.file, arguments.output) else nullcontext():
        path = export(
            model if space is None else space,
            arguments.output,
            clips=clips,
            pose=pose,
            fps=arguments.fps,
            **options,
        )
    print(f"wrote {one_line(str(path))}")
    return OK
