"""Spatial keyframing and morph animation: pin poses to a pad, and blend them with a cursor."""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING as _TYPE_CHECKING

from morphpose import _core as _core

__version__ = "1.2.0"

if _TYPE_CHECKING:
    from morphpose import autodiff, edit, methods, metrics, motion, plot, samples, schemes, testing
    from morphpose._analysis.checks.check import check
    from morphpose._analysis.comparison.compare import compare
    from morphpose._analysis.diff.diff import diff
    from morphpose._analysis.experiments.experiment import experiment
    from morphpose._animation.blend import blend
    from morphpose._animation.clip import Clip
    from morphpose._animation.pose import Pose
    from morphpose._animation.rig import Rig
    from morphpose._animation.take import Take
    from morphpose._base.errors import Error, FormatError, GraphicsError, LimitError, MorphposeWarning
    from morphpose._base.images import load_image
    from morphpose._export.export import export
    from morphpose._formats.load import load
    from morphpose._geometry.camera import Camera
    from morphpose._model.model import Model
    from morphpose._project import load_project, save_project
    from morphpose._rendering.render import render
    from morphpose._spaces.player import Player
    from morphpose._spaces.space import PoseSpace
    from morphpose._stage.actor import Actor
    from morphpose._stage.marks import Marks
    from morphpose._stage.stage import Stage
    from morphpose._video.frames import write_video
    from morphpose._video.record import record
    from morphpose._video.turntable import turntable
    from morphpose._viewer.view import view
    from morphpose._web.show import show
    from morphpose._web.widget import widget

__all__ = [
    "Actor",
    "Camera",
    "Clip",
    "Error",
    "FormatError",
    "GraphicsError",
    "LimitError",
    "Marks",
    "Model",
    "MorphposeWarning",
    "Player",
    "Pose",
    "PoseSpace",
    "Rig",
    "Stage",
    "Take",
    "autodiff",
    "blend",
    "check",
    "compare",
    "diff",
    "edit",
    "experiment",
    "export",
    "load",
    "load_image",
    "load_project",
    "methods",
    "metrics",
    "motion",
    "plot",
    "record",
    "render",
    "samples",
    "save_project",
    "schemes",
    "show",
    "testing",
    "turntable",
    "view",
    "widget",
    "write_video",
]

# Each name is imported on first use, so a program pays only for the layers that it calls.
_HOMES = {
    "Actor": "_stage.actor",
    "Camera": "_geometry.camera",
    "Clip": "_animation.clip",
    "Error": "_base.errors",
    "FormatError": "_base.errors",
    "GraphicsError": "_base.errors",
    "LimitError": "_base.errors",
    "Marks": "_stage.marks",
    "Model": "_model.model",
    "MorphposeWarning": "_base.errors",
    "Player": "_spaces.player",
    "Pose": "_animation.pose",
    "PoseSpace": "_spaces.space",
    "Rig": "_animation.rig",
    "Stage": "_stage.stage",
    "Take": "_animation.take",
    "blend": "_animation.blend",
    "check": "_analysis.checks.check",
    "compare": "_analysis.comparison.compare",
    "diff": "_analysis.diff.diff",
    "experiment": "_analysis.experiments.experiment",
    "export": "_export.export",
    "load": "_formats.load",
    "load_image": "_base.images",
    "load_project": "_project",
    "record": "_video.record",
    "render": "_rendering.render",
    "save_project": "_project",
    "show": "_web.show",
    "turntable": "_video.turntable",
    "view": "_viewer.view",
    "widget": "_web.widget",
    "write_video": "_video.frames",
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
