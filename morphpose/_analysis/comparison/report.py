"""The result of `compare`: a row of metrics for each scheme."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, fields
from typing import Annotated, Any, get_args, get_origin

import numpy as np

from morphpose._analysis.tables import Cell, Column, PrintedTable, Table, csv_text
from morphpose._base.messages import unknown

# The metrics that decide a choice of scheme, most telling first. A table shows the first few that apply.
DECISIVE = [
    "truth_distance",
    "replay_distance",
    "loo_distance",
    "key_error",
    "min_weight",
    "jump",
    "kink",
    "point_seconds",
]
SHOWN = 6


@dataclass(frozen=True)
class Row:
    """One scheme's metrics in a `CompareReport`.

    A metric that doesn't apply is None, and they all are if there is an `error`. Distances on the pad are
    fractions of the keys' diameter, and distances between poses are in metres. The manual's page
    on comparing schemes defines each metric exactly.

    Attributes
    ----------
    scheme : str
        The scheme's label.
    key_error, sum_error, linear_error : float or None
        How far the weights are from being exact at the keys, from summing to 1, and from reproducing the
        point.
    min_weight : float or None
        The lowest weight.
    active_keys, reach : float or None
        The mean number of keys with a non-zero weight at a point, and the largest distance to such a key.
    jump, kink, key_kink : float or None
        The largest discontinuity in a weight, in its slope between keys, and in its slope at a key.
    take_acceleration : float or None
        The RMS acceleration of the vertices along the take, in m/s².
    length_loss, volume_loss : float or None
        The largest fraction of the total edge length, and of the volume, that a blend loses or gains.
    loo_degrees, loo_distance : float or None
        The leave-one-out error, when each key is predicted from the others.
    truth_degrees, truth_distance : float or None
        The error against the `truth` that was given.
    replay_degrees, replay_distance : float or None
        The error when the scheme tracks the `clips` that were given.
    fit_seconds, point_seconds : float or None
        The time to fit the keys, and to compute the weights at one point.
    warnings : tuple of str
        The warnings that the scheme issued.
    error : str or None
        Why the scheme couldn't be measured.

    Examples
    --------
    >>> import morphpose as mp
    >>> row = mp.compare(mp.samples.dance(), ["nearest"], samples=100)["nearest"]
    >>> row.active_keys, row.truth_degrees, row.error
    (1.0, None, None)
    """

    # Every output format has its columns in this order.
    scheme: str
    # Exactness
    key_error: Annotated[float | None, Column("at keys")] = None
    sum_error: Annotated[float | None, Column("sum")] = None
    linear_error: Annotated[float | None, Column("linear")] = None
    # Sign and locality
    min_weight: Annotated[float | None, Column("min w")] = None
    active_keys: Annotated[float | None, Column("active")] = None
    reach: Annotated[float | None, Column("reach")] = None
    # Smoothness
    jump: Annotated[float | None, Column("jump")] = None
    kink: Annotated[float | None, Column("kink")] = None
    key_kink: Annotated[float | None, Column("key kink")] = None
    take_acceleration: Annotated[float | None, Column("take accel", "m/s²")] = None
    # Shrinkage of the mesh
    length_loss: Annotated[float | None, Column("length loss")] = None
    volume_loss: Annotated[float | None, Column("volume loss")] = None
    # Accuracy of the poses
    loo_degrees: Annotated[float | None, Column("LOO", "°")] = None
    loo_distance: Annotated[float | None, Column("LOO", "mm", 1e-3)] = None
    truth_degrees: Annotated[float | None, Column("truth", "°")] = None
    truth_distance: Annotated[float | None, Column("truth", "mm", 1e-3)] = None
    replay_degrees: Annotated[float | None, Column("replay", "°")] = None
    replay_distance: Annotated[float | None, Column("replay", "mm", 1e-3)] = None
    # Speed
    fit_seconds: Annotated[float | None, Column("fit", "ms", 1e-3)] = None
    point_seconds: Annotated[float | None, Column("point", "µs", 1e-6)] = None
    warnings: tuple[str, ...] = ()
    error: str | None = None


COLUMNS: dict[str, Column] = {
    field.name: get_args(field.type)[1] for field in fields(Row) if get_origin(field.type) is Annotated
}


@dataclass(frozen=True, repr=False)
class CompareReport(PrintedTable):
    """The metrics of each scheme, as `compare` returns them.

    It prints as a table of the six metrics that most decide a choice, and iterating over it gives the rows.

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
        """Convert the report to plain data, suitable for JSON.

        Returns
        -------
        dict
            It has "samples", "seed" and "rows". The rows are dictionaries, which `pandas.DataFrame` takes.
        """
        rows = [asdict(row) | {"warnings": list(row.warnings)} for row in self.rows]
        return {"samples": self.samples, "seed": self.seed, "rows": rows}

    def to_csv(self) -> str:
        """Format every metric as CSV, at full precision.

        Returns
        -------
        str
            CSV with a line for each scheme, under the names of the attributes of `Row`.
        """
        rows = [asdict(row) | {"warnings": "; ".join(row.warnings)} for row in self.rows]
        return csv_text([rows[0].keys(), *(row.values() for row in rows)])

    @property
    def _columns(self) -> dict[str, Column]:
        return {
            name: column
            for name, column in COLUMNS.items()
            if any(getattr(row, name) is not None for row in self.rows)
        }

    @property
    def _default_metrics(self) -> list[str]:
        shown = [name for name in DECISIVE if name in self._columns][:SHOWN]
        return [name for name in COLUMNS if name in shown]

    def _table(self, columns: Mapping[str, Column]) -> Table:
        cells = []
        for name, column in columns.items():
            values = np.array([getattr(row, name) for row in self.rows], np.float64)
            found = column.cells(values, best=np.nanmax if name == "min_weight" else np.nanmin)
            cells.append(
                [
                    Cell("n/a") if np.isnan(value) and row.error is None else cell
                    for row, value, cell in zip(self.rows, values, found, strict=True)
                ]
            )
        rows = [[row.scheme, *line] for row, *line in zip(self.rows, *cells, strict=True)]
        notes = [f"{row.scheme} failed: {row.error}" for row in self.rows if row.error is not None]
        notes += [f"{row.scheme} warned: {warning}" for row in self.rows for warning in row.warnings]
        return Table(["scheme", *(column.title for column in columns.values())], rows, notes=notes)

    def __getitem__(self, label: str) -> Row:
        """Find a scheme's row.

        Parameters
        ----------
        label : str
            The scheme's name, or the label that it was given.

        Returns
        -------
        Row
            Its metrics.
        """
        rows = {row.scheme: row for row in self.rows}
        if label not in rows:
            raise KeyError(unknown("scheme", str(label), rows))
        return rows[label]

    def __iter__(self) -> Iterator[Row]:
        return iter(self.rows)
