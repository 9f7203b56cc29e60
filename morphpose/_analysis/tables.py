"""Formatting a table as text, HTML, Markdown, LaTeX or CSV, with cells escaped for each."""

import csv
import html
import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from morphpose._base.messages import one_line

_TEX = {
    **{special: f"\\{special}" for special in "&%$#_{}"},
    **{bracket: f"{{{bracket}}}" for bracket in "[]*"},  # after a row's \\, these would be its arguments
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "°": r"\textdegree{}",
    "\N{NO-BREAK SPACE}": "~",
    "\N{NARROW NO-BREAK SPACE}": r"\,",
    "\N{ZERO WIDTH NON-JOINER}": "{}",
    "\N{ZERO WIDTH JOINER}": "",
    "µ": r"\textmu{}",
}


@dataclass(frozen=True)
class Table:
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    label_columns: int = 1  # this many columns are aligned left, and the others right
    notes: Sequence[str] = ()  # shown below the table

    def text(self) -> str:
        lines = [[one_line(cell) for cell in row] for row in (self.headings, *self.rows)]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        aligns = self._alignments("<", ">")
        padded = (zip(line, aligns, widths, strict=True) for line in lines)
        body = [
            "  ".join(f"{cell:{align}{width}}" for cell, align, width in line).rstrip() for line in padded
        ]
        return "\n".join([*body, *map(one_line, self.notes)])

    def html(self) -> str:
        def row(tag: str, cells: Sequence[str]) -> str:
            pairs = zip(cells, self._alignments("left", "right"), strict=True)
            return "".join(f'<{tag} style="text-align:{side}">{_html(cell)}</{tag}>' for cell, side in pairs)

        body = "".join(f"<tr>{row('td', cells)}</tr>" for cells in self.rows)
        table = f"<table><thead><tr>{row('th', self.headings)}</tr></thead><tbody>{body}</tbody></table>"
        notes = "".join(f"<p>{_html(note)}</p>" for note in self.notes)
        # The classes keep a notebook from typesetting what lies between two dollar signs.
        return f'<div class="tex2jax_ignore mathjax_ignore">{table if self.rows else ""}{notes}</div>'

    def markdown(self) -> str:
        headings, *rows = ([_markdown(cell) for cell in row] for row in (self.headings, *self.rows))
        lines = [f"| {' | '.join(row)} |\n" for row in (headings, self._alignments(":--", "--:"), *rows)]
        return "".join([*lines, *(f"\n{_markdown(note)}\n" for note in self.notes)])

    def latex(self) -> str:
        headings, *rows = (" & ".join(map(_tex, row)) + r" \\" for row in (self.headings, *self.rows))
        begin = rf"\begin{{tabular}}{{{''.join(self._alignments('l', 'r'))}}}"
        lines = [begin, r"\hline", headings, r"\hline", *rows, r"\hline", r"\end{tabular}"]
        return "\n".join([*lines, *(f"% {_tex(note)}" for note in self.notes), ""])

    def _alignments(self, left: str, right: str) -> list[str]:
        return [left if column < self.label_columns else right for column in range(len(self.headings))]


def csv_text(rows: Iterable[Iterable[str | float | None]]) -> str:
    """Numbers keep every digit. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    stream = io.StringIO()
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerows(
        [_escape_formula(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    return stream.getvalue()


def _escape_formula(text: str) -> str:
    line = one_line(text)
    return f"'{line}" if line.lstrip().startswith(("=", "+", "-", "@")) else line


def _html(text: str) -> str:
    return html.escape(one_line(text))


def _markdown(text: str) -> str:
    return html.escape(re.sub(r"[\\`*_\[\]|$~#]", r"\\\g<0>", one_line(text)), quote=False)


def _tex(text: str) -> str:
    return "".join(_TEX.get(letter, letter) for letter in one_line(text))
