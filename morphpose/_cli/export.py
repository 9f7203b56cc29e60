"""morphpose export: a model or project in another format."""

import argparse
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path

from morphpose._animation.pose import Pose
from morphpose._base.errors import warn
from morphpose._base.files import is_same_file, protecting_inputs
from morphpose._base.names import one_line
from morphpose._cli.inputs import add_load_options, is_project, open_file, scheme_of
from morphpose._cli.motions import chosen
from morphpose._cli.output import OK
from morphpose._export.export import export, motions_of, playable
from morphpose._geometry.model import Model
from morphpose._spaces.space import PoseSpace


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
    parser.add_argument("--scheme", metavar="NAME", help="in place of the project's own; or MODULE:NAME")
    group = parser.add_argument_group("the pose of an .obj or .npz (default: the rest pose)")
    choice = group.add_mutually_exclusive_group()
    choice.add_argument("--key", metavar="NAME", help="a key of the project")
    choice.add_argument("--time", type=float, metavar="S", help="this moment of the clip or take")
    group.add_argument(
        "--morph", action="append", default=[], metavar="NAME[=AMOUNT]", help="set a morph; may be repeated"
    )
    add_load_options(parser)


def run(arguments: argparse.Namespace) -> int:
    if (arguments.scheme or arguments.key) and not is_project(arguments.file):
        raise ValueError(f"{arguments.file} is a model; --scheme and --key need a project")
    opened = open_file(arguments.file, arguments, arguments.scheme and scheme_of(arguments.scheme))
    model, space = (opened, None) if isinstance(opened, Model) else (opened.model, opened)
    clips = arguments.clip and [chosen(word, motions_of(model, space), "clip") for word in arguments.clip]
    if clips and Path(arguments.output).suffix.lower() == ".obj":
        if arguments.time is None:
            raise ValueError(".obj holds one pose; --time chooses a moment of the clip")
        clips = None
    # Exporting a file onto itself is plainly meant, and rewrites an OBJ's materials with it.
    with protecting_inputs(False) if is_same_file(arguments.file, arguments.output) else nullcontext():
        path = export(opened, arguments.output, clips=clips, pose=_pose(model, space, arguments))
    print(f"wrote {one_line(str(path))}")
    return OK


def _pose(model: Model, space: PoseSpace | None, arguments: argparse.Namespace) -> Pose | None:
    pose = None
    if space and arguments.key:
        pose = space.poses[space.names.index(chosen(arguments.key, space.names, "key"))]
    if arguments.time is not None:
        if not (motions := motions_of(model, space)):
            raise ValueError(f"{arguments.file} has no clip or take for --time to be in")
        name = chosen(arguments.clip and arguments.clip[0], motions, "clip")
        clip = playable(name, motions[name], space)
        pose = clip(arguments.time)
        if not clip.start <= arguments.time <= clip.end:
            warn(f"--time {arguments.time:g} is outside {name!r}, from {clip.start:g} to {clip.end:g} s")
    if morphs := dict(_morph(word, model.rig.morph_names) for word in arguments.morph):
        pose = (pose or model.rest).morph(morphs)
    return pose


def _morph(word: str, names: Sequence[str]) -> tuple[str, float]:
    name, amount = (word, "1") if word in names or "=" not in word else word.rsplit("=", 1)
    morph = chosen(name, names, "morph")
    try:
        return morph, float(amount)
    except ValueError:
        raise ValueError(f"--morph {word}: the amount must be a number, such as 0.5") from None
