"""Formatting a table as text, HTML, Markdown, LaTeX or CSV, with cells escaped for each."""

from __future__ import annotations

import csv
import html
import io
import math
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from morphpose._base.arrays import F64
from morphpose._base.messages import one_line, unknown

MetricNames = str | Iterable[str] | None

DIGITS = 3  # that a column's smallest number shows, unless it is under a hundredth of the largest
MOST_DECIMALS = 6  # so rounding error shows as 0
_MATHEMATICS = re.compile(r"(\$[^$]+\$)")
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
    "±": r"$\pm$",
    "²": r"\textsuperscript{2}",
    "³": r"\textsuperscript{3}",
}


class Cell(NamedTuple):
    text: str
    is_bold: bool = False


class Column(NamedTuple):
    """How a table shows a metric."""

    heading: str
    unit: str = ""
    scale: float = 1  # the size of `unit`, in the metric's own unit

    @property
    def title(self) -> str:
        return f"{self.heading} ({self.unit})" if self.unit else self.heading

    def cells(
        self, values: ArrayLike, deviations: F64 | None = None, best: Callable[[F64], float] | None = None
    ) -> list[Cell]:
        """All with the same decimals, and "failed" for NaN. Those that show as the `best` does are bold."""
        scaled = np.asarray(values, np.float64) / self.scale
        sizes = abs(scaled[abs(scaled) >= 10.0**-MOST_DECIMALS])
        smallest = max(sizes.min(), sizes.max() / 100) if sizes.size else 10.0**DIGITS
        decimals = min(max(DIGITS - 1 - math.floor(math.log10(smallest) + 1e-9), 0), MOST_DECIMALS)
        texts = [f"{value:z.{decimals}f}" for value in scaled]
        bold = f"{best(scaled):z.{decimals}f}" if best and len(set(texts) - {"nan"}) > 1 else None
        spreads = [""] * len(texts)
        if deviations is not None:
            spreads = [f" ± {deviation / self.scale:.{decimals}f}" for deviation in deviations]
        return [
            Cell("failed" if text == "nan" else text + spread, text == bold)
            for text, spread in zip(texts, spreads, strict=True)
        ]


@dataclass(frozen=True)
class Table:
    headings: Sequence[str]
    rows: Sequence[Sequence[str | Cell]]
    label_columns: int = 1  # this many columns are aligned left, and the others right
    notes: Sequence[str] = ()  # shown below the table

    def text(self) -> str:
        lines = self._lines(one_line, "{}")
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        aligns = self._alignments("<", ">")
        padded = (zip(line, aligns, widths, strict=True) for line in lines)
        body = [
            "  ".join(f"{cell:{align}{width}}" for cell, align, width in line).rstrip() for line in padded
        ]
        return "\n".join([*body, *map(one_line, self.notes)])

    def html(self) -> str:
        def row(tag: str, cells: Sequence[str]) -> str:
            pairs = zip(cells, self._alignments("left", "right;white-space:nowrap"), strict=True)
            return "".join(f'<{tag} style="text-align:{side}">{cell}</{tag}>' for cell, side in pairs)

        headings, *rows = self._lines(_html, "<b>{}</b>")
        body = "".join(f"<tr>{row('td', cells)}</tr>" for cells in rows)
        table = f"<table><thead><tr>{row('th', headings)}</tr></thead><tbody>{body}</tbody></table>"
        notes = "".join(f"<p>{_html(note)}</p>" for note in self.notes)
        # The classes keep a notebook from typesetting what lies between two dollar signs.
        classes = "tex2jax_ignore mathjax_ignore"
        return f'<div class="{classes}" style="overflow-x:auto">{table if self.rows else ""}{notes}</div>'

    def markdown(self, *, has_math: bool = False) -> str:
        headings, *rows = self._lines(_sparing_math(_markdown) if has_math else _markdown, "**{}**")
        lines = [f"| {' | '.join(row)} |\n" for row in (headings, self._alignments(":--", "--:"), *rows)]
        return "".join([*lines, *(f"\n{_markdown(note)}\n" for note in self.notes)])

    def latex(self, *, has_math: bool = False) -> str:
        cells = self._lines(_sparing_math(_tex) if has_math else _tex, r"\textbf{{{}}}")
        headings, *rows = (" & ".join(row) + r" \\" for row in cells)
        begin = rf"\begin{{tabular}}{{{''.join(self._alignments('l', 'r'))}}}"
        lines = [begin, r"\toprule", headings, r"\midrule", *rows, r"\bottomrule", r"\end{tabular}"]
        return "\n".join([*lines, *(f"% {_tex(note)}" for note in self.notes), ""])

    def _lines(self, escape: Callable[[str], str], bold: str) -> list[list[str]]:
        """The headings and the rows, escaped. `bold` is the format of a bold cell."""
        lines = [
            [Cell(one) if isinstance(one, str) else one for one in row] for row in (self.headings, *self.rows)
        ]
        return [
            [(bold if is_bold else "{}").format(escape(text)) for text, is_bold in line] for line in lines
        ]

    def _alignments(self, left: str, right: str) -> list[str]:
        return [left if column < self.label_columns else right for column in range(len(self.headings))]


class PrintedTable(ABC):
    """The base of results that print as a table with a column for each metric."""

    @property
    @abstractmethod
    def _columns(self) -> Mapping[str, Column]: ...

    @property
    def _default_metrics(self) -> Iterable[str]:
        return self._columns

    @abstractmethod
    def _table(self, columns: Mapping[str, Column]) -> Table: ...

    @abstractmethod
    def to_csv(self) -> str: ...

    def to_text(self, metrics: MetricNames = None) -> str:
        """Format the table as plain text.

        Parameters
        ----------
        metrics : str or iterable of str, optional
            The names of the columns, or "all". By default, those that are printed.

        Returns
        -------
        str
            The table, and then its notes.
        """
        return self._table(self._chosen_columns(metrics)).text()

    def to_markdown(self, metrics: MetricNames = None, *, math: bool = False) -> str:
        """Format the table as GitHub's Markdown, with the best of each column in bold.

        Parameters
        ----------
        metrics
            As for `to_text`.
        math : bool
            Keep what labels have between two dollar signs as mathematics. All else is escaped.

        Returns
        -------
        str
            The table, and then its notes.
        """
        return self._table(self._chosen_columns(metrics)).markdown(has_math=math)

    def to_latex(self, metrics: MetricNames = None, *, math: bool = False) -> str:
        """Format the table as LaTeX, with the best of each column in bold.

        Parameters
        ----------
        metrics, math
            As for `to_markdown`.

        Returns
        -------
        str
            A ``tabular`` that needs the package ``booktabs``. The notes follow it as comments.
        """
        return self._table(self._chosen_columns(metrics)).latex(has_math=math)

    def _chosen_columns(self, metrics: MetricNames) -> dict[str, Column]:
        columns = self._columns
        if isinstance(metrics, str):
            metrics = columns if metrics == "all" and metrics not in columns else [metrics]
        names = list(self._default_metrics if metrics is None else metrics)
        if missing := [name for name in names if name not in columns]:
            raise KeyError(unknown("measured metric", str(missing[0]), columns))
        return {name: columns[name] for name in names}

    def __repr__(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str:
        return self._table(self._chosen_columns(None)).html()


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


def _sparing_math(escape: Callable[[str], str]) -> Callable[[str], str]:
    """An `escape` that leaves what lies between two dollar signs as it is."""
    return lambda text: "".join(
        piece if index % 2 else escape(piece)
        for index, piece in enumerate(_MATHEMATICS.split(one_line(text)))
    )


def _html(text: str) -> str:
    return html.escape(one_line(text))


def _markdown(text: str) -> str:
    return html.escape(re.sub(r"[\\`*_\[\]|$~#]", r"\\\g<0>", one_line(text)), quote=False)


def _tex(text: str) -> str:
    return "".join(_TEX.get(letter, letter) for letter in one_line(text))
