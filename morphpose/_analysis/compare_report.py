"""The result of `compare`: a row of figures for each scheme."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

from morphpose._analysis.tables import Table, csv_text
from morphpose._base.names import unknown

HEADINGS = {
    "key_error": "at keys",
    "sum_error": "sum",
    "min_weight": "min w",
    "active_keys": "active",
    "reach": "reach",
    "linear_error": "linear",
    "jump": "jump",
    "kink": "kink",
    "key_kink": "key kink",
    "length_loss": "length loss",
    "volume_loss": "volume loss",
    "loo_degrees": "LOO °",
    "loo_distance": "LOO dist",
    "truth_degrees": "truth °",
    "truth_distance": "truth dist",
    "replay_degrees": "replay °",
    "replay_distance": "replay dist",
    "take_acceleration": "take accel",
    "fit_seconds": "fit ms",
    "point_seconds": "µs/point",
}
SHOWN_UNITS = {"fit_seconds": 1e-3, "point_seconds": 1e-6}
ROUNDING = 1e-10  # tables show anything smaller as 0


@dataclass(frozen=True)
class Row:
    """One scheme's figures. One that doesn't apply is None, as they all are if there is an `error`."""

    scheme: str  # its label
    key_error: float | None = None
    sum_error: float | None = None
    min_weight: float | None = None
    active_keys: float | None = None
    reach: float | None = None
    linear_error: float | None = None
    jump: float | None = None
    kink: float | None = None
    key_kink: float | None = None
    loo_degrees: float | None = None
    loo_distance: float | None = None
    truth_degrees: float | None = None
    truth_distance: float | None = None
    take_acceleration: float | None = None
    fit_seconds: float | None = None
    point_seconds: float | None = None
    warnings: tuple[str, ...] = ()
    error: str | None = None
    replay_degrees: float | None = None
    replay_distance: float | None = None
    length_loss: float | None = None
    volume_loss: float | None = None


@dataclass(frozen=True, repr=False)
class CompareReport:
    """A row for each scheme, in the order given. `report[label]` is one of them."""

    rows: tuple[Row, ...]
    samples: int
    seed: int

    @property
    def ok(self) -> bool:
        """Whether every scheme could be measured."""
        return all(row.error is None for row in self.rows)

    def to_dict(self) -> dict[str, Any]:
        """The settings, and the rows as dictionaries, fit for JSON. `pandas.DataFrame` takes the rows."""
        rows = [asdict(row) | {"warnings": list(row.warnings)} for row in self.rows]
        return {"samples": self.samples, "seed": self.seed, "rows": rows}

    def to_csv(self) -> str:
        """Every figure with all its digits, under its name in `to_dict`."""
        rows = [asdict(row) | {"warnings": "; ".join(row.warnings)} for row in self.rows]
        return csv_text([rows[0].keys(), *(row.values() for row in rows)])

    def to_markdown(self) -> str:
        """The table as it prints, in GitHub's Markdown."""
        return self._table().markdown()

    def to_latex(self) -> str:
        """The table as it prints, as a `tabular` that needs no package."""
        return self._table().latex()

    def _table(self) -> Table:
        figures = [name for name in HEADINGS if any(getattr(row, name) is not None for row in self.rows)]
        cells = [[row.scheme, *(_cell(row, name) for name in figures)] for row in self.rows]
        notes = [f"{row.scheme} failed: {row.error}" for row in self.rows if row.error is not None]
        notes += [f"{row.scheme} warned: {warning}" for row in self.rows for warning in row.warnings]
        return Table(["scheme", *(HEADINGS[name] for name in figures)], cells, notes=notes)

    def __getitem__(self, label: str) -> Row:
        rows = {row.scheme: row for row in self.rows}
        if label not in rows:
            raise KeyError(unknown("scheme", str(label), rows))
        return rows[label]

    def __iter__(self) -> Iterator[Row]:
        return iter(self.rows)

    def __repr__(self) -> str:
        return self._table().text()

    def _repr_html_(self) -> str:
        return self._table().html()


def _cell(row: Row, figure: str) -> str:
    value = getattr(row, figure)
    if value is None:
        return "failed" if row.error is not None else "n/a"
    value /= SHOWN_UNITS.get(figure, 1)
    if abs(value) < ROUNDING:
        return "0"
    return f"{value:.0f}" if 100 <= abs(value) < 1e6 else f"{value:.3g}"
