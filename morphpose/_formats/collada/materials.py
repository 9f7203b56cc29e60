"""Materials of the common profile: a diffuse colour or texture, and transparency."""

from dataclasses import dataclass, replace

import numpy as np

from morphpose._arrays import F64
from morphpose._formats.collada.document import Document
from morphpose._formats.collada.element import Element
from morphpose._formats.uris import image_at
from morphpose._materials import Material, Texture, Wrap, alpha_mode_for

SHADERS = ("constant", "lambert", "phong", "blinn")
WRAPS: dict[str, Wrap] = {"CLAMP": "clamp", "BORDER": "clamp", "MIRROR": "mirror", "MIRROR_ONCE": "mirror"}
LUMINANCE = (0.212671, 0.715160, 0.072169, 0)
ALPHA = (0, 0, 0, 1)
# Which part of the <transparent> colour counts, and whether 1 is opaque.
OPACITIES = {
    "A_ONE": (ALPHA, True),
    "A_ZERO": (ALPHA, False),
    "RGB_ONE": (LUMINANCE, True),
    "RGB_ZERO": (LUMINANCE, False),
}


@dataclass(frozen=True)
class Binding:
    """A material as one primitive of one instance uses it."""

    material: int
    uv_set: str | None = None
    repeat: tuple[float, float] = (1, 1)
    offset: tuple[float, float] = (0, 0)


class Effect:
    """A material's effect, with the parameters that the material sets."""

    def __init__(self, instance: Element, effect: Element) -> None:
        self.shader = next((effect.find("profile_COMMON") or effect.derive("")).below(*SHADERS), None)
        self._parameters = {item.get("sid"): item for item in effect.below("newparam")}
        self._parameters |= {item.get("ref"): item for item in instance.all("setparam")}

    def parameter(self, name: str, *tags: str) -> Element | None:
        holder = self._parameters.get(name)
        return next(iter(holder.all(*tags)), None) if holder else None

    def value(self, slot: str, *tags: str) -> Element | None:
        """What a slot such as <diffuse> holds, or refers to."""
        holder = self.shader and self.shader.find(slot)
        if holder and (reference := holder.find("param")):
            return self.parameter(reference.get("ref"), *tags)
        return next(iter(holder.all(*tags)), None) if holder else None

    def color(self, slot: str) -> F64 | None:
        element = self.value(slot, "color", "float3", "float4")
        return None if element is None else np.append(element.finite(3, 4), 1)[:4].clip(0, 1)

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
        # Several exporters have the sense reversed, and none means a surface that can't be seen at all.
        return opacity if 1e-4 < opacity < 1 - 1e-4 else 1.0


class Materials:
    """Reads the materials that instances bind, each once."""

    def __init__(self, document: Document) -> None:
        self.used: list[Material] = []
        self._document = document
        self._known: dict[Element | bool, tuple[Binding, str]] = {}  # with the name of its UVs
        self._images: dict[Element, Texture | str] = {}

    def bind(self, symbol: str, bound: Element | None, colored: bool) -> Binding:
        """For a primitive: its material `symbol`, any <instance_material>, and whether it has colours."""
        url = bound.get("target") if bound else symbol
        element = self._document.lookup(url, "material")
        if bound and not element:
            self._document.warn(f"material {url!r} is not in this file, so a plain one stands in for it")
        key = element or colored
        if key not in self._known:
            plain = Material(color=(1, 1, 1, 1)) if colored else Material()
            material, texture = self._read(element) if element else (plain, None)
            binding = Binding(len(self.used))
            self.used.append(material)
            self._known[key] = (
                (self._placed(binding, texture), texture.get("texcoord")) if texture else (binding, "")
            )
        binding, uv_name = self._known[key]
        for link in bound.all("bind_vertex_input") if bound else ():
            if link.get("semantic") == uv_name:
                return replace(binding, uv_set=link.get("input_set"))
        return binding

    def _read(self, element: Element) -> tuple[Material, Element | None]:
        """The material, and its <texture>."""
        instance = element.require("instance_effect")
        found = self._document.lookup(instance.get("url"), "effect")
        effect = found and Effect(instance, found)
        if not effect or not effect.shader:
            self._document.warn(
                f"{element.label} has no effect of the common profile in this file, so it is plain"
            )
            return Material(element.name), None
        slot = "diffuse" if effect.shader.find("diffuse") else "emission"
        reference, color = effect.value(slot, "texture"), effect.color(slot)
        texture = self._texture(reference.get("texture"), effect) if reference else None
        found_texture = texture if isinstance(texture, Texture) else None
        plain = (1, 1, 1, 1) if found_texture else Material().color
        red, green, blue, alpha = plain if color is None or found_texture else color.tolist()
        opacity = effect.opacity(alpha)
        material = Material(
            element.name,
            (red, green, blue, opacity),
            found_texture,
            alpha_mode_for(opacity, found_texture),
            unlit=effect.shader.tag == "constant",
            missing_texture=texture if isinstance(texture, str) else None,
        )
        return material, reference

    def _texture(self, name: str, effect: Effect) -> Texture | str:
        """A sampler leads to the image through a surface in 1.4, and directly in 1.5. Some skip both."""
        sampler = effect.parameter(name, "sampler2D")
        if sampler and (instance := sampler.find("instance_image")):
            name = instance.get("url")
        elif sampler and (link := sampler.find("source")):
            surface = effect.parameter(link.text, "surface")
            name = ((surface and surface.find("init_from")) or link).text
        element = self._document.lookup(name, "image")
        if element is None:
            self._document.warn(f"texture {name!r} is not the id of an <image> in this file")
            return name
        if element not in self._images:
            self._images[element] = self._image(element)
        image = self._images[element]
        if isinstance(image, str) or not sampler:
            return image
        across, up, filtering = (_word(sampler, tag) for tag in ("wrap_s", "wrap_t", "magfilter"))
        wrap = WRAPS.get(across, "repeat"), WRAPS.get(up, "repeat")
        return replace(image, wrap=wrap, nearest=filtering == "NEAREST")

    def _image(self, element: Element) -> Texture | str:
        source = self._document.source
        if digits := next(element.below("hex", "data"), None):
            try:
                content = bytes.fromhex(digits.text)
            except ValueError:
                digits.fail("it must hold pairs of hexadecimal digits")
            return source.embedded_texture(element.name, content) or element.name
        uri = next(element.below("ref"), None) or element.find("init_from")
        return image_at(source, uri.text if uri else element.get("source", element.name), element.name)

    def _placed(self, binding: Binding, texture: Element) -> Binding:
        """Maya's extension, which other exporters write too, repeats and shifts a texture."""
        tags = ("repeatU", "repeatV", "offsetU", "offsetV", "rotateUV")
        given = {item.tag: float(item.finite(1)[0]) for item in texture.below(*tags) if item.text}
        if given.get("rotateUV"):
            self._document.warn(f"the rotation of texture {texture.get('texture')!r} was left out")
        repeat = given.get("repeatU", 1), given.get("repeatV", 1)
        return replace(binding, repeat=repeat, offset=(given.get("offsetU", 0), given.get("offsetV", 0)))


def _word(sampler: Element, tag: str) -> str:
    setting = sampler.find(tag)
    return setting.text.upper() if setting else ""
