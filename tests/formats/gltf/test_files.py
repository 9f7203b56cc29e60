"""Files as people save them, and files that are wrong."""

import struct
from functools import reduce

import numpy as np
import pytest

import morphpose as mp
from tests.formats.gltf.builder import TRIANGLE, Gltf, everything, facts_of, glb_of


def load(folder, content, name="model.gltf", **options):
    (folder / name).write_bytes(content)
    return mp.load(folder / name, **options)


def changed(path, value):
    """The `everything` file, with the member at a dotted `path` replaced by `value`."""
    file = everything()
    *way, last = (int(step) if step.isdigit() else step for step in path.split("."))
    reduce(lambda holder, step: holder[step], way, file)[last] = value
    return file


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_any_encoding_and_line_ends(tmp_path, encoding, line_end):
    file = everything()
    text = "\ufeff" * ("16" in encoding) + f"\n{file.text()}\n\n".replace("\n", line_end)
    assert facts_of(load(tmp_path, text.encode(encoding), "Ma pièce.GLTF")) == facts_of(file.load(tmp_path))


@pytest.mark.parametrize("name", ["model.gltf", "model.glb"])
def test_names_in_a_code_page(tmp_path, name):
    file = Gltf()
    content = (file.glb() if name.endswith("glb") else file.text().encode()).replace(
        b"body", "нога".encode("cp1251")
    )
    assert load(tmp_path, content, name, encoding="cp1251").rig.names == ("нога",)
    with pytest.warns(mp.MorphposeWarning, match="encoding="):
        assert load(tmp_path, content, name).rig.names == (r"\xed\xee\xe3\xe0",)


def test_a_glb_is_the_same_model_whatever_follows_its_chunks(tmp_path):
    file = everything()
    plain, extra = file.glb(), struct.pack("<I4s4s", 4, b"MINE", b"data")
    longer = plain[:8] + struct.pack("<I", len(plain + extra)) + plain[12:] + extra
    for name, content in (("a.GLB", plain), ("b.gltf", plain), ("c.glb", longer), ("d.glb", plain + b"\0")):
        assert facts_of(load(tmp_path, content, name)) == facts_of(file.load(tmp_path))


@pytest.mark.parametrize("uri", ["da%20ta/pi%C3%A8ce.bin", "./da ta/pièce.bin", "da ta\\PIÈCE.BIN"])
def test_a_buffer_below_the_models_folder(tmp_path, uri):
    file = Gltf()
    (tmp_path / "da ta").mkdir()
    (tmp_path / "da ta/pièce.bin").write_bytes(file.binary)
    assert np.array_equal(load(tmp_path, file.text(uri=uri).encode()).vertices(), TRIANGLE)


@pytest.mark.parametrize("uri", ["../data.bin", "%2E%2E/data.bin", "{}/data.bin", "file://{}/data.bin"])
def test_a_buffer_outside_it_is_refused(tmp_path, uri):
    file = Gltf()
    (tmp_path / "inner").mkdir()
    (tmp_path / "data.bin").write_bytes(file.binary)
    with pytest.raises(mp.FormatError, match=r"buffers\[0\].*outside the model's folder"):
        load(tmp_path / "inner", file.text(uri=uri.format(tmp_path)).encode())


@pytest.mark.parametrize("suffix", ["gltf", "glb", "bin"])
def test_a_file_cut_off_at_any_byte_is_an_error(tmp_path, suffix):
    file = Gltf()
    file.animate("scale", [0], [(1, 2, 3)])
    contents = {"gltf": file.text(uri="model.bin").encode(), "glb": file.glb(), "bin": file.binary}
    for extension, content in contents.items():
        (tmp_path / f"model.{extension}").write_bytes(content)
    opened = tmp_path / ("model.glb" if suffix == "glb" else "model.gltf")
    mp.load(opened)
    with (tmp_path / f"model.{suffix}").open("r+b", buffering=0) as cut:
        for size in reversed(range(len(contents[suffix]))):
            cut.truncate(size)
            with pytest.raises(mp.FormatError, match="model"):
                mp.load(opened)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"{}", "not a GLB file"),
        (b"glTF" + struct.pack("<II", 1, 12), "binary glTF 1 is not supported"),
        (b"glTF" + struct.pack("<II", 2, 12), "no JSON chunk"),
        (b"glTF" + struct.pack("<III4s", 2, 20, 2**32 - 1, b"JSON"), "runs past the end"),
    ],
)
def test_a_bad_container_gives_its_offset(tmp_path, content, message):
    with pytest.raises(mp.FormatError, match=rf"model\.glb, offset \d+: .*{message}"):
        load(tmp_path, content, "model.glb")


def test_bad_json_gives_its_line(tmp_path):
    with pytest.raises(mp.FormatError, match=r"model\.gltf, line 3: not valid JSON"):
        load(tmp_path, b'{\n"asset":\n{"version": 2,0}}')
    with pytest.raises(mp.FormatError, match="the document: must be an object"):
        load(tmp_path, glb_of(b"[]", b""), "model.glb")


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        ("asset.version", "1.0", "glTF 1.0 is not supported"),
        ("asset.minVersion", "2.1", "needs glTF 2.1"),
        ("asset", {}, "not a glTF file"),
        ("extensionsRequired", ["ACME_voxels"], "ACME_voxels, which is not supported"),
        ("scene", 1, "scene: 1 is not in range(1)"),
        ("nodes.0.mesh", -1, "nodes[0].mesh: must not be negative"),
        ("nodes.0.weights", [1], "nodes[0].weights: must be a list of 2 finite numbers"),
        ("nodes.2.scale", [1, 1e39, 1], "nodes[2].scale: must be a list of 3 finite"),
        ("nodes.2.rotation", [0, 0, 0, 0], "nodes[2]: a rotation is (0, 0, 0, 0)"),
        ("nodes.2.children", [1], "its own ancestor"),
        ("nodes.0.children", [0], "nodes[0]: it is its own ancestor"),
        ("nodes.0.children", [2], "nodes[2]: it is a child of both"),
        ("meshes.0.primitives.0.mode", 7, "meshes[0].primitives[0].mode: must be one of"),
        ("meshes.1.primitives.0.mode", 4, "4 corners don't make whole triangles"),
        ("meshes.0.primitives.0.indices", 0, "accessors[0].componentType: must be one of"),
        ("accessors.1.count", 3, "accessors[1]: it has 3 elements, where 4 are needed"),
        ("accessors.0.byteOffset", 4, "accessors[0]: its 4 elements end at byte 52"),
        ("accessors.0.type", "VEC2", 'accessors[0].type: must be one of "VEC3"'),
        ("accessors.6.sparse.count", 2, "accessors[6].sparse.indices: its 2 elements end"),
        ("bufferViews.0.byteStride", 4, "bufferViews[0]: byteStride is 4"),
        ("bufferViews.0.byteLength", 10**6, "bufferViews[0]: it ends at byte 1000000"),
        ("skins.0.joints", [1], "a vertex uses joint 1, but skins[0] has 1"),
        ("skins.0.joints", [1, 2, 3], "3 joints, but 2 inverse bind matrices"),
        ("materials.0.alphaMode", "GLASS", "materials[0].alphaMode: must be one of"),
        ("animations.1.samplers.0.interpolation", "CUBICSPLINE", "2 elements, where 6 are needed"),
        ("animations.1.channels.0.target.node", 9, "animations[1].channels[0].target.node: 9 is not"),
    ],
)
def test_a_fault_is_located(tmp_path, path, value, message):
    with pytest.raises(mp.FormatError) as caught:
        changed(path, value).load(tmp_path)
    assert caught.value.path.endswith("model.gltf")
    assert message in caught.value.cause


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda f: f.primitive.update(indices=f.accessor([0, 1, 3], "uint8")), "index 3 .* its 3 vertices"),
        (lambda f: f["accessors"][0].update(sparse=f.sparse([3], [(0, 0, 0)])), "index 3 is past"),
        (lambda f: f["accessors"][0].update(sparse=f.sparse([1, 1], np.eye(2, 3))), "index is repeated"),
        (lambda f: f.animate("scale", [1, 0], np.ones((2, 3))), "out of order"),
        (lambda f: f.animate("scale", [0], [(1, np.nan, 1)]), "NaN"),
        (
            lambda f: f.update(buffers=[{"byteLength": 36, "uri": "data:;base64,AAA"}]),
            "base64 data is damaged",
        ),
        (lambda f: f.update(buffers=[{"byteLength": 36, "uri": "gone.bin"}]), "'gone.bin' was not found"),
    ],
)
def test_bad_data(tmp_path, change, message):
    file = Gltf()
    change(file)
    with pytest.raises(mp.FormatError, match=message):
        file.load(tmp_path)


def test_optional_compression_is_read_from_its_fallback(tmp_path):
    file = Gltf()
    file["extensionsUsed"] = ["KHR_draco_mesh_compression"]
    file.primitive["extensions"] = {"KHR_draco_mesh_compression": {"bufferView": 0}}
    assert np.array_equal(file.load(tmp_path).vertices(), TRIANGLE)
    del file["accessors"][0]["bufferView"]
    with pytest.raises(mp.FormatError, match="not a Draco mesh"):
        file.load(tmp_path)


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        ("extensionsUsed", ["MSFT_lod"], "the extension MSFT_lod is not supported"),
        ("meshes.1.primitives.0.attributes", {}, "primitives of meshes were left out: 'meshes[1]'"),
        ("meshes.0.primitives.0.targets.0.COLOR_0", 3, "morphing UVs or colours of meshes were left out"),
        ("meshes.0.primitives.0.attributes.TEXCOORD_0", None, "no TEXCOORD_0 to place it"),
        ("meshes.0.primitives.0.attributes.JOINTS_0", None, "'body') has a skin, but"),
        ("textures.0.source", None, "textures[0] has no image"),
        ("animations.0.channels.0.target.node", 1, "nodes[1], which has no morph targets"),
        ("animations.1.channels.0.target.path", "colour", "animates 'colour', which is not supported"),
    ],
)
def test_what_is_left_out_is_named(tmp_path, path, value, message):
    with pytest.warns(mp.MorphposeWarning):
        model = changed(path, value).load(tmp_path)
    assert message in model.warnings[0]
