"""What changed between two models, spaces, files or folders."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path

from morphpose._analysis.capture import collecting_warnings
from morphpose._analysis.checks.assets import READ_ERRORS, Opener, assets_in, open_asset, unreadable
from morphpose._analysis.checks.findings import Finding, Severity
from morphpose._analysis.checks.gate import Gate
from morphpose._analysis.checks.report import CheckReport, merged
from morphpose._analysis.diff.changes import CODES
from morphpose._analysis.diff.comparing import compared
from morphpose._analysis.diff.report import DiffReport, PicturedFinding
from morphpose._base.arrays import finite_number
from morphpose._base.files import PathLike
from morphpose._base.progress import progress
from morphpose._model.model import Model
from morphpose._spaces.space import PoseSpace

Subject = Model | PoseSpace | PathLike


def diff(
    old: Subject,
    new: Subject,
    *,
    tolerance: float = 1e-3,
    fail_on: Severity = "error",
    ignore: Collection[str] = (),
    accept: PathLike | None = None,
) -> DiffReport:
    """Find what has changed in what an asset does.

    The format, the units, the axes, and the order and splitting of vertices don't count. Whatever was added
    is only `info`.

    Parameters
    ----------
    old, new : Model, PoseSpace, str or path
        The two versions, or the paths of two models, two projects or two folders.
    tolerance : float
        How far a point may move, as a share of the asset's size. A weight may change by ten times this,
        and a time by this many seconds.
    fail_on, ignore, accept
        As for `check`.

    Returns
    -------
    DiffReport
        The findings. It is true if nothing has changed that matters.

    Raises
    ------
    FormatError
        If a file can't be understood. In a folder, that is a finding.

    Examples
    --------
    >>> import morphpose as mp
    >>> fish = mp.samples.fish()
    >>> mp.diff(fish, fish).ok
    True
    >>> [finding.code for finding in mp.diff(fish, fish.replace(meters_per_unit=100))]
    ['size']
    """
    gate = Gate.of(CODES, fail_on, ignore, accept, is_exact=True)
    if _is_folder(old) or _is_folder(new):
        reports = folder_reports(old, new, checked_tolerance(tolerance), gate, open_asset)
        return DiffReport(**vars(merged(str(new), list(reports), fail_on)))
    return diff_report(old, new, checked_tolerance(tolerance), gate, open_asset, open_asset)


def checked_tolerance(tolerance: float) -> float:
    if not 0 <= finite_number(tolerance, "tolerance") < 1:
        raise ValueError(f"tolerance must be from 0 to below 1, not {tolerance}")
    return float(tolerance)


def _is_folder(subject: object) -> bool:
    return isinstance(subject, str | os.PathLike) and Path(subject).is_dir()


def diff_report(
    old: Subject,
    new: Subject,
    tolerance: float,
    gate: Gate,
    open_old: Opener,
    open_new: Opener,
    name: str = "",
) -> DiffReport:
    """The report on one asset. `name` is what the report and the accepted findings call it."""
    # Warnings on reading are for `check`. Whatever they have left out shows here as a change.
    with collecting_warnings([]):
        pairing, changes = compared(_opened(old, open_old), _opened(new, open_new), tolerance)
    origin = pairing.new.model._asset.origin
    given = (
        os.fspath(new) if isinstance(new, str | os.PathLike) else origin.file.path.name if origin else "model"
    )
    findings = (
        PicturedFinding(each.code, each.severity, each.message, each.where, source=(pairing, each))
        for each in changes
    )
    return DiffReport(**vars(gate.report(name or given, name or Path(given).name, findings)))


def _opened(subject: Subject, opener: Opener) -> Model | PoseSpace:
    if not isinstance(subject, Model | PoseSpace | str | os.PathLike):
        raise TypeError(f"expected a Model, a PoseSpace or a path, not {type(subject).__name__}")
    return subject if isinstance(subject, Model | PoseSpace) else opener(os.fspath(subject))


def folder_reports(
    old: Subject, new: Subject, tolerance: float, gate: Gate, opener: Opener
) -> Iterator[CheckReport]:
    """A report for each asset of either folder."""
    if not (
        isinstance(old, str | os.PathLike)
        and isinstance(new, str | os.PathLike)
        and _is_folder(old)
        and _is_folder(new)
    ):
        raise ValueError(
            f"a folder can only be compared with a folder, and {new if _is_folder(old) else old} isn't one"
        )
    before, after = (
        {path.relative_to(folder).as_posix(): path for path in assets_in(Path(folder))}
        for folder in (old, new)
    )
    if not before and not after:
        raise ValueError(f"neither {os.fspath(old)} nor {os.fspath(new)} has a model or a project")
    # A file that is gone may have been converted to another format.
    converted = {Path(name).with_suffix(""): name for name in after if name not in before}
    twins = {name: name if name in after else converted.get(Path(name).with_suffix("")) for name in before}
    for name, twin in progress(twins.items(), len(twins), "file"):
        if twin is None:
            yield lone_report(name, gate, is_new=False)
            continue
        try:
            yield diff_report(before[name], after[twin], tolerance, gate, opener, opener, twin)
        except READ_ERRORS as error:
            yield unreadable(twin, error)
    yield from (lone_report(name, gate, is_new=True) for name in sorted(after.keys() - twins.values()))


def lone_report(name: str, gate: Gate, *, is_new: bool) -> CheckReport:
    """The report on a file that only one version has."""
    finding = (
        Finding("added-file", "info", "it is new")
        if is_new
        else Finding("removed-file", "error", "it is gone")
    )
    return gate.report(name, name, [finding])
