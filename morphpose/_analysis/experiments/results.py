"""The results of `experiment`, as arrays, tables, a plot and a video."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from morphpose import metrics as built_in
from morphpose._analysis.experiments.trial import Metric, Setup, Trial
from morphpose._analysis.plots.curves import plot_seeds
from morphpose._analysis.plots.side_by_side import TRUTH_LABEL, record_panels
from morphpose._analysis.tables import Column, PrintedTable, Table, csv_text
from morphpose._animation.clip import Clip
from morphpose._base.arrays import F64, frozen
from morphpose._base.files import PathLike
from morphpose._base.messages import counted, listed, unknown
from morphpose._rendering.camera_path import MovingCamera
from morphpose._rendering.settings import PictureOptions, Settings, takes_picture_options

if TYPE_CHECKING:
    from matplotlib.axes import Axes

COLUMNS = {
    "position": Column("position", "mm", 1e-3),
    "vertex": Column("vertex", "mm", 1e-3),
    "rotation": Column("rotation", "°"),
    "l2p": Column("L2P"),
    "l2q": Column("L2Q"),
    "npss": Column("NPSS"),
    "foot_slide": Column("foot slide", "cm/s", 1e-2),
    "jerk": Column("jerk", "m/s³"),
}
FIELDS = "method", "seed", "clip", "warnings", "error"  # those of a row that are not metrics
CONFIDENCE = 0.95


class Results(PrintedTable):
    """What `experiment` measured.

    `results[method][metric]` is an array of shape (seeds, clips), in the metric's own unit. Iterating gives
    the methods' labels.

    It prints as a table of the means over the clips, with their standard deviation over the seeds. The lowest
    mean of each column is the best. Notes say what failed, and which methods a paired t-test over the seeds
    can't tell from the best with 95% confidence.

    Attributes
    ----------
    seeds : tuple of int
        The seeds, in the order of the arrays' rows.
    clips : tuple of str
        The test clips' names, in the order of the arrays' columns.

    Examples
    --------
    >>> import morphpose as mp
    >>> pad = mp.methods.Pad("barycentric", keys=8)
    >>> results = mp.experiment(mp.samples.character(), pad, test=mp.samples.walk(), seeds=3)
    >>> results["barycentric"]["position"].shape
    (3, 1)
    """

    def __init__(self, setup: Setup, seeds: tuple[int, ...], trials: Mapping[str, Sequence[Trial]]) -> None:
        self.seeds, self.clips = seeds, tuple(setup.test)
        self._model, self._test, self._trials = setup.model, setup.test, trials
        self._metrics = {name: _column(name, metric) for name, metric in setup.metrics.items()}

    @property
    def _columns(self) -> dict[str, Column]:
        return self._metrics

    def __getitem__(self, method: str) -> dict[str, F64]:
        """Find a method's results.

        Parameters
        ----------
        method : str
            Its label.

        Returns
        -------
        dict
            For each metric, an array (seeds, clips). It has NaN where something failed.
        """
        if method not in self._trials:
            raise KeyError(unknown("method", str(method), self._trials))
        values = frozen(np.stack([trial.values for trial in self._trials[method]]))
        return {metric: values[..., column] for column, metric in enumerate(self._columns)}

    def __iter__(self) -> Iterator[str]:
        return iter(self._trials)

    def __len__(self) -> int:
        return len(self._trials)

    @property
    def rows(self) -> list[dict[str, Any]]:
        """A dict for each method, seed and clip, which `pandas.DataFrame` takes.

        Each has "method", "seed", "clip", the metrics, "warnings" and "error". A metric that failed is None.
        """
        return [
            {"method": method, "seed": seed, "clip": clip}
            | {
                name: None if np.isnan(value) else value
                for name, value in zip(self._columns, row, strict=True)
            }
            | {"warnings": "; ".join(trial.warnings), "error": "; ".join(trial.errors[clip]) or None}
            for method, trials in self._trials.items()
            for seed, trial in zip(self.seeds, trials, strict=True)
            for clip, row in zip(self.clips, trial.values.tolist(), strict=True)
        ]

    @property
    def ok(self) -> bool:
        """Whether nothing failed."""
        return all(row["error"] is None for row in self.rows)

    def to_csv(self) -> str:
        """Format the `rows` as CSV, at full precision.

        Returns
        -------
        str
            A line of headings, and a line for each row.
        """
        rows = self.rows
        return csv_text([rows[0].keys(), *(row.values() for row in rows)])

    def plot(self, metric: str, *, ax: Axes | None = None) -> Axes:
        """Plot each method's mean, and a dot for each seed. It needs matplotlib.

        Parameters
        ----------
        metric : str
            The metric's name.
        ax : matplotlib Axes, optional
            The axes to draw on. By default, those of a new figure.

        Returns
        -------
        matplotlib.axes.Axes
            The axes that were drawn on.
        """
        (column,) = self._chosen_columns(metric).values()
        return plot_seeds(ax, dict(zip(self, self._means(metric) / column.scale, strict=True)), column.title)

    @takes_picture_options(size=(320, 360))
    def record(
        self,
        path: PathLike,
        clip: str | None = None,
        *,
        fps: float = 30,
        camera: MovingCamera = None,
        **options: Unpack[PictureOptions],
    ) -> Path:
        """Record the reconstructions that were measured with the first seed, beside the truth.

        Each is captioned with its first metric. A method that failed has no panel.

        Parameters
        ----------
        path, fps, camera
            As for `morphpose.record`.
        clip : str, optional
            A test clip's name. By default, the first.
        **options
            The picture options: see `morphpose.render`. `size` is that of each panel.

        Returns
        -------
        pathlib.Path
            The path that was given.
        """
        name = self.clips[0] if clip is None else clip
        if name not in self._test:
            raise KeyError(unknown("test clip", str(name), self._test))
        metric, column = next(iter(self._columns.items()))
        cells = column.cells([self[method][metric][0, self.clips.index(name)] for method in self])
        panels: list[tuple[str, Clip]] = [
            (f"{method}: {cell.text} {column.unit}".rstrip(), trials[0].reconstructions[name])
            for cell, (method, trials) in zip(cells, self._trials.items(), strict=True)
            if name in trials[0].reconstructions
        ]
        panels.append((TRUTH_LABEL, self._test[name]))
        return record_panels(self._model, panels, path, fps, camera, Settings.of(**options))

    def _means(self, metric: str) -> F64:
        """The means over the clips; shape (methods, seeds)."""
        return np.array([self[method][metric].mean(axis=1) for method in self])

    def _table(self, columns: Mapping[str, Column]) -> Table:
        cells, notes = [], []
        for metric, column in columns.items():
            means = self._means(metric)
            deviations = means.std(axis=1, ddof=1) if len(self.seeds) > 1 else None
            cells.append(column.cells(means.mean(axis=1), deviations, best=np.nanmin))
            if len(tied := [list(self)[row] for row in _tied_with_best(means)]) > 1:
                notes.append(f"In {column.heading}, the seeds can't tell apart {listed(tied, len(tied))}.")
        rows = [[method, *row] for method, *row in zip(self, *cells, strict=True)]
        headings = ["method", *(column.title for column in columns.values())]
        return Table(headings, rows, notes=[*notes, *self._troubles()])

    def _troubles(self) -> Iterator[str]:
        for method, trials in self._trials.items():
            causes = [cause for trial in trials for errors in trial.errors.values() for cause in errors]
            runs = counted(len(self.seeds) * len(self.clips), "run")
            yield from (
                f"{method} failed in {causes.count(one)} of {runs}: {one}" for one in dict.fromkeys(causes)
            )
            if warned := [trial.warnings for trial in trials if trial.warnings]:  # `rows` has them all
                yield f"{method} warned in {len(warned)} of {counted(len(trials), 'trial')}: {warned[0][0]}"


def _column(name: str, metric: Metric) -> Column:
    """A built-in metric keeps its unit under any label."""
    for usual, column in COLUMNS.items():
        if metric is getattr(built_in, usual):
            return column if name == usual else column._replace(heading=name)
    return Column(name)


def _tied_with_best(means: F64) -> list[int]:
    """The best of the rows of `means` (methods, seeds), and those that aren't significantly worse."""
    from scipy.special import stdtrit

    seeds, overall = means.shape[1], means.mean(axis=1)
    if seeds < 2 or np.isnan(overall).all():
        return []
    excess = means - means[np.nanargmin(overall)]
    margins = stdtrit(seeds - 1, (1 + CONFIDENCE) / 2) * excess.std(axis=1, ddof=1) / np.sqrt(seeds)
    return [int(row) for row in np.argsort(overall, kind="stable") if excess[row].mean() <= margins[row]]
