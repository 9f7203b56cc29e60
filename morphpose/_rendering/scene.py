"""Turns a model into what the renderers draw: a draw list, a ground, labels and values."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import field
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from morphpose._animation.clip import Clip
from morphpose._animation.pose import Pose
from morphpose._base.arrays import F32, F64, I32, U8
from morphpose._base.immutable import immutable
from morphpose._geometry.asset import Asset
from morphpose._geometry.bones import with_bones
from morphpose._model.model import Model
from morphpose._rendering.backends import open_renderer
from morphpose._rendering.coloring import ColoredFigure, Coloring, VertexValues, color_mapped
from morphpose._rendering.draw_list import Appearance, DrawList
from morphpose._rendering.floor_level import ground_under
from morphpose._rendering.ground import Ground
from morphpose._rendering.labels import FigureLabel, draw_labels, with_headroom
from morphpose._rendering.settings import Settings
from morphpose._rendering.view import View

if TYPE_CHECKING:
    from morphpose._rendering.color_bars import ColorBars


@immutable
class Scene:
    model: Model  # the model that is posed and framed; a stage's actors and marks are joined into one
    draw_list: DrawList
    ground: Ground | None = None
    labels: tuple[FigureLabel, ...] = ()
    aliases: Mapping[str, int] = field(default_factory=dict)  # more names of nodes for a camera to follow
    coloring: Coloring | None = None
    first_mark: int | None = None  # where the marks start among the vertices of the model's surface

    @staticmethod
    def of(
        model: Model,
        *motions: Pose | Clip,
        ground: bool = False,
        skeleton: bool = False,
        values: VertexValues | None = None,
        times: ArrayLike = 0,
    ) -> Scene:
        """The scene of one model. The floor is low enough for all the `motions`.

        The default range of the `values` holds them at `times`.
        """
        draw_list = draw_list_of(model, skeleton=skeleton, color_table=values.table if values else None)
        coloring = Coloring(draw_list.surface, [ColoredFigure(values)], np.ravel(times)) if values else None
        return Scene(model, draw_list, ground_under(model, *motions) if ground else None, coloring=coloring)

    def uvs(self, time: float) -> F32 | None:
        """The UVs with which to draw the values at a time, if there are any."""
        return self.coloring.uvs(float(time)) if self.coloring else None

    def color_bars(self, settings: Settings, height: int | None = None) -> ColorBars | None:
        """The bars for the top `height` rows of a picture; by default for all of it."""
        if not self.coloring:
            return None
        from morphpose._rendering.color_bars import ColorBars

        return ColorBars(self.coloring.bars, settings, height or settings.height)

    def framed_points(self, poses: Pose, origins: F64 | None = None) -> F32:
        """The points (N, P, 3) that a camera must hold; relative to `origins` (N, 3) if it follows a node."""
        points = self.model._surface.points(poses)
        if origins is None:
            return with_headroom(points, self.labels)
        # Marks are left out, or a camera that follows a figure would have to hold its whole path.
        points = with_headroom(points[:, : self.first_mark], self.labels)
        return np.ascontiguousarray(points - origins.reshape(-1, 1, 3), np.float32)

    def pictures(
        self,
        poses: Pose,
        view_of: Callable[[tuple[int, ...]], View],
        settings: Settings,
        times: ArrayLike = 0,
        bars: ColorBars | None = None,
    ) -> U8:
        """A picture of each pose in a batch, at its time. `view_of` gives the view for a pose's index."""
        images, times = np.empty(poses.shape + settings.shape, np.uint8), np.broadcast_to(times, poses.shape)
        with open_renderer(self.draw_list, self.ground, settings) as renderer:
            for index in np.ndindex(poses.shape):
                pose, view = poses[index] if index else poses, view_of(index)
                renderer.draw(pose, view, images[index], self.uvs(float(times[index])))
                self.annotate(images[index], pose, view, bars)
        return images

    def annotate(self, picture: U8, pose: Pose, view: View, bars: ColorBars | None) -> None:
        if self.labels:
            draw_labels(picture, self.labels, self.model._surface.points(pose)[0], view)
        if bars:
            bars.draw(picture)


def draw_list_of(model: Model, *, skeleton: bool = False, color_table: bytes | None = None) -> DrawList:
    """The model's draw list, which is built on first use and kept by the model."""
    has_bones = skeleton and not model._asset.is_skeleton
    return model._cache.get(
        (draw_list_of, has_bones, color_table), lambda: _new_draw_list(model, has_bones, color_table)
    )


def _new_draw_list(model: Model, has_bones: bool, color_table: bytes | None) -> DrawList:
    appearance = Appearance(color_mapped=bool(color_table))
    if not has_bones and not color_table:
        return DrawList(model._surface, (appearance,) * len(model._surface.palette))
    asset = model._drawn_model._asset
    asset = color_mapped(asset, color_table) if color_table else asset
    appearances = (appearance,) * len(asset.materials)
    if has_bones:
        asset, appearances = with_visible_bones(asset, model._body.sides, appearance)
    return DrawList(Model(asset, "linear", model._morphers)._surface, appearances)


def with_visible_bones(
    asset: Asset, sides: I32, appearance: Appearance
) -> tuple[Asset, tuple[Appearance, ...]]:
    """The asset with its bones added as parts, and an appearance for each of its materials."""
    extended = with_bones(asset, sides)
    added = extended.materials[len(asset.materials) :]
    bones = (Appearance(appearance.figure, bones=True, clay=material.color[:3]) for material in added)
    return extended, (*[appearance] * len(asset.materials), *bones)
