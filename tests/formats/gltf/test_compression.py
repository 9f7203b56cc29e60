"""Our meshopt decoder against the reference library, and Draco."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import morphpose as mp
from morphpose import _core
from tests.formats.gltf.builder import TRIANGLE, Gltf, with_meshopt
from tests.formats.test_cases import CASES


def job(values, stride, mode="ATTRIBUTES", chosen="NONE", bits=0, version=1):
    content = {"bytes": list(values.tobytes()), "count": len(values), "stride": stride}
    return content | {"mode": mode, "filter": chosen, "bits": bits, "version": version}


def jobs(rng):
    for count, version in [(1, 0), (17, 1), (700, 0), (700, 1)]:
        drift = rng.normal(size=(count, 3)).cumsum(axis=0)
        yield job(np.c_[drift + 500, np.ones(count)].astype("<f4"), 16, version=version)
        yield job((40 * np.c_[drift, drift[:, 0] / 99]).astype("<i2"), 8, version=version)
        yield job(rng.integers(0, 2 ** rng.integers(1, 9, 64), (count, 64), "u1"), 64, version=version)
    units = rng.normal(size=(300, 4)).astype("<f4")
    yield job(units / np.linalg.norm(units, axis=1, keepdims=True), 8, chosen="QUATERNION", bits=12)
    yield job(1000 * units, 16, chosen="EXPONENTIAL", bits=15)
    for stride, bits in [(4, 8), (8, 11)]:
        yield job(
            units / np.linalg.norm(units[:, :3], axis=1, keepdims=True),
            stride,
            chosen="OCTAHEDRAL",
            bits=bits,
        )
        yield job(rng.random((300, 4), "f4"), stride, chosen="COLOR", bits=bits)
    grid = (np.arange(400)[:, None] + [0, 1, 20, 1, 21, 20]).ravel()
    ordered = np.unique(grid, return_index=True)[1].argsort().argsort()[grid]
    for indices in (
        grid,
        ordered,
        np.tile(ordered[:60], 3),
        rng.integers(0, 30, 900),
        rng.integers(0, 60_000, 300),
    ):
        for kind in ("<u2", "<u4"):
            yield from (job(indices.astype(kind), int(kind[-1]), mode) for mode in ("TRIANGLES", "INDICES"))


def test_meshopt_decodes_as_its_own_library_does(pytestconfig, rng):
    if not shutil.which("node") or not (pytestconfig.rootpath / "node_modules/meshoptimizer").exists():
        pytest.skip("needs Node.js and `npm ci`")
    asked, script = list(jobs(rng)), Path(__file__).with_name("encode_meshopt.mjs")
    answers = json.loads(subprocess.check_output(["node", script], input=json.dumps(asked), text=True))
    for job, answer in zip(asked, answers, strict=True):
        settings = _core.MESHOPT_MODES.index(job["mode"]), _core.MESHOPT_FILTERS.index(job["filter"])
        ours = _core.decode_meshopt(bytes(answer["stream"]), job["count"], job["stride"], *settings)
        rounds = job["filter"] not in ("NONE", "EXPONENTIAL")  # the specification lets these differ by 1
        kind = f"<{'u' if job['filter'] == 'COLOR' else 'i'}{job['stride'] // 4}" if rounds else "u1"
        assert_allclose(
            ours.view(kind).astype(int), np.uint8(answer["decoded"]).view(kind), rtol=0, atol=int(rounds)
        )


def test_a_meshopt_file(tmp_path):
    assert np.array_equal(with_meshopt().load(tmp_path).vertices(), TRIANGLE)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"byteLength": 60}, "damaged or cut off"),
        ({"byteOffset": 37}, "not a meshopt stream"),
        ({"count": 10**6}, "can't hold its 1000000 elements"),
        ({"byteStride": 6}, "doesn't suit"),
        ({"filter": "BLUR"}, "must be one of"),
    ],
)
def test_a_fault_in_a_meshopt_stream_names_its_view(tmp_path, change, cause):
    file = with_meshopt()
    file.binary += bytes(4)
    file["bufferViews"][0]["extensions"]["KHR_meshopt_compression"].update(change)
    with pytest.raises(mp.FormatError, match=rf"bufferViews\[0\].*{cause}"):
        file.load(tmp_path)


def draco_file(vertices, faces, **options):
    stream = pytest.importorskip("DracoPy").encode(vertices, faces, quantization_bits=20, **options)
    file = Gltf()
    file.attributes["POSITION"] = file.add("accessors", componentType=5126, type="VEC3", count=len(vertices))
    file.primitive["extensions"] = {
        "KHR_draco_mesh_compression": {"bufferView": file.view(stream), "attributes": {"POSITION": 0}}
    }
    return file


@pytest.mark.parametrize("options", [{}, {"preserve_order": True}, {"create_metadata": True}])
def test_draco_keeps_every_triangle(tmp_path, options):
    fish = mp.samples.fish()
    model = draco_file(fish.vertices(), fish.faces, **options).load(tmp_path)
    ours, theirs = (np.sort(each.vertices()[each.faces].sum(axis=1), axis=0) for each in (model, fish))
    assert_allclose(ours, theirs, atol=1e-4)


def test_a_draco_header_is_held_to_the_limits_before_it_is_decoded(tmp_path):
    file = draco_file(TRIANGLE, [(0, 1, 2)], preserve_order=True)
    at = file.binary.index(b"DRACO") + 11
    file.binary = file.binary[:at] + b"\xff\xff\xff\x7f" + file.binary[at + 4 :]
    with pytest.raises(mp.LimitError, match="268,435,455 triangles"):
        file.load(tmp_path)


def test_without_dracopy_the_error_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "DracoPy", None)
    with pytest.raises(mp.FormatError, match=r"pip install 'morphpose\[draco\]'"):
        mp.load(CASES / "draco.glb")
