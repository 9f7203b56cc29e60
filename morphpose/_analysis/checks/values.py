"""Faults in a model's plain data: numbers, skin weights, textures, and what its reader warned of."""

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
GROSS_SUM_ERROR = 0.1  # exporters that drop the lightest weights stay under this

# The warnings of `load` that have findings of their own.
TEXTURE_NOT_FOUND = re.compile(r"texture '(.*)' was not found")
ALSO_FOUND = re.compile(
    r"at NaN or infinity, starting with vertex \d+$|^the skin weights of .* don't sum to 1"
    r"|has no skin weights at [\d,]+ vert"
)


def value_findings(asset: Asset) -> Iterator[Finding]:
    for part in asset.parts:
        yield from _non_finite(part, asset.rest.rig.morph_names)
        if part.skin:
            yield from _skin_sums(part, part.skin)
    lost = {one.missing_texture: one.name for one in asset.materials if one.missing_texture is not None}
    # A model with none of its textures may be meant to get them from an engine's library.
    severity: Severity = "error" if any(material.texture for material in asset.materials) else "warning"
    for texture, material in lost.items():
        message = (
            "it is missing or unreadable; put it beside the model, or name its folder with --texture-dir"
        )
        yield Finding("missing-texture", severity, message, {"material": material, "texture": texture})
    for warning in asset.warnings:
        not_found = TEXTURE_NOT_FOUND.match(warning)
        if not (not_found and not_found[1] in lost) and not ALSO_FOUND.search(warning):
            yield Finding("load-warning", "warning", warning)


def _non_finite(part: Part, morph_names: tuple[str, ...]) -> Iterator[Finding]:
    def report(noun: str, rows: NDArray[Any], kind: str, **where: str) -> Iterator[Finding]:
        if rows.size:
            message = f"NaN or infinity in {counted(rows.size, noun)}; repair the mesh and export it again"
            yield Finding("non-finite", "error", message, {"part": part.name, **where, kind: int(rows[0])})

    yield from report("position", _bad_rows(part.positions), "vertex")
    for morph, shape in part.shapes.items():
        moved = shape.vertices[_bad_rows(shape.deltas)]
        own = moved[np.isfinite(part.positions[moved]).all(axis=1)]  # a bad base spoils every target
        yield from report("target position", own, "vertex", morph=morph_names[morph])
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
    if (loose := np.flatnonzero(drawn & (sums == 0))).size:
        message = (
            f"no joint has any weight at {counted(loose.size, 'vertex', 'vertices')} of a skinned mesh;"
            " give every vertex a weight"
        )
        yield Finding("unweighted-vertex", "error", message, {"part": part.name, "vertex": int(loose[0])})
    gaps = np.where(drawn & np.isfinite(sums) & (sums != 0), abs(sums - 1), 0)
    if (off := sums[gaps > SUM_TOLERANCE]).size:
        worst = int(gaps.argmax())
        message = (
            f"the skin weights of {counted(off.size, 'vertex', 'vertices')} don't sum to 1 (here to"
            f" {sums[worst]:.3g}); normalise them, as not every program does so when it loads"
        )
        severity: Severity = "error" if gaps[worst] > GROSS_SUM_ERROR else "warning"
        yield Finding("skin-weight-sum", severity, message, {"part": part.name, "vertex": worst})
