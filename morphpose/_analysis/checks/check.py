"""Finding faults in models and projects that a structural validator can't see."""

import os
from collections.abc import Callable, Collection, Iterator
from functools import partial
from pathlib import Path

from morphpose._analysis.capture import collecting_warnings
from morphpose._analysis.checks.cycles import cycle_findings
from morphpose._analysis.checks.findings import CODES, SEVERITIES, Finding, Severity
from morphpose._analysis.checks.morphs import shape_findings
from morphpose._analysis.checks.redundancy import redundancy_findings
from morphpose._analysis.checks.report import CheckReport
from morphpose._analysis.checks.values import value_findings
from morphpose._base.arguments import check_choice
from morphpose._base.files import PathLike
from morphpose._formats.load import load
from morphpose._model.model import Model
from morphpose._project.reading import read_project
from morphpose._spaces.space import PoseSpace


def check(
    model_or_space: Model | PoseSpace | PathLike, *, fail_on: Severity = "error", ignore: Collection[str] = ()
) -> CheckReport:
    """Look for faults in a model, or in a space and its model.

    Parameters
    ----------
    model_or_space : Model, PoseSpace, str or path
        What to check, or the path of a model or a project.
    fail_on : {"error", "warning", "info"}
        The lowest severity that fails the check.
    ignore : collection of str
        The codes of findings to leave out, such as "missing-texture".

    Returns
    -------
    CheckReport
        The findings. It is true if the check passes.

    Raises
    ------
    FormatError
        If the file can't be understood. A fault in what was read is a finding, and doesn't raise.

    Examples
    --------
    >>> import morphpose as mp
    >>> flat = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]
    >>> report = mp.check(mp.Model.from_arrays(flat, [(0, 1, 2)], targets={"smile": flat}))
    >>> report.ok, report.findings[0].code, report.findings[0].place
    (False, 'dead-target', "morph 'smile'")
    """
    subject = model_or_space
    if isinstance(subject, str | os.PathLike):
        return check_file(os.fspath(subject), partial(_open, subject), fail_on, ignore)
    if not isinstance(subject, Model | PoseSpace):
        raise TypeError(f"expected a Model, a PoseSpace or a path, not {type(subject).__name__}")
    origin = _model_of(subject)._asset.origin
    return check_file(origin.file.path.name if origin else "model", lambda: subject, fail_on, ignore)


def check_file(
    name: str, read: Callable[[], Model | PoseSpace], fail_on: Severity, ignore: Collection[str]
) -> CheckReport:
    """Check what `read` returns. Its warnings become findings."""
    check_choice(fail_on, "fail_on", SEVERITIES)
    ignored = [ignore] if isinstance(ignore, str) else list(ignore)
    for code in ignored:
        check_choice(code, "a code to ignore", CODES)
    warned: list[str] = []
    with collecting_warnings(warned):
        subject = read()
    kept = [finding for finding in _findings(subject, warned) if finding.code not in ignored]
    kept.sort(key=lambda finding: SEVERITIES.index(finding.severity))
    return CheckReport(name, tuple(kept), fail_on)


def _open(path: PathLike) -> Model | PoseSpace:
    return read_project(path) if Path(path).suffix.lower() == ".json" else load(path)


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
