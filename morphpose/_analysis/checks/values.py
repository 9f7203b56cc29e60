"""Checks of a model's plain data: non-finite numbers, skin weights, textures, and its reader's warnings."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morphpose._analysis.checks.findings import Finding, Severity
from morphpose._base.messages import counted
from morphpose._geometry.asset import Asset
from morphpose._geometry.parts import Part, Skin

# Four weights that are each rounded to two decimals, or to a byte, can be off by this much together.
SUM_TOLERANCE = 0.0201
SUM_ERROR_THRESHOLD = 0.1  # a larger error fails; exporters that drop the smallest weights stay under it

# The warnings of `load` that are reported under a more specific code than "load-warning".
TEXTURE_NOT_FOUND = re.compile(r"texture '(.*)' was not found")
HAS_SEPARATE_FINDING = re.compile(
    r"at NaN or infinity, starting with vertex \d+$|^the skin weights of .* don't sum to 1"
    r"|has no skin weights at [\d,]+ vert"
)


def value_findings(asset: Asset) -> Iterator[Finding]:
    for part in asset.parts:
        yield from _non_finite(part, asset.rest.rig.morph_names)
        if part.skin:
            yield from _skin_sums(part, part.skin)
    missing = {
        material.missing_texture: material.name
        for material in asset.materials
        if material.missing_texture is not None
    }
    # A model with none of its textures may be meant to get them from an engine's library.
    severity: Severity = "error" if any(material.texture for material in asset.materials) else "warning"
    for texture, material in missing.items():
        message = (
            "it is missing or unreadable; put it beside the model, or name its folder with --texture-dir"
        )
        yield Finding("missing-texture", severity, message, {"material": material, "texture": texture})
    for warning in asset.warnings:
        not_found = TEXTURE_NOT_FOUND.match(warning)
        if not (not_found and not_found[1] in missing) and not HAS_SEPARATE_FINDING.search(warning):
            yield Finding("load-warning", "warning", warning)


def _non_finite(part: Part, morph_names: tuple[str, ...]) -> Iterator[Finding]:
    def report(noun: str, rows: NDArray[Any], kind: str, **where: str) -> Iterator[Finding]:
        if rows.size:
            message = f"NaN or infinity in {counted(rows.size, noun)}; repair the mesh and export it again"
            yield Finding("non-finite", "error", message, {"part": part.name, **where, kind: int(rows[0])})

    yield from report("position", _bad_rows(part.positions), "vertex")
    for morph, shape in part.shapes.items():
        moved = shape.vertices[_bad_rows(shape.deltas)]
        # A non-finite base position is reported once, above.
        bad_targets = moved[np.isfinite(part.positions[moved]).all(axis=1)]
        yield from report("target position", bad_targets, "vertex", morph=morph_names[morph])
    for noun, attribute in {"normal": part.normals, "colour": part.colors}.items():
        if attribute and (bad := _bad_rows(attribute.values)).size:
            yield from report(f"corner's {noun}", np.nonzero(np.isin(attribute.corners, bad))[0], "triangle")
    if part.skin:
        yield from report("skin weight", part.skin.vertices[~np.isfinite(part.skin.weights)], "vertex")
        yield from report("bind transform", _bad_rows(part.skin.offsets.reshape(-1, 16)), "bone")


def _bad_rows(values: NDArray[Any]) -> NDArray[np.intp]:
    return np.unique(np.flatnonzero(~np.isfinite(values)) // values.shape[1])


def _skin_sums(part: Part, skin: Skin) -> Iterator[Finding]:
    sums = skin.sums
    drawn = np.bincount(part.faces.ravel(), minlength=len(sums)) > 0
    if (unweighted := np.flatnonzero(drawn & (sums == 0))).size:
        message = (
            f"no joint has any weight at {counted(unweighted.size, 'vertex', 'vertices')} of a skinned mesh;"
            " give every vertex a weight"
        )
        yield Finding(
            "unweighted-vertex", "error", message, {"part": part.name, "vertex": int(unweighted[0])}
        )
    errors = np.where(drawn & np.isfinite(sums) & (sums != 0), abs(sums - 1), 0)
    if (off := sums[errors > SUM_TOLERANCE]).size:
        worst = int(errors.argmax())
        message = (
            f"the skin weights of {counted(off.size, 'vertex', 'vertices')} don't sum to 1 (here to"
            f" {sums[worst]:.3g}); normalise them, as not every program does so when it loads"
        )
        severity: Severity = "error" if errors[worst] > SUM_ERROR_THRESHOLD else "warning"
        yield Finding("skin-weight-sum", severity, message, {"part": part.name, "vertex": worst})
