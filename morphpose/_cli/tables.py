"""The options that choose a table's columns and its format, for the commands that print one."""

import argparse
from collections.abc import Callable
from typing import Any

from morphpose._analysis.tables import MetricNames, PrintedTable
from morphpose._cli.output import print_json


def add_table_options(parser: argparse.ArgumentParser, metric_help: str) -> None:
    group = parser.add_argument_group("the table")
    group.add_argument("--metric", action="append", default=[], metavar="NAME", help=metric_help)
    formats = group.add_mutually_exclusive_group()
    for form, name in {"json": "JSON", "csv": "CSV", "markdown": "Markdown", "latex": "LaTeX"}.items():
        formats.add_argument(f"--{form}", dest="form", action="store_const", const=form, help=f"print {name}")


def print_table(
    table: PrintedTable, form: str | None, metrics: MetricNames, as_json: Callable[[], Any]
) -> None:
    if form == "json":
        print_json(as_json())
    elif form == "csv":
        print(table.to_csv(), end="")
    else:
        print(getattr(table, f"to_{form or 'text'}")(metrics).rstrip("\n"))
