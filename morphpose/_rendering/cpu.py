"""The default renderer, which needs no display, GPU or graphics library."""

from morphpose import _core
from morphpose._animation.pose import Pose
from morphpose._base.arrays import F32, U8
from morphpose._geometry.deformation import mirroring_bones
from morphpose._geometry.materials import Texture
from morphpose._rendering.draw_list import DrawList
from morphpose._rendering.ground import Ground
from morphpose._rendering.settings import SHADINGS, Settings, outline_width
from morphpose._rendering.view import NEAR, View


class CpuRenderer:
    def __init__(self, draw_list: DrawList, ground: Ground | None, settings: Settings) -> None:
        self._list, self._ground, self._settings = draw_list, ground, settings
        self._drawable = draw_list.cache.get("drawable", lambda: _new_drawable(draw_list))
        self._needs_normals = settings.shading not in ("flat", "unlit")
        self._picture = (
            settings.width,
            settings.height,
            SHADINGS.index(settings.shading),
            settings.antialias,
            outline_width(settings.width, settings.height) if settings.shading == "cel" else 0,
            settings.background,
        )

    def draw(
        self, pose: Pose, view: View, out: U8, uvs: F32 | None = None, highlight_weights: F32 | None = None
    ) -> None:
        surface, settings, axes = self._list.surface, self._settings, view.axes
        skin, points = surface.points.skin, surface.points(pose)[0]
        mirrors = mirroring_bones(skin, pose)
        _core.draw(
            self._drawable,
            points,
            surface.normals(pose)[0] if self._needs_normals else None,
            mirrors[skin.bones[skin.starts[:-1]]] if mirrors.any() else None,
            highlight_weights,
            uvs,
            self._list.layers_from_far_to_near(points, axes[2]),
            axes,
            (view.target, view.distance, view.slope, NEAR),
            self._ground.shadow_map([points]).for_view(view, settings.aspect, settings.background)
            if self._ground
            else None,
            self._picture,
            out,
        )

    def close(self) -> None:
        """There is nothing to release, because the draw list owns the drawable."""


def _new_drawable(draw_list: DrawList) -> object:
    surface, mipmaps = draw_list.surface, tuple(map(_mipmap_of, draw_list.textures))
    return _core.new_drawable(
        surface.triangles, surface.materials, surface.uvs, draw_list.colors, draw_list.material_words, mipmaps
    )


def _mipmap_of(texture: Texture) -> object:
    """The texture keeps its mipmap, since many draw lists may share the texture."""
    wrap_u, wrap_v = map(_core.WRAPS.index, texture.wrap)
    return texture.cache.get(
        "mipmap", lambda: _core.new_mipmap(texture.pixels, wrap_u, wrap_v, texture.nearest)
    )
