"""Runs the geometric checks on every morph target of every part."""

from collections.abc import Iterator

import numpy as np

from morphpose._analysis.checks.findings import Finding
from morphpose._analysis.checks.flips import area_vectors, flip_findings
from morphpose._analysis.checks.patches import lengths, patches
from morphpose._analysis.checks.reordering import misplaced_vertices
from morphpose._analysis.checks.seams import seam_findings
from morphpose._analysis.checks.shrinking import shrinking_findings
from morphpose._geometry.parts import Part
from morphpose._model.model import Model


def shape_findings(model: Model) -> Iterator[Finding]:
    # A reordered target also flips triangles and tears seams, but those would only hide the cause.
    reordered, has_in_betweens = set(), {between.morph for between in model._asset.in_betweens}
    for part in (part for part in model._asset.parts if part.shapes):
        area = _area(part)
        for morph, patch in patches(part):
            where = {"morph": model.rig.morph_names[morph], "part": part.name}
            misplaced, certain = misplaced_vertices(patch)
            if misplaced.size:
                message = (
                    f"{misplaced.size:,} vertices are in another order than in the base;"
                    " make the target from a copy of the base, and export both with their vertex order kept"
                )
                yield Finding("reordered-target", "error", message, where | {"vertex": int(misplaced[0])})
            if certain:
                reordered.add(morph)
            else:
                is_linear = model.morphing == "linear" and morph not in has_in_betweens
                flips = list(flip_findings(patch, area, where, is_linear=is_linear))
                yield from shrinking_findings(patch, where) if is_linear and not flips else flips
    yield from seam_findings(model, reordered)


def _area(part: Part) -> float:
    """Twice the part's surface area, to compare with the lengths of `area_vectors`."""
    positions = np.where(np.isfinite(part.positions), part.positions, np.nan).astype(np.float64)
    return float(np.nansum(lengths(area_vectors(positions[part.faces]))))
