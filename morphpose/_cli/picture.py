"""Arguments that say how pictures are drawn, shared by the commands that draw them."""

import argparse
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from morphpose._cli.inputs import given_flags
from morphpose._geometry.camera import Camera
from morphpose._rendering.settings import BACKENDS, DEFAULTS, SHADINGS, checked_size

STYLE_OPTIONS = "shading", "background", "ground", "skeleton"
CAMERA_OPTIONS = "azimuth", "elevation", "fov", "follow"
PIXEL_OPTIONS = "size", "no_antialias", "backend"  # which a page can't hold


def size_of(word: str) -> tuple[int, int]:
    """The `type` of a `--size WxH` option."""
    match = re.fullmatch(r"([0-9]+)[xX×]([0-9]+)", word)
    if not match:
        raise argparse.ArgumentTypeError(f"expected WIDTHxHEIGHT, such as 1280x720, not {word!r}")
    try:
        return checked_size((int(match[1]), int(match[2])))
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from error


def add_picture_options(
    parser: argparse.ArgumentParser, title: str = "the picture", *, for_page: bool = False
) -> None:
    """An option that isn't given is None, so that a command can refuse those that don't apply."""
    group = parser.add_argument_group(title)
    group.add_argument("--shading", choices=SHADINGS, help=f"(default: {DEFAULTS['shading']})")
    group.add_argument(
        "--background", metavar="COLOR", help="a CSS name, a hex string such as '#336699', or 'transparent'"
    )
    group.add_argument(
        "--ground", action=argparse.BooleanOptionalAction, help="stand the figure on a floor, with its shadow"
    )
    group.add_argument(
        "--skeleton", action="store_true", default=None, help="show the bones through the surface"
    )
    for name, meaning in (
        ("azimuth", "where the camera stands: 0 is in front of the model, and 90 to the viewer's right"),
        ("elevation", "the camera's angle above the horizon"),
        ("fov", "the vertical field of view"),
    ):
        group.add_argument(f"--{name}", type=float, metavar="DEGREES", help=meaning)
    group.add_argument("--follow", metavar="NODE", help="keep the camera with this node, such as Hips")
    if for_page:
        return
    group.add_argument(
        "--size", type=size_of, metavar="WxH", help="in pixels (default: {}x{})".format(*DEFAULTS["size"])
    )
    group.add_argument(
        "--no-antialias", action="store_true", default=None, help="take one sample in each pixel, not four"
    )
    group.add_argument("--backend", choices=BACKENDS, help=f"(default: {DEFAULTS['backend']})")


def picture_options(arguments: argparse.Namespace, saved: Camera | None = None) -> dict[str, Any]:
    """The keyword arguments that were given, for `render`, `record` or a page's `export`.

    Any camera option clears the `saved` camera's distance and target, so that the model is framed again.
    """
    given = {name: value for name, value in vars(arguments).items() if value is not None}
    options = {name: given[name] for name in (*STYLE_OPTIONS, "size", "backend") if name in given}
    if changes := {name: given[name] for name in CAMERA_OPTIONS if name in given}:
        saved = replace(saved or Camera(), distance=None, target=None, **changes)
    return (
        options
        | ({"camera": saved} if saved else {})
        | ({"antialias": False} if "no_antialias" in given else {})
    )


def export_options(arguments: argparse.Namespace, saved: Camera | None) -> dict[str, Any]:
    """`picture_options` for a page. It refuses those that the output's format can't hold."""
    is_page = Path(arguments.output).suffix.lower() == ".html"
    if flags := given_flags(arguments, *PIXEL_OPTIONS):
        raise ValueError(f"{flags[0]} is for a video, and {arguments.output} isn't one")
    if not is_page and (flags := given_flags(arguments, *STYLE_OPTIONS, *CAMERA_OPTIONS)):
        raise ValueError(
            f"{flags[0]} is for a picture or a page (.html), and {arguments.output} can't hold it"
        )
    return picture_options(arguments, saved) if is_page else {}
