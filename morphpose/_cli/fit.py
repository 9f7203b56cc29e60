"""morphpose fit: a project whose pad replays motion capture."""

import argparse
from typing import get_args

from morphpose._base.messages import counted, one_line
from morphpose._cli.choosing import chosen
from morphpose._cli.inputs import add_load_options, is_project, open_model, scheme_of
from morphpose._cli.output import OK
from morphpose._core import ROTATION_METHODS
from morphpose._project.writing import save_project
from morphpose._spaces.space import Layout, PoseSpace
from morphpose.methods._replay import replay_errors


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a model or a skeleton")
    parser.add_argument("more", nargs="*", metavar="FILE", help="further animation for it, or CSVs of morphs")
    parser.add_argument("-o", "--output", required=True, metavar="PROJECT", help="a .json file")
    parser.add_argument(
        "--clip",
        action="append",
        default=[],
        metavar="NAME",
        help="only this clip, by name or number from 0; may be repeated (default: all that move)",
    )
    parser.add_argument("--keys", type=int, default=12, help="how many to choose (default: 12)")
    parser.add_argument("--dims", type=int, default=2, help="of the pad (default: 2)")
    parser.add_argument(
        "--scheme",
        default="heightfield",
        metavar="NAME",
        help="a built-in scheme, or MODULE:NAME for your own",
    )
    parser.add_argument("--rotation", choices=ROTATION_METHODS, default="matrix", help="how rotations blend")
    parser.add_argument(
        "--layout", choices=get_args(Layout), default="fitted", help="tuned for the scheme, or for none"
    )
    parser.add_argument("--no-in-place", action="store_true", help="keep the travel and the heading")
    parser.add_argument("--no-refine", action="store_true", help="keep each key a true frame")
    parser.add_argument(
        "--seed", type=int, default=0, help="the same one gives the same project (default: 0)"
    )
    add_load_options(parser)


def run(arguments: argparse.Namespace) -> int:
    if not is_project(arguments.output):
        raise ValueError(f"{arguments.output}: a project's name ends in .json")
    if is_project(arguments.file) or arguments.model:
        raise ValueError("fit takes a model and its animation, not a project")
    arguments.clips += arguments.more
    model = open_model(arguments.file, arguments)
    names = [chosen(word, model.clips, "clip") for word in arguments.clip]
    clips = {name: model.clips[name] for name in names or model.clips if names or model.clips[name].duration}
    if not clips:
        raise ValueError(f"{arguments.file} has no clip to fit; name a file of animation after it")
    space = PoseSpace.from_clips(
        model,
        clips,
        keys=arguments.keys,
        dims=arguments.dims,
        scheme=scheme_of(arguments.scheme),
        rotation=arguments.rotation,
        layout=arguments.layout,
        in_place=not arguments.no_in_place,
        refine=not arguments.no_refine,
        seed=arguments.seed,
    )
    degrees, distance = replay_errors(space, list(clips.values()))
    save_project(space, arguments.output)
    contents = f"{counted(len(space), 'key')} and {counted(len(clips), 'take')}"
    error = f"replay error {1000 * distance:.3g} mm, {degrees:.3g}°"
    print(f"wrote {one_line(arguments.output)}: {contents}; {error}")
    return OK
