"""A spotted reef fish, about half a metre long. Y is up, and it swims towards +X."""

from pathlib import Path

import numpy as np

from morphpose._base.arrays import F64
from morphpose.samples._make import dae
from morphpose.samples._make.modelling import (
    Blob,
    Mesh,
    PaintedTexture,
    Surface,
    egg,
    layered,
    oval,
    write_tga,
)

BLUE, DEEP, PALE, WHITE = (44, 150, 222), (30, 84, 176), (196, 238, 246), (255, 255, 255)
YELLOW, ORANGE, INK = (255, 208, 64), (248, 140, 48), (24, 30, 56)

SEED = 7
NOSE, NECK, TAIL = 0.2, 0.14, -0.3


def body(around: F64, along: F64) -> F64:
    girth = np.sin(along) * (1 - 0.42 * np.cos(along) - 0.2 * np.cos(along) ** 2)
    return np.stack(
        [-NOSE * np.cos(along), -0.118 * girth * np.cos(around), -0.062 * girth * np.sin(around)], -1
    )


def tail_fin(around: F64, along: F64) -> F64:
    """A crescent, with the poles of its parametrisation at its tips."""
    y, chord = -np.cos(along), np.sin(along)
    x = -0.205 - 0.1 * y**2 + 0.052 * chord * np.sin(around)
    return np.stack([x, 0.105 * y, 0.009 * chord * np.cos(around)], axis=-1)


def scales(points: F64) -> F64:
    x, y = points[..., 0], points[..., 1]
    rng = np.random.default_rng(SEED)
    rows = [(0.055 - 0.036 * i - 0.018 * (j % 2), 0.034 * j) for i in range(6) for j in range(-1, 4)]
    spots = [
        oval(x, y, (across, up), (radius, radius)) < 0
        for (across, up), radius in zip(
            rows + rng.normal(0, 0.003, (30, 2)), rng.uniform(0.004, 0.008, 30), strict=True
        )
    ]
    smile = (abs(oval(x, y, (0.19, 0.012), (0.05, 0.04))) < 0.05) & (y < -0.012)
    return layered(
        points,
        BLUE,
        ((y - 0.02) / 0.1, DEEP),
        ((-0.02 - y) / 0.06, PALE),
        (np.any(spots, axis=0), PALE),
        ((-0.14 - x) / 0.04, YELLOW),
        (abs(oval(x, y, (0.2, 0), (0.118, 0.2))) < 0.06, YELLOW),
        (oval(x, y, (0.135, 0.026), (0.026, 0.028)) < 0, WHITE),
        (oval(x, y, (0.14, 0.026), (0.016, 0.018)) < 0, INK),
        (oval(x, y, (0.135, 0.034), (0.006, 0.006)) < 0, WHITE),
        (smile, INK),
    )


def fin(surface: Surface, root: tuple[float, float]) -> Blob:
    """A fin with rays that fan out from `root`."""

    def rays(points: F64) -> F64:
        angle = np.arctan2(points[..., 1] - root[1], root[0] - points[..., 0])
        return layered(points, YELLOW, (0.7 * (np.sin(26 * angle) > 0.55), ORANGE))

    return Blob(surface, rays, 16, 12)


def stroke(mesh: Mesh, phase: float) -> Mesh:
    """`mesh` at one moment of a wave that runs from nose to tail, growing as it goes."""
    x, _, z = mesh.positions.T
    along = (NOSE - x) / (NOSE - TAIL)
    sway = (0.012 + 0.075 * along**2) * np.cos(5 * (along - 1) - phase)
    flap = 0.6 * np.sign(z) * np.maximum(abs(z) - 0.066, 0) * np.sin(phase + 1)
    return mesh.moved(np.column_stack([np.zeros((len(x), 2)), sway + flap]))


def curl(mesh: Mesh) -> Mesh:
    """`mesh` rolled up sideways behind its head, until its tail passes its nose."""
    x, y, z = mesh.positions.T
    along = np.maximum(NECK - x, 0)
    radius = (NECK - TAIL) / np.radians(270)
    angle = along / radius
    bent = [NECK - (radius - z) * np.sin(angle), y, radius - (radius - z) * np.cos(angle)]
    return mesh.moved(np.where((along > 0)[:, None], np.column_stack(bent) - mesh.positions, 0))


def write(folder: Path) -> None:
    atlas = PaintedTexture(512, 512)
    fins = [
        fin(tail_fin, (-0.13, 0)),
        fin(egg((-0.02, 0.105, 0), (0.105, 0.052, 0.007), rotation=(0, 0, -8)), (0.1, 0)),
        fin(egg((-0.06, -0.085, 0), (0.06, 0.03, 0.006), rotation=(0, 0, 22)), (0.03, -0.02)),
        fin(egg((0.015, -0.035, 0.08), (0.05, 0.026, 0.005), rotation=(0, 32, 22)), (0.08, -0.01)),
    ]
    meshes = [atlas.add(Blob(body, scales, 24, 24), (0, 0, 384, 512))]
    meshes += [atlas.add(blob, (384, 128 * row, 128, 128)) for row, blob in enumerate(fins)]
    mesh = Mesh.join([*meshes, meshes[-1].mirrored(2)])
    shapes = {
        "fish": mesh,
        "fish_bend": stroke(mesh, 0),
        "fish_wave": stroke(mesh, np.pi / 2),
        "fish_curl": curl(mesh),
    }
    for name, shape in shapes.items():
        dae.write(folder / f"{name}.dae", "fish", shape, smooth=True)
    write_tga(folder / "fish.tga", atlas.pixels)
