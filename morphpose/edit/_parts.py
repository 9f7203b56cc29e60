"""Removing parts, and replacing their materials."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from morphpose._animation.rig import one_or_more
from morphpose._base.arrays import U8, finite, frozen
from morphpose._base.colors import Color, rgba_of_color
from morphpose._base.files import PathLike
from morphpose._base.images import load_image, pixels_of
from morphpose._base.immutable import immutable
from morphpose._base.messages import listed
from morphpose._base.names import index_of
from morphpose._geometry.asset import Asset, Edit
from morphpose._geometry.deformation import joined
from morphpose._geometry.materials import Material
from morphpose._geometry.parts import Part
from morphpose._model import user_arrays
from morphpose._model.model import Model, check_model

Parts = str | int | Iterable[str | int]


def remove_parts(model: Model, parts: Parts) -> Model:
    """Remove some of a model's meshes.

    Parameters
    ----------
    model : Model
        The model to edit.
    parts : str, int or iterable
        One or more of `Model.parts`, by name or index.

    Returns
    -------
    Model
        Its rig is the same, so poses and clips still fit.

    Examples
    --------
    >>> import morphpose as mp
    >>> model = mp.samples.character()
    >>> "head" in model.parts, "head" in mp.edit.remove_parts(model, "head").parts
    (True, False)
    """
    return model._edited(RemoveParts(_names(model, parts)))


def set_material(
    model: Model, parts: Parts, *, color: Color = None, texture: ArrayLike | PathLike | None = None
) -> Model:
    """Give some meshes one new material, which replaces their materials and vertex colours.

    Parameters
    ----------
    model : Model
        The model to edit.
    parts : str, int or iterable
        One or more of `Model.parts`, by name or index.
    color : str or array_like (3,) or (4,), optional
        A CSS name or hex string, or RGB or RGBA (integers to 255, floats to 1). It tints a `texture`.
    texture : path or array_like, optional
        An image file, or an image as `Model.from_arrays` takes it. The parts must have UVs.

    Returns
    -------
    Model
        Its rig is the same, so poses and clips still fit.

    Raises
    ------
    ValueError
        If there is neither a colour nor a texture.

    Examples
    --------
    >>> import morphpose as mp
    >>> red = mp.edit.set_material(mp.samples.pyramid(), 0, color="red")
    >>> mp.render(red, size=(9, 9), shading="unlit")[4, 4].tolist()
    [255, 0, 0, 255]
    """
    names = _names(model, parts)
    if color is None and texture is None:
        raise ValueError("give a color, a texture or both")
    red, green, blue, alpha = rgba_of_color("white" if color is None else color, "color").tolist()
    if isinstance(texture, str | os.PathLike):
        texture = load_image(Path(texture))
    pixels = None if texture is None else frozen(pixels_of(texture, "texture"))
    return model._edited(SetMaterial(names, (red, green, blue, alpha), pixels))


@dataclass(frozen=True)
class RemoveParts(Edit):
    parts: tuple[str, ...]

    def applied(self, asset: Asset) -> Asset:
        removed = set(part_indices(self.parts, asset.parts))
        kept = [part for index, part in enumerate(asset.parts) if index not in removed]
        return _with_parts(asset, kept, asset.materials)


@immutable
class SetMaterial(Edit):
    parts: tuple[str, ...]
    color: tuple[float, float, float, float]
    texture: U8 | None = None

    def applied(self, asset: Asset) -> Asset:
        indices, parts = part_indices(self.parts, asset.parts), list(asset.parts)
        unmapped = [parts[index].name for index in indices if not parts[index].uvs]
        if unmapped and self.texture is not None:
            raise ValueError(f"a texture needs UVs, and there are none on {listed(unmapped)}")
        material = user_arrays.material_of(finite(self.color, "color", 4), self.texture, None)
        for index in indices:
            materials = np.full_like(parts[index].materials, len(asset.materials))
            parts[index] = replace(parts[index], materials=materials, colors=None)
        return _with_parts(asset, parts, (*asset.materials, material))


def part_indices(wanted: Iterable[str | int], parts: Sequence[Part]) -> list[int]:
    indices = {part.name: index for index, part in enumerate(parts)}
    return [index_of(name, indices, "part") for name in wanted]


def _names(model: Model, parts: Parts) -> tuple[str, ...]:
    check_model(model)
    names = model.parts
    indices = {name: index for index, name in enumerate(names)}
    return tuple(dict.fromkeys(names[index_of(part, indices, "part")] for part in one_or_more(parts)))


def _with_parts(asset: Asset, parts: Sequence[Part], materials: Sequence[Material]) -> Asset:
    """The asset with these parts. Unused materials are dropped, so that exports omit their textures."""
    used = np.unique(joined((part.materials for part in parts), np.int32))
    renumbered = (
        replace(part, materials=np.searchsorted(used, part.materials).astype(np.int32)) for part in parts
    )
    return replace(asset, parts=tuple(renumbered), materials=tuple(materials[index] for index in used))
