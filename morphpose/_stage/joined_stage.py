"""A stage's actors, joined into one model, one clip and one scene."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from morphpose._animation.clip import Clip
from morphpose._base.arrays import starts_of
from morphpose._geometry.axes import WorldAxes
from morphpose._model.model import Model
from morphpose._rendering.draw_list import DrawList
from morphpose._rendering.floor_level import ground_under, square_for
from morphpose._rendering.ground import Ground
from morphpose._rendering.labels import FigureLabel
from morphpose._rendering.scene import Scene, with_visible_bones
from morphpose._stage.actor import Actor
from morphpose._stage.joining import JoinedSampler, joined_model, joined_rest, slots_of
from morphpose._stage.tinting import faded, tinted_asset_and_appearance

TRUNK_WEIGHT = 0.75  # a camera follows a node whose subtree has at least this fraction of the skin weight


class JoinedStage:
    def __init__(self, actors: Sequence[Actor]) -> None:
        self._slots = slots_of(actors)
        self._figures = [tinted_asset_and_appearance(actor, figure) for figure, actor in enumerate(actors)]
        self._rest = joined_rest(self._slots)
        self._sampler = JoinedSampler(self._slots, self._rest)
        self._lists: dict[bool, DrawList] = {}
        self.clip = Clip(self._sampler, 0, self._sampler.duration)
        self.model = joined_model(self._slots, [asset for asset, _ in self._figures], self._rest)

    def scene(self, *, ground: bool, skeleton: bool) -> Scene:
        """The scene to draw. With `skeleton`, every actor shows its bones."""
        if skeleton not in self._lists:
            self._lists[skeleton] = self._draw_list(skeleton)
        return Scene(
            self.model, self._lists[skeleton], self._ground if ground else None, self._labels, self._aliases
        )

    def baked_clips(self) -> dict[str, Clip]:
        baked = self._sampler.baked()
        return {"stage": Clip(baked, 0, self.clip.end)} if baked.tracks else {}

    def faded_model(self) -> Model:
        """`model`, with the actors' opacities in its materials."""
        return joined_model(
            self._slots, [faded(asset, appearance.opacity) for asset, appearance in self._figures], self._rest
        )

    def _draw_list(self, skeleton: bool) -> DrawList:
        figures = [
            with_visible_bones(asset, appearance)
            if (skeleton or slot.actor.skeleton) and not slot.actor.model._asset.is_skeleton
            else (asset, (appearance,) * len(asset.materials))
            for slot, (asset, appearance) in zip(self._slots, self._figures, strict=True)
        ]
        appearances = tuple(appearance for _, per_material in figures for appearance in per_material)
        if not any(appearance.bones for appearance in appearances):
            return DrawList(self.model._surface, appearances)
        return DrawList(
            joined_model(self._slots, [asset for asset, _ in figures], self._rest)._surface, appearances
        )

    @cached_property
    def _ground(self) -> Ground:
        levels, sizes = [], []
        for actor in (slot.actor for slot in self._slots):
            ground = ground_under(actor.model, *([] if actor.motion is None else [actor.motion]))
            feet = ground.level * actor.model.meters_per_unit
            # An offset moves the floor with the figure up to Y = 0, and beyond that lifts the figure.
            levels.append(min(feet + float(np.asarray(actor.offset)[1]), max(feet, 0)))
            sizes.append(ground.size * actor.model.meters_per_unit)
        return Ground(WorldAxes.usual("y"), min(levels), max(sizes), square_for(max(sizes), 1))

    @cached_property
    def _labels(self) -> tuple[FigureLabel, ...]:
        counts = [sum(len(part.positions) for part in asset.parts) for asset, _ in self._figures]
        starts = np.searchsorted(self.model._surface.sources, starts_of(counts)).tolist()
        return tuple(
            FigureLabel(
                slot.actor.label,
                None if slot.actor.color is None else tuple(round(255 * level) for level in appearance.clay),
                (starts[appearance.figure], starts[appearance.figure + 1]),
            )
            for slot, (_, appearance) in zip(self._slots, self._figures, strict=True)
            if slot.actor.label
        )

    @cached_property
    def _aliases(self) -> dict[str, int]:
        """For each label, the node that a camera follows, such as the actor's hips."""
        labelled = (slot for slot in reversed(self._slots) if slot.actor.label)
        return {slot.actor.label or "": slot.nodes.start + _trunk(slot.actor.model) for slot in labelled}


def _trunk(model: Model) -> int:
    """The deepest node whose subtree has `TRUNK_WEIGHT` of the skin weight, or -1 if none has."""
    skin, parents = model._drawn_model._deformer.skin, model.rig.parents.tolist()
    subtree_weights = np.bincount(skin.nodes[skin.bones] + 1, skin.weights, len(parents) + 1)
    for node in reversed(range(len(parents))):
        subtree_weights[parents[node] + 1] += subtree_weights[node + 1]
    return int(np.flatnonzero(subtree_weights >= TRUNK_WEIGHT * subtree_weights[0])[-1]) - 1
