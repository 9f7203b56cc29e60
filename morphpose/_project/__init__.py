"""The project file: a pose space as versioned JSON. docs/files.md describes it."""

from morphpose._project.reading import load_project
from morphpose._project.writing import save_project

__all__ = ["load_project", "save_project"]
