"""Several assets and their motions as one, so that whatever takes a model takes a stage.

Each asset's nodes hang under a new root, which turns it to Y-up, scales it to metres and sets it in place.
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
from morphpose._animation.tracks import channel_columns
from morphpose._base.arrays import F64, I32, starts_of
from morphpose._geometry.asset import Asset
from morphpose._geometry.camera import upright_placement
from morphpose._geometry.deformation import complete_skin
from morphpose._geometry.driven_targets import Corrective, InBetween
from morphpose._geometry.materials import Material
from morphpose._geometry.model import Model
from morphpose._geometry.morphing import BoundMorpher
from morphpose._geometry.parts import Part, Skin, renumbered
from morphpose._stage.actor import Actor


@dataclass(frozen=True)
class Slot:
    """Where an actor's own nodes and morphs are in the joined rig. Its root is just before its nodes."""

    actor: Actor
    nodes: slice
    morphs: slice

    @property
    def root(self) -> int:
        return int(self.nodes.start) - 1


def slots_of(actors: Sequence[Actor]) -> list[Slot]:
    nodes = starts_of([1 + len(actor.model.rig.names) for actor in actors]).tolist()
    morphs = starts_of([len(actor.model.rig.morph_names) for actor in actors]).tolist()
    return [
        Slot(actor, slice(nodes[i] + 1, nodes[i + 1]), slice(*morphs[i : i + 2]))
        for i, actor in enumerate(actors)
    ]


def joined_rest(slots: Sequence[Slot]) -> Pose:
    """Each actor in its own pose if it has one, and otherwise at rest."""
    names: list[str] = []
    parents: list[int] = []
    morph_names: list[str] = []
    columns: list[tuple[F64, ...]] = []
    for slot in slots:
        actor, rig = slot.actor, slot.actor.model.rig
        names += [actor.label or "actor", *rig.names]
        parents += [-1, *(rig.parents + slot.nodes.start).tolist()]
        morph_names += plain_morph_names(rig)
        rotation, scale = upright_placement(actor.model._asset)
        columns += [
            (np.array([actor.offset]), np.array([rotation]), np.full((1, 3), scale), np.empty(0)),
            channels(actor.motion if isinstance(actor.motion, Pose) else actor.model.rest),
        ]
    return unchecked_pose(Rig(names, parents, morph_names), *map(np.concatenate, zip(*columns, strict=True)))


def joined_model(slots: Sequence[Slot], assets: Sequence[Asset], rest: Pose) -> Model:
    """`assets` has what is shown of each actor."""
    materials: list[Material] = []
    parts: list[Part] = []
    in_betweens: list[InBetween] = []
    correctives: list[Corrective] = []
    bends: list[BoundMorpher] = []
    for slot, asset in zip(slots, assets, strict=True):
        bends += [
            BoundMorpher(own.morpher, len(parts), slot.morphs.start) for own in slot.actor.model._morphers
        ]
        parts += [
            _moved(part, slot, len(materials), len(in_betweens), len(correctives)) for part in asset.parts
        ]
        materials += asset.materials
        in_betweens += [replace(own, morph=own.morph + slot.morphs.start) for own in asset.in_betweens]
        correctives += [
            replace(own, columns=_columns(slot, rest.rig)[own.columns]) for own in asset.correctives
        ]
    joined = Asset(
        rest,
        tuple(parts),
        tuple(materials),
        copyright="; ".join(dict.fromkeys(asset.copyright for asset in assets if asset.copyright)),
        lost=tuple(dict.fromkeys(thing for asset in assets for thing in asset.lost)),
        in_betweens=tuple(in_betweens),
        correctives=tuple(correctives),
    )
    return Model(joined, "linear", tuple(bends))


def _columns(slot: Slot, rig: Rig) -> I32:
    """Where an actor's row of `flat_poses` is in that of the joined rig."""
    *of_nodes, of_morphs = channel_columns(rig)
    return np.concatenate([*(own[slot.nodes] for own in of_nodes), of_morphs[slot.morphs]], axis=None)


def _moved(part: Part, slot: Slot, first_material: int, first_in_between: int, first_corrective: int) -> Part:
    """The world, -1, becomes the actor's root."""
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
    skin = complete_skin(part)  # or vertices with no weight would be left behind in the world
    return replace(skin, nodes=skin.nodes + slot.nodes.start)


@dataclass(frozen=True, eq=False)
class JoinedSampler(Sampler):
    """Each actor's clip starts at 0, and holds its last pose once it is over."""

    slots: Sequence[Slot]
    rest: Pose

    @property
    def _playing(self) -> Iterator[tuple[Slot, Clip]]:
        return ((slot, slot.actor.motion) for slot in self.slots if isinstance(slot.actor.motion, Clip))

    @property
    def duration(self) -> float:
        return max((clip.duration for _, clip in self._playing), default=0.0)

    def __call__(self, times: F64) -> Pose:
        arrays = [np.repeat(array[None], len(times), axis=0) for array in channels(self.rest)]
        for slot, clip in self._playing:
            poses = clip(np.clip(clip.start + times, clip.start, clip.end))
            check_pose(poses, slot.actor.model.rig)
            for array, own, place in zip(
                arrays, channels(poses), (*[slot.nodes] * 3, slot.morphs), strict=True
            ):
                array[:, place] = own
        return unchecked_pose(self.rest.rig, *arrays)

    def key_times(self, start: float, end: float) -> F64:
        return np.concatenate(
            [np.empty(0), *(clip._span.key_times - clip.start for _, clip in self._playing)]
        )

    def baked(self) -> Keyframes:
        """For an export. Each actor is baked by itself, so it keeps its own keys and its own tolerance."""
        tracks = (
            replace(
                track,
                index=track.index + (slot.morphs if track.channel == "morphs" else slot.nodes).start,
                times=track.times - clip.start,
            )
            for slot, clip in self._playing
            for track in bake(slot.actor.model, clip)
        )
        return Keyframes(self.rest, tuple(tracks))
