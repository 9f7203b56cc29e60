"""Finding the files that a model refers to, even if they have moved or their names have changed case."""

import os
import posixpath
import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath

# A root, a UNC path, a drive letter or a URL's scheme.
NOT_RELATIVE = re.compile(r"/|[A-Za-z][A-Za-z0-9+.-]*:/|[A-Za-z]:")

# From the model's folder. Sketchfab's downloads have the second, and write a space in a name there as "_".
TEXTURE_FOLDERS = (("textures",), ("..", "textures"))


def relative_parts(written: str) -> tuple[str, ...] | None:
    """The components of a relative path with either kind of slash, or None if it isn't relative."""
    path = written.replace("\\", "/")
    return None if NOT_RELATIVE.match(path) else PurePosixPath(posixpath.normpath(path)).parts


def normalized_name(name: str) -> str:
    """A key that is equal for names that differ only in case or in Unicode normalisation."""
    return unicodedata.normalize("NFC", name).casefold()


class FileFinder:
    """Searches a list of folders. It never opens an absolute path, a URL or a UNC path that a model gives."""

    def __init__(self, home: Path, others: Sequence[Path] = ()) -> None:
        """`home` is the model's folder."""
        self._home, self._others = home, others
        self._listings: dict[Path, dict[str, str]] = {}

    def find(self, written: str, suffixes: Sequence[str], first: Path | None = None) -> Path | None:
        """Find the file that a model refers to as `written`.

        Try it as a relative path and then by its base name, and then both again with each of `suffixes`. The
        folder `first` is searched before the others, and any folder of textures near the model after them.
        """
        folders = [*([first] if first else []), self._home, *self._others]
        name = posixpath.basename(written.replace("\\", "/"))
        subfolders = (relative_parts(written) or ())[:-1]
        places = [(folder, prefix) for prefix in dict.fromkeys([subfolders, ()]) for folder in folders]
        nearby = [(self._home, prefix) for prefix in TEXTURE_FOLDERS]
        for searched, spelling in ((places, name), (nearby, name), (nearby, name.replace(" ", "_"))):
            stems = dict.fromkeys([posixpath.splitext(spelling)[0], spelling])
            for candidate in [spelling, *(stem + suffix for stem in stems for suffix in suffixes)]:
                for folder, prefix in searched:
                    if path := self.find_below(folder, (*prefix, candidate)):
                        return path
        return None

    def find_below(self, folder: Path, parts: Sequence[str]) -> Path | None:
        """As `follow`, but None unless the path is a regular file."""
        path = self.follow(folder, parts)
        return path if path and os.path.isfile(path) else None  # noqa: PTH113 (Path.is_file raises if it is long)

    def follow(self, folder: Path, parts: Sequence[str]) -> Path | None:
        """Resolve the path components `parts` from `folder`, ignoring case and Unicode normalisation."""
        path = folder
        for part in parts:
            listing = self._listing(path)
            entry = listing.get(part) or listing.get(normalized_name(part))
            if entry is None:
                return None
            path /= entry
        return path

    def _listing(self, folder: Path) -> dict[str, str]:
        """A folder's entries, keyed by both their exact and their normalised names."""
        if folder not in self._listings:
            names = []
            with suppress(OSError):
                names = ["..", *sorted(entry.name for entry in folder.iterdir())]
            exact = {name: name for name in names}
            self._listings[folder] = {normalized_name(name): name for name in names} | exact
        return self._listings[folder]
