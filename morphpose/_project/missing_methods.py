"""Placeholders for the custom scheme, rotation method or morphing that a project names but can't store."""

from dataclasses import dataclass, replace
from typing import NoReturn

from morphpose._base.errors import FormatError
from morphpose._base.files import PathLike
from morphpose._spaces.space import PoseSpace
from morphpose._spaces.state import State


@dataclass(frozen=True)
class MissingMethod:
    """Replaces a custom method that wasn't passed in. It raises if called, and is saved under its label."""

    option: str  # the argument of `load_project` that would supply the method
    label: str

    @property
    def __name__(self) -> str:
        return self.label

    @property
    def message(self) -> str:
        flag = "" if self.option == "rotation" else f", or --{self.option} MODULE:NAME"
        return (
            f"the project uses a custom {self.option}, {self.label!r}, and holds no code: "
            f"pass it in again with load_project(path, {self.option}=...){flag}"
        )

    def __call__(self, *_: object) -> NoReturn:
        raise ValueError(self.message)


def with_every_method(space: PoseSpace, path: PathLike) -> PoseSpace:
    """Return `space`, which was read from `path`, or raise a `FormatError` if it lacks a custom method."""
    for method in (space.scheme, space.rotation, space.model.morphing):
        if isinstance(method, MissingMethod):
            raise FormatError(method.message, path)
    return space


def with_missing_methods_from(opened: State, current: State) -> State:
    """`opened`, with each `MissingMethod` replaced by the corresponding method of `current`."""
    members = {
        name: getattr(current, name)
        for name in ("scheme", "rotation")
        if isinstance(getattr(opened, name), MissingMethod)
    }
    if isinstance(opened.model.morphing, MissingMethod):
        members["model"] = opened.model.replace(morphing=current.model.morphing)
    return replace(opened, **members)
