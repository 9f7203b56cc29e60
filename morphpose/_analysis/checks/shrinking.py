"""The check for targets that rotate so far that linear morphing shrinks the mesh on the way to them."""

from collections.abc import Iterator
from typing import Any

from morphpose._analysis.checks.findings import Finding
from morphpose._analysis.checks.patches import Patch, lengths

LENGTH_TOLERANCE = 0.1  # a fraction of the moving edges' length; a rotation of 52° loses this much


def shrinking_findings(patch: Patch, where: dict[str, Any]) -> Iterator[Finding]:
    before, after = (
        points[patch.faces] - points[patch.faces[:, [1, 2, 0]]] for points in (patch.before, patch.after)
    )
    ends, halfway = (lengths(before) + lengths(after)).sum(), lengths(before + after).sum()
    if halfway < (1 - LENGTH_TOLERANCE) * ends:
        message = (
            f"halfway, the edges that it moves have lost {1 - halfway / ends:.0%} of their length;"
            " try gradient morphing, with model.replace(morphing='gradient') or --morphing gradient"
        )
        yield Finding("shrinking-target", "info", message, where)
