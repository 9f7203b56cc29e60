"""A red panda in a striped jumper. Z is up, it faces −Y, and its left is +X."""

from pathlib import Path

import numpy as np

from morphpose._arrays import F64
from morphpose.samples._make import ase
from morphpose.samples._make.modelling import (
    Atlas,
    Blob,
    Mesh,
    Vector,
    capsule,
    coats,
    egg,
    oval,
    plain,
    write_tga,
)

RUST, RUSSET, CREAM, COCOA = (232, 116, 48), (176, 72, 36), (255, 246, 230), (92, 56, 46)
INK, PINK, TEAL, NAVY, GOLD = (44, 28, 30), (246, 140, 136), (38, 160, 168), (50, 72, 118), (255, 200, 64)

SHOULDER, ELBOW, WRIST = (11.5, 0, 49), (18.5, 0, 41.5), (23.5, -1, 34.5)
HIP, KNEE, ANKLE = (7, 0, 26), (7.5, 0, 15.5), (8, 0, 5)
TAIL, MID_TAIL = (0, 9, 29), (0, 25, 33)


def face(points: F64) -> F64:
    x, z = np.where(points[..., 1] < 0, abs(points[..., 0]), 99), points[..., 2]
    cheeks = oval(points[..., 1], z, (-10, 63.5), (13, 7.5), -12) < 0
    grin = (oval(x, z, (0, 64.6), (3.7, 4.4)) < 0) & (z < 64.4)
    return coats(
        points,
        RUST,
        (cheeks, CREAM),
        (oval(x, z, (11.3, 67), (2.9, 8.5), 14) < 0, RUST),
        (oval(x, z, (0, 65), (8.8, 7.2)) < 0, CREAM),
        (oval(x, z, (8.2, 81.5), (3.3, 1.9), -14) < 0, CREAM),
        (-2.5 * oval(x, z, (17, 67), (3.6, 2.8)), PINK),
        (oval(x, z, (9.6, 74), (3.3, 4)) < 0, INK),
        (oval(np.copysign(x, points[..., 0]), z, (8.6, 75.5), (1.2, 1.3)) < 0, CREAM),
        (oval(np.copysign(x, points[..., 0]), z, (-10.6, 75.5), (1.2, 1.3)) < 0, CREAM),
        (grin, INK),
        (grin & (oval(x, z, (0, 60.3), (2.9, 2.3)) < 0), PINK),
    )


def ear(points: F64) -> F64:
    inside = (oval(points[..., 0], points[..., 2], (17, 89), (4, 6.2), -34) < 0) & (points[..., 1] < 0)
    return coats(points, CREAM, (points[..., 1] > 1, RUSSET), (inside, COCOA))


def jumper(points: F64) -> F64:
    return coats(points, TEAL, (points[..., 2] % 6 < 2.2, CREAM))


def rings(points: F64) -> F64:
    reach = np.linalg.norm(points - np.array(TAIL), axis=-1)
    return coats(points, RUST, (reach % 9 > 5, (252, 208, 150)), (reach > 32, COCOA))


def forearm(points: F64) -> F64:
    reach = (points - np.array(ELBOW)) @ np.subtract(WRIST, ELBOW) / 8.7
    return coats(points, TEAL, (reach > 3, CREAM), (reach > 5.2, COCOA))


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
            Blob(egg((0, -19, 68.2), (2.9, 2, 2), taper=-0.3), plain(INK), 10, 6),
        ],
    ),
    "left_ear": (
        "head",
        (13, 0, 84),
        [Blob(egg((16.5, 0, 88.5), (7.6, 3.4, 10), taper=0.3, turn=(0, 34, 0)), ear, 12, 9)],
    ),
    "left_arm": ("chest", SHOULDER, [Blob(capsule(SHOULDER, ELBOW, 4.8, 4.2), plain(TEAL), 10, 7)]),
    "left_forearm": ("left_arm", ELBOW, [Blob(capsule(ELBOW, WRIST, 4.1, 4.6), forearm, 10, 7)]),
    "left_leg": ("hips", HIP, [Blob(capsule(HIP, KNEE, 6.2, 5.4), plain(NAVY), 10, 7)]),
    "left_shin": ("left_leg", KNEE, [Blob(capsule(KNEE, ANKLE, 4.4, 4), plain(COCOA), 10, 7)]),
    "left_foot": ("left_shin", ANKLE, [Blob(egg((8.3, -3, 3.8), (5.2, 8, 3.8)), plain(COCOA), 12, 6)]),
    "tail": ("hips", TAIL, [Blob(capsule(TAIL, MID_TAIL, 4, 7.6), rings, 12, 7)]),
    "tail_tip": ("tail", MID_TAIL, [Blob(capsule(MID_TAIL, (0, 36, 45), 7.6, 6.4), rings, 12, 7)]),
}


def write(folder: Path) -> None:
    atlas = Atlas(1024, 512)
    tiles = ((768 + 64 * column, 128 * row, 64, 128) for row in range(4) for column in range(4))
    nodes = []
    for name, (parent, (x, y, z), blobs) in NODES.items():
        mesh = Mesh.join([atlas.add(b, (0, 0, 768, 512) if b.paint is face else next(tiles)) for b in blobs])
        nodes.append(ase.Node(name, parent, (x, y, z), mesh))
        if parent and name.startswith("left"):
            twin, twin_parent = name.replace("left", "right"), parent.replace("left", "right")
            nodes.append(ase.Node(twin, twin_parent, (-x, y, z), mesh.mirrored(0)))
    ase.write(folder / "character.ase", nodes, "character.tga")
    write_tga(folder / "character.tga", atlas.pixels)
