"""Loading, animating and exporting a file keeps what was in it."""

import io
import json
import struct
import tracemalloc

import numpy as np
import pytest
from PIL import Image

import morphpose as mp
from tests.export.models import creature, gap, gltf_vertices, wandering
from tests.export.test_glb import document
from tests.formats.gltf.builder import TRIANGLE, Gltf, glb_of, seen
from tests.project.spaces import filled
from tests.web.unpacking import content_of

pytestmark = pytest.mark.filterwarnings("ignore:.*were renormalised")


def binary(path):
    content = path.read_bytes()
    return content[28 + struct.unpack_from("<I", content, 12)[0] :]


@pytest.fixture
def jpeg(rng):
    stream = io.BytesIO()
    Image.fromarray(rng.integers(256, size=(16, 16, 3), dtype=np.uint8)).save(stream, "JPEG")
    return stream.getvalue()


@pytest.fixture
def rich(jpeg):
    """A glTF file with many features that morphpose doesn't draw."""
    file = Gltf()
    file["asset"]["copyright"] = "CC BY 4.0, the makers"
    file["extras"], file.node["extras"], file.mesh["extras"] = {"game": 1}, {"hp": 2}, {"lod": 3}
    file.attributes.update(
        NORMAL=file.accessor([(0, 0, 1)] * 3),
        TANGENT=file.accessor([(1, 0, 0, 1)] * 3),
        TEXCOORD_0=file.accessor(TRIANGLE[:, :2]),
        TEXCOORD_1=file.accessor(TRIANGLE[:, :2] / 4),
    )
    photo = file.add("textures", source=file.add("images", bufferView=file.view(jpeg), mimeType="image/jpeg"))
    other = file.texture(wrapS=33071)
    file.primitive["material"] = file.add(
        "materials",
        pbrMetallicRoughness={
            "baseColorTexture": {"index": photo},
            "metallicRoughnessTexture": {"index": other},
            "metallicFactor": 0.7,
        },
        normalTexture={"index": other, "scale": 0.5},
        occlusionTexture={"index": other, "texCoord": 1},
        emissiveTexture={"index": other},
        emissiveFactor=[0.25, 0, 0],
        extras={"shader": "skin"},
    )
    return file


def resolved(gltf, value):
    """Part of a material, with each texture's index replaced by its image's type and its wrapping."""
    if not isinstance(value, dict):
        return value
    if "index" in value:
        texture = gltf["textures"][value["index"]]
        sampler = gltf["samplers"][texture["sampler"]] if "sampler" in texture else {}
        return value | {"index": (gltf["images"][texture["source"]]["mimeType"], sampler.get("wrapS", 10497))}
    return {key: resolved(gltf, member) for key, member in value.items()}


@pytest.mark.parametrize("packed", [False, True], ids=["directly", "through a packed project"])
def test_what_is_not_drawn_is_carried_through(rich, jpeg, tmp_path, rng, read_outside, packed):
    model = rich.load(tmp_path)
    if packed:
        (tmp_path / "model.gltf").unlink()
        mp.save_project(filled(model, rng), tmp_path / "a.json")
        model = mp.load_project(tmp_path / "a.json").model
    path = mp.export(model, tmp_path / "out.glb", clips={"wander": wandering(rng, model)})
    gltf = document(path)
    assert gltf["asset"]["copyright"] == rich["asset"]["copyright"]
    extras = gltf["extras"]["game"], gltf["nodes"][0]["extras"]["hp"], gltf["meshes"][0]["extras"]["lod"]
    assert extras == (1, 2, 3)
    assert resolved(gltf, gltf["materials"][0]).items() >= resolved(rich, rich["materials"][0]).items()
    attributes = gltf["meshes"][0]["primitives"][0]["attributes"]
    assert attributes.keys() == rich.attributes.keys()
    assert (TRIANGLE[:, :2] / 4).tobytes() in binary(path)
    assert jpeg in binary(path)
    assert read_outside((path, []))[0]["complaints"] == []


def test_a_page_keeps_a_jpeg(rich, jpeg, tmp_path):
    content = content_of(mp.export(rich.load(tmp_path), tmp_path / "a.html"))
    assert any(jpeg == bytes(image["content"]) for image in content["mesh"]["images"])


def test_what_cannot_be_carried_is_named(tmp_path):
    file = Gltf()
    file.mesh["primitives"].append({"attributes": file.attributes, "mode": 1})
    file.node["extensions"] = {"ACME_physics": {"mass": 2}}
    file["extensionsUsed"] = ["ACME_physics"]
    with pytest.warns(mp.MorphposeWarning):
        model = file.load(tmp_path)
    with pytest.warns(mp.MorphposeWarning, match="lacks some of what the model's file had") as caught:
        mp.export(model, tmp_path / "out.glb")
    assert all(word in str(caught[0].message) for word in ("ACME_physics", "the lines of meshes"))


def assert_comes_back(model, clip, folder):
    """Export and reload the model, and check that each of the two can play the other's clip."""
    back, time = model, clip.start + 0.4 * clip.duration
    for lap in range(3):
        back = mp.load(mp.export(back, folder / f"{lap}.glb", clips={"own": clip}))
        assert back.rig == model.rig
        for player, played in ((back, clip), (model, back.clips["own"])):
            assert gap(gltf_vertices(model, clip(time)), gltf_vertices(player, played(time))) < 1e-3


@pytest.mark.parametrize("options", [{}, {"up": "z", "meters_per_unit": 0.01}], ids=["Y-up", "Z-up in cm"])
def test_the_rig_comes_back_the_same(rng, tmp_path, options):
    model = creature(rng, **options)
    assert_comes_back(model, wandering(rng, model), tmp_path)


@pytest.mark.parametrize("name", ["Fox.glb", "RobotExpressive.glb"])
def test_a_real_rig_comes_back_the_same(corpus, tmp_path, name):
    model = mp.load(next(corpus.rglob(name)))
    assert_comes_back(model, next(iter(model.clips.values())), tmp_path)


def test_weights_that_another_program_edited_count(rng, tmp_path):
    path = mp.export(creature(rng), tmp_path / "a.glb")
    gltf = document(path)
    gltf["meshes"][0]["weights"] = [0.25, 0.5, 0.75]
    path.write_bytes(glb_of(json.dumps(gltf).encode(), binary(path)))
    assert mp.load(path).rest.morphs.tolist() == [0.25, 0.5, 0.75]


@pytest.mark.parametrize("stamp", [1.8e9, 5000.0, 100.0], ids=["time", "monotonic", "just after booting"])
def test_a_take_that_was_stamped_by_a_clock_starts_at_0(tmp_path, stamp):
    space = mp.samples.dance()
    space.takes["live"] = mp.Take([(0, 0), (1, 0), (0, 1)], stamp + np.array([0, 0.75, 2]))
    clip = mp.load(mp.export(space, tmp_path / "a.glb", clips=["live"])).clips["live"]
    assert (clip.start, clip.end) == (0, 2.5)  # with the half second that closes the loop
    times = np.linspace(0, 2, 23)
    cosines = (clip(times).rotation * space.animate("live")(stamp + times).rotation).sum(axis=-1)
    assert np.degrees(2 * np.arccos(abs(cosines).clip(max=1))).max() < 0.1


@pytest.mark.unsanitized
def test_baking_needs_memory_in_proportion_to_its_output(tmp_path, rng):
    space = mp.samples.dance()
    space.takes["long"] = mp.Take(rng.uniform(-1, 1, (61, 2)), np.arange(61))
    tracemalloc.start()
    try:
        path = mp.export(space, tmp_path / "a.glb", clips=["long"])
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 20 * path.stat().st_size


def test_obj_keeps_a_tint(tmp_path):
    options = {"uvs": TRIANGLE[:, :2], "texture": np.full((2, 2, 3), 200), "color": (0.485, 0.485, 0.485)}
    model = mp.Model.from_arrays(TRIANGLE, [(0, 1, 2)], **options)
    back = mp.load(mp.export(model, tmp_path / "a.obj"))
    assert seen(back).tolist() == seen(model).tolist() == [96, 96, 96, 255]


def test_obj_keeps_similar_names_apart(tmp_path):
    (tmp_path / "in.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\n" * 2 + "o a b\nf 1 2 3\no a_b\nf 4 5 6\n")
    back = mp.load(mp.export(mp.load(tmp_path / "in.obj"), tmp_path / "out.obj"))
    assert len({part.name for part in back._asset.parts}) == 2
