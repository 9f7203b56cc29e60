"""Finding the files that a model names, wherever they have ended up and however their case has changed."""

import os
import posixpath
import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath

# A root, a UNC path, a drive letter or a URL's scheme.
NOT_RELATIVE = re.compile(r"/|[A-Za-z][A-Za-z0-9+.-]*:/|[A-Za-z]:")


def relative_parts(written: str) -> tuple[str, ...] | None:
    """The steps of a relative path with either kind of slash; None for any other sort of path."""
    path = written.replace("\\", "/")
    return None if NOT_RELATIVE.match(path) else PurePosixPath(posixpath.normpath(path)).parts


def folded(name: str) -> str:
    """The same for names that differ only as file systems change them."""
    return unicodedata.normalize("NFC", name).casefold()


class Companions:
    """Searches some folders. It never opens an absolute path, a URL or a UNC path that a file gives."""

    def __init__(self, folders: Sequence[Path]) -> None:
        self._folders = tuple(folders)
        self._listings: dict[Path, dict[str, str]] = {}

    def find(self, written: str, suffixes: Sequence[str], first: Path | None = None) -> Path | None:
        """The file at a relative path, or else one with its base name, or else with one of `suffixes`."""
        folders = (first, *self._folders) if first else self._folders
        name = posixpath.basename(written.replace("\\", "/"))
        steps = (relative_parts(written) or ())[:-1]
        stems = dict.fromkeys([posixpath.splitext(name)[0], name])
        for candidate in [name, *(stem + suffix for stem in stems for suffix in suffixes)]:
            for way in dict.fromkeys([steps, ()]):
                for folder in folders:
                    if path := self.find_below(folder, (*way, candidate)):
                        return path
        return None

    def find_below(self, folder: Path, parts: Sequence[str]) -> Path | None:
        """The regular file that `parts` lead to from `folder`."""
        path = self.follow(folder, parts)
        return path if path and os.path.isfile(path) else None  # noqa: PTH113 (Path.is_file raises if it is long)

    def follow(self, folder: Path, parts: Sequence[str]) -> Path | None:
        """What `parts` lead to from `folder`, in any letter case and with accents composed or not."""
        path = folder
        for part in parts:
            listing = self._listing(path)
            entry = listing.get(part) or listing.get(folded(part))
            if entry is None:
                return None
            path /= entry
        return path

    def _listing(self, folder: Path) -> dict[str, str]:
        """A folder's entries, by their exact and their folded names."""
        if folder not in self._listings:
            names = []
            with suppress(OSError):
                names = ["..", *sorted(entry.name for entry in folder.iterdir())]
            self._listings[folder] = {folded(name): name for name in names} | {name: name for name in names}
        return self._listings[folder]
