"""Joins the actors' assets and motions into one, so that any code that takes a model can take a stage.

Each asset's nodes get a new root, which rotates them to Y-up, scales them to metres and applies the offset.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from morphpose._animation.baking import bake
from morphpose._animation.clip import Clip
from morphpose._animation.keyframes import Keyframes
from morphpose._animation.pose import Pose, channels, check_pose, unchecked_pose
from morphpose._animation.rig import Rig, plain_morph_names
from morphpose._animation.sampler import Sampler
from morphpose._animation.tracks import Track, channel_columns
from morphpose._base.arrays import F64, I32, starts_of
from morphpose._base.immutable import immutable
from morphpose._geometry.asset import Asset
from morphpose._geometry.camera import upright_placement
from morphpose._geometry.deformation import complete_skin
from morphpose._geometry.driven_targets import Corrective, InBetween
from morphpose._geometry.materials import Material
from morphpose._geometry.morphing import BoundMorpher
from morphpose._geometry.parts import Part, Skin, renumbered
from morphpose._model.model import Model
from morphpose._stage.actor import Actor
from morphpose._stage.mark_meshes import MarkMesh, key_times


@dataclass(frozen=True)
class Slot:
    """The range of an actor's nodes and morphs in the joined rig. Its root is just before its nodes."""

    actor: Actor
    nodes: slice
    morphs: slice


def slots_of(actors: Sequence[Actor]) -> list[Slot]:
    nodes = starts_of([1 + len(actor.model.rig.names) for actor in actors]).tolist()
    morphs = starts_of([len(actor.model.rig.morph_names) for actor in actors]).tolist()
    return [
        Slot(actor, slice(nodes[i] + 1, nodes[i + 1]), slice(*morphs[i : i + 2]))
        for i, actor in enumerate(actors)
    ]


def joined_rest(slots: Sequence[Slot]) -> Pose:
    """The joined rest pose. An actor whose motion is a single pose is in that pose; any other is at rest."""
    names: list[str] = []
    parents: list[int] = []
    morph_names: list[str] = []
    columns: list[tuple[F64, ...]] = []
    for slot in slots:
        actor, rig = slot.actor, slot.actor.model.rig
        names += [actor.label or "actor", *rig.names]
        parents += [-1, *(rig.parents + slot.nodes.start).tolist()]
        morph_names += plain_morph_names(rig)
        rotation, scale = upright_placement(actor.model._asset, actor.model._axes)
        columns += [
            (np.array([actor.offset]), np.array([rotation]), np.full((1, 3), scale), np.empty(0)),
            channels(actor.motion if isinstance(actor.motion, Pose) else actor.model.rest),
        ]
    return unchecked_pose(Rig(names, parents, morph_names), *map(np.concatenate, zip(*columns, strict=True)))


def joined_model(slots: Sequence[Slot], assets: Sequence[Asset], rest: Pose) -> Model:
    """One model made of `assets`, which has the asset to draw for each slot."""
    materials: list[Material] = []
    parts: list[Part] = []
    in_betweens: list[InBetween] = []
    correctives: list[Corrective] = []
    morphers: list[BoundMorpher] = []
    for slot, asset in zip(slots, assets, strict=True):
        morphers += [
            BoundMorpher(each.morpher, len(parts), slot.morphs.start) for each in slot.actor.model._morphers
        ]
        parts += [
            _reindexed(part, slot, len(materials), len(in_betweens), len(correctives)) for part in asset.parts
        ]
        materials += asset.materials
        in_betweens += [replace(each, morph=each.morph + slot.morphs.start) for each in asset.in_betweens]
        correctives += [
            replace(each, columns=_columns(slot, rest.rig)[each.columns]) for each in asset.correctives
        ]
    joined = Asset(
        rest,
        tuple(parts),
        tuple(materials),
        front="+z",
        copyright="; ".join(dict.fromkeys(asset.copyright for asset in assets if asset.copyright)),
        lost=tuple(dict.fromkeys(thing for asset in assets for thing in asset.lost)),
        in_betweens=tuple(in_betweens),
        correctives=tuple(correctives),
    )
    return Model(joined, "linear", tuple(morphers))


def _columns(slot: Slot, rig: Rig) -> I32:
    """The column in the joined rig's `flat_poses` of each column of the actor's."""
    *of_nodes, of_morphs = channel_columns(rig)
    return np.concatenate([*(channel[slot.nodes] for channel in of_nodes), of_morphs[slot.morphs]], axis=None)


def _reindexed(
    part: Part, slot: Slot, first_material: int, first_in_between: int, first_corrective: int
) -> Part:
    """The part, reindexed for the joined model. Node -1, the world, becomes the actor's root."""
    return replace(
        part,
        node=part.node + slot.nodes.start,
        materials=part.materials + first_material,
        skin=part.skin and _rooted(part, slot),
        shapes=renumbered(part.shapes, slot.morphs.start),
        normal_shapes=renumbered(part.normal_shapes, slot.morphs.start),
        tangent_shapes=renumbered(part.tangent_shapes, slot.morphs.start),
        in_between_shapes=renumbered(part.in_between_shapes, first_in_between),
        corrective_shapes=renumbered(part.corrective_shapes, first_corrective),
    )


def _rooted(part: Part, slot: Slot) -> Skin:
    skin = complete_skin(part)  # otherwise unweighted vertices wouldn't follow the actor's root
    return replace(skin, nodes=skin.nodes + slot.nodes.start)


@immutable
class JoinedSampler(Sampler):
    """Plays all the actors' clips. Each starts at time 0, and holds its last pose once it is over."""

    slots: Sequence[Slot]
    rest: Pose
    moving_marks: Sequence[tuple[Slot, MarkMesh]]

    @property
    def _playing(self) -> Iterator[tuple[Slot, Clip]]:
        return ((slot, slot.actor.motion) for slot in self.slots if isinstance(slot.actor.motion, Clip))

    @property
    def duration(self) -> float:
        return max((clip.duration for _, clip in self._playing), default=0.0)

    def __call__(self, times: F64) -> Pose:
        arrays = [np.repeat(array[None], len(times), axis=0) for array in channels(self.rest)]
        for slot, clip in self._playing:
            _fill(arrays, slot, _played(clip, times))
        for slot, mesh in self.moving_marks:
            _fill(arrays, slot, mesh.poses(times, self._hiding_places(times)))
        return unchecked_pose(self.rest.rig, *arrays)

    def _hiding_places(self, times: F64) -> F64:
        """A point (T, 3) on the first figure. Hidden marks wait there, where they don't affect framing."""
        actor = self.slots[0].actor
        poses = _played(actor.motion, times) if isinstance(actor.motion, Clip) else actor.motion
        points = actor.model._surface.points(poses or actor.model.rest)[:, :1].sum(axis=1)
        return np.broadcast_to(actor.to_stage(np.nan_to_num(points, posinf=0, neginf=0)), (len(times), 3))

    def key_times(self, start: float, end: float) -> F64:
        return np.concatenate(
            [np.empty(0), *(clip._span.key_times - clip.start for _, clip in self._playing)]
        )

    def baked(self) -> Keyframes:
        """Keyframes for an export. Each actor is baked separately, with its own key times and tolerance."""
        tracks = [
            _moved(track, slot, -clip.start)
            for slot, clip in self._playing
            for track in bake(slot.actor.model, clip)
        ]
        for slot, mesh in self.moving_marks:
            place = self._hiding_places(np.zeros(1))
            tracks += [_moved(track, slot, 0) for track in mesh.tracks(key_times(self.duration), place)]
        return Keyframes(self.rest, tuple(tracks))


def _played(clip: Clip, times: F64) -> Pose:
    return clip(np.clip(clip.start + times, clip.start, clip.end))


def _fill(arrays: Sequence[F64], slot: Slot, poses: Pose) -> None:
    """Copy an actor's poses into the joined poses' channels."""
    check_pose(poses, slot.actor.model.rig)
    for array, values, span in zip(arrays, channels(poses), (*[slot.nodes] * 3, slot.morphs), strict=True):
        array[:, span] = values


def _moved(track: Track, slot: Slot, seconds: float) -> Track:
    first = (slot.morphs if track.channel == "morphs" else slot.nodes).start
    return replace(track, index=first + track.index, times=track.times + seconds)
