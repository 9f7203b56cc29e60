"""Binary PLY files. Run as a module, it writes fuzzing seeds."""

import sys
from pathlib import Path

import numpy as np

NAMES = {
    "i1": "char",
    "u1": "uchar",
    "i2": "int16",
    "u2": "ushort",
    "i4": "int",
    "u4": "uint32",
    "f4": "float",
    "f8": "double",
}
CORNERS = [(0, 0, 0), (2, 1, 0), (0, 2, 0), (1, 1, 0)]


def binary_ply(
    order="<", coordinate="f4", index="i4", vertices=CORNERS, faces=((0, 1, 2, 3),), element="face", end="\n"
):
    lines = [
        *(
            "ply",
            f"format binary_{'little' if order == '<' else 'big'}_endian 1.0",
            f"element vertex {len(vertices)}",
        ),
        *(f"property {NAMES[coordinate]} {name}" for name in ("confidence", "x", "y", "z")),
        *(
            f"element {element} {len(faces)}",
            f"property list uchar {NAMES[index]} vertex_index",
            "end_header",
        ),
    ]
    rows = np.c_[np.full(len(vertices), 10), vertices].astype(order + coordinate).tobytes()
    lists = b"".join(bytes([len(face)]) + np.array(face, order + index).tobytes() for face in faces)
    return "".join(line + end for line in lines).encode() + rows + lists


if __name__ == "__main__":
    Path(sys.argv[1], "little.ply").write_bytes(binary_ply())
    Path(sys.argv[1], "strips.ply").write_bytes(
        binary_ply(">", "f8", "i2", faces=[(0, 1, 2, 3, -1)], element="tristrips")
    )
