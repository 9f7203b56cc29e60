import csv
import io
import json
import re
from pathlib import Path
from xml.etree import ElementTree

import mistune
import pytest

import morphpose as mp
from morphpose._analysis.comparison.report import COLUMNS
from tests.analysis.shapes import raises, sliding_space

LABELS = ["=1+1", "-2", "@a", ' +"b", c', "a|b", "<b>&amp;", r"50% $x_1^2$ #{~}\\", "[x](y) *z*", "one\ntwo"]
SHOWN = [label.replace("\n", "\\n") for label in LABELS]


@pytest.fixture(scope="module")
def report():
    return mp.compare(
        sliding_space(), dict.fromkeys(LABELS[:-1], "nearest") | {LABELS[-1]: raises}, samples=9
    )


def test_the_dict_is_json_with_labels_untouched(report):
    rows = json.loads(json.dumps(report.to_dict(), allow_nan=False))["rows"]
    assert rows == report.to_dict()["rows"]
    assert [row["scheme"] for row in rows] == LABELS


def test_every_format_has_its_columns_in_one_order(report):
    names = ["scheme", *COLUMNS, "warnings", "error"]
    assert list(report.to_dict()["rows"][0]) == next(csv.reader(io.StringIO(report.to_csv()))) == names
    shown = [column.title for name, column in COLUMNS.items() if getattr(report.rows[0], name) is not None]
    assert report.to_markdown("all").splitlines()[0] == f"| scheme | {' | '.join(shown)} |"


def test_a_table_shows_the_six_deciding_columns_without_noise():
    report = mp.compare(mp.samples.dance(), ["gaussian", "barycentric"], samples=50)
    headings, _, *rows = (line.strip("| ").split(" | ") for line in report.to_markdown().splitlines())
    assert headings == ["scheme", "at keys", "min w", "jump", "kink", "LOO (mm)", "point (µs)"]
    assert [row[1] for row in rows] == ["0", "0"]
    assert [row[2].startswith("**") for row in rows] == [False, True]
    assert "e-" not in report.to_text("all")


def test_csv_keeps_every_digit_and_runs_no_formula(report):
    rows = list(csv.DictReader(io.StringIO(report.to_csv())))
    assert [row["scheme"] for row in rows] == [f"'{label}" for label in SHOWN[:4]] + SHOWN[4:]
    assert float(rows[0]["linear_error"]) == report.rows[0].linear_error
    assert (rows[-1]["jump"], rows[-1]["error"]) == ("", "ZeroDivisionError: no luck")


def first_cells(html):
    return [row[0].text for row in ElementTree.fromstring(html).findall(".//tbody/tr")]


def test_html_shows_labels_as_text(report):
    assert first_cells(report._repr_html_()) == SHOWN


def test_markdown_renders_labels_as_text(report):
    assert first_cells(f"<div>{mistune.html(report.to_markdown())}</div>") == [
        label.strip() for label in SHOWN
    ]


def test_latex_escapes_its_specials(report):
    lines = report.to_latex().splitlines()
    columns = len(re.fullmatch(r"\\begin\{tabular\}\{(lr+)\}", lines[0])[1])
    rows = [re.split(r"(?<!\\)&", line) for line in lines if line.endswith(r"\\")]
    assert [len(row) for row in rows] == [columns] * (1 + len(LABELS))
    escaped = r"50\% \$x\_1\textasciicircum{}2\$ \#\{\textasciitilde{}\}\textbackslash{}\textbackslash{} "
    assert (rows[7][0], rows[8][0]) == (escaped, "{[}x{]}(y) {*}z{*} ")
    assert report.to_latex().isascii()


def test_text_has_a_line_for_each_row_and_note(report):
    *table, note = str(report).splitlines()
    assert len(table) == 1 + len(LABELS)
    assert len(set(map(len, table))) == 1
    assert note == "one\\ntwo failed: ZeroDivisionError: no luck"


def test_the_manual_defines_every_metric_in_order():
    manual = (Path(__file__).parents[2] / "docs" / "comparing.md").read_text("utf-8")
    defined = re.findall(r"^\| `(\w+)` \| (.*?) \|", manual, re.MULTILINE)
    assert defined == [(name, column.title) for name, column in COLUMNS.items()]
