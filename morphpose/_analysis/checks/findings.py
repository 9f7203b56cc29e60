"""The findings of `check`, with their codes and severities."""

from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any, Literal, get_args

from morphpose._base.messages import one_line

Severity = Literal["error", "warning", "info"]
SEVERITIES: tuple[Severity, ...] = get_args(Severity)  # the worst first

# Users' scripts refer to these codes, so one is never changed or reused.
CODES = (
    "reordered-target",
    "dead-target",
    "duplicate-target",
    "flipped-triangle",
    "collapsed-triangle",
    "torn-seam",
    "non-finite",
    "skin-weight-sum",
    "unweighted-vertex",
    "missing-texture",
    "load-warning",
    "overshoot",
    "snapping-joint",
    "scheme-warning",
    "scheme-failure",
    "open-cycle",
    "shrinking-target",
)


@dataclass(frozen=True)
class Finding:
    """One fault in a `CheckReport`.

    Attributes
    ----------
    code : str
        The kind of fault, such as "dead-target". Codes never change.
    severity : {"error", "warning", "info"}
        How much it matters.
    message : str
        What is wrong, and what to do about it. Messages may change.
    where : dict
        The fault's location, such as ``{"part": "head", "morph": "smile", "vertex": 12}``. Vertices and
        triangles count from 0 within their part. If a fault repeats, this is its worst instance.

    Examples
    --------
    >>> import morphpose as mp
    >>> flat = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]
    >>> finding = mp.check(mp.Model.from_arrays(flat, [(0, 1, 2)], targets={"smile": flat})).findings[0]
    >>> finding.severity, finding.where
    ('warning', {'morph': 'smile'})
    """

    code: str
    severity: Severity
    message: str
    where: dict[str, Any] = field(default_factory=dict, hash=False)

    @property
    def place(self) -> str:
        """The fault's location as text, such as "morph 'smile'"."""
        return ", ".join(f"{kind} {_shown(value)}" for kind, value in self.where.items()) or "model"

    def to_dict(self) -> dict[str, Any]:
        """Convert the finding to plain data, suitable for JSON.

        Returns
        -------
        dict
            It has "code", "severity", "message", "where" and "place".
        """
        return {
            "code": self.code,
            "severity": self.severity,
            "message": self.message,
            "where": deepcopy(self.where),
            "place": self.place,
        }

    def __str__(self) -> str:
        return one_line(f"{self.severity} [{self.code}] {self.place}: {self.message}")


def _shown(value: object) -> str:
    if isinstance(value, list):
        return f"({', '.join(map(_shown, value))})"
    return f"{value:.4g}" if isinstance(value, float) else repr(value)
