"""Changes to a material: its textures, its settings, and the colours that it gives a surface."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from morphpose._analysis.diff.changes import Change, Heat
from morphpose._base.arrays import F64, I32
from morphpose._base.colors import to_linear, to_srgb
from morphpose._geometry.materials import Material, Texture
from morphpose._geometry.surface import Surface

# In levels of 255: how far a colour may be off at one point, as in a JPEG saved again, and on average.
LOCAL_LEVELS, MEAN_LEVELS = 24, 2
FACTOR_TOLERANCE = 0.01
# The members of a glTF material that aren't drawn, though other programs use them; with their defaults.
GLTF_FACTORS = {"metallicFactor": 1, "roughnessFactor": 1}


def material_changes(old: Material, new: Material, heat: Heat) -> Iterator[Change]:
    where = {"material": old.name}
    before, after = _textures(old), _textures(new)
    for role, name in before.items():
        if role not in after:
            cause = "can't be found or read" if role == "colour" and new.missing_texture else "is gone"
            yield Change("lost-texture", f"its {role} texture {cause}", where | {"texture": name}, heat=heat)
    if old.missing_texture is not None and "colour" not in after and new.missing_texture is None:
        message = "it no longer names this texture, which wasn't found for the old version either"
        yield Change("lost-texture", message, where | {"texture": old.missing_texture}, "info", heat=heat)
    settings = _settings(new)
    differences = [
        f"{name} was {value}, and is now {settings[name]}"
        for name, value in _settings(old).items()
        if name in settings
        and (
            abs(value - settings[name]) > FACTOR_TOLERANCE
            if name in GLTF_FACTORS
            else value != settings[name]
        )
    ]
    old_files, new_files = _undrawn_files(old), _undrawn_files(new)
    differences += [
        f"its {role} is another image"
        for role, file in old_files.items()
        if new_files.get(role, file) != file
    ]
    if differences:
        yield Change("material", "; ".join(differences), where, "warning", heat=heat)


def _settings(material: Material) -> dict[str, Any]:
    settings: dict[str, Any] = {
        name: getattr(material, name) for name in ("alpha_mode", "two_sided", "unlit")
    }
    surface = material.passthrough.members().get("pbrMetallicRoughness", {}) if material.passthrough else None
    if isinstance(surface, dict):
        factors = {name: surface.get(name, default) for name, default in GLTF_FACTORS.items()}
        settings |= {name: value for name, value in factors.items() if isinstance(value, int | float)}
    return settings


def _textures(material: Material) -> dict[str, str]:
    """The name of each texture by its role, with those that a glTF material has only for other programs."""
    drawn = {"colour": material.texture, "emission": material.emission_texture}
    others = {
        role.removesuffix("Texture"): str(image.get("name", role))
        for role, image in _undrawn_images(material).items()
    }
    return {role: texture.name for role, texture in drawn.items() if texture} | others


def _undrawn_images(material: Material) -> dict[str, Mapping[str, Any]]:
    owners, images = [material.passthrough.members()] if material.passthrough else [], {}
    for owner in owners:
        for role, member in owner.items():
            if role == "extras" or not isinstance(member, dict):
                continue
            if not role.endswith("Texture"):
                owners.append(member)
            elif role not in ("baseColorTexture", "diffuseTexture", "emissiveTexture"):
                images[role] = member["index"].get("source", {})
    return images


def _undrawn_files(material: Material) -> dict[str, bytes]:
    files = material.passthrough.images if material.passthrough else ()
    return {
        role: files[image["file"]].tobytes()
        for role, image in _undrawn_images(material).items()
        if "file" in image
    }


def sampled_colors(surface: Surface, index: int, corners: I32, weights: F64) -> F64:
    """The colour, the alpha and the emission (N, 7) of a material, in levels of 255.

    They are taken in N triangles of the surface, at these barycentric `weights` of their `corners`.
    """
    material = surface.palette[index]
    uvs = np.einsum("nc,nck->nk", weights, surface.uvs[corners])
    color = to_linear(material.color) * _sampled(material.texture, uvs)
    if surface.colors is not None:
        color *= np.einsum("nc,nck->nk", weights, to_linear(surface.colors[corners]))
    if material.alpha_mode != "blend":
        color[:, 3] = material.alpha_mode == "opaque" or color[:, 3] >= material.alpha_cutoff
    emission = np.minimum(material.emission, 1) * _sampled(material.emission_texture, uvs)[:, :3]
    return 255 * np.nan_to_num(np.hstack([to_srgb(color), to_srgb(emission)]))


def _sampled(texture: Texture | None, uvs: F64) -> F64:
    """Bilinear samples (N, 4), in linear light."""
    if texture is None:
        return np.ones((len(uvs), 4))
    at = uvs.clip(-1e9, 1e9) * texture.pixels.shape[1::-1] - 0.5
    firsts, total = np.floor(at).astype(np.int64), np.zeros((len(uvs), 4))
    for step in np.ndindex(2, 2):
        column, row = map(_wrapped, (firsts + step).T, texture.pixels.shape[1::-1], texture.wrap)
        total += (1 - abs(at - firsts - step)).prod(axis=1, keepdims=True) * texture.pixels[row, column]
    return to_linear(total / 255)


def _wrapped(indices: I32, count: int, wrap: str) -> I32:
    if wrap == "mirror":
        return np.minimum(indices % (2 * count), ~indices % (2 * count))
    return indices % count if wrap == "repeat" else indices.clip(0, count - 1)


def color_change(material: Material, errors: F64, vertices: I32, tolerance: float) -> Iterator[Change]:
    """`errors` are the differences of `sampled_colors`, in triangles of the old `vertices` (N, 3)."""
    sizes, mean = abs(errors).max(axis=1), abs(errors.mean(axis=0)).max()
    if mean > MEAN_LEVELS or np.mean(sizes > LOCAL_LEVELS) > tolerance:
        share = 100 * np.mean(sizes > MEAN_LEVELS)
        message = f"its colours differ by up to {sizes.max():.0f} levels of 255, on {share:.3g}% of its area"
        heat = Heat("levels of 255", vertices.ravel(), sizes.repeat(3))
        yield Change("material", message, {"material": material.name}, heat=heat)
