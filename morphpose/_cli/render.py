"""morphpose render: a picture of one pose."""

import argparse
from pathlib import Path

from PIL import Image

from morphpose._base.errors import warn
from morphpose._base.files import replacing
from morphpose._base.messages import listed, one_line
from morphpose._cli.inputs import add_load_options
from morphpose._cli.output import OK
from morphpose._cli.picture import add_picture_options, picture_options
from morphpose._cli.pose_options import add_pose_options, chosen_pose, open_posable
from morphpose._rendering.render import render

FORMATS = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG", ".webp": "WEBP"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a model, or a project (.json)")
    parser.add_argument("-o", "--output", required=True, metavar="FILE", help="a .png, .jpg or .webp")
    group = add_pose_options(parser, "the pose (default: the rest pose)")
    group.add_argument(
        "--clip", "--take", metavar="NAME", help="by name or number from 0; at its start, or else at --time"
    )
    add_picture_options(parser)
    add_load_options(parser)


def run(arguments: argparse.Namespace) -> int:
    path = Path(arguments.output)
    if (kind := FORMATS.get(path.suffix.lower())) is None:
        raise ValueError(
            f"can't render to {path.name!r}: the name must end in one of {listed(FORMATS)}; "
            "morphpose record writes videos"
        )
    if arguments.clip and arguments.key:
        raise ValueError("--clip and --key each choose a pose, but a picture shows one")
    model, space = open_posable(arguments)
    pose = chosen_pose(model, space, arguments, arguments.clip, from_start=arguments.clip is not None)
    image = Image.fromarray(
        render(model, pose, **picture_options(arguments, None if space is None else space.camera))
    )
    if kind == "JPEG":
        if image.getchannel("A").getextrema() != (255, 255):
            warn(f"{path.suffix} has no transparency, so white is behind the picture; .png and .webp keep it")
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
    with replacing(path) as draft:
        image.save(draft, kind, quality=95, lossless=True)
    print(f"wrote {one_line(str(path))}: {image.width}x{image.height}")
    return OK
