"""The two forms of an FBX file, and files that are damaged."""

import struct
import threading

import numpy as np
import pytest

import morphpose as mp
from tests.formats.facts import everything as facts
from tests.formats.fbx.builder import Fbx, everything
from tests.formats.fbx.large import character


def loaded(tmp_path, content, **options):
    (tmp_path / "model.fbx").write_bytes(content)
    return mp.load(tmp_path / "model.fbx", **options)


TEXT = everything().as_text()
FORMS = {
    "7400 plain": everything().as_binary(deflate=False),
    "7500": everything().as_binary(7500),
    "7700": everything().as_binary(7700),
    "text": TEXT,
    "Windows text": b"\xef\xbb\xbf" + TEXT.replace(b"\n", b"\r\n"),
    "UTF-16": TEXT.decode().encode("utf-16"),
    "wrapped": TEXT.replace(b",", b"\n, ; and\n"),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_model(tmp_path, form):
    model = everything().load(tmp_path)
    assert (model.up, model.meters_per_unit, model.rig.morph_names) == ("z", 0.0254, ("smile",))
    assert facts(loaded(tmp_path, FORMS[form])) == facts(model)


@pytest.mark.parametrize("form", ["as_binary", "as_text"])
def test_names_keep_their_namespaces_quotes_and_accents(tmp_path, form):
    file = Fbx()
    file.mesh(file.model('mixamorig:"Größe"::x'))
    assert file.load(tmp_path, form).rig.names == ('mixamorig:"Größe"::x',)


@pytest.mark.parametrize("content", [everything().as_binary(6100), TEXT.replace(b"7400", b"6100")])
def test_an_old_version_says_how_to_convert(tmp_path, content):
    with pytest.raises(mp.FormatError, match=r"FBX 6\.1 is not supported.*FBX Converter"):
        loaded(tmp_path, content)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (b"a: 0,1,2,-4", b"a: 0,1,9,-4", "uses vertex index 9, but has 4"),
        (b"a: 0,1,2,-4", b"a: 0,1,x,-4", "needs a number, not 'x"),
        (b"a: 0,1,2,-4", b"a: 0,1,2.5,-4", "needs whole numbers"),
        (b"a: 0,1,2,-4", b"a: 0, 1, -3", "has 3 numbers, but says that it has 4"),
        (b"a: 0,1,2,-4", b"a: 0,1,2,3,-1", "more than the 4"),
        (b"a: 0,23093079000,", b"a: 23093079001,0,", "out of order"),
        (b'"A", 0.0, 1.0, 0.0', b'"A", 0.0, nan, 0.0', "Lcl Translation needs finite numbers"),
    ],
)
def test_a_fault_in_text_has_its_line(tmp_path, old, new, cause):
    line = TEXT[: TEXT.index(old)].count(b"\n") + 1
    with pytest.raises(mp.FormatError, match=cause) as caught:
        loaded(tmp_path, TEXT.replace(old, new))
    assert line - 2 <= caught.value.line <= line + 1


@pytest.mark.parametrize(
    ("count", "cause"), [(11, "doesn't hold the 88"), (15, "doesn't hold"), (10**6, "can't hold")]
)
def test_a_deflated_array_must_hold_what_it_claims(tmp_path, count, cause):
    content, header = everything().as_binary(), b"Verticesd" + struct.pack("<II", 12, 1)
    with pytest.raises(mp.FormatError, match=cause) as caught:
        loaded(tmp_path, content.replace(header, b"Verticesd" + struct.pack("<II", count, 1)))
    assert abs(caught.value.offset - content.index(header)) < 20


def test_a_binary_file_that_went_through_a_text_editor(tmp_path):
    with pytest.raises(mp.FormatError, match="text editor"):
        loaded(tmp_path, everything().as_binary().replace(b"\0", b" "))


def test_models_in_a_cycle(tmp_path):
    file = Fbx()
    first = file.model("first", None)
    file.connect(first, file.model("second", first))
    with pytest.raises(mp.FormatError, match="'first' is its own ancestor"):
        file.load(tmp_path)


def test_what_is_left_out_is_named(tmp_path):
    file = Fbx()
    body = file.model("body")
    mesh = file.mesh(body, polygons=[(0, 1), (0, 1, 2)])
    file.layer(mesh, "Normal", "ByPolygonVertex", Normals=np.ones(3))
    file.object("Geometry", "vase", "NurbsSurface", file.model("other"))
    file.object("Constraint", "aim")
    file.animate(file.stack("blink")[1], body, "Visibility", [0, 1], Visibility=[1, 0])
    with pytest.warns(mp.MorphposeWarning):
        model = file.load(tmp_path)
    assert model.faces.tolist() == [[0, 1, 2]]
    for words, warning in zip(
        ["points and lines", "Normals", "visibility", "'vase'", "'aim'"], model.warnings, strict=True
    ):
        assert words in warning


@pytest.mark.parametrize("form", ["as_binary", "as_text"])
def test_arrays_that_other_threads_read_give_the_same_model(tmp_path, plainest, monkeypatch, form):
    content = getattr(character(40), form)()
    with plainest():
        alone = facts(loaded(tmp_path, content))
    monkeypatch.setenv("MORPHPOSE_THREADS", "4")
    assert facts(loaded(tmp_path, content)) == alone


def test_damage_that_another_thread_finds_is_located(tmp_path, monkeypatch):
    monkeypatch.setenv("MORPHPOSE_THREADS", "4")
    content = bytearray(character(40).as_binary())
    start = content.index(b"Normalsd")
    content[start + 100 : start + 140] = bytes(40)
    with pytest.raises(mp.FormatError, match="deflated array is damaged") as caught:
        loaded(tmp_path, content)
    assert abs(caught.value.offset - start) < 20
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("morphpose-fbx")]
