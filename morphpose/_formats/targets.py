"""Morph targets from separate files: reshaped copies of a model, matched vertex for vertex."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from morphpose._animation.clip import Clip, sampler_of
from morphpose._animation.pose import Pose, adopt
from morphpose._animation.rig import Rig
from morphpose._animation.sampler import Altered
from morphpose._animation.tracks import Track
from morphpose._base.arrays import F32, F64, I32, starts_of
from morphpose._base.errors import FormatError, located
from morphpose._base.names import listed
from morphpose._formats.mismatch import axes_or_units_differ, faces_differ
from morphpose._geometry.asset import Asset
from morphpose._geometry.deformation import complete_skin
from morphpose._geometry.model import Model, conversion_of
from morphpose._geometry.parts import Part, Shape

# A vertex that is this close to where it was, as a share of its coordinates, differs by rounding alone.
ROUNDING = 4 * float(np.finfo(np.float32).eps)


def add_targets(
    base: Asset, targets: Iterable[tuple[str, Path, Asset]], warn: Callable[[str], None]
) -> Asset:
    """`base` with a morph for each name, which at 1 puts every vertex where it rests in the target."""
    model = Model(base)
    points, firsts = model.vertices(), _first_vertices(base)
    world = np.concatenate([model.transforms(), conversion_of(model)[None]])  # the last is for node -1
    to_local = [_world_to_local(part, world) for part in base.parts]
    shapes = [dict(part.shapes) for part in base.parts]
    names = list(base.rest.rig.morph_names)
    for name, path, target in targets:
        if name in base.rest.rig.morph_names:
            raise ValueError(f"the model already has a morph named {name!r}; give {path.name} another name")
        with located(path):
            order = _matching_vertices(base, target, name)
        other = Model(target)
        shape = other.vertices()[order]
        if other.faces.size and faces_differ(model.faces, points, _inverse(order)[other.faces], shape):
            warn(f"target {name!r} has different faces from the base, so its vertices may not correspond")
        if axes_or_units_differ(base, points, target, shape):
            warn(f"target {name!r} has {_axes(target)}, but the base has {_axes(base)}; export them alike")
        moves = _moves(points, shape)
        for index, inverse in enumerate(to_local):
            own = moves[firsts[index] : firsts[index + 1]]
            if own.any():
                with np.errstate(all="ignore"):
                    shapes[index][len(names)] = Shape.from_deltas(np.einsum("...ij,...j->...i", inverse, own))
        names.append(name)
    rig = Rig(base.rest.rig.names, base.rest.rig.parents, names)
    return replace(
        base,
        rest=_on_rig(base.rest, rig),
        parts=tuple(replace(part, shapes=own) for part, own in zip(base.parts, shapes, strict=True)),
        clips={
            name: Clip(WithMoreMorphs(sampler_of(clip), rig), clip.start, clip.end)
            for name, clip in base.clips.items()
        },
    )


def _first_vertices(asset: Asset) -> I32:
    return starts_of([len(part.positions) for part in asset.parts])


def _matching_vertices(base: Asset, target: Asset, name: str) -> I32:
    """For each of the base's vertices, the target's: by the parts' names if they agree, or else in order."""
    ours, theirs = _first_vertices(base), _first_vertices(target)
    places = {part.name: index for index, part in enumerate(target.parts)}
    named_alike = len(places) == len(base.parts) and places.keys() == {part.name for part in base.parts}
    if named_alike and len(places) == len(target.parts):
        partners = [places[part.name] for part in base.parts]
    elif ours[-1] == theirs[-1]:
        return np.arange(ours[-1], dtype=np.int32)
    elif len(base.parts) == len(target.parts):
        partners = list(range(len(base.parts)))
    else:
        raise FormatError(
            f"target {name!r} has {theirs[-1]} vertices, but the base has {ours[-1]}; the target's parts are "
            f"{_sizes(target)}, and the base's are {_sizes(base)}"
        )
    for part, partner in zip(base.parts, partners, strict=True):
        if len(part.positions) != (count := len(target.parts[partner].positions)):
            totals = f" ({theirs[-1]} and {ours[-1]} in all)" if len(partners) > 1 else ""
            raise FormatError(
                f"target {name!r} has {count} vertices in part {part.name!r}, "
                f"but the base has {len(part.positions)}{totals}"
            )
    return np.repeat(theirs[partners] - ours[:-1], np.diff(ours)) + np.arange(ours[-1], dtype=np.int32)


def _sizes(asset: Asset) -> str:
    return listed([f"{part.name} ({len(part.positions)})" for part in asset.parts], 6)


def _axes(asset: Asset) -> str:
    return f"{asset.up} up and units of {asset.meters_per_unit:g} m"


def _inverse(order: I32) -> I32:
    inverse = np.empty_like(order)
    inverse[order] = np.arange(len(order))
    return inverse


def _moves(start: F32, end: F32) -> F64:
    with np.errstate(invalid="ignore"):
        moves = end.astype(np.float64) - start
    moves[abs(moves).max(axis=1) <= ROUNDING * abs(start).max(axis=1)] = 0
    return moves


def _world_to_local(part: Part, world: F64) -> F64:
    """What takes a move in the world to one in the part's frame: (3, 3), or (V, 3, 3) under a skin."""
    if part.skin is None:
        return np.linalg.pinv(np.nan_to_num(world[part.node, :3, :3]))
    skin = complete_skin(part)
    bones = (world[skin.nodes] @ skin.offsets)[:, :3, :3]
    blended = np.zeros((len(part.positions), 3, 3))
    np.add.at(blended, skin.vertices, bones[skin.bones] * skin.weights[:, None, None])
    return np.linalg.pinv(np.nan_to_num(blended))


def _on_rig(pose: Pose, rig: Rig) -> Pose:
    """`pose` on a rig with more morphs, which are all 0."""
    morphs = np.zeros((*pose.shape, len(rig.morph_names)))
    morphs[..., : pose.morphs.shape[-1]] = pose.morphs
    return adopt(rig, pose.translation, pose.rotation, pose.scale, morphs)


@dataclass(frozen=True)
class WithMoreMorphs(Altered):
    """A clip on a rig that has gained morphs. The old ones keep their indices, so its tracks still hold."""

    rig: Rig

    def __call__(self, times: F64) -> Pose:
        return _on_rig(self.source(times), self.rig)

    @property
    def exact_tracks(self) -> tuple[Track, ...] | None:
        return self.source.exact_tracks
