"""One trial: a method, trained with one seed and measured on each test clip."""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import field

import numpy as np

from morphpose._analysis.capture import cause_of, collecting_warnings
from morphpose._analysis.tasks import frames_of
from morphpose._animation.changes import check_motion
from morphpose._animation.clip import Clip
from morphpose._base.arrays import F64
from morphpose._base.immutable import immutable
from morphpose._model.model import Model
from morphpose.metrics._frames import on_axis_of

Method = Callable[[Model, dict[str, Clip], int], Callable[[Clip], Clip]]
Metric = Callable[..., float]  # of a model, a motion and its truth; or of a model and a motion


@immutable
class Setup:
    """What every trial of an experiment shares."""

    model: Model
    train: Mapping[str, Clip]
    test: Mapping[str, Clip]
    metrics: Mapping[str, Metric]


@immutable
class Trial:
    values: F64  # (clips, metrics); NaN where something failed
    errors: dict[str, list[str]]  # for each clip
    warnings: list[str] = field(default_factory=list)
    reconstructions: dict[str, Clip] = field(default_factory=dict)  # for each clip, if they were kept

    @staticmethod
    def unmeasured(setup: Setup, *errors: str) -> Trial:
        values = np.full((len(setup.test), len(setup.metrics)), np.nan)
        return Trial(values, {name: list(errors) for name in setup.test})


def run_trial(setup: Setup, method: Method, seed: int, keeps_clips: bool) -> Trial:
    trial, failures = Trial.unmeasured(setup), list[str]()
    with collecting_warnings(trial.warnings), _recording_failure(failures):
        reconstruct = method(setup.model, dict(setup.train), seed)
        if not callable(reconstruct):
            raise TypeError(f"a method must return a function of a clip, not {type(reconstruct).__name__}")
        for row, (name, truth) in zip(trial.values, setup.test.items(), strict=True):
            with _recording_failure(trial.errors[name]):
                motion = _checked(setup.model, reconstruct(truth), truth)
                if keeps_clips:
                    trial.reconstructions[name] = frames_of(motion, truth)
                for column, (label, metric) in enumerate(setup.metrics.items()):
                    with _recording_failure(trial.errors[name], f"{label}: "):
                        row[column] = _measured(metric, setup.model, motion, truth)
    for errors in trial.errors.values():
        errors += failures
    return trial


@contextmanager
def _recording_failure(causes: list[str], prefix: str = "") -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        causes.append(prefix + cause_of(error))


def _checked(model: Model, motion: object, truth: Clip) -> Clip:
    if not isinstance(motion, Clip):
        raise TypeError(
            f"a reconstruction must be a Clip, not {type(motion).__name__}; Clip.from_keys makes one"
        )
    check_motion(motion, model.rig)
    return on_axis_of(motion, truth)


def _measured(metric: Metric, model: Model, motion: Clip, truth: Clip) -> float:
    try:
        arguments = inspect.signature(metric).bind(model, motion, truth).args
    except TypeError:  # it needs no truth
        arguments = model, motion
    if not math.isfinite(value := float(metric(*arguments))):
        raise ValueError(f"the metric gave {value}")
    return value
