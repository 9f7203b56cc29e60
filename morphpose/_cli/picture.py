"""Arguments that say how pictures are drawn, shared by the commands that draw them."""

import argparse
import re
from dataclasses import replace
from typing import Any

from morphpose._geometry.camera import Camera
from morphpose._rendering.settings import BACKENDS, DEFAULTS, SHADINGS, checked_size


def size_of(word: str) -> tuple[int, int]:
    """The `type` of a `--size WxH` option."""
    match = re.fullmatch(r"([0-9]+)[xX×]([0-9]+)", word)
    if not match:
        raise argparse.ArgumentTypeError(f"expected WIDTHxHEIGHT, such as 1280x720, not {word!r}")
    try:
        return checked_size((int(match[1]), int(match[2])))
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from error


def add_picture_options(parser: argparse.ArgumentParser, *, ground: bool = False) -> None:
    group = parser.add_argument_group("the picture")
    group.add_argument(
        "--size",
        type=size_of,
        default=DEFAULTS["size"],
        metavar="WxH",
        help="in pixels (default: {}x{})".format(*DEFAULTS["size"]),
    )
    group.add_argument(
        "--shading", choices=SHADINGS, default=DEFAULTS["shading"], help="(default: %(default)s)"
    )
    group.add_argument(
        "--background",
        default=DEFAULTS["background"],
        metavar="COLOR",
        help="a CSS name, a hex string such as '#336699', or 'transparent' (default: %(default)s)",
    )
    group.add_argument(
        "--ground",
        action=argparse.BooleanOptionalAction,
        default=ground,
        help="stand the figure on a floor, with its shadow",
    )
    group.add_argument("--skeleton", action="store_true", help="show the bones through the surface")
    group.add_argument("--no-antialias", action="store_true", help="take one sample in each pixel, not four")
    group.add_argument(
        "--backend", choices=BACKENDS, default=DEFAULTS["backend"], help="(default: %(default)s)"
    )
    for name, meaning in (
        ("azimuth", "where the camera stands: 0 is in front of the model, and 90 to the viewer's right"),
        ("elevation", "the camera's angle above the horizon"),
        ("fov", "the vertical field of view"),
    ):
        group.add_argument(f"--{name}", type=float, metavar="DEGREES", help=meaning)
    group.add_argument("--follow", metavar="NODE", help="keep the camera with this node, such as Hips")


def picture_options(arguments: argparse.Namespace, saved: Camera | None = None) -> dict[str, Any]:
    """Keyword arguments for `render` and `record`.

    Any camera option clears the `saved` camera's distance and target, so that the model is framed again.
    """
    given = {name: getattr(arguments, name) for name in ("azimuth", "elevation", "fov", "follow")}
    changes = {name: value for name, value in given.items() if value is not None}
    return {
        "size": arguments.size,
        "shading": arguments.shading,
        "camera": replace(saved or Camera(), distance=None, target=None, **changes) if changes else saved,
        "antialias": not arguments.no_antialias,
        "background": arguments.background,
        "backend": arguments.backend,
        "ground": arguments.ground,
        "skeleton": arguments.skeleton,
    }
