"""One job of momentum or ufbx, as a process: `python native_peer.py JOB INPUT RESULT.npy`.

momentum needs a newer Python than morphpose does, and ufbx's bindings crash at exit, so neither is imported
by the benchmarks. This saves the job's result, and then repeats the job for each line that it is sent.
"""

import os
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

Job = Callable[[], Any]


def momentum() -> Any:
    from pymomentum import geometry

    geometry.set_log_level(geometry.LogLevel.Error)  # it logs to our standard output
    return geometry


def character_of(arrays: Any) -> Any:
    geometry, count = momentum(), len(arrays["parents"])
    joints = [
        geometry.Joint(
            f"joint{index}", int(parent), np.array([0, 0, 0, 1], np.float32), offset.astype(np.float32)
        )
        for index, (parent, offset) in enumerate(zip(arrays["parents"], arrays["offsets"], strict=True))
    ]
    skeleton = geometry.Skeleton(joints)
    no_parameters = geometry.ParameterTransform([], skeleton, np.zeros((7 * count, 0), np.float32))
    return geometry.Character("figure", skeleton, no_parameters)


def positions(path: str) -> Job:
    """Its fastest way: float32, and a view of the translations in its skeleton state."""
    geometry, arrays = momentum(), np.load(path)
    character, parameters = character_of(arrays), arrays["parameters"]
    return lambda: geometry.joint_parameters_to_skeleton_state(character, parameters)[..., :3]


def vertices(path: str) -> Job:
    geometry, arrays = momentum(), np.load(path)
    mesh = geometry.Mesh(arrays["vertices"], arrays["faces"])
    skin = geometry.SkinWeights(arrays["bones"], arrays["weights"])
    character, parameters = character_of(arrays).with_mesh_and_skin_weights(mesh, skin), arrays["parameters"]
    return lambda: character.skin_points(geometry.joint_parameters_to_skeleton_state(character, parameters))


def load_character(path: str) -> Job:
    """Its result is the number of triangles."""
    load = momentum().Character.load_fbx_with_motion
    return lambda: load(path, permissive=True, load_blendshapes=True)[0].mesh.n_faces


def bake(path: str) -> Job:
    """Its result is the number of triangles."""
    import ufbx

    kept = []  # the bindings crash if a scene's members are collected, so they are freed but not dropped

    def run() -> int:
        scene = ufbx.load_file(path)
        stacks, meshes = list(scene.anim_stacks), list(scene.meshes)
        animations = [stack.anim for stack in stacks]
        baked = [ufbx.bake_anim(scene, animation) for animation in animations]
        triangles: int = sum(mesh.num_triangles for mesh in meshes)
        kept.append((scene, stacks, meshes, animations, baked))
        for owner in (*baked, scene):
            owner.free()
        return triangles

    return run


if __name__ == "__main__":
    name, given, result = sys.argv[1:]
    job = {make.__name__: make for make in (positions, vertices, load_character, bake)}[name](given)
    np.save(result, job())
    print(flush=True)
    for _ in sys.stdin:
        job()
        print(flush=True)
    os._exit(0)
