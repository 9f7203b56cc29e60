"""morphpose record: a video of a project's take, a model's clip, a morph, or a turntable."""

import argparse
from typing import get_args

from morphpose._animation.clip import Clip, Easing, is_still
from morphpose._cli.choosing import chosen
from morphpose._cli.inputs import add_load_options, is_project, open_file, scheme_of
from morphpose._cli.video import DWELL, EASING, SECONDS, add_video_options, record_video, there_and_back
from morphpose._export.export import model_and_space
from morphpose._model.model import Model
from morphpose._spaces.space import PoseSpace
from morphpose._video.turntable import SECONDS as TURN_SECONDS
from morphpose._video.turntable import held
from morphpose._video.write import video_suffix

TIMING = ("dwell", "seconds", "easing")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a model, or a project (.json)")
    add_video_options(parser)
    group = parser.add_argument_group(
        "what to play",
        "A name, or a number from 0. By default: the first take, the first clip that moves, each morph, "
        "or else a turntable.",
    )
    group.add_argument("--take", metavar="NAME", help="a take of a project")
    group.add_argument("--scheme", metavar="NAME", help="in place of the project's own; or MODULE:NAME")
    group.add_argument("--overlay", action="store_true", help="show the pad, the weights and the cursor")
    group.add_argument("--clip", metavar="NAME", help="a clip of the model")
    group.add_argument(
        "--morph", action="append", metavar="NAME", help="go from the base to it and back; may be repeated"
    )
    group.add_argument(
        "--dwell", type=float, metavar="S", help=f"at each end of a morph (default: {DWELL:g})"
    )
    group.add_argument(
        "--turntable",
        action="store_true",
        help="go once round the model, at rest or as it plays",
    )
    group.add_argument(
        "--seconds",
        type=float,
        metavar="S",
        help=f"for each way of a morph (default: {SECONDS:g}), or a turntable (default: {TURN_SECONDS:g})",
    )
    group.add_argument("--easing", choices=get_args(Easing), help=f"(default: {EASING})")
    add_load_options(parser)


def run(arguments: argparse.Namespace) -> int:
    video_suffix(arguments.output)
    kind = _requested_kind(arguments)
    if kind == "take" and not is_project(arguments.file):
        raise ValueError(f"{arguments.file} is a model; --take, --scheme and --overlay need a project")
    opened = open_file(arguments.file, arguments, arguments.scheme and scheme_of(arguments.scheme))
    model, space = model_and_space(opened)
    clip = None
    if space is not None and (kind == "take" or (kind is None and not arguments.turntable)):
        clip = _take_clip(space, arguments)
    elif kind or not arguments.turntable:
        clip = _model_clip(model, kind, arguments)
    return record_video(
        model,
        clip or held(model, None, TURN_SECONDS if arguments.seconds is None else arguments.seconds),
        arguments,
        overlay=arguments.overlay,
        camera=None if space is None else space.camera,
        turns=arguments.turntable or clip is None,
    )


def _requested_kind(arguments: argparse.Namespace) -> str | None:
    """Which of "take", "clip" and "morph" the options ask to play, or None for the default."""
    options = {"take": ("take", "scheme", "overlay"), "clip": ("clip",), "morph": ("morph", *TIMING)}
    given = {name for name, value in vars(arguments).items() if value is not None and value is not False}
    if arguments.turntable and not given & {name for names in options.values() for name in names} - {
        "seconds"
    }:
        return None
    asked = {kind: name for kind, names in options.items() for name in names if name in given}
    if len(asked) > 1:
        first, second, *_ = (f"--{name} is for a {kind}" for kind, name in asked.items())
        raise ValueError(f"{first} and {second}, but a video plays one thing")
    return next(iter(asked), "morph" if arguments.target and not arguments.clips else None)


def _take_clip(space: PoseSpace, arguments: argparse.Namespace) -> Clip:
    if not space.takes:
        raise ValueError(f"{arguments.file} has no take to play; record one with morphpose view")
    return space.animate(chosen(arguments.take, space.takes, "take"))


def _model_clip(model: Model, kind: str | None, arguments: argparse.Namespace) -> Clip | None:
    """The clip to play; or None if nothing was asked for, and the model has nothing that moves."""
    if kind == "clip":
        return model.clips[chosen(arguments.clip, model.clips, "clip")]
    if kind is None:
        clips = list(model.clips)
        # The clips from other files come last among the model's, and are preferred.
        added = clips[-len(arguments.clips) :] if arguments.clips else []
        if moving := dict.fromkeys(name for name in added + clips if not is_still(model.clips[name])):
            return model.clips[chosen(None, moving, "clip")]
    names = model.rig.morph_names
    if not names and kind:
        raise ValueError(f"{arguments.file} has no morphs to play; --target adds a shape to morph to")
    if not names:
        return None
    # By default, play the morphs from --target, which come last, or else all of the model's morphs.
    defaults = names[-len(arguments.target) :] if arguments.target else list(model.rig.morph_groups)
    morphs = [chosen(word, names, "morph") for word in arguments.morph] if arguments.morph else defaults
    timing = {name: value for name in TIMING if (value := getattr(arguments, name)) is not None}
    return there_and_back(model, morphs, **timing)
