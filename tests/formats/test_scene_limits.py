"""Small glTF and COLLADA files that ask for far too much are refused before it costs anything."""

import json
import re
import subprocess
import sys

import numpy as np
import pytest

from tests.formats.collada import builder as dae
from tests.formats.gltf.builder import Gltf, glb_of

pytestmark = pytest.mark.unsanitized

LOADER = """
import json, resource, sys, time, morphpose as mp
resource.setrlimit(resource.RLIMIT_DATA, (4 << 30, 4 << 30))
load = mp.load
for path in sys.argv[1:]:
    start = time.thread_time()
    try:
        outcome = load(path)
    except Exception as error:
        outcome = error
    print(json.dumps([f"{type(outcome).__name__}: {outcome}", time.thread_time() - start]))
"""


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


MANY_FACES = f"<triangles>{dae.VERTEX}<p>{'0 1 2 ' * 10_000}</p></triangles>"

# The file's name → how to make it, and what its error must say.
CASES = {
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


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    """Of each file, what `load` raised under a cap of 4 GiB, and the processor time that it took."""
    folder = tmp_path_factory.mktemp("limits")
    for name, (make, _) in CASES.items():
        content = make()
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    lines = subprocess.check_output([sys.executable, "-c", LOADER, *CASES], cwd=folder).splitlines()
    return dict(zip(CASES, map(json.loads, lines), strict=True))


@pytest.mark.parametrize("name", CASES)
def test_it_is_refused_within_a_seconds_work(outcomes, name):
    error, seconds = outcomes[name]
    assert re.match(CASES[name][1], error), error
    assert seconds < 1
