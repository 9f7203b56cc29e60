"""The options and the output that `check` and `diff` share."""

import argparse
import sys
from collections.abc import Collection, Sequence
from pathlib import Path

from morphpose._analysis.checks.findings import SEVERITIES, Severity
from morphpose._analysis.checks.gate import Gate
from morphpose._analysis.checks.report import CheckReport, junit_xml
from morphpose._base.files import write_bytes
from morphpose._base.messages import one_line
from morphpose._cli.output import FINDINGS, OK, UNUSABLE, print_json
from morphpose._formats.readers import CLIP_READERS


def add_report_options(parser: argparse.ArgumentParser, codes: Collection[str]) -> None:
    parser.epilog = "The exit status is 0 if every file passes, 1 if one fails, and 2 if one can't be read."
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
        choices=codes,
        metavar="CODE",
        help=f"leave out findings with this code; may be repeated. The codes: {', '.join(codes)}",
    )
    parser.add_argument("--accept", metavar="FILE", help="leave out the known findings that this file lists")
    parser.add_argument(
        "--write-accept",
        action="store_true",
        help="accept all that is found, and write it to the file of --accept",
    )


def gate_of(arguments: argparse.Namespace, codes: Collection[str], *, is_exact: bool = False) -> Gate:
    if arguments.write_accept and not arguments.accept:
        raise ValueError("--write-accept needs --accept FILE")
    for flag in ("junit", "html"):
        if (path := getattr(arguments, flag, None)) and _is_model_or_project(Path(path)):
            raise ValueError(f"{path} is a model or a project; --{flag} names the report to write")
    fail_on: Severity = "warning" if arguments.strict and arguments.fail_on == "error" else arguments.fail_on
    return Gate.of(
        codes,
        fail_on,
        arguments.ignore,
        arguments.accept,
        is_exact=is_exact,
        is_updating=arguments.write_accept,
    )


def report(reports: Sequence[CheckReport], gate: Gate, arguments: argparse.Namespace) -> int:
    """Print and write the reports, and return the exit status."""
    causes = {each.name: found.message for each in reports for found in each if found.code == "unreadable"}
    if arguments.json:
        print_json({"ok": all(reports), "files": [each.to_dict() for each in reports]})
    else:
        for each in reports:
            if each.name not in causes:
                print(each)
    for name, cause in causes.items():
        place = "" if one_line(name) in cause else f"{one_line(name)}: "
        print(f"morphpose: error: {place}{cause}", file=sys.stderr)
    if arguments.junit:
        write_bytes(arguments.junit, junit_xml(reports, arguments.command))
    if gate.is_updating:
        gate.save()
    return UNUSABLE if causes else OK if all(reports) else FINDINGS


def _is_model_or_project(path: Path) -> bool:
    """Whether `path` exists, has a model's or a project's suffix, and isn't an earlier JUnit report."""
    suffixes = {path.suffix.lower(), path.resolve().suffix.lower()}
    if not path.is_file() or suffixes.isdisjoint([*CLIP_READERS, ".json"]):
        return False
    with path.open("rb") as file:
        return b"<testsuites" not in file.read(100)
