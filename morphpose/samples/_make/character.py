"""A red panda in a striped jumper. Z is up, it faces −Y, and its left is +X."""

from pathlib import Path

import numpy as np

from morphpose._base.arrays import F64
from morphpose.samples._make import ase
from morphpose.samples._make.modelling import (
    Blob,
    Mesh,
    PaintedTexture,
    Vector,
    capsule,
    egg,
    layered,
    oval,
    plain,
    write_tga,
)

RUST, RUSSET, CREAM, COCOA = (232, 116, 48), (176, 72, 36), (255, 246, 230), (92, 56, 46)
INK, PINK, TEAL, NAVY, GOLD = (44, 28, 30), (246, 140, 136), (38, 160, 168), (50, 72, 118), (255, 200, 64)

SHOULDER, ELBOW, WRIST = (11.5, 0, 49), (19.5, 0, 41.5), (25.5, -1, 34.5)
HIP, KNEE, ANKLE = (7, 0, 26), (7.5, 0, 15.5), (8, 0, 5)
TAIL, MID_TAIL = (0, 9, 29), (0, 25, 33)


def face(points: F64) -> F64:
    across, y, z = points[..., 0], points[..., 1], points[..., 2]
    x = np.where(y < 0, abs(across), 99)  # the same on both sides, and nothing on the back
    eyes = oval(x, z, (9.8, 75.4), (3.3, 3.9)) < 0
    glints = oval(abs(across + 1), z, (9.8, 76.9), (1.2, 1.3)) < 0  # offset the same way, as by one lamp
    grin = (oval(x, z, (0, 67.4), (4.3, 4.6)) < 0) & (oval(x, z, (0, 72.2), (7, 5.6)) > 0)
    return layered(
        points,
        RUST,
        (oval(y, z, (-11, 67.5), (11, 6.2), -10) < 0, CREAM),
        (oval(x, z, (9.9, 73), (3.2, 7.2), 8) < 0, RUST),
        (oval(x, z, (0, 67.6), (8.6, 6.8)) < 0, CREAM),
        (oval(x, z, (8.4, 82.6), (3.1, 1.8), -14) < 0, CREAM),
        (-2.5 * oval(x, z, (16.8, 69.4), (3.4, 2.6)), PINK),
        (eyes, INK),
        (eyes & glints, CREAM),
        (grin, INK),
        (grin & (oval(x, z, (0, 62.8), (3, 2.3)) < 0), PINK),
    )


def ear(points: F64) -> F64:
    x, y, z = points[..., 0], points[..., 1], points[..., 2]
    return layered(
        points, CREAM, (y - 0.5, RUSSET), (-6 * oval(x, z, (16.8, 89), (4.2, 6.4), -34) * (y < 0), COCOA)
    )


def jumper(points: F64) -> F64:
    return layered(points, TEAL, (points[..., 2] % 6 < 2.2, CREAM))


def rings(points: F64) -> F64:
    distance = np.linalg.norm(points - np.array(TAIL), axis=-1)
    return layered(points, RUST, (distance % 9 > 5, (252, 208, 150)), (distance > 32, COCOA))


def forearm(points: F64) -> F64:
    along = (points - np.array(ELBOW)) @ np.subtract(WRIST, ELBOW) / 9.3
    return layered(points, TEAL, (along > 3, CREAM), (along > 5.2, COCOA))


# Each node's parent, pivot and blobs. Nodes on the left are mirrored to make those on the right.
NODES: dict[str, tuple[str | None, Vector, list[Blob]]] = {
    "hips": (None, (0, 0, 30), [Blob(egg((0, 0, 31), (13.6, 11.4, 10)), plain(NAVY), 16, 8)]),
    "chest": (
        "hips",
        (0, 0, 34),
        [
            Blob(egg((0, 0, 42.5), (14.6, 12.6, 15), taper=0.2), jumper, 20, 12),
            Blob(egg((0, -0.5, 54.4), (12.4, 11, 3.8)), plain(GOLD), 16, 6),
        ],
    ),
    "head": (
        "chest",
        (0, 0, 56),
        [
            Blob(egg((0, 0, 73.5), (23.5, 19, 18.5), taper=0.14), face, 32, 18),
            Blob(egg((0, -19, 70.8), (2.9, 2, 2), taper=-0.3), plain(INK), 10, 6),
        ],
    ),
    "left_ear": (
        "head",
        (13, 0, 84),
        [Blob(egg((16.5, 0, 88.5), (7.6, 3.4, 10), taper=0.3, rotation=(0, 34, 0)), ear, 12, 9)],
    ),
    "left_arm": ("chest", SHOULDER, [Blob(capsule(SHOULDER, ELBOW, 4.8, 4.2), plain(TEAL), 10, 7)]),
    "left_forearm": ("left_arm", ELBOW, [Blob(capsule(ELBOW, WRIST, 4.1, 4.6), forearm, 10, 7)]),
    "left_leg": ("hips", HIP, [Blob(capsule(HIP, KNEE, 6.2, 5.4), plain(NAVY), 10, 7)]),
    "left_shin": ("left_leg", KNEE, [Blob(capsule(KNEE, ANKLE, 4.4, 4), plain(COCOA), 10, 7)]),
    "left_foot": ("left_shin", ANKLE, [Blob(egg((8.3, -3, 3.8), (5.2, 8, 3.8)), plain(COCOA), 12, 6)]),
    "tail": ("hips", TAIL, [Blob(capsule(TAIL, MID_TAIL, 4, 7.6), rings, 12, 7)]),
    "tail_tip": ("tail", MID_TAIL, [Blob(capsule(MID_TAIL, (0, 37, 43), 8.2, 6.4), rings, 12, 7)]),
}


def write(folder: Path) -> None:
    atlas = PaintedTexture(1024, 512)
    tiles = ((768 + 64 * column, 128 * row, 64, 128) for row in range(4) for column in range(4))
    nodes = []
    for name, (parent, (x, y, z), blobs) in NODES.items():
        mesh = Mesh.join([atlas.add(b, (0, 0, 768, 512) if b.paint is face else next(tiles)) for b in blobs])
        nodes.append(ase.Node(name, parent, (x, y, z), mesh))
        if parent and name.startswith("left"):
            right, right_parent = name.replace("left", "right"), parent.replace("left", "right")
            nodes.append(ase.Node(right, right_parent, (-x, y, z), mesh.mirrored(0)))
    ase.write(folder / "character.ase", nodes, "character.tga")
    write_tga(folder / "character.tga", atlas.pixels)
