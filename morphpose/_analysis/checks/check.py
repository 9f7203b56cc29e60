"""Finding faults in models and projects that a structural validator can't see."""

import os
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from morphpose._analysis.capture import collecting_warnings
from morphpose._analysis.checks.assets import READ_ERRORS, Opener, assets_in, open_asset, unreadable
from morphpose._analysis.checks.cycles import cycle_findings
from morphpose._analysis.checks.findings import CODES, Finding, Severity
from morphpose._analysis.checks.gate import Gate
from morphpose._analysis.checks.morphs import shape_findings
from morphpose._analysis.checks.redundancy import redundancy_findings
from morphpose._analysis.checks.report import CheckReport, merged
from morphpose._analysis.checks.values import value_findings
from morphpose._base.files import PathLike
from morphpose._base.progress import progress
from morphpose._model.model import Model
from morphpose._spaces.space import PoseSpace


def check(
    model_or_space: Model | PoseSpace | PathLike,
    *,
    fail_on: Severity = "error",
    ignore: Collection[str] = (),
    accept: PathLike | None = None,
) -> CheckReport:
    """Look for faults in a model, or in a space and its model.

    Parameters
    ----------
    model_or_space : Model, PoseSpace, str or path
        What to check, or the path of a model, a project or a folder of them.
    fail_on : {"error", "warning", "info"}
        The lowest severity that fails the check.
    ignore : collection of str
        The codes of findings to leave out, such as "missing-texture".
    accept : str or path, optional
        A file of known findings to leave out, as ``morphpose check --accept FILE --write-accept`` writes it.

    Returns
    -------
    CheckReport
        The findings. It is true if the check passes.

    Raises
    ------
    FormatError
        If the file can't be understood. In a folder that is a finding, as a fault in what was read always is.

    Examples
    --------
    >>> import morphpose as mp
    >>> flat = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]
    >>> report = mp.check(mp.Model.from_arrays(flat, [(0, 1, 2)], targets={"smile": flat}))
    >>> report.ok, report.findings[0].code, report.findings[0].place
    (True, 'dead-target', "morph 'smile'")
    """
    subject, gate = model_or_space, Gate.of(CODES, fail_on, ignore, accept)
    if isinstance(subject, str | os.PathLike):
        if Path(subject).is_dir():
            return merged(os.fspath(subject), file_reports([os.fspath(subject)], gate, open_asset), fail_on)
        return _file_report(os.fspath(subject), gate, open_asset)
    if not isinstance(subject, Model | PoseSpace):
        raise TypeError(f"expected a Model, a PoseSpace or a path, not {type(subject).__name__}")
    origin = _model_of(subject)._asset.origin
    name, file = (origin.file.path.name, gate.file_key(origin.file.path)) if origin else ("model", "")
    return gate.report(name, file, _findings(subject, []))


def file_reports(paths: Iterable[str], gate: Gate, opener: Opener) -> list[CheckReport]:
    """A report for each file that is named or is in a folder, even if it can't be read."""
    files: list[str] = []
    for path in paths:
        found = list(map(str, assets_in(Path(path)))) if Path(path).is_dir() else [path]
        if not found:
            raise ValueError(f"{path} has no model or project")
        files += found
    reports, distinct = [], dict.fromkeys(files)
    for file in progress(distinct, len(distinct), "file"):
        try:
            reports.append(_file_report(file, gate, opener))
        except READ_ERRORS as error:
            reports.append(unreadable(file, error))
    return reports


def _file_report(path: str, gate: Gate, opener: Opener) -> CheckReport:
    warned: list[str] = []
    with collecting_warnings(warned):
        subject = opener(path)
    return gate.report(path, gate.file_key(path), _findings(subject, warned))


def _model_of(subject: Model | PoseSpace) -> Model:
    return subject if isinstance(subject, Model) else subject.model


def _findings(subject: Model | PoseSpace, warned: list[str]) -> Iterator[Finding]:
    model = _model_of(subject)
    yield from value_findings(model._asset)
    yield from redundancy_findings(model)
    yield from shape_findings(model)
    if isinstance(subject, PoseSpace):
        from morphpose._analysis.checks.blending import blending_findings  # SciPy is slow to import

        yield from blending_findings(subject)
        yield from cycle_findings(subject)
    # The model's warnings are already findings, from `value_findings`.
    yield from (
        Finding("load-warning", "warning", text) for text in warned if not text.endswith(model.warnings)
    )
