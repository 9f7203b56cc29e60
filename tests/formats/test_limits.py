"""Input past a limit is refused in a second of processor time, by a process that may have 4 GiB."""

import json
import os
import struct
import subprocess
import sys

import pytest

from tests.formats.facts import copy_of_data

pytestmark = pytest.mark.unsanitized

SCRIPT = """
import json, resource, sys, morphpose as mp
resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))
load = mp.load_image if sys.argv[1].endswith(".tga") else mp.load
spent = lambda: resource.getrusage(resource.RUSAGE_SELF).ru_utime
start = spent()
try:
    load(sys.argv[1])
    outcome = "loaded"
except mp.FormatError as error:
    outcome = f"{type(error).__name__}: {error.cause}"
print(json.dumps([outcome, spent() - start]))
"""

WIDE_TGA = struct.pack("<2xB9xHHBB", 10, 65535, 65535, 32, 8)
MESH = b"*GEOMOBJECT { *MESH { %s } }\n"


def outcome(path):
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    result, seconds = json.loads(
        subprocess.check_output([sys.executable, "-c", SCRIPT, path], env=environment)
    )
    path.unlink()
    assert seconds < 1
    return result


def ring_of_parents():
    return b"".join(
        b'*HELPEROBJECT { *NODE_NAME "%d" *NODE_PARENT "%d" }' % (i, i + 1 & 65535) for i in range(65536)
    )


CASES = {
    "vertices.ase": (lambda: MESH % b"*MESH_NUMVERTEX 50000001", "LimitError: the number of vertices"),
    "triangles.ase": (lambda: MESH % b"*MESH_NUMFACES 50000001", "LimitError: the number of faces"),
    "nodes.ase": (lambda: b"*HELPEROBJECT { }\n" * 65_537, "LimitError: the number of nodes"),
    "groups.ase": (lambda: b"*GROUP {" * 257, "LimitError: the number of nested blocks"),
    "braces.ase": (lambda: b"*SCENE " + b"{" * 10**6, "LimitError: the number of nested blocks"),
    "parents.ase": (ring_of_parents, "FormatError: *NODE_PARENT makes a cycle"),
    "gaps.ase": (
        lambda: MESH % b"*MESH_TVERTLIST { *MESH_TVERT 100000 0 0 }" * 60_000,
        "FormatError: *MESH_TVERT has the number 100000, but the file can't hold so many",
    ),
    "triangles.obj": (lambda: b"v 0 0 0\nf" + b" 1" * 50_000_003, "LimitError: the number of triangles"),
    "side.tga": (lambda: WIDE_TGA, "LimitError: 65535 x 65535 pixels is past the limit"),
    "pixels.tga": (lambda: WIDE_TGA.replace(b"\xff\xff", b"\0\x40"), "FormatError: the TGA file ends before"),
}


@pytest.mark.parametrize("name", CASES)
def test_refused_quickly(tmp_path, name):
    content, refusal = CASES[name]
    (tmp_path / name).write_bytes(content())
    assert outcome(tmp_path / name).startswith(refusal)


@pytest.mark.parametrize("suffix", ["ase", "obj", "dae", "gltf", "glb", "tga"])
def test_a_file_past_2_gib_is_never_read(tmp_path, suffix):
    with (tmp_path / f"sparse.{suffix}").open("wb") as file:
        file.truncate(2**31 + 1)
    assert outcome(tmp_path / f"sparse.{suffix}").startswith("LimitError: 2,147,483,649 bytes")


def test_a_texture_past_the_limit_stops_its_model(tmp_path):
    (copy_of_data(tmp_path) / "stripes.tga").write_bytes(WIDE_TGA)
    assert outcome(tmp_path / "house.obj").startswith("LimitError: texture 'stripes.tga'")
