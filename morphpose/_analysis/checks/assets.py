"""Finding and opening the models and projects that `check` and `diff` take."""

from collections.abc import Callable
from pathlib import Path

from morphpose._analysis.checks.findings import Finding
from morphpose._analysis.checks.report import CheckReport
from morphpose._base.errors import Error, describe
from morphpose._base.files import files_under
from morphpose._formats.load import load
from morphpose._formats.readers import MODEL_READERS
from morphpose._model.model import Model
from morphpose._project.reading import read_project
from morphpose._project.records import FORMAT
from morphpose._spaces.space import PoseSpace

Opener = Callable[[str], Model | PoseSpace]

READ_ERRORS = Error, OSError, ValueError, KeyError, MemoryError


def open_asset(path: str) -> Model | PoseSpace:
    return read_project(path) if Path(path).suffix.lower() == ".json" else load(path)


def assets_in(folder: Path) -> list[Path]:
    """The models and the projects, at any depth. Other JSON files are left out."""
    found = files_under(folder, [*MODEL_READERS, ".json"])
    return [path for path in found if path.suffix.lower() != ".json" or _is_project(path)]


def _is_project(path: Path) -> bool:
    """Whether the file holds the format's name, which even a project that is cut off or in conflict does."""
    return path.is_file() and f'"{FORMAT}"'.encode() in path.read_bytes().replace(b"\0", b"")  # of UTF-16


def unreadable(name: str, error: BaseException) -> CheckReport:
    return CheckReport(name, (Finding("unreadable", "error", describe(error), {"file": name}),))
