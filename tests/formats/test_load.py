"""Files as people save them, in every text format, and files that are cut off."""

import locale
import os
import shutil
import subprocess
from pathlib import Path

import pytest

import morphpose as mp
from tests.formats.facts import copy_of_data, everything

SAMPLES = Path(mp.__file__).parent / "samples/data"
NAMES = ["crane.ase", "house.obj", "fish.dae"]


@pytest.fixture
def folder(tmp_path):
    folder = copy_of_data(tmp_path / "clean")
    for sample in SAMPLES.glob("fish.*"):
        shutil.copy(sample, folder)
    return folder


def resave(folder, save):
    for name in [*NAMES, "house.mtl"]:
        (folder / name).write_bytes(save((folder / name).read_text("utf-8")))


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(
    "save",
    [
        pytest.param(lambda text: text.encode("utf-8-sig"), id="UTF-8 BOM"),
        pytest.param(lambda text: f"\ufeff{text}".encode("utf-16-le"), id="UTF-16 LE"),
        pytest.param(lambda text: f"\ufeff{text}".encode("utf-16-be"), id="UTF-16 BE"),
        pytest.param(lambda text: text.replace("\n", "\r\n").encode(), id="CRLF"),
        pytest.param(lambda text: text.replace("\n", "\r").encode(), id="CR"),
        pytest.param(lambda text: text.replace("\n", "\r\r\n").encode(), id="CRLF twice"),
        pytest.param(lambda text: text.replace("\n", " \t\n\n").encode(), id="blank lines"),
        pytest.param(lambda text: text.rstrip().encode(), id="no last line end"),
    ],
)
def test_the_way_text_is_saved_does_not_matter(folder, name, save):
    expected = everything(mp.load(folder / name))
    resave(folder, save)
    assert everything(mp.load(folder / name)) == expected


@pytest.mark.parametrize("name", NAMES)
def test_nor_do_the_names_of_the_file_and_its_folder(folder, name, monkeypatch):
    expected = everything(mp.load(folder / name))
    moved = folder.rename(folder.with_name("Modèles 100% (copy) #2"))
    renamed = (moved / name).rename(moved / f"naïve v1.2 {name.upper()}")
    assert everything(mp.load(renamed)) == expected
    monkeypatch.chdir(moved)
    assert everything(mp.load(renamed.name)) == expected


@pytest.mark.linux
@pytest.mark.skipif(not Path("/usr/share/i18n/locales/de_DE").exists(), reason="locales is not installed")
def test_nor_does_a_decimal_comma_locale(folder, monkeypatch):
    (folder / "long.obj").write_text("v 0.12345678901234567890123 1.5e30 2.5\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    paths = [folder / name for name in [*NAMES, "long.obj"]]
    expected = [everything(mp.load(path)) for path in paths]
    subprocess.run(["localedef", "-i", "de_DE", "-f", "ISO-8859-1", folder / "de_DE"], check=True)
    monkeypatch.setenv("LOCPATH", str(folder))
    before = locale.setlocale(locale.LC_NUMERIC)
    locale.setlocale(locale.LC_NUMERIC, "de_DE")
    try:
        assert locale.localeconv()["decimal_point"] == ","
        assert [everything(mp.load(path)) for path in paths] == expected
    finally:
        locale.setlocale(locale.LC_NUMERIC, before)


@pytest.mark.parametrize(("encoding", "words"), [("cp1251", ("рука", "нога")), ("shift_jis", ("表", "ソ"))])
def test_a_code_page_is_asked_for_and_then_used(folder, encoding, words):
    text = (folder / "crane.ase").read_text("utf-8").replace("foot", words[0]).replace("flag", words[1])
    (folder / "crane.ase").write_text(text, encoding)
    with pytest.warns(mp.MorphposeWarning, match="encoding="):
        garbled = mp.load(folder / "crane.ase").rig
    assert garbled.parents.tolist() == [-1, 0, -1, -1]
    assert not garbled.names[2].startswith(garbled.names[0])
    assert mp.load(folder / "crane.ase", encoding=encoding).rig.names[::2] == words


def test_a_byte_order_mark_wins_over_encoding_and_utf_16_needs_one_or_the_other(folder):
    expected, text = everything(mp.load(folder / "crane.ase")), (folder / "crane.ase").read_text("utf-8")
    (folder / "crane.ase").write_text(text, "utf-16")
    assert everything(mp.load(folder / "crane.ase", encoding="cp1252")) == expected
    (folder / "crane.ase").write_text(text, "utf-16-le")
    with pytest.raises(mp.FormatError, match=r"UTF-16 .* encoding="):
        mp.load(folder / "crane.ase")
    assert everything(mp.load(folder / "crane.ase", encoding="utf-16-le")) == expected


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1251"])
def test_long_text_is_decoded_whole(tmp_path, encoding):
    name = "я" * 300_001
    (tmp_path / "a.obj").write_text(f"o  {name}\nv 0 0 0\nf 1 1 1\n", encoding)
    assert mp.load(tmp_path / "a.obj", encoding=encoding).rig.names == (name,)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        (
            "a.xyz",
            b"x",
            "must end in one of .ase, .bvh, .dae, .fbx, .glb, .gltf, .npy, .npz, .obj, .ply, .vrm, .vrma$",
        ),
        ("a.blend", b"x", "export it from Blender as glTF"),
        ("a.STL", b"x", "assimp export"),
        ("a.csv", b"x", "give it as clips="),
        ("a.json", b"{}", "load_project reads a project"),
        ("a.glb", b"", "the file is empty"),
        ("a.obj", b"version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12\n", "git lfs pull"),
        ("a.obj", b"\xff\xfev\0 ", "cut off or damaged"),
        ("a.obj", b"v \xe9\xff 0 0", "line 1: v needs a number"),
    ],
)
def test_an_unusable_file_is_named_with_the_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(mp.FormatError, match=cause) as caught:
        mp.load(tmp_path / name)
    assert caught.value.path == str(tmp_path / name)


@pytest.mark.linux
def test_wrong_arguments(folder):
    with pytest.raises(FileNotFoundError):
        mp.load(folder / "gone.obj")
    with pytest.raises(IsADirectoryError):
        mp.load(folder)
    os.mkfifo(folder / "pipe.obj")
    with pytest.raises(mp.FormatError, match="not a regular file"):
        mp.load(folder / "pipe.obj")
    with pytest.raises(ValueError, match="encoding must name a text encoding"):
        mp.load(folder / "house.obj", encoding="base64")


def test_a_warning_points_at_the_caller_and_stays_with_the_model(folder):
    (folder / "stripes.tga").unlink()
    with pytest.warns(mp.MorphposeWarning) as caught:
        model = mp.load(folder / "house.obj")
    assert [(warning.filename, str(warning.message)) for warning in caught] == [
        (__file__, f"house.obj: {model.warnings[0]}")
    ]
