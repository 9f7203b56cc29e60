"""Writes large FBX files for the benchmark into a folder, and prints the inflated size of each as JSON."""

import json
import sys
from pathlib import Path

import numpy as np

from benchmarks.loading import terrain
from tests.formats.fbx.builder import CUBIC, Fbx

JOINTS = 64


def with_joints():
    file, joints = Fbx(), []
    for number in range(JOINTS):
        parent = joints[(number - 1) // 2] if joints else 0
        joints.append(file.model(f"joint{number}", parent, "LimbNode", Lcl_Translation=(0, 1, 0)))
    return file, joints


def character(side):
    """A skinned mesh with normals at its corners and indexed UVs, as Maya writes one."""
    (file, joints), (positions, uvs, normals, faces) = with_joints(), terrain(side)
    mesh = file.mesh(file.model("body", subkind="Mesh"), positions.round(6), faces.tolist())
    file.layer(mesh, "Normal", "ByPolygonVertex", Normals=normals[faces].round(6))
    file.layer(mesh, "UV", "ByPolygonVertex", UV=uvs.round(6), UVIndex=np.int32(faces))
    runs = np.array_split(np.arange(len(positions)), JOINTS)
    pairs = [np.append(runs[number - 1], run) for number, run in enumerate(runs)]
    file.skin(
        mesh,
        [
            (joint, vertices, np.full(len(vertices), 0.5), np.eye(4))
            for joint, vertices in zip(joints, pairs, strict=True)
        ],
    )
    return file


def capture(frames):
    (file, joints), rng, times = with_joints(), np.random.default_rng(0), np.arange(frames) / 60
    file.mesh(file.model("floor", subkind="Mesh"), polygons=[(0, 1, 2)])
    layer = file.stack("capture")[1]
    for joint in joints:
        angles = rng.normal(size=(3, frames)).cumsum(axis=1)
        file.animate(layer, joint, "Lcl Rotation", times, CUBIC, **dict(zip("XYZ", angles, strict=True)))
    return file


if __name__ == "__main__":
    folder, sizes = Path(sys.argv[1]), {}
    for name, file in {"a skinned mesh": character(450), "a capture": capture(20_000)}.items():
        (folder / f"{name}.fbx").write_bytes(file.as_binary())
        sizes[name] = len(file.as_binary(deflate=False))
    sizes["a skinned mesh, as text"] = (folder / "a skinned mesh, as text.fbx").write_bytes(
        character(420).as_text()
    )
    (folder / "character.fbx").write_bytes(character(168).as_binary())
    print(json.dumps(sizes))
