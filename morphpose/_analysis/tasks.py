"""Running independent measurements, here or through an executor, so that one that fails spares the rest."""

import pickle
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future, as_completed
from typing import TypeVar

import numpy as np

from morphpose._analysis.capture import cause_of
from morphpose._animation.changes import check_motion
from morphpose._animation.clip import Clip, clip_of_frames
from morphpose._animation.frame_rate import DEFAULT_RATE
from morphpose._base.progress import progress, without_progress
from morphpose._model.model import Model
from morphpose._spaces.clips import Clips, named_clips

Result = TypeVar("Result")


def check_executor(executor: object) -> None:
    if executor is not None and not hasattr(executor, "submit"):
        raise TypeError(f"executor must be a concurrent.futures.Executor, not {type(executor).__name__}")


def run_tasks(
    tasks: Sequence[Callable[[], Result]], executor: Executor | None, unit: str
) -> list[Result | str]:
    """Each task's result, in order; or the cause, if the executor could not run it."""
    finished = enumerate(map(_quietly, tasks)) if executor is None else _run_by(executor, tasks)
    results = dict(progress(finished, len(tasks), unit, in_notebooks=True))
    return [results[index] for index in range(len(tasks))]


def _quietly(task: Callable[[], Result]) -> Result:
    with without_progress():
        return task()


def _run_by(executor: Executor, tasks: Sequence[Callable[[], Result]]) -> Iterator[tuple[int, Result | str]]:
    futures: dict[Future[Result], int] = {}
    try:
        for index, task in enumerate(tasks):
            try:
                futures[executor.submit(_quietly, task)] = index
            except Exception as error:  # some executors pickle the task in `submit`, and others later
                yield index, cause_of(error)
        for future in as_completed(futures):
            failure = future.exception()
            yield futures[future], future.result() if failure is None else cause_of(failure)
    finally:
        for future in futures:
            future.cancel()


def clips_for_tasks(model: Model, clips: Clips) -> dict[str, Clip]:
    """A user's clips by name, checked against the model, and fit to be sent to another process."""
    named = named_clips(model, clips)
    for clip in named.values():
        check_motion(clip, model.rig)
    return {name: _picklable(clip) for name, clip in named.items()}


def _picklable(clip: Clip) -> Clip:
    """The clip, or its frames if it can't be sent to another process, as one made from a lambda can't."""
    try:
        pickle.dumps(clip)
    except (pickle.PicklingError, AttributeError, TypeError):
        return frames_of(clip, clip)
    return clip


def frames_of(motion: Clip, truth: Clip) -> Clip:
    """Keyframes of `motion` at the frames of `truth`, over its span and with its rate."""
    times = np.union1d(truth.times(), truth.end)
    return clip_of_frames(motion(times), times, truth._frame_rate or DEFAULT_RATE)
