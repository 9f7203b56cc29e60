"""Finds the command, runs it, and turns failures into one line and an exit status.

A command is a module of this package with `add_arguments(parser)` and `run(arguments) -> int`.
"""

import argparse
import io
import os
import sys
import warnings
from collections.abc import Sequence, Sized
from contextlib import nullcontext, suppress
from importlib import import_module
from typing import NoReturn

from morphpose import __version__
from morphpose._base.errors import Error, MorphposeWarning, describe
from morphpose._base.files import guarding_writes, protecting_inputs
from morphpose._base.messages import one_line
from morphpose._cli.output import BROKEN_PIPE, FINDINGS, INTERRUPTED, OK, UNUSABLE

COMMANDS = {
    "demo": "record a video of a sample model",
    "info": "print what a model or project holds",
    "view": "pose, record and play in a window",
    "render": "draw one pose as an image",
    "record": "record a take, a clip or a morph as a video",
    "export": "write a model or project as GLB, HTML, OBJ, NPZ or BVH",
    "retarget": "play one file's motion on another's model",
    "fit": "make a project whose pad replays motion capture",
    "compare": "measure interpolation schemes on a project",
    "experiment": "measure methods on captures, over seeds",
    "check": "find faults in models and projects",
    "diff": "find what changed between two models, projects or folders",
}


class CommandParser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(UNUSABLE, f"{self.prog}: error: {one_line(message)} (see {self.prog} --help)\n")


def build_parser(wanted: Sequence[str]) -> CommandParser:
    """A parser that knows the options of the `wanted` commands; the others aren't even imported."""
    parser = CommandParser(
        prog="morphpose", description="Spatial keyframing and morph animation.", allow_abbrev=False
    )
    parser.add_argument("--version", action="version", version=f"morphpose {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(
            name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.", allow_abbrev=False
        )
        if name in wanted:
            module = import_module(f"morphpose._cli.{name}")
            module.add_arguments(command)
            command.add_argument(
                "--strict", action="store_true", help="fail on any warning, and write nothing"
            )
            command.set_defaults(run=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    words = sys.argv[1:] if argv is None else list(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # The terminal's encoding may lack some of a name's characters.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        arguments = build_parser(words[:1]).parse_args(words)
        # Hold warnings until the end, so that a failing command prints only its error.
        with warnings.catch_warnings(record=True) as caught, protecting_inputs():
            status = _run_strictly(arguments, caught) if arguments.strict else arguments.run(arguments)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        # Otherwise Python would report the broken pipe again when it flushes stdout at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return BROKEN_PIPE
    except (Error, OSError, ValueError, KeyError, MemoryError, ImportError) as error:
        print(f"morphpose: error: {describe(error)}", file=sys.stderr)
        return UNUSABLE
    for message in dict.fromkeys(str(warning.message) for warning in caught):
        print(f"morphpose: warning: {one_line(message)}", file=sys.stderr)
    if arguments.strict and caught:
        print("morphpose: error: with --strict, a warning is a failure", file=sys.stderr)
    return status


class WarnedError(BaseException):
    """Stops a strict command before it writes a file. It is no `Exception`, so that nothing handles it."""


def _run_strictly(arguments: argparse.Namespace, caught: Sized) -> int:
    def check() -> None:
        if caught:
            raise WarnedError

    warnings.simplefilter("always", MorphposeWarning)  # whatever PYTHONWARNINGS hides
    # The editor shows its own warnings, and must always be able to save.
    with suppress(WarnedError), nullcontext() if arguments.command == "view" else guarding_writes(check):
        status: int = arguments.run(arguments)
        return status or (FINDINGS if caught else OK)
    return FINDINGS
