"""morphpose compare: measure interpolation schemes on a project."""

import argparse
import sys
from contextlib import redirect_stdout
from pathlib import Path

from morphpose._analysis.comparison.compare import compare
from morphpose._animation.clip import Clip
from morphpose._cli.choosing import chosen
from morphpose._cli.inputs import add_model_options, is_project, open_project, scheme_of
from morphpose._cli.output import FINDINGS, OK
from morphpose._cli.tables import add_table_options, print_table
from morphpose._formats.load import read_clips
from morphpose._model.model import Model


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "The exit status is 1 if a scheme fails; the others are still measured."
    parser.add_argument("project", metavar="PROJECT", help="a project's .json file")
    parser.add_argument(
        "--scheme",
        action="append",
        default=[],
        metavar="NAME",
        help="a built-in scheme, or MODULE:NAME for your own; may be repeated (default: every built-in)",
    )
    parser.add_argument(
        "--take", metavar="NAME", help="the take to measure smoothness on (default: the first)"
    )
    parser.add_argument(
        "--clip",
        action="append",
        default=[],
        metavar="NAME",
        help="a clip to measure replay on, by name or number, or a file of them; may be repeated",
    )
    parser.add_argument("--samples", type=int, default=2000, help="pad points to measure at (default: 2000)")
    parser.add_argument("--seed", type=int, default=0, help="picks those points (default: 0)")
    add_model_options(parser)
    add_table_options(
        parser, "a column to print, or all; may be repeated (default: the six that decide most)"
    )


def run(arguments: argparse.Namespace) -> int:
    if not is_project(arguments.project):
        raise ValueError(
            f"{arguments.project} is not a project (.json); schemes are compared on a project's keys"
        )
    if arguments.metric and arguments.form in ("json", "csv"):
        raise ValueError(f"--{arguments.form} has every metric, so it takes no --metric")
    space = open_project(arguments.project, arguments)
    clips = [clip for word in arguments.clip for clip in _clips(word, space.model)]
    with redirect_stdout(sys.stderr):  # keep what a user's scheme prints out of the table
        schemes = {word: scheme_of(word) for word in arguments.scheme}
        if wrong := [word for word, one in schemes.items() if not isinstance(one, str) and not callable(one)]:
            raise ValueError(f"{wrong[0]} is not a scheme: it can't be called")
        options = {name: getattr(arguments, name) for name in ("take", "samples", "seed")}
        report = compare(space, schemes or None, clips=clips or None, **options)
    metrics = "all" if "all" in arguments.metric else arguments.metric or None
    print_table(report, arguments.form, metrics, report.to_dict)
    has_warned = any(row.warnings for row in report.rows)
    return OK if report.ok and not (arguments.strict and has_warned) else FINDINGS


def _clips(word: str, model: Model) -> list[Clip]:
    if word not in model.clips and Path(word).is_file():
        return read_clips(model, Path(word))
    return [model.clips[chosen(word, model.clips, "clip")]]
