"""Materials of the common profile: a diffuse colour or texture, emission, and transparency."""

from dataclasses import replace
from functools import cache
from typing import NamedTuple

from morphpose._base.colors import to_linear
from morphpose._formats.collada.document import ColladaDocument
from morphpose._formats.collada.effects import Effect
from morphpose._formats.collada.element import Element
from morphpose._formats.common.uris import image_at
from morphpose._geometry.materials import Material, Texture, Wrap, alpha_mode_for, without_alpha

WRAPS: dict[str, Wrap] = {"CLAMP": "clamp", "BORDER": "clamp", "MIRROR": "mirror", "MIRROR_ONCE": "mirror"}
WHITE = (1.0, 1.0, 1.0, 1.0)


class Binding(NamedTuple):
    """A material, with the UV set and the UV transform that one primitive of one instance uses."""

    material: int
    uv_set: str | None = None
    repeat: tuple[float, float] = (1, 1)
    offset: tuple[float, float] = (0, 0)


class ColladaMaterials:
    """Reads the materials that instances bind, each once."""

    def __init__(self, document: ColladaDocument) -> None:
        self.used: list[Material] = []
        self._document = document
        self._known: dict[Element | bool, tuple[Binding, str]] = {}  # with the texture's `texcoord`
        self._images: dict[Element, Texture | str] = {}
        # An image is processed once, however many materials share it.
        self._with_sampler = cache(_with_sampler)
        self._alpha_mode = cache(alpha_mode_for)
        self._without_alpha = cache(without_alpha)

    def bind(self, symbol: str, bound: Element | None, colored: bool) -> Binding:
        """Bind a primitive's material `symbol`.

        `bound` is its <instance_material>, if any. `colored` says whether the primitive has vertex colours.
        """
        url = bound.get("target") if bound else symbol
        element = self._document.lookup(url, "material")
        if bound and not element:
            self._document.warn(f"material {url!r} is not in this file, so a plain one stands in for it")
        key = element or colored
        if key not in self._known:
            plain = Material(color=WHITE) if colored else Material()
            material, texture = self._read(element) if element else (plain, None)
            binding = Binding(len(self.used))
            self.used.append(material)
            self._known[key] = (
                (self._with_uv_transform(binding, texture), texture.get("texcoord"))
                if texture
                else (binding, "")
            )
        binding, uv_name = self._known[key]
        links = bound.all("bind_vertex_input") if bound else []
        for link in links:
            if link.get("semantic") == uv_name:
                return binding._replace(uv_set=link.get("input_set"))
        return binding

    def _read(self, element: Element) -> tuple[Material, Element | None]:
        """Return the material, and the <texture> element that decides its UVs."""
        instance = element.require("instance_effect")
        found = self._document.lookup(instance.get("url"), "effect")
        effect = found and Effect(instance, found)
        if not effect or not effect.shader:
            self._document.warn(
                f"{element.label} has no effect of the common profile in this file, so it is plain"
            )
            return Material(element.name), None
        unlit = effect.is_emission_only or effect.shader.tag == "constant"
        slot = "emission" if unlit else "diffuse"
        reference, color = effect.value(slot, "texture"), effect.color(slot)
        texture = self._texture(reference, effect) if reference else None
        found_texture = texture if isinstance(texture, Texture) else None
        mask = effect.value("transparent", "texture")
        masks_itself = mask and reference and self._same_image(mask, reference, effect)
        if mask and not masks_itself:
            self._document.skipped.add("the separate transparency textures of materials", element.name)
        if unlit and found_texture and not masks_itself:  # an emission texture's alpha is unused
            found_texture = self._without_alpha(found_texture)
        plain = WHITE if found_texture else Material().color
        red, green, blue, _ = plain if color is None or found_texture else color.tolist()
        diffuse = effect.color("diffuse")
        opacity = effect.opacity(1 if diffuse is None else float(diffuse[3]))
        material = Material(
            element.name,
            (red, green, blue, opacity),
            found_texture,
            self._alpha_mode(opacity, found_texture),
            unlit=unlit,
            missing_texture=texture if isinstance(texture, str) else None,
        )
        for other in effect.undrawn_maps():
            self._document.source.note_unexportable(f"the {other} map of material {element.name!r}")
        return (material, reference) if unlit else self._with_emission(material, reference, effect)

    def _with_emission(
        self, material: Material, diffuse: Element | None, effect: Effect
    ) -> tuple[Material, Element | None]:
        """Add emission, and return the same pair as `_read`. `diffuse` is the diffuse <texture>, if any."""
        reference, color = effect.value("emission", "texture"), effect.color("emission")
        if reference is None:
            red, green, blue = (0.0, 0.0, 0.0) if color is None else to_linear(color[:3]).tolist()
            return replace(material, emission=(red, green, blue)), diffuse
        texture = self._texture(reference, effect)
        if isinstance(texture, str):
            return replace(material, missing_texture=material.missing_texture or texture), diffuse
        plain = Binding(0)
        if diffuse and self._with_uv_transform(plain, diffuse) != self._with_uv_transform(plain, reference):
            self._document.skipped.add(
                "emission textures that are placed unlike the diffuse ones", material.name
            )
            return material, diffuse
        return replace(material, emission=WHITE[:3], emission_texture=texture), diffuse or reference

    def _same_image(self, first: Element, second: Element, effect: Effect) -> bool:
        """Whether two <texture> elements use the same file, even through different <image> elements."""
        images = (self._document.lookup(effect.image_url(texture), "image") for texture in (first, second))
        return len({image and _uri_of(image) for image in images}) == 1

    def _texture(self, reference: Element, effect: Effect) -> Texture | str:
        sampler, name = effect.parameter(reference.get("texture"), "sampler2D"), effect.image_url(reference)
        element = self._document.lookup(name, "image")
        if element is None:
            self._document.warn(f"texture {name!r} is not the id of an <image> in this file")
            return name
        if element not in self._images:
            self._images[element] = self._image(element)
        image = self._images[element]
        if isinstance(image, str) or not sampler:
            return image
        wrap_s, wrap_t, filtering = (
            _sampler_setting(sampler, tag) for tag in ("wrap_s", "wrap_t", "magfilter")
        )
        wrap = WRAPS.get(wrap_s, "repeat"), WRAPS.get(wrap_t, "repeat")
        return self._with_sampler(image, wrap, filtering == "NEAREST")

    def _image(self, element: Element) -> Texture | str:
        source = self._document.source
        if digits := next(element.below("hex", "data"), None):
            try:
                content = bytes.fromhex(digits.text)
            except ValueError:
                digits.fail("it must hold pairs of hexadecimal digits")
            return source.embedded_texture(element.name, content) or element.name
        return image_at(source, _uri_of(element), element.name)

    def _with_uv_transform(self, binding: Binding, texture: Element) -> Binding:
        """Apply a texture's repeat and offset, from Maya's extension, which other exporters write too."""
        tags = ("repeatU", "repeatV", "offsetU", "offsetV", "rotateUV")
        given = {item.tag: float(item.finite(1)[0]) for item in texture.below(*tags) if item.text}
        if given.get("rotateUV"):
            self._document.skipped.add("the rotations of textures", texture.get("texture"))
        repeat = given.get("repeatU", 1), given.get("repeatV", 1)
        return binding._replace(repeat=repeat, offset=(given.get("offsetU", 0), given.get("offsetV", 0)))


def _with_sampler(image: Texture, wrap: tuple[Wrap, Wrap], nearest: bool) -> Texture:
    return replace(image, wrap=wrap, nearest=nearest)


def _uri_of(image: Element) -> str:
    uri = next(image.below("ref"), None) or image.find("init_from")
    return uri.text if uri else image.get("source", image.name)


def _sampler_setting(sampler: Element, tag: str) -> str:
    setting = sampler.find(tag)
    return setting.text.upper() if setting else ""
