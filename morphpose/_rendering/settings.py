"""The picture options that `render`, `record` and the other drawing functions share, and their validation."""

import inspect
import operator
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import wraps
from typing import Any, Literal, ParamSpec, TypedDict, TypeVar, Unpack, get_args

import numpy as np

from morphpose import _core
from morphpose._base.arguments import check_choice, check_flag
from morphpose._base.colors import Color, Rgba, rgba_of_color
from morphpose._base.errors import check_limit
from morphpose._geometry.materials import Shading

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
SHADINGS = _core.SHADINGS
Backend = Literal["cpu", "gl"]
BACKENDS: tuple[Backend, ...] = get_args(Backend)


class PictureOptions(TypedDict, total=False):
    size: Sequence[int]
    shading: Shading
    antialias: bool
    background: Color
    backend: Backend
    ground: bool | None  # only a stage accepts None, which means `Stage.ground`
    skeleton: bool


DEFAULTS = PictureOptions(
    size=(1280, 720),
    shading="smooth",
    antialias=True,
    background="white",
    backend="cpu",
    ground=False,
    skeleton=False,
)

OPTIONS_DOC = """\
size : (int, int)
    The width W and the height H in pixels, each from 1 to 8,192.
shading : {"smooth", "flat", "cel", "unlit", "clay"}
    "cel" has bands and outlines, and "unlit" the model's exact colours. "clay" is one plain material,
    which shows form.
antialias : bool
    Take four samples in each pixel.
background : str or array_like (3,) or (4,)
    A CSS name or hex string, RGB or RGBA (integers to 255, floats to 1), or "transparent".
backend : {"cpu", "gl"}
    "cpu" needs no display or GPU, and always gives the same bytes. "gl" needs EGL, so Linux.
ground : bool
    Draw a chequered floor with shadows. On a transparent background, only the shadows are drawn.
skeleton : bool
    Show the bones through the surface.
"""


def takes_picture_options(
    **other_defaults: Unpack[PictureOptions],
) -> Callable[[Callable[Arguments, Result]], Callable[Arguments, Result]]:
    """Decorate a public function whose last parameter is ``**options: Unpack[PictureOptions]``.

    The function then receives every option, with defaults filled in, and rejects unknown keywords. For
    `help` and the manual, its signature and docstring list each option in place of ``**options``.
    """
    defaults: dict[str, Any] = {**DEFAULTS, **other_defaults}
    options = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=defaults[name], annotation=kind)
        for name, kind in PictureOptions.__annotations__.items()
    ]

    def decorate(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
        signature = inspect.signature(function)
        signature = signature.replace(parameters=[*list(signature.parameters.values())[:-1], *options])

        @wraps(function)
        def wrapper(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
            if unknown := kwargs.keys() - signature.parameters.keys():
                name = function.__qualname__
                raise TypeError(f"{name}() got an unexpected keyword argument {min(unknown)!r}")
            filled: dict[str, Any] = defaults | kwargs
            return function(*args, **filled)

        wrapper.__signature__ = signature  # type: ignore[attr-defined]
        wrapper.__doc__ = re.sub(r"\*\*options\n.*\n", OPTIONS_DOC, inspect.getdoc(function) or "")
        return wrapper

    return decorate


@dataclass(frozen=True)
class Settings:
    """Validated picture options. Make one with `Settings.of`."""

    width: int
    height: int
    shading: Shading
    antialias: bool
    background: Rgba
    backend: Backend
    ground: bool
    skeleton: bool

    @staticmethod
    def of(**given: Unpack[PictureOptions]) -> "Settings":
        options = DEFAULTS | given
        check_choice(options["shading"], "shading", SHADINGS)
        check_choice(options["backend"], "backend", BACKENDS)
        for name in ("antialias", "ground", "skeleton"):
            check_flag(options[name], name)
        return Settings(
            *checked_size(options["size"]),
            options["shading"],
            bool(options["antialias"]),
            checked_color(options["background"]),
            options["backend"],
            bool(options["ground"]),
            bool(options["skeleton"]),
        )

    @property
    def aspect(self) -> float:
        return self.width / self.height

    @property
    def shape(self) -> tuple[int, int, int]:
        """The shape of one frame's array."""
        return self.height, self.width, 4


def outline_width(width: int, height: int) -> int:
    """The width in pixels of cel shading's outlines, in a picture of this size."""
    return max(1, (min(width, height) + 180) // 360)


def checked_size(size: Sequence[int]) -> tuple[int, int]:
    try:
        width, height = map(operator.index, size)
    except (TypeError, ValueError) as error:
        raise type(error)(f"size must be two integers, (width, height), not {size!r}") from None
    if min(width, height) < 1:
        raise ValueError(f"size must be at least 1 by 1, not {width} by {height}")
    check_limit(max(width, height), _core.MAX_FRAME_SIDE, "pixels a side for a frame")
    return width, height


def checked_color(color: Color) -> Rgba:
    red, green, blue, alpha = np.rint(255 * rgba_of_color(color, "background")).astype(int).tolist()
    return red, green, blue, alpha
