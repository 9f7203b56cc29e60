"""Checks of arguments that are not arrays."""

import operator
from collections.abc import Collection
from typing import SupportsIndex

from morphpose._base.messages import listed


def check_name(name: object, kind: str) -> None:
    if not isinstance(name, str):
        raise TypeError(f"a {kind}'s name must be a string, not {type(name).__name__}")
    if not name:
        raise ValueError(f"a {kind}'s name can't be empty")


def check_choice(value: object, name: str, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {listed(choices, len(choices))}, not {value!r}")


def check_count(value: SupportsIndex, name: str, least: int) -> int:
    if (count := operator.index(value)) < least:
        raise ValueError(f"{name} must be at least {least}, not {value}")
    return count


def check_flag(value: object, name: str) -> None:
    if value not in (True, False):
        raise ValueError(f"{name} must be True or False, not {value!r}")
