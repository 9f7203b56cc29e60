"""The result of `compare`: a row of figures for each scheme."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

from morphpose._analysis.tables import Table, csv_text
from morphpose._base.messages import unknown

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
    """One scheme's figures in a `CompareReport`.

    A figure that doesn't apply is None, as they all are if there is an `error`. Distances on the pad are
    shares of the keys' diameter, and those between poses are in the model's units. The manual's page on
    comparing schemes defines each figure exactly.

    Attributes
    ----------
    scheme : str
        Its label.
    key_error, sum_error, linear_error : float or None
        How far the weights are from being exact at the keys, from summing to 1, and from reproducing the
        point.
    min_weight : float or None
        The least weight.
    active_keys, reach : float or None
        The mean number of keys that count at a point, and the furthest that such a key is.
    jump, kink, key_kink : float or None
        The largest discontinuity in a weight, in its slope between keys, and in its slope at a key.
    length_loss, volume_loss : float or None
        The largest share of the edges' length, and of the volume, that a blend loses.
    loo_degrees, loo_distance : float or None
        The error when each key is predicted from the others.
    truth_degrees, truth_distance : float or None
        The error against the `truth` that was given.
    replay_degrees, replay_distance : float or None
        The error when the scheme tracks the `clips` that were given.
    take_acceleration : float or None
        The RMS acceleration of the vertices along the take, in units/s².
    fit_seconds, point_seconds : float or None
        The time to fit the keys, and to weigh one point.
    warnings : tuple of str
        What the scheme warned of.
    error : str or None
        Why it couldn't be measured.

    Examples
    --------
    >>> import morphpose as mp
    >>> row = mp.compare(mp.samples.dance(), ["nearest"], samples=100)["nearest"]
    >>> row.active_keys, row.truth_degrees, row.error
    (1.0, None, None)
    """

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
    """The figures of each scheme, as `compare` returns them.

    It prints as a table, and iterating over it gives the rows.

    Attributes
    ----------
    rows : tuple of Row
        One for each scheme, in the order given.
    samples, seed : int
        As they were given to `compare`.

    Examples
    --------
    >>> import morphpose as mp
    >>> report = mp.compare(mp.samples.dance(), {"steps": "nearest"}, samples=100)
    >>> report.ok, [row.scheme for row in report]
    (True, ['steps'])
    >>> report.to_csv().split(",")[:3]
    ['scheme', 'key_error', 'sum_error']
    """

    rows: tuple[Row, ...]
    samples: int
    seed: int

    @property
    def ok(self) -> bool:
        """Whether every scheme could be measured."""
        return all(row.error is None for row in self.rows)

    def to_dict(self) -> dict[str, Any]:
        """Give the report as plain data, fit for JSON.

        Returns
        -------
        dict
            It has "samples", "seed" and "rows". The rows are dictionaries, which `pandas.DataFrame` takes.
        """
        rows = [asdict(row) | {"warnings": list(row.warnings)} for row in self.rows]
        return {"samples": self.samples, "seed": self.seed, "rows": rows}

    def to_csv(self) -> str:
        """Give every figure with all its digits.

        Returns
        -------
        str
            CSV with a line for each scheme, under the names of the attributes of `Row`.
        """
        rows = [asdict(row) | {"warnings": "; ".join(row.warnings)} for row in self.rows]
        return csv_text([rows[0].keys(), *(row.values() for row in rows)])

    def to_markdown(self) -> str:
        """Give the table as it prints, in GitHub's Markdown.

        Returns
        -------
        str
            The table, and then any errors and warnings.
        """
        return self._table().markdown()

    def to_latex(self) -> str:
        """Give the table as it prints, in LaTeX.

        Returns
        -------
        str
            A ``tabular`` that needs no package. Errors and warnings follow it as comments.
        """
        return self._table().latex()

    def _table(self) -> Table:
        figures = [name for name in HEADINGS if any(getattr(row, name) is not None for row in self.rows)]
        cells = [[row.scheme, *(_cell(row, name) for name in figures)] for row in self.rows]
        notes = [f"{row.scheme} failed: {row.error}" for row in self.rows if row.error is not None]
        notes += [f"{row.scheme} warned: {warning}" for row in self.rows for warning in row.warnings]
        return Table(["scheme", *(HEADINGS[name] for name in figures)], cells, notes=notes)

    def __getitem__(self, label: str) -> Row:
        """Find a scheme's row.

        Parameters
        ----------
        label : str
            The scheme's name, or the label that it was given.

        Returns
        -------
        Row
            Its figures.
        """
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
