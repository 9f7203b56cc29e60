import unicodedata

import pytest

import morphpose as mp
from morphpose._formats.common.source import Source
from tests.formats.tga_files import tga

OBJ = "mtllib a.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n"


def put(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)


def material(root, written, files, **options):
    put(root, files | {"model/a.obj": OBJ.encode(), "model/a.mtl": f"newmtl a\nmap_Kd {written}".encode()})
    return mp.load(root / "model/a.obj", **options)._asset.materials[0]


@pytest.mark.parametrize(
    ("written", "files"),
    [
        (r"maps\wood.tga", ["model/maps/wood.tga", "model/wood.tga"]),
        (r".\MAPS\\Wood.TGA", ["model/maps/wood.tga", "model/wood.tga"]),
        ("../shared/wood.tga", ["shared/wood.tga", "model/wood.tga"]),
        ("wood.tga", ["model/wood.tga", "model/wood.png", "extra/wood.tga"]),
        pytest.param("wood.tga", ["model/wood.tga", "model/WOOD.tga"], marks=pytest.mark.linux),
        ("gone/wood.tga", ["extra/WOOD.TGA", "model/wood.png"]),
        ("maps/wood.tga", ["extra/maps/wood.tga"]),
        (r"D:\art\wood.psd", ["model/Wood.JPG"]),
        (r"\\server\art\wood", ["model/wood.tga"]),
        ("file:///art/old.wood", ["model/old.wood.tga"]),
        ("chêne.tga", [unicodedata.normalize("NFD", "model/CHÊNE.tga")]),
    ],
)
def test_the_search_prefers_the_first_of_these_files(tmp_path, written, files):
    images = {name: tga([[(rank, rank, rank)]]) for rank, name in enumerate(files)}
    assert material(tmp_path, written, images, texture_dirs=tmp_path / "extra").texture.pixels[0, 0, 0] == 0


@pytest.mark.parametrize("prefix", ["", "/", "file://"])
def test_an_absolute_path_is_never_opened(tmp_path, prefix):
    written = f"{prefix}{tmp_path}/private/wood.tga"
    with pytest.warns(mp.MorphposeWarning, match="wood.tga' was not found"):
        found = material(tmp_path, written, {"private/wood.tga": tga([[(1, 2, 3)]])})
    assert (found.texture, found.missing_texture) == (None, written)


@pytest.mark.parametrize(
    ("written", "files", "warning"),
    [
        (
            "wood.tga",
            {"model/wood.tga": tga([[(1, 2, 3)]])[:-1]},
            "'wood.tga' can't be read: the TGA file ends",
        ),
        ("wood.tga", {"model/wood.tga/inside": b""}, "was not found"),
        ("w" * 5000, {}, "was not found"),
        ("a\0b/c\0.tga", {}, "was not found"),
    ],
    ids=["cut off", "a folder", "too long", "a zero byte"],
)
def test_an_unusable_texture_only_warns(tmp_path, written, files, warning):
    with pytest.warns(mp.MorphposeWarning, match=warning):
        assert material(tmp_path, written, files).missing_texture == written


@pytest.mark.parametrize(
    ("alphas", "mode"),
    [((255, 255), "opaque"), ((0, 255), "cutout"), ((99, 255), "blend"), ((0, 0), "opaque")],
)
def test_a_textures_alpha_chooses_how_it_is_drawn(tmp_path, alphas, mode):
    image = tga([[(1, 2, 3, alpha) for alpha in alphas]], descriptor=8)
    assert material(tmp_path, "a.tga", {"model/a.tga": image}).alpha_mode == mode


@pytest.mark.linux
def test_buffers_come_only_from_the_models_folder_or_below(tmp_path):
    put(tmp_path, {"model/data/a.bin": b"ours", "b.bin": b"theirs"})
    (tmp_path / "model/link.bin").symlink_to(tmp_path / "b.bin")
    source = Source(tmp_path / "model/a.gltf")
    assert source.buffer(r"Data\A.bin") == b"ours"
    for written in ["../b.bin", "data/../../b.bin", str(tmp_path / "b.bin"), "link.bin"]:
        with pytest.raises(mp.FormatError, match="outside the model's folder"):
            source.buffer(written)
