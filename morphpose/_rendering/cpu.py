"""The default renderer, which needs no display, GPU or graphics library."""

from weakref import WeakKeyDictionary

from morphpose import _core
from morphpose._animation.pose import Pose
from morphpose._base.arrays import U8
from morphpose._geometry.deformation import mirroring_bones
from morphpose._geometry.materials import Texture
from morphpose._geometry.model import Model, surface_of
from morphpose._rendering.settings import SHADINGS, Settings
from morphpose._rendering.vertex_colors import drawn_colors
from morphpose._rendering.view import NEAR, View

# There is no lock, which a fork could leave held. At worst, two threads each make the same drawable.
_drawables: WeakKeyDictionary[Model, object] = WeakKeyDictionary()


class CpuRenderer:
    def __init__(self, model: Model, settings: Settings) -> None:
        self._surface = surface_of(model)
        self._drawable = _drawables.get(model) or _drawables.setdefault(model, _new_drawable(model))
        self._needs_normals = settings.shading in ("smooth", "cel")
        self._picture = (
            settings.width,
            settings.height,
            SHADINGS.index(settings.shading),
            settings.antialias,
            settings.outline_width if settings.shading == "cel" else 0,
            settings.background,
        )

    def draw(self, pose: Pose, view: View, out: U8) -> None:
        surface, skin = self._surface, self._surface.points.skin
        mirrors = mirroring_bones(skin, pose)
        _core.draw(
            self._drawable,
            surface.points(pose)[0],
            surface.normals(pose)[0] if self._needs_normals else None,
            mirrors[skin.bones[skin.starts[:-1]]] if mirrors.any() else None,
            view.axes,
            (view.target, view.distance, view.slope, NEAR),
            self._picture,
            out,
        )

    def close(self) -> None:
        """There is nothing to release: what was prepared lasts as long as the model."""


def _new_drawable(model: Model) -> object:
    surface = surface_of(model)
    textures = {texture for material in surface.palette for texture in material.textures}
    mipmaps: dict[Texture | None, object] = {None: None} | {
        texture: _new_mipmap(texture) for texture in textures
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
        )
        for material in surface.palette
    )
    return _core.new_drawable(surface.triangles, surface.materials, surface.uvs, drawn_colors(model), rows)


def _new_mipmap(texture: Texture) -> object:
    along_u, along_v = map(_core.WRAPS.index, texture.wrap)
    return _core.new_mipmap(texture.pixels, along_u, along_v, texture.nearest)
