"""A stage's actors and marks, joined into one model, one clip and one scene."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from morphpose._animation.clip import Clip
from morphpose._base.arrays import F64, starts_of
from morphpose._base.errors import warn
from morphpose._geometry.asset import Asset
from morphpose._geometry.axes import WorldAxes
from morphpose._model.model import Model
from morphpose._rendering.coloring import ColoredFigure, Coloring, color_mapped, scales_of
from morphpose._rendering.draw_list import DrawList
from morphpose._rendering.floor_level import ground_under, square_for
from morphpose._rendering.ground import Ground
from morphpose._rendering.labels import FigureLabel
from morphpose._rendering.scene import Scene, with_visible_bones
from morphpose._stage.actor import Actor
from morphpose._stage.joining import JoinedSampler, joined_model, joined_rest, slots_of
from morphpose._stage.mark_meshes import MarkMesh
from morphpose._stage.marks import Marks
from morphpose._stage.tinting import faded, tinted_asset_and_appearance

TRUNK_WEIGHT = 0.75  # a camera follows a node whose subtree has at least this fraction of the skin weight
RANGE_SAMPLES = 64


class JoinedStage:
    """`capacities` has the number of solids to make room for, for each of the `marks`."""

    def __init__(self, actors: Sequence[Actor], marks: Sequence[Marks], capacities: Sequence[int]) -> None:
        self._actors, self.capacities = actors, capacities
        meshes = [
            MarkMesh(each, room, self._ground.size) for each, room in zip(marks, capacities, strict=True)
        ]
        everyone = [*actors, *(Actor(mesh.model, color=mesh.marks.color) for mesh in meshes)]
        self._slots = slots_of(everyone)
        self._figures = [tinted_asset_and_appearance(actor, figure) for figure, actor in enumerate(everyone)]
        self._values = {i: values for i, actor in enumerate(actors) if (values := actor._vertex_values())}
        self._rest = joined_rest(self._slots)
        moving = [pair for pair in zip(self._slots[len(actors) :], meshes, strict=True) if pair[1].moves]
        self._sampler = JoinedSampler(self._slots, self._rest, moving)
        self._lists: dict[bool, tuple[DrawList, list[int]]] = {}
        self.clip = Clip(self._sampler, 0, self._sampler.duration)
        self.model = joined_model(self._slots, [asset for asset, _ in self._figures], self._rest)

    def scene(self, *, ground: bool, skeleton: bool, times: F64) -> Scene:
        """The scene to draw at `times`. With `skeleton`, every actor shows its bones."""
        if skeleton not in self._lists:
            self._lists[skeleton] = self._draw_list(skeleton)
        draw_list, first_vertices = self._lists[skeleton]
        colored = [
            ColoredFigure(values, first_vertices[i], self._actors[i].label or "")
            for i, values in self._values.items()
        ]
        return Scene(
            self.model,
            draw_list,
            self._ground if ground else None,
            self._labels,
            self._aliases,
            Coloring(draw_list.surface, colored, self._range_times(times)) if colored else None,
            self._surface_starts[len(self._actors)],
        )

    def _range_times(self, drawn: F64) -> F64:
        """The times whose values set a scale. They span the whole stage, so that its stills compare."""
        return np.union1d(drawn, np.linspace(0, self.clip.end, RANGE_SAMPLES))

    def baked_clips(self) -> dict[str, Clip]:
        baked = self._sampler.baked()
        return {"stage": Clip(baked, 0, self.clip.end)} if baked.tracks else {}

    def exported_model(self) -> Model:
        """`model`, with the actors' opacities in its materials, and their values at time 0 in its UVs."""
        assets, times = [asset for asset, _ in self._figures], self._range_times(np.empty(0))
        scales = scales_of(list(self._values.values()), times)
        for (i, values), scale in zip(self._values.items(), scales, strict=True):
            assets[i] = color_mapped(assets[i], scale.table, values.uvs(0, scale))
        if any(values.varies for values in self._values.values()) and self.clip.duration:
            warn("a GLB's colours can't change, so it has the actors' values at time 0")
        opacities = (appearance.opacity for _, appearance in self._figures)
        return joined_model(self._slots, list(map(faded, assets, opacities)), self._rest)

    def _draw_list(self, skeleton: bool) -> tuple[DrawList, list[int]]:
        """The draw list, and where each figure starts among its unsplit vertices."""
        figures = [(asset, (appearance,) * len(asset.materials)) for asset, appearance in self._figures]
        for i, actor in enumerate(self._actors):
            if (skeleton or actor.skeleton) and not actor.model._asset.is_skeleton:
                figures[i] = with_visible_bones(figures[i][0], actor.model._body.sides, self._figures[i][1])
        assets = [asset for asset, _ in figures]
        appearances = tuple(appearance for _, per_material in figures for appearance in per_material)
        has_bones = any(appearance.bones for appearance in appearances)
        model = joined_model(self._slots, assets, self._rest) if has_bones else self.model
        return DrawList(model._surface, appearances), _first_vertices(assets)

    @cached_property
    def _ground(self) -> Ground:
        levels, sizes = [], []
        for actor in self._actors:
            ground = ground_under(actor.model, *([] if actor.motion is None else [actor.motion]))
            feet = ground.level * actor.model.meters_per_unit
            # An offset moves the floor with the figure up to Y = 0, and beyond that lifts the figure.
            levels.append(min(feet + float(np.asarray(actor.offset)[1]), max(feet, 0)))
            sizes.append(ground.size * actor.model.meters_per_unit)
        return Ground(WorldAxes.usual("y"), min(levels), max(sizes), square_for(max(sizes), 1))

    @cached_property
    def _surface_starts(self) -> list[int]:
        """Where each figure starts among the split vertices of `model`, and then their total."""
        firsts = _first_vertices([asset for asset, _ in self._figures])
        return [*np.searchsorted(self.model._surface.sources, firsts).tolist()]

    @cached_property
    def _labels(self) -> tuple[FigureLabel, ...]:
        starts = self._surface_starts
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


def _first_vertices(assets: Sequence[Asset]) -> list[int]:
    return [*starts_of([asset.first_vertices[-1] for asset in assets]).tolist()]


def _trunk(model: Model) -> int:
    """The deepest node whose subtree has `TRUNK_WEIGHT` of the skin weight, or -1 if none has."""
    skin, parents = model._drawn_model._deformer.skin, model.rig.parents.tolist()
    subtree_weights = np.bincount(skin.nodes[skin.bones] + 1, skin.weights, len(parents) + 1)
    for node in reversed(range(len(parents))):
        subtree_weights[parents[node] + 1] += subtree_weights[node + 1]
    return int(np.flatnonzero(subtree_weights >= TRUNK_WEIGHT * subtree_weights[0])[-1]) - 1
