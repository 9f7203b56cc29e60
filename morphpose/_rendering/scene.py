"""From models to what is drawn: a draw list, a ground and labels."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from weakref import WeakKeyDictionary

import numpy as np

from morphpose._animation.clip import Clip
from morphpose._animation.pose import Pose
from morphpose._base.arrays import U8
from morphpose._geometry.asset import Asset
from morphpose._geometry.bones import with_bones
from morphpose._geometry.model import Model
from morphpose._rendering.backends import open_renderer
from morphpose._rendering.draw_list import Appearance, DrawList
from morphpose._rendering.floor_level import ground_under
from morphpose._rendering.ground import Ground
from morphpose._rendering.labels import FigureLabel, draw_labels
from morphpose._rendering.settings import Settings
from morphpose._rendering.view import View

# There is no lock, which a fork could leave held. At worst, two threads each make the same list.
_lists: tuple[WeakKeyDictionary[Model, DrawList], ...] = WeakKeyDictionary(), WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Scene:
    model: Model  # what is posed and framed; a stage's figures are joined into one
    draw_list: DrawList
    ground: Ground | None = None
    labels: tuple[FigureLabel, ...] = ()
    aliases: Mapping[str, int] = field(
        default_factory=dict
    )  # further names for nodes, for a camera to follow

    @staticmethod
    def of(model: Model, *motions: Pose | Clip, ground: bool = False, skeleton: bool = False) -> Scene:
        """One figure, on a floor that suits the `motions`."""
        floor = ground_under(model, *motions) if ground else None
        return Scene(model, draw_list_of(model, skeleton=skeleton), floor)

    def pictures(self, poses: Pose, view_of: Callable[[tuple[int, ...]], View], settings: Settings) -> U8:
        """A picture for each pose of a batch. `view_of` takes its index."""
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
    """It is built on first use, and lasts as long as the model."""
    known = _lists[skeleton]
    if model not in known:
        asset = model._asset
        if skeleton and not asset.is_skeleton:
            dressed, looks = with_visible_bones(asset, Appearance())
            known[model] = DrawList(Model(dressed, "linear", model._morphers)._surface, looks)
        else:
            known[model] = DrawList(model._surface, (Appearance(),) * len(model._surface.palette))
    return known[model]


def with_visible_bones(asset: Asset, look: Appearance) -> tuple[Asset, tuple[Appearance, ...]]:
    """The asset with its bones as further parts, and a look for each material."""
    dressed = with_bones(asset)
    added = dressed.materials[len(asset.materials) :]
    bones = (replace(look, opacity=1.0, bones=True, clay=material.color[:3]) for material in added)
    return dressed, (*[look] * len(asset.materials), *bones)
