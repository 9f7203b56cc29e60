"""Arguments that choose one pose of a model or project."""

import argparse
from collections.abc import Sequence

from morphpose._animation.pose import Pose
from morphpose._base.errors import warn
from morphpose._cli.choosing import chosen
from morphpose._cli.inputs import is_project, open_file, scheme_of
from morphpose._export.motions import motions_of, playable
from morphpose._model.model import Model
from morphpose._spaces.space import PoseSpace


def add_pose_options(parser: argparse.ArgumentParser, title: str) -> "argparse._ArgumentGroup":
    parser.add_argument("--scheme", metavar="NAME", help="in place of the project's own; or MODULE:NAME")
    group = parser.add_argument_group(title)
    choice = group.add_mutually_exclusive_group()
    choice.add_argument("--key", metavar="NAME", help="a key of the project")
    choice.add_argument("--time", type=float, metavar="S", help="this moment of the clip or take")
    group.add_argument(
        "--morph", action="append", default=[], metavar="NAME[=AMOUNT]", help="set a morph; may be repeated"
    )
    return group


def open_posable(arguments: argparse.Namespace) -> tuple[Model, PoseSpace | None]:
    if (arguments.scheme or arguments.key) and not is_project(arguments.file):
        raise ValueError(f"{arguments.file} is a model; --scheme and --key need a project")
    opened = open_file(arguments.file, arguments, arguments.scheme and scheme_of(arguments.scheme))
    return (opened, None) if isinstance(opened, Model) else (opened.model, opened)


def chosen_pose(
    model: Model,
    space: PoseSpace | None,
    arguments: argparse.Namespace,
    word: str | None,
    *,
    from_start: bool = False,
) -> Pose | None:
    """The pose that --key, --time and --morph select, or None for the rest pose.

    `word` names the clip or take. With `from_start`, --time defaults to that clip's start.
    """
    pose = None
    if space and arguments.key:
        pose = space.poses[space.names.index(chosen(arguments.key, space.names, "key"))]
    if arguments.time is not None or from_start:
        if not (motions := motions_of(model, space)):
            purpose = "to choose from" if arguments.time is None else "for --time to be in"
            raise ValueError(f"{arguments.file} has no clip or take {purpose}")
        name = chosen(word, motions, "clip")
        clip = playable(name, motions[name], space)
        pose = clip(time := clip.start if arguments.time is None else arguments.time)
        if not clip.start <= time <= clip.end:
            warn(f"--time {time:g} is outside {name!r}, from {clip.start:g} to {clip.end:g} s")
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
