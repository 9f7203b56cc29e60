"""Running methods on a split of clips, over seeds."""

from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from functools import partial
from itertools import product

from morphpose import metrics as built_in
from morphpose._analysis.experiments.results import COLUMNS, FIELDS, Results
from morphpose._analysis.experiments.trial import Method, Metric, Setup, Trial, run_trial
from morphpose._analysis.tasks import check_executor, clips_for_tasks, run_tasks
from morphpose._analysis.variants import by_label
from morphpose._animation.changes import sample_of
from morphpose._animation.clip import Clip
from morphpose._animation.pose import moving_nodes
from morphpose._base.arguments import check_count
from morphpose._base.messages import unknown
from morphpose._body.feet import stands_on_legs
from morphpose._model.model import Model, check_model
from morphpose._spaces.clips import Clips
from morphpose.methods import Keyframes, Pad
from morphpose.schemes._catalog import label

Metrics = Mapping[str, str | Metric] | Iterable[str | Metric] | Metric


def experiment(
    model: Model,
    methods: Mapping[str, Method] | Iterable[Method] | Method,
    *,
    test: Clips,
    train: Clips | None = None,
    seeds: int | Iterable[int] = 1,
    metrics: Metrics | None = None,
    executor: Executor | None = None,
) -> Results:
    """Run each method with each seed, and measure how well it reconstructs each test clip.

    Parameters
    ----------
    model : Model
        What the clips pose.
    methods : mapping or iterable
        A mapping from labels to methods, or just the methods. See `morphpose.methods`.
    test, train : Clip, str, iterable or mapping
        Clips, names of the model's own, or a mapping from names to clips. `train` defaults to `test`.
    seeds : int or iterable of int
        How many seeds to run, from 0; or the seeds themselves.
    metrics : iterable or mapping, optional
        Names from `morphpose.metrics`, or functions of `(model, motion, truth)` or of `(model, motion)`. By
        default, all the built-in ones that suit the model and the clips.
    executor : concurrent.futures.Executor, optional
        Runs one task for each method and seed. The numbers are the same with it as without.

    Returns
    -------
    Results
        Whatever fails leaves NaN in its own cells, and the cause in `rows`.

    Examples
    --------
    >>> import morphpose as mp
    >>> methods = {curve: mp.methods.Keyframes(curve, every=3) for curve in ("linear", "cubic")}
    >>> results = mp.experiment(mp.samples.character(), methods, test=mp.samples.walk())
    >>> (results["cubic"]["position"] < results["linear"]["position"]).tolist()
    [[True]]
    """
    check_model(model)
    check_executor(executor)
    chosen = by_label(methods, _method_label, "method")
    if wrong := [name for name, method in chosen.items() if not callable(method)]:
        raise TypeError(
            f"the method {wrong[0]!r} can't be called; a scheme becomes one as methods.Pad(scheme)"
        )
    tested = clips_for_tasks(model, test)
    trained = tested if train is None else clips_for_tasks(model, train)
    setup = Setup(model, trained, tested, _metrics(_suitable(model, tested) if metrics is None else metrics))
    numbers = _seeds(seeds)
    runs = list(product(chosen, numbers))
    tasks = [partial(run_trial, setup, chosen[name], seed, seed == numbers[0]) for name, seed in runs]
    trials: dict[str, list[Trial]] = {name: [] for name in chosen}
    for (name, _), trial in zip(runs, run_tasks(tasks, executor, "trial"), strict=True):
        trials[name].append(Trial.unmeasured(setup, trial) if isinstance(trial, str) else trial)
    return Results(setup, numbers, trials)


def _method_label(method: object) -> str:
    match method:
        case Pad(scheme=source) | Keyframes(curve=source):
            return label(source)
    return label(method)


def _seeds(seeds: int | Iterable[int]) -> tuple[int, ...]:
    given = seeds if isinstance(seeds, Iterable) else range(check_count(seeds, "seeds", 1))
    numbers = tuple(check_count(seed, "a seed", 0) for seed in given)
    if not numbers or len(set(numbers)) < len(numbers):
        raise ValueError("there must be at least one seed, and none may repeat")
    return numbers


def _suitable(model: Model, clips: Mapping[str, Clip]) -> list[str]:
    samples = [sample_of(clip) for clip in clips.values()]
    joints_move = all(moving_nodes(poses, poses[0]).any() for poses in samples)
    is_figure = joints_move and not model._asset.is_morphs_only
    is_left_out = {
        "position": not joints_move and not model._asset.is_morphs_only,
        "vertex": not any((poses.morphs != poses.morphs[0]).any() for poses in samples),
        "foot_slide": not is_figure or not stands_on_legs(model._body),
        **dict.fromkeys(("rotation", "l2p", "l2q", "npss"), not is_figure),
    }
    is_left_out["jerk"] = is_left_out["position"]
    return [name for name in COLUMNS if not is_left_out[name]] or ["vertex"]


def _metrics(given: Metrics) -> dict[str, Metric]:
    chosen = by_label(given, label, "metric")
    for name, metric in chosen.items():
        if name in FIELDS:
            raise ValueError(f"a metric can't be named {name!r}, as each row has a field of that name")
        if isinstance(metric, str) and metric not in COLUMNS:
            raise ValueError(unknown("metric", metric, COLUMNS))
        if not isinstance(metric, str) and not callable(metric):
            raise TypeError(f"a metric must be a name or a function, not {type(metric).__name__}")
    return {name: getattr(built_in, one) if isinstance(one, str) else one for name, one in chosen.items()}
