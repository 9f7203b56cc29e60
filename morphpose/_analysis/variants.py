"""Copies of a space with another scheme, and the `schemes` and `take` arguments that analyses share."""

from collections.abc import Callable, Iterable, Mapping
from copy import copy
from typing import Any

from morphpose._animation.take import Take
from morphpose._base.names import unique_names
from morphpose._spaces.space import PoseSpace
from morphpose._spaces.takes import check_fit
from morphpose.schemes._catalog import label, resolve
from morphpose.schemes._pad import Scheme

Schemes = Mapping[str, str | Scheme] | Iterable[str | Scheme] | Scheme


def check_keyed(space: object) -> None:
    if not isinstance(space, PoseSpace):
        raise TypeError(f"expected a PoseSpace, not {type(space).__name__}")
    if not space.names:
        raise ValueError("the space has no keys; add one with space.add(point, pose)")


def variant(space: PoseSpace, scheme: str | Scheme | None = None, without: int | None = None) -> PoseSpace:
    """An unfitted copy of `space`, optionally with another `scheme`, or without key number `without`."""
    check_keyed(space)
    copied = copy(space)
    copied._store.refit()
    if scheme is not None:
        copied.scheme = scheme
    if without is not None:
        copied.remove(without)
    return copied


def labelled(schemes: Schemes) -> dict[str, Scheme]:
    return {name: resolve(scheme) for name, scheme in by_label(schemes, label, "scheme").items()}


def by_label(given: Any, label_of: Callable[[Any], str], kind: str) -> dict[str, Any]:
    """A dict with unique labels, from a mapping, an iterable or one item. `label_of` supplies defaults."""
    if isinstance(given, Mapping):
        labels, values = list(given), list(given.values())
    else:
        values = [given] if isinstance(given, str) or callable(given) else list(given)
        labels = list(map(label_of, values))
    if not values:
        raise ValueError(f"there must be at least one {kind}")
    return dict(zip(unique_names(labels, kind), values, strict=True))


def chosen_take(space: PoseSpace, take: Take | str | None) -> Take | None:
    """`take` itself, or the space's take of that name, or by default its first, if it has any."""
    if not isinstance(take, Take | str | None):
        raise TypeError(f"take must be a Take or the name of one, not {type(take).__name__}")
    chosen = space.takes[take] if isinstance(take, str) else take or next(iter(space.takes.values()), None)
    if chosen:
        check_fit(chosen, space._state)
    return chosen


def required_take(space: PoseSpace, take: Take | str | None) -> Take:
    if chosen := chosen_take(space, take):
        return chosen
    raise ValueError("the space has no takes; pass one as take=")
