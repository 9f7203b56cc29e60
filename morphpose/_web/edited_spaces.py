"""The spaces that have been edited in this kernel's widgets, kept so that their work can be recovered."""

import time
from dataclasses import replace
from pathlib import Path

from morphpose._base.files import is_same_file
from morphpose._editor.storage.recovery import RecoverableWork, Recovery
from morphpose._project.missing_methods import with_missing_methods_from
from morphpose._project.reading import read_project
from morphpose._spaces.keys import Keys
from morphpose._spaces.space import PoseSpace

_work_by_space: dict[PoseSpace, RecoverableWork] = {}  # in the order of their last edits


def register(work: RecoverableWork) -> None:
    """Note that the user edited or saved a space. A space that is already registered keeps its first base."""
    work = _work_by_space[work.space] = _work_by_space.pop(work.space, work)
    work.edited_at, work.is_recovered = time.time(), False


def recovery_for(space: PoseSpace, project: Path | None) -> Recovery:
    """The work to offer to a new widget for `space`.

    It includes the contents of `project`, which a save would overwrite, unless one of the spaces has them.
    """
    candidates = list(reversed(_work_by_space.values()))
    if (
        project
        and project.exists()
        and not any(_has_project(other, project) for other in (space, *_work_by_space))
    ):
        now = space._state
        saved = read_project(project, model=now.model)
        saved._store.update(lambda opened: with_missing_methods_from(opened, now))
        base = replace(now, keys=Keys(), takes={}, pins=())
        candidates.append(RecoverableWork(saved, base, project.name, project.stat().st_mtime))
    return Recovery(space, candidates)


def _has_project(space: PoseSpace, project: Path) -> bool:
    """Whether the space was opened from the project, or saved to it, as the project now stands."""
    file = space._store.file
    return bool(file and file.stamp.is_current and is_same_file(project, file.stamp.path))
