"""The default renderer, which needs no display, GPU or graphics library."""

from weakref import WeakKeyDictionary

from morphpose import _core
from morphpose._animation.pose import Pose
from morphpose._base.arrays import U8
from morphpose._geometry.deformation import mirroring_bones
from morphpose._geometry.materials import Texture
from morphpose._rendering.draw_list import DrawList
from morphpose._rendering.ground import Ground
from morphpose._rendering.settings import SHADINGS, Settings
from morphpose._rendering.view import NEAR, View

# There is no lock, which a fork could leave held. At worst, two threads each make the same drawable.
_drawables: WeakKeyDictionary[DrawList, object] = WeakKeyDictionary()
_mipmaps: WeakKeyDictionary[Texture, object] = WeakKeyDictionary()


class CpuRenderer:
    def __init__(self, draw_list: DrawList, ground: Ground | None, settings: Settings) -> None:
        self._list, self._ground, self._settings = draw_list, ground, settings
        self._drawable = _drawables.get(draw_list) or _drawables.setdefault(
            draw_list, _new_drawable(draw_list)
        )
        self._needs_normals = settings.shading not in ("flat", "unlit")
        self._picture = (
            settings.width,
            settings.height,
            SHADINGS.index(settings.shading),
            settings.antialias,
            settings.outline_width if settings.shading == "cel" else 0,
            settings.background,
        )

    def draw(self, pose: Pose, view: View, out: U8) -> None:
        surface, settings, axes = self._list.surface, self._settings, view.axes
        skin, points = surface.points.skin, surface.points(pose)[0]
        mirrors = mirroring_bones(skin, pose)
        _core.draw(
            self._drawable,
            points,
            surface.normals(pose)[0] if self._needs_normals else None,
            mirrors[skin.bones[skin.starts[:-1]]] if mirrors.any() else None,
            self._list.layers_from_far_to_near(points, axes[2]),
            axes,
            (view.target, view.distance, view.slope, NEAR),
            self._ground.shadow_map([points]).seen(view, settings.aspect, settings.background)
            if self._ground
            else None,
            self._picture,
            out,
        )

    def close(self) -> None:
        """There is nothing to release: what was prepared lasts as long as the draw list."""


def _new_drawable(draw_list: DrawList) -> object:
    surface = draw_list.surface
    textures = {texture for material in surface.palette for texture in material.textures}
    mipmaps: dict[Texture | None, object] = {None: None} | {
        texture: _mipmaps.get(texture) or _mipmaps.setdefault(texture, _new_mipmap(texture))
        for texture in textures
    }
    rows = tuple(
        (
            material.color,
            mipmaps[material.texture],
            _core.ALPHA_MODES.index(material.alpha_mode),
            material.alpha_cutoff,
            material.two_sided,
            material.unlit,
            material.linear,
            material.emission,
            mipmaps[material.emission_texture],
            look.clay,
            look.opacity,
            layer,
            look.figure,
            look.bones,
        )
        for material, look, layer in zip(
            surface.palette, draw_list.looks, draw_list.material_layers.tolist(), strict=True
        )
    )
    return _core.new_drawable(surface.triangles, surface.materials, surface.uvs, draw_list.colors, rows)


def _new_mipmap(texture: Texture) -> object:
    along_u, along_v = map(_core.WRAPS.index, texture.wrap)
    return _core.new_mipmap(texture.pixels, along_u, along_v, texture.nearest)
