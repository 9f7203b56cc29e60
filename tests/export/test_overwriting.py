"""An export never destroys data in the files that its model was read from."""

import pytest

import morphpose as mp
from morphpose._cli.main import main
from tests.editor.driving import arm_model
from tests.formats.gltf import builder

SQUARE = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n"


@pytest.fixture
def fox(tmp_path):
    model = arm_model()
    clip = mp.Clip.from_keys([model.rest, model.rest.rotate("arm", z=60)], [0, 1])
    return mp.export(model, tmp_path / "fox.glb", clips={"walk": clip, "run": clip.retime(2)})


def assert_refused(path, write, words):
    before = path.read_bytes()
    with pytest.raises(ValueError, match=words):
        write()
    assert path.read_bytes() == before


@pytest.mark.parametrize("holder", [mp.PoseSpace, lambda model: mp.Stage([mp.Actor(model)])])
def test_a_space_or_a_stage_cant_replace_its_model(fox, holder):
    assert_refused(fox, lambda: mp.export(holder(mp.load(fox)), fox), "one of the model's own files")


def test_a_model_cant_replace_the_file_of_its_clips_or_its_materials(fox, tmp_path):
    body = mp.export(arm_model(), tmp_path / "body.glb")
    assert_refused(fox, lambda: mp.export(mp.load(body, clips=[fox]), fox), "own files")
    (tmp_path / "a.obj").write_text(f"mtllib b.mtl\nusemtl red\n{SQUARE}f 1 2 3\n")
    (library := tmp_path / "b.mtl").write_text("newmtl red\nKd 1 0 0\n")
    assert_refused(library, lambda: mp.export(mp.load(tmp_path / "a.obj"), tmp_path / "b.obj"), "own files")
    assert not (tmp_path / "b.obj").exists()


def test_a_rewrite_in_place_must_keep_everything(fox):
    model = mp.load(fox)
    assert_refused(fox, lambda: mp.export(model, fox, clips="walk"), "the clips 'run'")
    assert_refused(fox, lambda: mp.export(mp.edit.set_parent(model, "hand", None), fox), "before its edits")
    mp.export(model, fox, clips={**model.clips, "dash": model.clips["run"].retime(2)})
    assert list(mp.load(fox).clips) == ["walk", "run", "dash"]


@pytest.mark.parametrize("version", ["VRM", "VRMC_vrm"])
def test_the_command_keeps_an_avatars_tables(tmp_path, capsys, version):
    (path := tmp_path / "v.glb").write_bytes(content := builder.avatar(version).glb())
    assert main(["export", str(path), "-o", str(path)]) == 2
    assert "would lose" in capsys.readouterr().err
    assert path.read_bytes() == content


@pytest.mark.parametrize(
    ("faces", "material", "words"),
    [
        ("f 1 2 3 4\n", "", "not triangles"),
        ("f 1 2 3\n", "Ns 40\n", "'Ns'"),
        ("f 1 2 3\n", "newmtl spare\n", "doesn't use"),
    ],
)
def test_what_an_obj_would_lose(tmp_path, faces, material, words):
    (path := tmp_path / "a.obj").write_text(f"mtllib a.mtl\nusemtl red\n{SQUARE}{faces}")
    (tmp_path / "a.mtl").write_text(f"newmtl red\nKd 1 0 0\n{material}")
    assert_refused(path, lambda: mp.export(mp.load(path), path), words)
