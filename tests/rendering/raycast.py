"""The CPU renderer's slow twin: a ray through each sample, in float64.

It follows docs/developers/pixels.md, and shares no clipping, edge function, tile or fixed-point number with
the renderer.
"""

import numpy as np
from PIL.ImageColor import getcolor
from scipy.ndimage import map_coordinates

from morphpose._rendering.framing import frame

SAMPLES = {False: [(4, 4)], True: [(3, 1), (7, 3), (1, 5), (5, 7)]}
KEY, FILL, SHINE = (-0.48, 0.60, 0.64), (0.80, 0.0, 0.60), (-0.265, 0.331, 0.905)
INK = np.array([26, 26, 31, 255]) / 255
CLAY = (0.86, 0.80, 0.73)
BORDERS = {"repeat": "wrap", "clamp": "edge", "mirror": "symmetric"}


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def light_of(srgb):
    return np.where(srgb <= 0.04045, srgb / 12.92, ((srgb.clip(0) + 0.055) / 1.055) ** 2.4)


def srgb_of(light):
    return np.where(light <= 0.0031308, light * 12.92, 1.055 * light.clip(0) ** (1 / 2.4) - 0.055)


def on_rgb(function, colors):
    return np.column_stack([function(colors[:, :3]), colors[:, 3]])


def bilinear(image, uv, wrap=("clamp", "clamp"), order=1):
    positions = []
    for axis, (t, mode) in enumerate(zip(uv.T[::-1], wrap[::-1], strict=True)):
        folded = {"repeat": t % 1, "clamp": t.clip(0, 1), "mirror": 1 - abs(t % 2 - 1)}[mode]
        positions.append(folded * image.shape[axis] + 0.5)
        image = np.pad(image, [(int(i == axis),) * 2 for i in range(3)], BORDERS[mode])
    return np.column_stack([map_coordinates(plane.T, positions, order=order) for plane in image.T])


def mip_levels(pixels):
    levels = [pixels / 255]
    while levels[-1].size > 4:
        height, width = (max(1, side // 2) for side in levels[-1].shape[:2])
        centres = (np.indices((height, width)).reshape(2, -1).T[:, ::-1] + 0.5) / (width, height)
        levels.append(bilinear(levels[-1], centres).reshape(height, width, 4))
    return levels


def trilinear(texture, uv, steps):
    levels = mip_levels(texture.pixels)
    longest = np.linalg.norm(steps * texture.pixels.shape[1::-1], axis=-1).max(axis=0)
    detail = np.log2(longest.clip(1, 2 ** (len(levels) - 1)))[:, None]
    mixed = sum(
        (1 - abs(detail - index)).clip(0) * bilinear(level, uv, texture.wrap)
        for index, level in enumerate(levels)
    )
    return np.where(texture.nearest & (detail == 0), bilinear(levels[0], uv, texture.wrap, 0), mixed)


def lit(base, normals, shading):
    key = (normals @ KEY)[:, None]
    if shading == "cel":
        return base * np.select([key > 0.55, key > 0.05], [1, 0.82], 0.62)
    light = 0.22 + 0.07 * normals[:, 1:2] + 0.68 * key.clip(0) + 0.22 * (normals @ FILL)[:, None].clip(0)
    rim = 0.72 + 0.28 * np.sqrt(abs(normals[:, 2:])) if shading == "clay" else 1
    return np.minimum(base * np.sqrt(light) * rim + 0.06 * (normals @ SHINE)[:, None].clip(0) ** 32, 1)


class Caster:
    def __init__(self, model, pose, size, shading, camera):
        surface, view = model._surface, frame(model, camera, size[0] / size[1], pose)
        self.size, self.shading, self.near = np.array(size), shading, view.distance / 100
        self.focal = size[1] / 2 / np.tan(np.radians(view.fov) / 2)
        self.corners = ((surface.points(pose)[0] - view.eye) @ view.axes.T)[surface.triangles]
        self.normals = unit(surface.normals(pose)[0] @ view.axes.T)[surface.triangles]
        self.uvs = surface.uvs[surface.triangles]
        self.colors = None if surface.colors is None else surface.colors[surface.triangles]
        self.materials = [model._asset.materials[index] for index in surface.materials]
        determinants = np.linalg.det(model.transforms(pose))
        self.handedness = [
            np.sign(determinants[part.node]) for part in model._asset.parts for _ in part.faces
        ]

    def meet(self, face, positions):
        """Where rays through `places`, in pixels from the bottom left, meet its plane: weights and depth."""
        rays = np.column_stack([(positions - self.size / 2) / self.focal, -np.ones(len(positions))])
        amounts = rays @ np.linalg.inv(self.corners[face])
        depth = 1 / amounts.sum(axis=1)
        return amounts * depth[:, None], depth

    def faces_front(self, face):
        return np.linalg.det(self.corners[face]) * self.handedness[face] < 0

    def texels(self, texture, face, centres):
        if not texture:
            return np.ones((len(centres), 4))
        uv, *ahead = (self.meet(face, centres + d)[0] @ self.uvs[face] for d in (0, *1e-4 * np.eye(2)))
        return trilinear(texture, uv, (np.array(ahead) - uv) / 1e-4)

    def color(self, face, centres):
        material, weights = self.materials[face], self.meet(face, centres)[0]
        corners = np.ones((3, 4)) if self.colors is None else self.colors[face]
        factors = np.array([material.color]), self.texels(material.texture, face, centres), corners
        tint, texels, corners = (on_rgb(light_of, each) for each in factors)
        base = on_rgb(srgb_of, (tint * texels * (weights @ corners)).clip(0, 1))
        if self.shading != "unlit" and not material.unlit:
            base[:, :3] = lit(base[:, :3], self.normal(face, weights), self.shading)
        glow = material.emission * light_of(self.texels(material.emission_texture, face, centres)[:, :3])
        base[:, :3] = srgb_of(light_of(base[:, :3]) + glow).clip(0, 1)
        if self.shading == "clay":
            base[:, :3] = lit(CLAY, self.normal(face, weights), "clay")
        if material.alpha_mode != "blend":
            base[:, 3] = material.alpha_mode == "opaque" or base[:, 3] >= material.alpha_cutoff
        return base

    def normal(self, face, weights):
        if self.shading != "flat":
            return unit(weights @ self.normals[face]) * (1 if self.faces_front(face) else -1)
        a, b, c = self.corners[face]
        normal = unit(np.cross(b - a, c - a))
        return -np.sign(normal @ a) * normal[None]

    def layers(self, positions):
        """Each visible triangle's index, depth (N,), infinite where it is missed, and colour (N, 4)."""
        for face, material in enumerate(self.materials):
            if material.two_sided or self.faces_front(face):
                weights, depth = self.meet(face, positions)
                hit = (weights >= 0).all(axis=1) & (depth >= self.near)
                color = np.zeros((len(positions), 4))
                color[hit] = self.color(face, np.floor(positions[hit]) + 0.5)
                yield face, np.where(color[:, 3] > 0, depth, np.inf), color

    def ink(self, positions):
        width = max(1, (self.size.min() + 180) // 360)
        shifts = np.rint(width * np.exp(1j * np.pi / 4 * np.arange(8))).view(float).reshape(8, 2)
        nearest = np.zeros(len(positions))  # as an inverse depth
        for face, depth, _ in (layer for shift in shifts for layer in self.layers(positions + shift)):
            if self.materials[face].alpha_mode != "blend":
                slope = abs(np.linalg.inv(self.corners[face]).sum(axis=1)[:2]).max() / self.focal
                biased = np.maximum(1 / depth - 2 * shifts[1, 0] * slope, 1e-30)
                nearest = np.maximum(nearest, biased * np.isfinite(depth))
        with np.errstate(divide="ignore"):
            return None, (1 + 10 * width / self.focal) / nearest, np.tile(INK, (len(positions), 1))

    def samples(self, positions, background):
        """Premultiplied colours: every layer over those behind it."""
        layers = [*self.layers(positions), *([self.ink(positions)] if self.shading == "cel" else [])]
        depths, colors = (np.array([layer[field] for layer in layers]) for field in (1, 2))
        result, each = (
            np.tile(np.append(background[:3], 1) * background[3], (len(positions), 1)),
            range(len(positions)),
        )
        for layer in np.argsort(depths, axis=0, kind="stable")[::-1]:
            color = colors[layer, each]
            alpha = (color[:, 3] * np.isfinite(depths[layer, each]))[:, None]
            result = np.column_stack([color[:, :3], np.ones(len(positions))]) * alpha + (1 - alpha) * result
        return result


def premultiplied(
    model, pose=None, *, size, shading="smooth", camera=None, antialias=True, background="white"
):
    """What `render` should give, as floats to 255 with each colour multiplied by its alpha."""
    caster = Caster(model, pose or model.rest, size, shading, camera)
    pixels = np.indices(size[::-1])[::-1].reshape(2, -1).T
    positions = (pixels[:, None] + np.divide(SAMPLES[antialias], 8)).reshape(-1, 2)
    samples = caster.samples(positions, np.divide(getcolor(background, "RGBA"), 255))
    return 255 * samples.reshape(*size[::-1], -1, 4).mean(axis=2)[::-1]
