"""Effects of the common profile: their colours, textures and opacity."""

import numpy as np

from morphpose._base.arrays import F64
from morphpose._formats.collada.element import Element

SHADERS = ("constant", "lambert", "phong", "blinn")
LUMINANCE = (0.212671, 0.715160, 0.072169, 0)
ALPHA = (0, 0, 0, 1)
# Which part of the <transparent> colour counts, and whether 1 is opaque.
OPACITIES = {
    "A_ONE": (ALPHA, True),
    "A_ZERO": (ALPHA, False),
    "RGB_ONE": (LUMINANCE, True),
    "RGB_ZERO": (LUMINANCE, False),
}


class Effect:
    """A material's effect, with the parameters that the material sets."""

    def __init__(self, instance: Element, effect: Element) -> None:
        self.shader = next((effect.find("profile_COMMON") or effect.derive("")).below(*SHADERS), None)
        self._effect = effect
        self._parameters = {item.get("sid"): item for item in effect.below("newparam")}
        self._parameters |= {item.get("ref"): item for item in instance.all("setparam")}

    def parameter(self, name: str, *tags: str) -> Element | None:
        container = self._parameters.get(name)
        return next(iter(container.all(*tags)), None) if container else None

    def value(self, slot: str, *tags: str) -> Element | None:
        """The element that a slot such as <diffuse> holds, directly or through a <param>."""
        container = self.shader and self.shader.find(slot)
        if container and (reference := container.find("param")):
            return self.parameter(reference.get("ref"), *tags)
        return next(iter(container.all(*tags)), None) if container else None

    def image_url(self, texture: Element) -> str:
        """The id of a <texture>'s image.

        Its sampler refers to the image through a surface in 1.4, and directly in 1.5. Some files name the
        image itself.
        """
        sampler = self.parameter(texture.get("texture"), "sampler2D")
        if sampler and (instance := sampler.find("instance_image")):
            return instance.get("url")
        if sampler and (link := sampler.find("source")):
            surface = self.parameter(link.text, "surface")
            return ((surface and surface.find("init_from")) or link).text
        return texture.get("texture")

    def color(self, slot: str) -> F64 | None:
        element = self.value(slot, "color", "float3", "float4")
        return None if element is None else np.append(element.finite(3, 4), 1)[:4].clip(0, 1)

    def undrawn_maps(self) -> list[str]:
        """The slots, such as "bump" and "specular", that hold a texture which isn't read."""
        slots = (slot for slot in self._effect.below() if slot.find("texture"))
        return [slot.tag for slot in slots if slot.tag not in ("diffuse", "emission", "transparent")]

    @property
    def is_emission_only(self) -> bool:
        """Whether all its colour is in <emission>, as for scans and baked lighting."""
        diffuse, emission = self.color("diffuse"), self.color("emission")
        if self.value("diffuse", "texture") or (diffuse is not None and diffuse[:3].any()):
            return False
        return bool(self.value("emission", "texture") or (emission is not None and emission[:3].any()))

    def opacity(self, diffuse_alpha: float) -> float:
        amount, color = self.value("transparency", "float"), self.color("transparent")
        slot = self.shader and self.shader.find("transparent")
        weights, one_is_opaque = (
            slot.choice(slot.get("opaque", "A_ONE"), OPACITIES) if slot else (ALPHA, True)
        )
        level = float(amount.finite(1)[0]) if amount else 1.0
        if color is not None:
            level *= float(color @ weights)
        opacity = (level if one_is_opaque else 1 - level) * (diffuse_alpha if color is None else 1)
        # Several exporters invert the opacity, and none means an invisible surface, so 0 is opaque too.
        return opacity if 1e-4 < opacity < 1 - 1e-4 else 1.0
