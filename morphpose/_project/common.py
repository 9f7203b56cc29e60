"""What reading and writing a project both need."""

import hashlib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NoReturn

from morphpose._base.files import PathLike, readable_size
from morphpose._spaces.state import State


def home_of(project: PathLike) -> Path:
    """The folder that a project's paths are relative to."""
    return Path(project).resolve().parent


def sha256_of(path: Path) -> str:
    readable_size(path)
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@dataclass(frozen=True)
class Absent:
    """Stands for a user's own method that was not passed in. It is saved again as it was."""

    option: str
    label: str

    @property
    def __name__(self) -> str:
        return self.label

    @property
    def advice(self) -> str:
        flag = "" if self.option == "rotation" else f", or --{self.option} MODULE:NAME"
        return (
            f"the project uses a custom {self.option}, {self.label!r}, and holds no code: "
            f"pass it in again with load_project(path, {self.option}=...){flag}"
        )

    def __call__(self, *_: object) -> NoReturn:
        raise ValueError(self.advice)


def with_absent_methods_from(opened: State, current: State) -> State:
    """`opened`, with the methods of `current` in place of the user's own, which a project can't hold."""
    members = {
        name: getattr(current, name)
        for name in ("scheme", "rotation")
        if isinstance(getattr(opened, name), Absent)
    }
    if isinstance(opened.model.morphing, Absent):
        members["model"] = opened.model.replace(morphing=current.model.morphing)
    return replace(opened, **members)
