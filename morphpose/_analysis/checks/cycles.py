"""The check for clip keys whose last pose isn't their first, so that they jump when they loop."""

from collections.abc import Iterator

import numpy as np

from morphpose._analysis.checks.findings import Finding
from morphpose._spaces.space import PoseSpace

JUMP_TOLERANCE = 0.01  # a fraction of the model's size


def cycle_findings(space: PoseSpace) -> Iterator[Finding]:
    keys = space._state.keys
    for name, cycle in zip(keys.names, keys.cycles, strict=True):
        if cycle:
            first, last = np.nan_to_num(
                space.model._measured_points(cycle.clip([cycle.clip.start, cycle.clip.end]))
            )
            size = float(np.ptp(first, axis=0).max()) if len(first) else 0.0
            jump = float(np.linalg.norm(last - first, axis=1).max(initial=0))
            if size and jump > JUMP_TOLERANCE * size:
                message = (
                    f"the clip ends {jump / size:.0%} of the figure's size from where it starts, so it "
                    "jumps at each loop; add clip.looped() instead, after motion.in_place if it travels"
                )
                yield Finding("open-cycle", "warning", message, {"key": name})
