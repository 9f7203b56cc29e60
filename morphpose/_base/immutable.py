"""Private records that are never changed after they are made."""

from dataclasses import dataclass, field
from typing import TypeVar, dataclass_transform

Record = TypeVar("Record")


@dataclass_transform(eq_default=False, frozen_default=True, field_specifiers=(field,))
def immutable(cls: type[Record]) -> type[Record]:
    """A dataclass that compares by identity, and that the type checker forbids assigning to.

    `frozen=True` would forbid it as the program runs, which only a public class needs. Such a class takes
    three times as long to import, and its instances three times as long to make.
    """
    return dataclass(eq=False, repr=False)(cls)
