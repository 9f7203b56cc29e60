"""Changes to the triangles, and to how they look."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from morphpose._analysis.checks.flips import area_vectors
from morphpose._analysis.diff.changes import SHARE_TOLERANCES, Change, Heat
from morphpose._analysis.diff.materials import color_change, material_changes, sampled_colors
from morphpose._analysis.diff.pairing import Indices, Pairing
from morphpose._analysis.diff.version import Version
from morphpose._base.arrays import F64, I32, unit
from morphpose._base.messages import counted
from morphpose._export.common import outward_triangles
from morphpose._geometry.deformation import weld

# Polygons that are cut into triangles another way keep their area, to within this share of it.
RETRIANGULATED = 0.25
NORMAL_DEGREES = 15
COLOR_SAMPLES = 20_000  # for the whole asset, spread by area; every triangle gets one more


class Triangles:
    """A version's triangles. Each starts at its least place, so that the same ones are equal."""

    def __init__(self, version: Version, places: Indices) -> None:
        self.version, faces = version, version.model.faces
        self._order = (places[faces].argmin(axis=1)[:, None] + np.arange(3)) % 3
        self.vertices = np.take_along_axis(faces, self._order, axis=1)
        self.places = places[self.vertices]
        self.areas = np.nan_to_num(np.linalg.norm(area_vectors(version.points[faces]), axis=1), posinf=0)
        self.materials = version.model._surface.materials

    @cached_property
    def split_vertices(self) -> I32:
        """The corners, as vertices of the model's surface."""
        return np.take_along_axis(outward_triangles(self.version.model), self._order, axis=1)

    def normals(self, rows: Indices) -> F64:
        model = self.version.model
        normals = model._surface.normals(model.rest.replace(morphs=0 * model.rest.morphs))[0]
        return unit(normals[self.split_vertices[rows]] @ self.version.to_upright.T)

    def colors(self, rows: Indices, weights: F64, material: int) -> F64:
        return sampled_colors(self.version.model._surface, material, self.split_vertices[rows], weights)


def surface_changes(pairing: Pairing) -> Iterator[Change]:
    if not (len(pairing.old.drawn) and len(pairing.new.drawn)):
        return
    old, new = map(Triangles, (pairing.old, pairing.new), pairing.places)
    labels = weld(np.vstack([old.places, new.places, old.places[:, [0, 2, 1]]]))[0]
    ours, theirs, reverses = np.split(labels, [len(old.places), len(old.places) + len(new.places)])
    our_counts, their_counts = (np.bincount(each, minlength=len(labels)) for each in (ours, theirs))
    yield from _lost_triangles(
        pairing, old, new, their_counts[ours] == 0, their_counts[reverses] > 0, our_counts[theirs] == 0
    )
    # Triangles that lie on top of each other can't be told apart, so their looks aren't compared.
    rows = np.flatnonzero((our_counts[ours] == 1) & (their_counts[ours] == 1) & (old.areas > 0))
    by_label = np.zeros(len(labels), np.intp)
    by_label[theirs] = np.arange(len(theirs))
    yield from _normal_changes(pairing, old, new, rows, by_label[ours[rows]])
    yield from _look_changes(pairing, old, new, rows, by_label[ours[rows]])


def _lost_triangles(
    pairing: Pairing,
    old: Triangles,
    new: Triangles,
    is_lost: NDArray[np.bool_],
    has_reverse: NDArray[np.bool_],
    is_new: NDArray[np.bool_],
) -> Iterator[Change]:
    """Holes and reversed triangles, among the vertices that are still there."""
    is_kept = np.zeros(len(pairing.old.points), bool)
    is_kept[pairing.vertices[0]] = True
    is_lost = is_lost & is_kept[old.vertices].all(axis=1)
    parts, count = pairing.old.vertex_parts[old.vertices[:, 0]], len(pairing.old.model.parts)
    part_of_place = np.zeros(len(pairing.old.points), np.intp)
    part_of_place[pairing.places[0]] = pairing.old.vertex_parts
    is_new = is_new & (new.places >= 0).all(axis=1)
    gained = np.bincount(part_of_place[new.places[is_new, 0]], new.areas[is_new], count)
    whole = np.bincount(parts, old.areas, count)
    for chosen, allowed, fault in (
        (is_lost & has_reverse, 0, "now face the other way"),
        (is_lost & ~has_reverse, (1 + RETRIANGULATED) * gained, "are gone"),
    ):
        areas = np.bincount(parts[chosen], old.areas[chosen], count)
        for part in np.flatnonzero(areas > allowed + pairing.tolerance * whole).tolist():
            vertices = old.vertices[chosen & (parts == part)]
            share = 100 * areas[part] / whole[part]
            message = f"{counted(len(vertices), 'triangle')}, with {share:.3g}% of its area, {fault}"
            yield Change(
                "triangles",
                message,
                {"part": pairing.old.model.parts[part]},
                heat=Heat("changed", vertices.ravel()),
            )


def _normal_changes(
    pairing: Pairing, old: Triangles, new: Triangles, rows: Indices, new_rows: Indices
) -> Iterator[Change]:
    """Changes of shading, as when hard edges are lost. Those that follow from a new shape don't count."""
    before, after = old.normals(rows), new.normals(new_rows)
    degrees = (
        np.degrees(np.arccos((before * after).sum(axis=2).clip(-1, 1)))
        * before.any(axis=2)
        * after.any(axis=2)
    )
    shifts = pairing.old.points[old.vertices[rows]] - pairing.new.points[new.vertices[new_rows]]
    is_changed = (degrees.max(axis=1) > NORMAL_DEGREES) & (abs(shifts).max(axis=(1, 2)) <= pairing.limit)
    parts, areas = pairing.old.vertex_parts[old.vertices[rows, 0]], old.areas[rows]
    changed, whole = np.bincount(parts, areas * is_changed), np.bincount(parts, areas)
    for part in np.flatnonzero(changed > SHARE_TOLERANCES * pairing.tolerance * whole).tolist():
        chosen = is_changed & (parts == part)
        share = 100 * changed[part] / whole[part]
        message = f"they differ by up to {degrees[chosen].max():.0f}°, on {share:.3g}% of its area"
        heat = Heat("degrees", old.vertices[rows[chosen]].ravel(), degrees[chosen].ravel())
        yield Change("normals", message, {"part": pairing.old.model.parts[part]}, "warning", heat=heat)


def _look_changes(
    pairing: Pairing, old: Triangles, new: Triangles, rows: Indices, new_rows: Indices
) -> Iterator[Change]:
    """Compare each old material with each new one that some of its triangles have."""
    old_palette, new_palette = (each.version.model._surface.palette for each in (old, new))
    pairs = old.materials[rows].astype(np.int64) * len(new_palette) + new.materials[new_rows]
    order, random = np.argsort(pairs, kind="stable"), np.random.default_rng(0)
    density = COLOR_SAMPLES / (old.areas.sum() or 1)
    for run in np.split(order, np.flatnonzero(np.diff(pairs[order])) + 1) if len(rows) else ():
        before, after = divmod(int(pairs[run[0]]), len(new_palette))
        one, other, vertices = old_palette[before], new_palette[after], old.vertices[rows[run]]
        found = list(material_changes(one, other, Heat("has the material", vertices.ravel())))
        yield from found
        if not any(change.code == "lost-texture" for change in found) and one.missing_texture is None:
            samples = np.repeat(run, 1 + (density * old.areas[rows[run]]).astype(int))
            weights = random.dirichlet(np.ones(3), len(samples))
            errors = new.colors(new_rows[samples], weights, after) - old.colors(
                rows[samples], weights, before
            )
            yield from color_change(one, errors, old.vertices[rows[samples]], pairing.tolerance)
