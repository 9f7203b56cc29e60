import numpy as np
import pytest

import morphpose as mp
from tests.export.models import corpus_models, creature, random_pose


def unlit(model, pose=None):
    return mp.render(model, pose, size=(96, 96), shading="unlit").astype(int)


def test_a_pose_reloads_with_the_same_vertices_faces_and_look(rng, tmp_path):
    model = creature(rng)
    pose = random_pose(rng, model.rest)
    back = mp.load(mp.export(model, tmp_path / "my créature #1.obj", pose=pose))
    np.testing.assert_array_equal(back.vertices(), model.vertices(pose))
    np.testing.assert_array_equal(back.faces, model.faces)
    assert abs(unlit(back) - unlit(model, pose)).mean() < 0.05


def test_the_text_is_plain_obj(tmp_path):
    model = mp.Model.from_arrays(
        [(0, 0, 0), (9, 9, 9), (1.5, 0, 0), (0, 1, 0)], [(0, 2, 3)], color=(1.0, 0.5, 0)
    )
    assert mp.export(model, tmp_path / "a.obj").read_text("utf-8").splitlines() == [
        "mtllib a.mtl",
        *("v 0 0 0", "v 9 9 9", "v 1.5 0 0", "v 0 1 0"),
        *["vn 0 0 1"] * 3,
        *("o mesh", "usemtl material.0", "f 1//1 3//2 4//3"),
    ]
    assert "Kd 1 0.5 0" in (tmp_path / "a.mtl").read_text("utf-8")


@pytest.mark.filterwarnings("ignore::morphpose.MorphposeWarning")
def test_corpus_models_keep_their_vertex_order(corpus, tmp_path):
    for name, model in corpus_models(corpus):
        if len(model.faces):
            back = mp.load(mp.export(model, tmp_path / f"{name}.obj"))
            np.testing.assert_array_equal(back.vertices(), model.vertices(), name)
            np.testing.assert_array_equal(back.faces, model.faces, name)
            assert back.warnings == (), name


def test_no_file_is_replaced_if_one_cannot_be_written(rng, tmp_path):
    for name in ("a.obj", "a.mtl"):
        (tmp_path / name).write_text("old")
    (tmp_path / "a_texture.png").mkdir()
    with pytest.raises(IsADirectoryError):
        mp.export(creature(rng), tmp_path / "a.obj")
    assert [file.read_text("utf-8") for file in tmp_path.iterdir() if file.is_file()] == ["old", "old"]
