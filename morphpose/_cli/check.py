"""morphpose check: find faults in models and projects."""

import argparse

from morphpose._analysis.checks.check import file_reports
from morphpose._analysis.checks.findings import CODES
from morphpose._cli.inputs import add_load_options, open_file, scheme_of
from morphpose._cli.reports import add_report_options, gate_of, report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="PATH", help="a model, a project, or a folder of them")
    add_report_options(parser, CODES)
    parser.add_argument(
        "--scheme", help="check projects with this scheme, NAME or MODULE:NAME, not their own"
    )
    add_load_options(parser)


def run(arguments: argparse.Namespace) -> int:
    gate, scheme = gate_of(arguments, CODES), arguments.scheme and scheme_of(arguments.scheme)
    return report(
        file_reports(arguments.files, gate, lambda path: open_file(path, arguments, scheme)), gate, arguments
    )
