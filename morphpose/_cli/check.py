"""morphpose check: find faults in models and projects."""

import argparse
import sys
from functools import partial
from pathlib import Path

from morphpose._analysis.checks.check import check_file
from morphpose._analysis.checks.findings import CODES, SEVERITIES, Finding
from morphpose._analysis.checks.report import CheckReport, junit_xml
from morphpose._base.errors import Error
from morphpose._base.files import write_bytes
from morphpose._base.messages import one_line
from morphpose._base.progress import progress
from morphpose._cli.inputs import add_load_options, open_file, scheme_of
from morphpose._cli.output import FINDINGS, OK, UNUSABLE, describe, print_json
from morphpose._formats.readers import CLIP_READERS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "The exit status is 0 if every file passes, 1 if one fails, and 2 if one can't be read."
    parser.add_argument("files", nargs="+", metavar="FILE", help="a model or a project")
    parser.add_argument("--json", action="store_true", help="print the findings as JSON")
    parser.add_argument("--junit", metavar="FILE", help="also write them as JUnit XML")
    parser.add_argument(
        "--fail-on",
        choices=SEVERITIES,
        default="error",
        help="the least severity that fails (default: error)",
    )
    parser.add_argument(
        "--ignore",
        action="append",
        default=[],
        choices=CODES,
        metavar="CODE",
        help=f"leave out findings with this code; may be repeated. The codes: {', '.join(CODES)}",
    )
    parser.add_argument(
        "--scheme", help="check projects with this scheme, NAME or MODULE:NAME, not their own"
    )
    add_load_options(parser)


def run(arguments: argparse.Namespace) -> int:
    if arguments.junit and _is_model_or_project(Path(arguments.junit)):
        raise ValueError(f"{arguments.junit} is a model or a project; --junit names the report to write")
    scheme = arguments.scheme and scheme_of(arguments.scheme)
    reports, unreadable = [], []
    for path in progress(arguments.files, len(arguments.files), "file"):
        read = partial(open_file, path, arguments, scheme)
        try:
            reports.append(check_file(path, read, arguments.fail_on, arguments.ignore))
        except (Error, OSError, ValueError, KeyError, MemoryError) as error:
            cause = describe(error)
            unreadable.append(cause if one_line(path) in cause else f"{one_line(path)}: {cause}")
            reports.append(CheckReport(path, (Finding("unreadable", "error", cause, {"file": path}),)))
    if arguments.json:
        print_json({"ok": all(reports), "files": [report.to_dict() for report in reports]})
    else:
        for report in reports:
            if not any(finding.code == "unreadable" for finding in report):
                print(report)
    for line in unreadable:
        print(f"morphpose: error: {line}", file=sys.stderr)
    if arguments.junit:
        write_bytes(arguments.junit, junit_xml(reports))
    if unreadable:
        return UNUSABLE
    return OK if all(reports) else FINDINGS


def _is_model_or_project(path: Path) -> bool:
    """Whether `path` exists, has a model's or a project's suffix, and isn't an earlier JUnit report."""
    suffixes = {path.suffix.lower(), path.resolve().suffix.lower()}
    if not path.is_file() or suffixes.isdisjoint([*CLIP_READERS, ".json"]):
        return False
    with path.open("rb") as file:
        return b"<testsuites" not in file.read(100)
