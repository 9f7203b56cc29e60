"""Files that exceed the limits. Run as a module, this prints how long each takes to be refused."""

import json
import os
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from tests.formats.collada import builder as dae
from tests.formats.fbx import builder as fbx
from tests.formats.gltf.builder import Gltf, glb_of, with_meshopt
from tests.formats.ply_files import binary_ply

LOADER = """
import json, resource, sys, time, morphpose as mp
resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))
load = mp.load_image if sys.argv[1].endswith(".tga") else mp.load
start = time.perf_counter()
try:
    load(sys.argv[1])
    outcome = "loaded"
except mp.FormatError as error:
    outcome = f"{type(error).__name__}: {error.cause}"
print(json.dumps([outcome, time.perf_counter() - start]))
"""


def refusal(path):
    """The error from loading `path` in a process limited to 4 GiB, and the seconds that it took."""
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    try:
        return json.loads(subprocess.check_output([sys.executable, "-c", LOADER, path], env=environment))
    finally:
        path.unlink()


def write(name, folder):
    content = CASES[name][0]()
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / name


def ring_of_parents():
    return b"".join(
        b'*HELPEROBJECT { *NODE_NAME "%d" *NODE_PARENT "%d" }' % (i, i + 1 & 65535) for i in range(65536)
    )


def gltf_with(nodes=1, vertices=3, **primitive):
    file = Gltf(np.zeros((vertices, 3)))
    file.primitive.update(primitive)
    file["nodes"] = [{"mesh": 0}] * nodes
    return file


def gltf_counting(count):
    file = Gltf()
    file["accessors"][0]["count"] = count
    return file.glb()


def gltf_instances(count):
    file = Gltf()
    copies = {"SCALE": file.add("accessors", componentType=5126, type="VEC3", count=count)}
    file.node["extensions"] = {"EXT_mesh_gpu_instancing": {"attributes": copies}}
    return file.glb()


def gltf_triangles():
    file = gltf_with()
    file.mesh["primitives"] = [file.primitive | {"indices": file.accessor(np.zeros(30_000), "uint8")}] * 5001
    return file.glb()


def gltf_animation():
    file = gltf_with(targets=[{}] * 20_000)
    file.animate("weights", range(20_000), [0])
    return file.glb()


def gltf_cycle(length):
    file = Gltf()
    file["nodes"] += [{"children": [1 + (node + 1) % length]} for node in range(length)]
    return file.glb()


def dae_doubling(levels, library, leaf=dae.SHOWN):
    """2 ** `levels` copies of `leaf`."""
    nodes = "".join(
        f'<node id="n{n}">' + f'<instance_node url="#n{n + 1}"/>' * 2 + "</node>" for n in range(levels)
    )
    nodes = f'<library_nodes>{nodes}<node id="n{levels}">{leaf}</node></library_nodes>'
    return dae.document(library, nodes, node='<instance_node url="#n0"/>')


def dae_chain(length, last):
    morphs = (dae.morph(f"m{n}", f"m{n + 1}" if n + 1 < length else last, {}) for n in range(length))
    return dae.document(dae.geometry(), *morphs, node='<instance_controller url="#m0"/>')


def dae_entities():
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    doctype = f'<!DOCTYPE COLLADA [<!ENTITY e0 "ha">{entities}]><COLLADA'
    return dae.document(node="&e12;").replace("<COLLADA", doctype)


def dae_spin(degrees, *kinds, **tangents):
    spin = dae.animation("body/turn.ANGLE", [0, 1], [0, degrees], *kinds, **tangents)
    return dae.document(dae.geometry(), spin, node=f'<rotate sid="turn">0 0 1 0</rotate>{dae.SHOWN}')


def dae_targets():
    shapes = dae.geometry("base", np.zeros((10_000, 3), int)), dae.morph("m", "base", {"base": 0})
    text = dae.document(*shapes, node='<instance_controller url="#m"/>')
    return (
        text.replace('count="1">base', f">{'base ' * 10**5}")
        .replace('count="1">0', f">{'0 ' * 10**5}")
        .replace('array" count="1" stride', f'array" count="{10**5}" stride')
    )


def dae_counting(old, new):
    return dae.document().replace(f'count="{old}"', f'count="{new}"')


def meshopt_counting(count):
    file = with_meshopt()
    file["bufferViews"][0]["extensions"]["KHR_meshopt_compression"]["count"] = count
    return file.glb()


def fbx_claiming(count):
    """An FBX file that claims `count` numbers for its deflated vertices, and is long enough to hold them."""
    file = fbx.Fbx()
    file.mesh(file.model("a"), np.random.default_rng(0).random((100_000, 3)))
    return file.as_binary().replace(b"d" + struct.pack("<I", 300_000), b"d" + struct.pack("<I", count))


def fbx_models(count, vertices=0):
    file = fbx.Fbx()
    mesh = file.mesh(None, np.zeros((vertices, 3))) if vertices else None
    for number in range(count):
        model = file.model(str(number))
        if mesh:
            file.connect(mesh, model)
    return file.as_binary()


def fbx_spinning():
    file = fbx.Fbx()
    file.animate(file.stack("spin")[1], file.model("a"), "Lcl Rotation", range(100), X=1e9 * np.arange(100))
    return file.as_binary()


BVH = b"HIERARCHY ROOT a { CHANNELS 1 Xrotation %s } MOTION Frames: %d Frame Time: 1 0"
WIDE_TGA = struct.pack("<2xB9xHHBB", 10, 65535, 65535, 32, 8)
MESH = b"*GEOMOBJECT { *MESH { %s } }\n"
MANY_FACES = f"<triangles>{dae.VERTEX}<p>{'0 1 2 ' * 10_000}</p></triangles>"

# The file's name → how to make it, and what its error must say.
CASES = {
    "vertices.ase": (lambda: MESH % b"*MESH_NUMVERTEX 50000001", "LimitError: the number of vertices"),
    "triangles.ase": (lambda: MESH % b"*MESH_NUMFACES 50000001", "LimitError: the number of faces"),
    "nodes.ase": (lambda: b"*HELPEROBJECT { }\n" * 65_537, "LimitError: the number of nodes"),
    "groups.ase": (lambda: b"*GROUP {" * 257, "LimitError: the number of nested blocks"),
    "braces.ase": (lambda: b"*SCENE " + b"{" * 10**6, "LimitError: the number of nested blocks"),
    "parents.ase": (ring_of_parents, "FormatError: [*]NODE_PARENT makes a cycle"),
    "gaps.ase": (
        lambda: MESH % b"*MESH_TVERTLIST { *MESH_TVERT 100000 0 0 }" * 60_000,
        "FormatError: [*]MESH_TVERT has the number 100000, but the file can't hold so many",
    ),
    "triangles.obj": (lambda: b"v 0 0 0\nf" + b" 1" * 50_000_003, "LimitError: the number of triangles"),
    "inflated.fbx": (lambda: fbx_claiming(2**28 + 2), "LimitError: the inflated size"),
    "vertices.fbx": (lambda: fbx_claiming(150_000_003), "LimitError.* vertices"),
    "instances.fbx": (lambda: fbx_models(60, 10**6), "LimitError.* vertices, instances counted"),
    "nodes.fbx": (lambda: fbx_models(65_537), "LimitError.* nodes"),
    "nesting.fbx": (lambda: b"a: {" * 10**6, "LimitError.* nested"),
    "count.fbx": (lambda: b"a: *999999999999 { a: 1 }", "FormatError.* more numbers than it has room for"),
    "spin.fbx": (fbx_spinning, "LimitError.* samples between"),
    "joints.bvh": (lambda: BVH % (b"JOINT b { " * 10**6, 1), "LimitError: the number of joints"),
    "frames.bvh": (lambda: BVH % (b"", 10**12), "LimitError: the number of animation values"),
    "vertices.ply": (lambda: binary_ply().replace(b"vertex 4", b"vertex 50000001"), "LimitError.* vertices"),
    "triangles.ply": (lambda: binary_ply().replace(b"face 1", b"face 50000001"), "LimitError.* triangles"),
    "count.ply": (lambda: binary_ply().replace(b"vertex 4", b"vertex 50000000"), "FormatError.* cut off"),
    "meshopt.glb": (lambda: meshopt_counting(10**9), "LimitError.* decompressed bytes"),
    "unbacked meshopt.glb": (lambda: meshopt_counting(10**8), "FormatError.* can't hold"),
    "side.tga": (lambda: WIDE_TGA, "LimitError: 65535 x 65535 pixels is past the limit"),
    "pixels.tga": (lambda: WIDE_TGA.replace(b"\xff\xff", b"\0\x40"), "FormatError: the TGA file ends before"),
    "nodes.glb": (lambda: gltf_with(65_537).glb(), "LimitError.* nodes"),
    "vertices.glb": (lambda: gltf_with(60_000, 900).glb(), "LimitError.* vertices, instances counted"),
    "triangles.glb": (gltf_triangles, "LimitError.* triangles"),
    "targets.glb": (lambda: gltf_with(2000, targets=[{}] * 2000).glb(), "LimitError.* morph targets"),
    "animation.glb": (gltf_animation, "LimitError.* animation values"),
    "instances.glb": (lambda: gltf_instances(10**9), "LimitError.* nodes, instances counted"),
    "count.glb": (lambda: gltf_counting(10**12), "LimitError.* vertices"),
    "unbacked count.glb": (lambda: gltf_counting(49_999_998), "FormatError.* end at byte"),
    "nesting.glb": (lambda: glb_of(b"[" * 257 + b"]" * 257, b""), "LimitError.* nested"),
    "endless nesting.glb": (lambda: glb_of(b"[" * 10**6, b""), "LimitError.* nested"),
    "cycle.glb": (lambda: gltf_cycle(60_000), "FormatError.* cycle"),
    "nodes.dae": (lambda: dae_doubling(60, dae.geometry()), "LimitError.* nodes, instances counted"),
    "vertices.dae": (
        lambda: dae_doubling(14, dae.geometry("base", np.zeros((4000, 3), int))),
        "LimitError.* vertices, instances counted",
    ),
    "triangles.dae": (lambda: dae_doubling(14, dae.geometry(body=MANY_FACES)), "LimitError.* triangles"),
    "meshes.dae": (lambda: dae_doubling(14, dae.geometry(), dae.SHOWN * 99), "LimitError.* mesh instances"),
    "targets.dae": (dae_targets, "LimitError.* source values"),
    "endless spin.dae": (lambda: dae_spin(1e12), "LimitError.* animation values"),
    "spin.dae": (lambda: dae_spin(5e7), "LimitError.* samples of spins"),
    "tangent.dae": (
        lambda: dae_spin(
            90, "BEZIER BEZIER", IN_TANGENT=[(0, 0), (0.5, 5e7)], OUT_TANGENT=[(0.5, 0), (1, 90)]
        ),
        "LimitError.* samples of spins",
    ),
    "count.dae": (lambda: dae_counting(3, 10**12), "LimitError.* entries"),
    "unbacked count.dae": (lambda: dae_counting(9, 10**12), "FormatError.* holds 9 values"),
    "nesting.dae": (lambda: dae.document(node="<node>" * 10**6), "LimitError.* nested"),
    "chain.dae": (lambda: dae_chain(257, "base"), "LimitError.* chained"),
    "cycle.dae": (lambda: dae_chain(200, "m0"), "FormatError.* cycle"),
    "entities.dae": (dae_entities, "FormatError.* entities"),
}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        print(json.dumps({name: refusal(write(name, Path(temporary)))[1] for name in CASES}))
