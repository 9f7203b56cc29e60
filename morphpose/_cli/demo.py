"""morphpose demo: a video of a sample model."""

import argparse

from morphpose import samples
from morphpose._cli.video import add_video_options, record_video, there_and_back


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "sample",
        nargs="?",
        choices=("character", "fish", "pyramid"),
        default="character",
        help="(default: %(default)s)",
    )
    parser.add_argument("--no-overlay", action="store_true", help="leave out the pad beside the character")
    add_video_options(parser, "demo.mp4")
    parser.set_defaults(ground=True)


def run(arguments: argparse.Namespace) -> int:
    if arguments.sample == "character":
        space = samples.dance()
        return record_video(space.model, space.animate("dance"), arguments, overlay=not arguments.no_overlay)
    if arguments.sample == "fish":
        return record_video(samples.fish(), samples.swim(), arguments, overlay=False)
    pyramid = samples.pyramid()
    return record_video(pyramid, there_and_back(pyramid, ["cube"], seconds=1.5), arguments, overlay=False)
