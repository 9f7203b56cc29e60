"""The built-in schemes by name, for users, menus and project files."""

import re
from collections.abc import Mapping
from dataclasses import asdict
from functools import partial
from inspect import getclosurevars
from numbers import Real
from types import FunctionType
from typing import Any

from morphpose._base.messages import unknown
from morphpose.schemes._band import GradientBand, LocalHeightField
from morphpose.schemes._delaunay import Barycentric, NaturalNeighbor
from morphpose.schemes._distance import InverseDistance, Nearest
from morphpose.schemes._pad import Scheme
from morphpose.schemes._radial import HeightField

_NAMED: dict[str, Scheme] = {
    "heightfield": HeightField(),
    "local-heightfield": LocalHeightField(),
    "inverse-square": InverseDistance(),
    "thin-plate": HeightField("thin-plate"),
    "gradient-band": GradientBand(),
    "barycentric": Barycentric(),
    "natural-neighbor": NaturalNeighbor(),
    "nearest": Nearest(),
    "polar-band": GradientBand(polar=True),
    "cubic": HeightField("cubic"),
    "gaussian": HeightField("gaussian"),
    "multiquadric": HeightField("multiquadric"),
}
NAMES = tuple(_NAMED)
SUMMARIES = {
    "heightfield": "Smooth between the keys, and exaggerates beyond them",
    "local-heightfield": "Like heightfield, but far keys have no say",
    "inverse-square": "Lingers at each key, and never overshoots",
    "thin-plate": "Passes through the keys with no corner, and overshoots",
    "gradient-band": "Blends near keys only, and never overshoots",
    "barycentric": "Blends the keys of one triangle, in straight lines",
    "natural-neighbor": "Blends the surrounding keys, with no crease",
    "nearest": "Jumps from key to key, like stop motion",
    "polar-band": "For directions and speeds around the centre",
    "cubic": "Like thin-plate, with wider swings",
    "gaussian": "Each key is a soft bump on a slope",
    "multiquadric": "Like heightfield, but rounded at the keys",
}

# Project files hold these names, so a class may never be renamed.
_CLASSES: dict[str, Any] = {type(scheme).__name__: type(scheme) for scheme in _NAMED.values()}


def get(name: str) -> Scheme:
    """Find a built-in scheme by its name.

    Parameters
    ----------
    name : str
        One of these:

        - "heightfield", "thin-plate", "cubic", "gaussian" or "multiquadric", for a `HeightField`;
        - "local-heightfield", for `LocalHeightField`;
        - "inverse-square", for `InverseDistance`;
        - "gradient-band" or "polar-band", for a `GradientBand`;
        - "barycentric", "natural-neighbor" or "nearest", for the class of that name.

    Returns
    -------
    callable
        The scheme, with its default parameters.

    Raises
    ------
    ValueError
        If the name is unknown. The message suggests the closest.

    Examples
    --------
    >>> import morphpose as mp
    >>> mp.schemes.get("inverse-square")
    InverseDistance(power=2.0)
    """
    if not isinstance(name, str):
        raise TypeError(f"a scheme's name must be a string, not {type(name).__name__}")
    if name not in _NAMED:
        raise ValueError(unknown("scheme", name, NAMES))
    return _NAMED[name]


def resolve(scheme: str | Scheme) -> Scheme:
    """The scheme of this name, or the callable itself."""
    if isinstance(scheme, str):
        return get(scheme)
    if scheme in _CLASSES.values():
        raise TypeError(f"a scheme must be an instance: write {label(scheme)}(), with the brackets")
    if not callable(scheme):
        raise TypeError(f"scheme must be a name or a callable, not {type(scheme).__name__}")
    return scheme


_GENERIC_NAME = re.compile(
    r"_?(<lambda>|fit\w*|\w*scheme|inner|wrap\w*|weigh\w*|f|fn|func\w*|build\w*|make\w*|prepare|setup"
    r"|call|closure|method|blend|rotat\w*|impl\w*|solve\w*|eval\w*)"
)


def label(scheme: object) -> str:
    """The name to show for a scheme or a rotation method in a menu, a table or a message."""
    if isinstance(scheme, str):
        return scheme
    if type(scheme) in _CLASSES.values():
        return next((name for name, named in _NAMED.items() if named == scheme), repr(scheme))
    if isinstance(scheme, partial):
        return _call_text(label(scheme.func), scheme.keywords)
    name = str(getattr(scheme, "__name__", type(scheme).__name__))
    if isinstance(scheme, FunctionType) and scheme.__closure__ and _GENERIC_NAME.fullmatch(name):
        # A closure with a name such as `fit` is known by the function that made it, and its arguments.
        maker = scheme.__qualname__.rpartition(".<locals>.")[0].rpartition(".")[2]
        if maker.isidentifier():
            return _call_text(maker, getclosurevars(scheme).nonlocals)
    return name


def _call_text(name: str, arguments: Mapping[str, object]) -> str:
    """The name, with those of the arguments that are numbers."""
    numbers = [f"{key}={float(value):g}" for key, value in arguments.items() if isinstance(value, Real)]
    return f"{name}({', '.join(numbers)})" if numbers else name


def to_parameters(scheme: Any) -> tuple[str, dict[str, Any]] | None:
    """A built-in scheme's class name and its fields as JSON values; None for any other scheme."""
    return (type(scheme).__name__, asdict(scheme)) if type(scheme) in _CLASSES.values() else None


def from_parameters(name: str, parameters: Mapping[str, Any]) -> Scheme:
    """The inverse of `to_parameters`. Raises ValueError for an unknown name or invalid parameters."""
    if name not in _CLASSES:
        raise ValueError(unknown("kind of scheme", name, _CLASSES))
    try:
        scheme: Scheme = _CLASSES[name](**parameters)
    except TypeError as error:
        raise ValueError(f"wrong parameters for {name}: {error}") from error
    return scheme
