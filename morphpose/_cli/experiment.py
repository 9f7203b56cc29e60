"""morphpose experiment: measure methods on folders of captures."""

import argparse
import sys
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, redirect_stdout
from multiprocessing import get_context
from pathlib import Path
from typing import Any, get_args

from morphpose._analysis.experiments.experiment import experiment
from morphpose._analysis.experiments.trial import Method
from morphpose._animation.clip import Clip, clip_of_frames
from morphpose._animation.splines import CurveName
from morphpose._base.arguments import check_count
from morphpose._base.names import unique_names
from morphpose._body.footsteps import settled_start
from morphpose._cli.inputs import files_in, name_or_import
from morphpose._cli.output import FINDINGS, OK
from morphpose._cli.tables import add_table_options, print_table
from morphpose._formats.load import load, read_clips
from morphpose._formats.readers import CLIP_READERS
from morphpose._model.model import Model
from morphpose._spaces.space import Layout
from morphpose._video.write import video_suffix
from morphpose.methods import Keyframes, Pad


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "With no --scheme, --curve or --method, the built-in curves are measured. "
        "The exit status is 1 if anything fails; the rest is still measured."
    )
    parser.add_argument("test", nargs="+", metavar="PATH", help="the captures to test on, or folders of them")
    parser.add_argument(
        "--train", nargs="+", action="extend", metavar="PATH", help="those to train on (default: the same)"
    )
    parser.add_argument("--model", metavar="FILE", help="what to play them on (default: the first capture)")
    parser.add_argument("--fps", type=float, help="resample the captures at this rate")
    parser.add_argument("--seeds", type=int, default=1, metavar="N", help="how many to run (default: 1)")
    parser.add_argument("--jobs", type=int, default=1, metavar="N", help="processes to use (default: 1)")
    parser.add_argument("--record", metavar="VIDEO", help="also record the first test clip's reconstructions")
    group = parser.add_argument_group("methods")
    for flag, meaning in {
        "scheme": "pads with these schemes: built-in ones, or MODULE:NAME",
        "curve": "keyframes with these curves: linear, cubic, monotone or MODULE:NAME",
        "method": "methods of your own, as MODULE:NAME",
    }.items():
        group.add_argument(f"--{flag}", nargs="+", action="extend", default=[], metavar="NAME", help=meaning)
    group.add_argument("--keys", type=int, help="of a pad (default: 12)")
    group.add_argument("--dims", type=int, help="of a pad (default: 2)")
    group.add_argument("--layout", choices=get_args(Layout), help="of a pad (default: neutral)")
    group.add_argument("--every", type=int, metavar="N", help="a curve keeps one frame in N (default: 5)")
    add_table_options(parser, "a metric's name, or MODULE:NAME; may be repeated (default: all that suit)")


def run(arguments: argparse.Namespace) -> int:
    if arguments.record:
        video_suffix(arguments.record)
    test = files_in(arguments.test, CLIP_READERS)
    model = load(arguments.model or test[0])
    with ExitStack() as stack:
        stack.enter_context(redirect_stdout(sys.stderr))  # keep what a user's method prints out of the table
        jobs = check_count(arguments.jobs, "--jobs", 1)
        pool = ProcessPoolExecutor(jobs, get_context("spawn"), _print_to_stderr) if jobs > 1 else None
        results = experiment(
            model,
            _methods(arguments),
            test=_clips(model, test, arguments.fps),
            train=arguments.train and _clips(model, files_in(arguments.train, CLIP_READERS), arguments.fps),
            seeds=arguments.seeds,
            metrics={word: name_or_import(word, "metric") for word in arguments.metric} or None,
            executor=pool and stack.enter_context(pool),
        )
    print_table(results, arguments.form, None, lambda: results.rows)
    if arguments.record:
        results.record(arguments.record)
    has_warned = any(row["warnings"] for row in results.rows)
    return OK if results.ok and not (arguments.strict and has_warned) else FINDINGS


def _print_to_stderr() -> None:
    sys.stdout = sys.stderr


def _methods(arguments: argparse.Namespace) -> dict[str, Method]:
    curves = arguments.curve or (() if arguments.scheme or arguments.method else get_args(CurveName))
    pad = _options(arguments, ["keys", "dims", "layout"], bool(arguments.scheme), "--scheme")
    keyframes = _options(arguments, ["every"], bool(curves), "--curve")
    if unknown := [word for word in arguments.method if ":" not in word]:
        raise ValueError(f"--method takes MODULE:NAME, not {unknown[0]!r}; see --scheme and --curve")
    # "cubic" names a scheme and a curve, so a table of both kinds says which is which.
    kinds = ("{} pad", "{} curve") if arguments.scheme and curves else ("{}", "{}")
    return (
        {kinds[0].format(word): Pad(name_or_import(word, "scheme"), **pad) for word in arguments.scheme}
        | {kinds[1].format(word): Keyframes(name_or_import(word, "curve"), **keyframes) for word in curves}
        | {word: name_or_import(word, "method") for word in arguments.method}
    )


def _options(arguments: argparse.Namespace, names: list[str], are_used: bool, flag: str) -> dict[str, Any]:
    given = {name: value for name in names if (value := getattr(arguments, name)) is not None}
    if given and not are_used:
        raise ValueError(f"--{next(iter(given))} needs {flag}")
    return given


def _clips(model: Model, paths: list[Path], fps: float | None) -> dict[str, Clip]:
    """The clips that have a duration, without a calibration pose in the first frame."""
    found = [(path.stem, clip) for path in paths for clip in read_clips(model, path) if clip.duration]
    clips = [clip.trim(settled_start(clip)) for _, clip in found]
    if fps is not None:
        clips = [clip_of_frames(clip(times := clip.times(fps)), times, fps) for clip in clips]
    return dict(zip(unique_names((name for name, _ in found), "clip"), clips, strict=True))
