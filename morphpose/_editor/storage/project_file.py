"""Choosing the file that the editor saves to. A name that it picks itself never replaces an existing file."""

import glob
import itertools
import os
import tempfile
from contextlib import suppress
from pathlib import Path

from morphpose._base.files import is_same_file
from morphpose._project.writing import save_project, write_project
from morphpose._spaces.space import PoseSpace
from morphpose._spaces.store import SavedFile


def unused_path(stem: Path, suffix: str) -> Path:
    """A path that doesn't exist yet: fish.json, or else fish-2.json, and so on."""
    names = itertools.chain(
        [f"{stem}{suffix}"], (f"{stem}-{number}{suffix}" for number in itertools.count(2))
    )
    return Path(next(name for name in names if not os.path.lexists(name)))


class ProjectFile:
    """Saves a space: to `path`, or else to the file that it came from, or else to a new file.

    A new file goes in the current folder. `in_memory` means that the caller still has the space after the
    window closes. `rescue` then uses a temporary folder instead, so as not to clutter the current one.
    """

    def __init__(self, space: PoseSpace, path: Path | None, *, in_memory: bool = False) -> None:
        if path and not path.parent.is_dir():
            raise ValueError(f"{path} could never be saved: there is no folder {path.parent}")
        self._space, self._in_memory = space, in_memory
        self._chosen = path and path.absolute()
        self._baseline = space._state  # the state when the editor opened, or when it last saved

    @property
    def path(self) -> Path | None:
        file = self._space._store.file
        return self._chosen or (file.stamp.path if file else None)

    @property
    def _file(self) -> SavedFile | None:
        """The file that the space was opened from or last saved to, unless another path was chosen."""
        file = self._space._store.file
        return file if file and (not self._chosen or is_same_file(self._chosen, file.stamp.path)) else None

    @property
    def unsaved(self) -> bool:
        file = self._file
        return not self._space._state.is_same_work(file.state if file else self._baseline)

    @property
    def needs_rescue(self) -> bool:
        """Whether any of the unsaved work was done since the editor opened."""
        return self.unsaved and not self._space._state.is_same_work(self._baseline)

    @property
    def has_changed_on_disk(self) -> bool:
        """Whether something else has written the file since this space was opened from it or saved to it."""
        file = self._file
        return bool(file and file.stamp.path.exists() and not file.stamp.is_current)

    @property
    def name(self) -> str:
        origin = self._space.model._asset.origin
        return self.path.name if self.path else origin.file.path.name if origin else "animation"

    @property
    def stem(self) -> Path:
        """The path, without a suffix, that exports and rescued copies are named after."""
        return (self.path or Path(self.name)).with_suffix("")

    def save(self, path: Path | None = None) -> Path:
        """Save the space, and return the absolute path. If `path` is given, later saves go there too."""
        target, state = path or self.path or unused_path(self.stem, ".json"), self._space._state
        save_project(self._space, target)
        self._chosen, self._baseline = (self._chosen and target.absolute()), state
        return target.absolute()

    def newer_copy(self) -> Path | None:
        """The newest rescued copy, if it was written after the project was last saved."""
        if not (self.path and self.path.is_file()):
            return None
        copies = self.path.parent.glob(f"{glob.escape(self.stem.name)}.unsaved*.json")
        latest = max([self.path, *filter(Path.is_file, copies)], key=lambda path: path.stat().st_mtime_ns)
        return None if latest == self.path else latest

    def rescue(self) -> Path:
        """Write the unsaved work without replacing the user's saved project, and return where it went."""
        with suppress(OSError):
            if self.path and os.path.lexists(self.path):
                return self._save_copy(self.path.parent)
            if self.path or not self._in_memory:
                return self.save()
        return self._save_copy(Path(tempfile.mkdtemp(prefix="morphpose-")))

    def _save_copy(self, folder: Path) -> Path:
        path = unused_path(folder / f"{self.stem.name}.unsaved", ".json")
        write_project(self._space._state, path)
        return path.absolute()
