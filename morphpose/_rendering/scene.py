"""Turns a model into what the renderers draw: a draw list, a ground and labels."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from morphpose._animation.clip import Clip
from morphpose._animation.pose import Pose
from morphpose._base.arrays import U8
from morphpose._base.cache import cached_in_argument
from morphpose._geometry.asset import Asset
from morphpose._geometry.bones import with_bones
from morphpose._model.model import Model
from morphpose._rendering.backends import open_renderer
from morphpose._rendering.draw_list import Appearance, DrawList
from morphpose._rendering.floor_level import ground_under
from morphpose._rendering.ground import Ground
from morphpose._rendering.labels import FigureLabel, draw_labels
from morphpose._rendering.settings import Settings
from morphpose._rendering.view import View


@dataclass(frozen=True, eq=False)
class Scene:
    model: Model  # the model that is posed and framed; a stage's actors are joined into one
    draw_list: DrawList
    ground: Ground | None = None
    labels: tuple[FigureLabel, ...] = ()
    aliases: Mapping[str, int] = field(default_factory=dict)  # more names of nodes for a camera to follow

    @staticmethod
    def of(model: Model, *motions: Pose | Clip, ground: bool = False, skeleton: bool = False) -> Scene:
        """The scene of one model. With `ground`, the floor is low enough for all the `motions`."""
        floor = ground_under(model, *motions) if ground else None
        return Scene(model, draw_list_of(model, skeleton=skeleton), floor)

    def pictures(self, poses: Pose, view_of: Callable[[tuple[int, ...]], View], settings: Settings) -> U8:
        """A picture of each pose in a batch. `view_of` gives the view for a pose's index."""
        images = np.empty(poses.shape + settings.shape, np.uint8)
        with open_renderer(self.draw_list, self.ground, settings) as renderer:
            for index in np.ndindex(poses.shape):
                pose, view = poses[index] if index else poses, view_of(index)
                renderer.draw(pose, view, images[index])
                self.label(images[index], pose, view)
        return images

    def label(self, picture: U8, pose: Pose, view: View) -> None:
        if self.labels:
            draw_labels(picture, self.labels, self.model._surface.points(pose)[0], view)


def draw_list_of(model: Model, *, skeleton: bool = False) -> DrawList:
    """The model's draw list, which is built on first use and kept by the model."""
    return _list_with_bones(model) if skeleton and not model._asset.is_skeleton else _plain_list(model)


@cached_in_argument
def _plain_list(model: Model) -> DrawList:
    return DrawList(model._surface, (Appearance(),) * len(model._surface.palette))


@cached_in_argument
def _list_with_bones(model: Model) -> DrawList:
    asset, appearances = with_visible_bones(model._asset, Appearance())
    return DrawList(Model(asset, "linear", model._morphers)._surface, appearances)


def with_visible_bones(asset: Asset, appearance: Appearance) -> tuple[Asset, tuple[Appearance, ...]]:
    """The asset with its bones added as parts, and an appearance for each of its materials."""
    extended = with_bones(asset)
    added = extended.materials[len(asset.materials) :]
    bones = (replace(appearance, opacity=1.0, bones=True, clay=material.color[:3]) for material in added)
    return extended, (*[appearance] * len(asset.materials), *bones)
