"""A finding of `diff`, with what its pictures need."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morphpose._analysis.checks.findings import Severity
from morphpose._animation.pose import Pose
from morphpose._base.immutable import immutable

# Users' scripts refer to these codes, so one is never changed or reused.
CODES = (
    "size",
    "facing",
    "hierarchy",
    "moved-node",
    "node-axes",
    "rest-shape",
    "triangles",
    "normals",
    "skin-weights",
    "target-shape",
    "default-weight",
    "material",
    "lost-texture",
    "clip-span",
    "clip-motion",
    "key-site",
    "key-pose",
    "take",
    "setting",
    *(f"renamed-{kind}" for kind in ("node", "morph", "clip", "key")),
    *(
        f"{change}-{kind}"
        for change in ("removed", "added")
        for kind in ("file", "node", "part", "morph", "clip", "key", "take")
    ),
)

# A share, such as a skin weight, has changed if it differs by this many tolerances. That lets bytes round it.
SHARE_TOLERANCES = 10


@immutable
class Heat:
    """Numbers for some vertices. The others have 0."""

    legend: str
    indices: NDArray[np.integer[Any]]
    values: NDArray[Any] | float = 1.0
    is_on_new: bool = False


@dataclass(frozen=True)
class Near:
    """The heat that marks a node: the nearer to it, the hotter."""

    node: int
    is_on_new: bool = False


@immutable
class Change:
    code: str
    message: str
    where: dict[str, Any]
    severity: Severity = "error"
    poses: tuple[Pose | None, Pose | None] = (None, None)  # of the old and the new version; None is at rest
    heat: Heat | Near | None = None  # by default, how far apart the two poses put each vertex
