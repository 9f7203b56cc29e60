"""Small models that each exercise one feature of a renderer."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter

import morphpose as mp
from morphpose._geometry.asset import Asset
from morphpose._geometry.axes import WorldAxes
from morphpose._geometry.camera import axes_of
from morphpose._geometry.materials import Material, Texture
from morphpose._geometry.parts import Attribute, Part

# This camera sees y from −1 to 1 in the plane z = 0.
FRONT = mp.Camera(azimuth=0, elevation=0, distance=1, target=(0, 0, 0), fov=90)
SQUARE = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)], float)
HALVES = np.array([(0, 1, 2), (0, 2, 3)])


def made_of(model, **changes):
    """`model` with these changes to its materials, for what `from_arrays` has no argument for."""
    materials = tuple(replace(material, **changes) for material in model._asset.materials)
    return mp.Model(replace(model._asset, materials=materials))


def cloudy(rng, height, width):
    """RGBA that varies over a few texels."""
    noise = gaussian_filter(rng.normal(size=(height, width, 4)), (2, 2, 0), mode="wrap")
    return np.rint(128 + 50 * noise / noise.std()).clip(0, 255).astype(np.uint8)


def random_material(rng, alpha_mode, textured):
    wrap = tuple(rng.choice(["repeat", "clamp", "mirror"], 2).tolist())
    return Material(
        color=(*rng.uniform(0.4, 1, 3), 0.9),
        texture=Texture("", cloudy(rng, *rng.integers(3, 70, 2)), wrap) if textured else None,
        alpha_mode=alpha_mode,
        alpha_cutoff=0.35,
        two_sided=bool(rng.random() < 0.7),
        unlit=bool(rng.random() < 0.15),
    )


def soup(rng, count=16, *, alpha_modes=("opaque",), textured=True, spread=0.6, size=0.5):
    """Triangles that cross, with their own normals, UVs and colours. Half are on a mirroring node."""
    rest = mp.Pose(mp.Rig(["plain", "mirror"], [-1, -1]), scale=[(1, 1, 1), (-1, 0.8, 1.1)])
    materials = tuple(random_material(rng, alpha_modes[i % len(alpha_modes)], textured) for i in range(6))
    faces = np.arange(count // 2 * 3, dtype=np.int32).reshape(-1, 3)

    def attribute(low, high, width):
        return Attribute(rng.uniform(low, high, (faces.size, width)).astype(np.float32), faces)

    def part(node):
        corners = rng.uniform(-spread, spread, (len(faces), 1, 3)) + rng.uniform(
            -size, size, (len(faces), 3, 3)
        )
        return Part(
            "",
            node,
            corners.reshape(-1, 3).astype(np.float32),
            faces,
            rng.integers(len(materials), size=len(faces), dtype=np.int32),
            normals=attribute((-1, -1, 0.3), 1, 3),
            uvs=attribute(-0.6, 1.6, 2),
            colors=attribute(0.5, 1, 4),
        )

    return mp.Model(Asset(rest, (part(0), part(1)), materials))


def lighting_cases():
    """Changes that make a material emit light, by name."""
    embers = Texture("", cloudy(np.random.default_rng(0), 20, 30))
    return {
        "glowing": {"emission": (0.3, 0.02, 0.1)},
        "glowing by a texture": {"emission": (1.5, 0.4, 0), "emission_texture": embers},
    }


def floor(texture, half_side=30, tiles=20, **options):
    """A textured plane below `FRONT`, which runs from behind its eye towards the horizon."""
    corners = SQUARE[:, [0, 2, 1]] * (half_side, 0, -half_side) - (0, 0.4, 0)
    model = mp.Model.from_arrays(corners, HALVES, uvs=tiles * SQUARE[:, :2], texture=texture)
    return made_of(model, texture=replace(model._asset.materials[0].texture, **options))


def box(low, high, **options):
    """An axis-aligned box between two corners. Faces share no vertices, so its edges are hard."""
    signs = np.array(
        [
            np.roll(np.add(SQUARE, (0, 0, 1)) * (side, 1, side), axis, 1)
            for axis in range(3)
            for side in (1, -1)
        ]
    )
    corners = np.add(low, (signs.reshape(-1, 3) + 1) / 2 * np.subtract(high, low))
    return mp.Model.from_arrays(corners, (HALVES + 4 * np.arange(6)[:, None, None]).reshape(-1, 3), **options)


def pixel_of(point, camera, size, up="y"):
    """The row and column at which a fully specified camera sees a point."""
    axes = axes_of(camera.azimuth, camera.elevation, WorldAxes.usual(up))
    x, y, z = axes @ np.subtract(point, camera.target) - (0, 0, camera.distance)
    zoom = size[1] / 2 / np.tan(np.radians(camera.fov / 2)) / -z
    return int(size[1] / 2 - zoom * y), int(size[0] / 2 + zoom * x)


def crowd(rng):
    """Every kind of material, in solid, translucent and boned figures that pass through each other."""
    every = ("opaque", "cutout", "blend")
    panda = mp.samples.character().replace(meters_per_unit=0.02)
    return mp.Stage(
        [
            mp.Actor(soup(rng, alpha_modes=every), offset=(-0.8, 0.9, 0)),
            mp.Actor(soup(rng, alpha_modes=every), offset=(0.6, 1, 0.5), opacity=0.6),
            mp.Actor(panda, mp.Clip(mp.samples.dance().animate("dance"), 1, 2), skeleton=True),
            mp.Actor(panda, offset=(0.3, 0, -0.2), color="teal", opacity=0.4, skeleton=True),
        ]
    )
