"""The work that has been done by hand in this kernel's widgets. It is kept for as long as the kernel runs."""

import time
from dataclasses import replace
from pathlib import Path

from morphpose._base.files import is_same_file
from morphpose._editor.earlier import EarlierWork, Work
from morphpose._project.common import Absent
from morphpose._project.reading import read_project
from morphpose._spaces.keys import Keys
from morphpose._spaces.space import PoseSpace, state_of, store_of

_works: dict[PoseSpace, Work] = {}  # the latest last


def note(work: Work) -> None:
    """Someone has edited or saved the space by hand. It keeps the base that its first widget gave it."""
    work = _works[work.space] = _works.pop(work.space, work)
    work.edited, work.is_brought = time.time(), False


def earlier_than(space: PoseSpace, project: Path | None) -> EarlierWork:
    """That includes what is in the `project`, which a save would replace, if no space here has it."""
    works = list(reversed(_works.values()))
    files = (store_of(own).file for own in (space, *_works))
    if (
        project
        and project.exists()
        and not any(
            file and file.stamp.is_current and is_same_file(project, file.stamp.path) for file in files
        )
    ):
        now = state_of(space)
        saved = read_project(project, model=now.model)
        methods = {
            name: getattr(now, name)
            for name in ("scheme", "rotation")
            if isinstance(getattr(saved, name), Absent)
        }
        store_of(saved).assign(**methods)
        base = replace(now, keys=Keys(), takes={}, pins=())
        works.append(Work(saved, base, project.name, project.stat().st_mtime))
    return EarlierWork(space, works)
