"""Targets that turn so far that linear morphing shrinks the mesh on the way to them."""

from collections.abc import Iterator
from typing import Any

from morphpose._analysis.checks.findings import Finding
from morphpose._analysis.checks.patches import Patch, lengths

NOTICEABLE = 0.1  # of the length of the edges that move; a turn of 52° loses this much


def shrinking_findings(patch: Patch, where: dict[str, Any]) -> Iterator[Finding]:
    before, after = (own[patch.faces] - own[patch.faces[:, [1, 2, 0]]] for own in (patch.before, patch.after))
    ends, halfway = (lengths(before) + lengths(after)).sum(), lengths(before + after).sum()
    if halfway < (1 - NOTICEABLE) * ends:
        message = (
            f"halfway, the edges that it moves have lost {1 - halfway / ends:.0%} of their length;"
            " try gradient morphing, with model.replace(morphing='gradient') or --morphing gradient"
        )
        yield Finding("shrinking-target", "info", message, where)
