"""ASE text, laid out as 3ds Max writes it, and matrices to fill it with."""

import numpy as np
from scipy.spatial.transform import Rotation

import morphpose as mp

TICKS = 4800  # ticks in a second, at the default frame rate
TRIANGLE = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]
TETRAHEDRON = [(0, 0, 0), (1, 0, 0), (0, 2, 0), (0, 0, 3)], [(0, 2, 1), (0, 1, 3), (0, 3, 2), (1, 2, 3)]


def numbers(values):
    return "\t".join(f"{value:.12g}" for value in np.hstack(values))


def block(keyword, *lines):
    return "\n".join([f"*{keyword} {{", *filter(None, lines), "}"])


def rows(keyword, row_keyword, values):
    return block(keyword, *(f"*{row_keyword} {numbers([index, row])}" for index, row in enumerate(values)))


def mesh(vertices=TRIANGLE, faces=((0, 1, 2),), *lines, traits=None, uvs=None, colors=None):
    """`traits` has the rest of each face's line. `uvs` and `colors` have a row for each vertex."""
    face_lines = (
        f"*MESH_FACE {index}: A: {a} B: {b} C: {c} AB: 1 BC: 1 CA: 0 {traits[index] if traits else ''}"
        for index, (a, b, c) in enumerate(faces)
    )
    return block(
        "MESH",
        f"*MESH_NUMVERTEX {len(vertices)}",
        f"*MESH_NUMFACES {len(faces)}",
        rows("MESH_VERTEX_LIST", "MESH_VERTEX", vertices),
        block("MESH_FACE_LIST", *face_lines),
        uvs and rows("MESH_TVERTLIST", "MESH_TVERT", [(*uv, 0) for uv in uvs]),
        uvs and rows("MESH_TFACELIST", "MESH_TFACE", faces),
        colors and rows("MESH_CVERTLIST", "MESH_VERTCOL", colors),
        colors and rows("MESH_CFACELIST", "MESH_CFACE", faces),
        *lines,
    )


def node_matrix(name, world):
    lines = (f"*TM_ROW{row} {numbers(world[:3, row])}" for row in range(4))
    return block("NODE_TM", f'*NODE_NAME "{name}"', *lines)


def node(name, *lines, parent=None, world=None, kind="GEOMOBJECT"):
    placing = node_matrix(name, np.eye(4) if world is None else world)
    return block(kind, f'*NODE_NAME "{name}"', parent and f'*NODE_PARENT "{parent}"', placing, *lines)


def solid(name, world, *lines, parent=None):
    """An object whose tetrahedron is in world space and winds outward there, as in a real file."""
    vertices, faces = TETRAHEDRON
    faces = np.array(faces)[:, :: int(np.sign(np.linalg.det(world)))]
    return node(name, mesh(moved(world, vertices), faces), *lines, parent=parent, world=world)


def track(keyword, key_keyword, *keys):
    """Each key is a time in seconds and then its values."""
    lines = (f"*CONTROL_{key_keyword} {numbers([round(TICKS * time), *values])}" for time, *values in keys)
    return block(f"CONTROL_{keyword}", *lines)


def animation(*tracks):
    return block("TM_ANIMATION", *tracks)


def axis_angle(rotation):
    """The rotation's axis and angle, left-handed as in ASE."""
    angle = rotation.magnitude()
    return (*(-rotation.as_rotvec() / (angle or 1)), angle)


def matrix(translation=(0, 0, 0), rotation=None, scale=(1, 1, 1)):
    result = np.eye(4)
    result[:3, :3] = (Rotation.identity() if rotation is None else rotation).as_matrix() * scale
    result[:3, 3] = translation
    return result


def moved(world, points):
    return np.asarray(points) @ world[:3, :3].T + world[:3, 3]


def load_text(folder, text, **options):
    (folder / "scene.ase").write_text(text, "utf-8")
    return mp.load(folder / "scene.ase", **options)


def load(folder, *blocks):
    return load_text(folder, "\n".join(["*3DSMAX_ASCIIEXPORT\t200", *blocks, ""]))
