"""Spatial keyframing and morph animation: pin poses to a pad, and blend them with a cursor."""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING as _TYPE_CHECKING

from morphpose import _core as _core

__version__ = "1.0.0"

if _TYPE_CHECKING:
    from morphpose import plot, samples, schemes, testing
    from morphpose._analysis.check import check
    from morphpose._analysis.compare import compare
    from morphpose._blend import blend
    from morphpose._camera import Camera
    from morphpose._clip import Clip
    from morphpose._errors import Error, FormatError, GraphicsError, LimitError, MorphposeWarning
    from morphpose._export import export
    from morphpose._formats.images import load_image
    from morphpose._formats.load import load
    from morphpose._formats.project import load_project, save_project
    from morphpose._model import Model
    from morphpose._pose import Pose
    from morphpose._rendering.record import record
    from morphpose._rendering.render import render
    from morphpose._rig import Rig
    from morphpose._space import PoseSpace
    from morphpose._take import Take
    from morphpose._viewer.view import view
    from morphpose._web.widget import widget

__all__ = [
    "Camera",
    "Clip",
    "Error",
    "FormatError",
    "GraphicsError",
    "LimitError",
    "Model",
    "MorphposeWarning",
    "Pose",
    "PoseSpace",
    "Rig",
    "Take",
    "blend",
    "check",
    "compare",
    "export",
    "load",
    "load_image",
    "load_project",
    "plot",
    "record",
    "render",
    "samples",
    "save_project",
    "schemes",
    "testing",
    "view",
    "widget",
]

# Each name is imported on first use, so a program pays only for the layers that it calls.
_HOMES = {
    "Camera": "_camera",
    "Clip": "_clip",
    "Error": "_errors",
    "FormatError": "_errors",
    "GraphicsError": "_errors",
    "LimitError": "_errors",
    "Model": "_model",
    "MorphposeWarning": "_errors",
    "Pose": "_pose",
    "PoseSpace": "_space",
    "Rig": "_rig",
    "Take": "_take",
    "blend": "_blend",
    "check": "_analysis.check",
    "compare": "_analysis.compare",
    "export": "_export",
    "load": "_formats.load",
    "load_image": "_formats.images",
    "load_project": "_formats.project",
    "record": "_rendering.record",
    "render": "_rendering.render",
    "save_project": "_formats.project",
    "view": "_viewer.view",
    "widget": "_web.widget",
}

if not _TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name in _HOMES:
            return globals().setdefault(name, getattr(_import_module(f"morphpose.{_HOMES[name]}"), name))
        if name in __all__:
            return _import_module(f"morphpose.{name}")
        raise AttributeError(f"module 'morphpose' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
