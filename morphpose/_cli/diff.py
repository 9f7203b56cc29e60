"""morphpose diff: what changed between two models, projects or folders."""

import argparse
import os
from copy import copy
from functools import partial
from pathlib import Path

from morphpose._analysis.checks.assets import READ_ERRORS, unreadable
from morphpose._analysis.checks.gate import Gate
from morphpose._analysis.checks.report import CheckReport
from morphpose._analysis.diff.changes import CODES
from morphpose._analysis.diff.diff import checked_tolerance, diff_report, folder_reports, lone_report
from morphpose._analysis.diff.report import page_of
from morphpose._base.files import write_bytes
from morphpose._cli.inputs import add_load_options, is_project, open_file
from morphpose._cli.reports import add_report_options, gate_of, report

NO_FILE = "/dev/null", os.devnull  # what git gives for the other side of a file that was added or deleted


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("old", metavar="OLD", help="a model, a project, or a folder of them")
    parser.add_argument("new", metavar="NEW", help="its later version")
    parser.add_argument(
        "--tolerance",
        type=float,
        default=1e-3,
        metavar="SHARE",
        help="how far a point may move, as a share of the asset's size (default: %(default)g)",
    )
    parser.add_argument("--html", metavar="FILE", help="also write a page with pictures of each finding")
    add_report_options(parser, CODES)
    add_load_options(parser)


def run(arguments: argparse.Namespace) -> int:
    gate = gate_of(arguments, CODES, is_exact=True)
    reports = _reports(arguments, checked_tolerance(arguments.tolerance), gate)
    status = report(reports, gate, arguments)
    if arguments.html:
        write_bytes(arguments.html, page_of(reports).encode())
    return status


def _reports(arguments: argparse.Namespace, tolerance: float, gate: Gate) -> list[CheckReport]:
    old, new, opener = arguments.old, arguments.new, partial(open_file, arguments=arguments)
    if old in NO_FILE or new in NO_FILE:
        return [lone_report(Path(new if old in NO_FILE else old).name, gate, is_new=old in NO_FILE)]
    if Path(old).is_dir() or Path(new).is_dir():
        return list(folder_reports(old, new, tolerance, gate, opener))
    # git copies the old file to a folder by itself, so the textures that it names are only beside the new.
    for_old = copy(arguments)
    for_old.texture_dir = [*arguments.texture_dir, *[Path(new).parent] * (not is_project(old))]
    try:
        return [diff_report(old, new, tolerance, gate, partial(open_file, arguments=for_old), opener)]
    except READ_ERRORS as error:
        return [unreadable(new, error)]
