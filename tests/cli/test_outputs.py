"""A command never replaces what it read."""

import os
import sys
from pathlib import Path

import pytest

import morphpose as mp
from morphpose._cli.main import main
from tests.formats.gltf.builder import png
from tests.formats.gltf.test_materials import painted
from tests.project.spaces import TRIANGLE
from tests.video.videos import contents


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    space = mp.PoseSpace(mp.load(mp.export(mp.samples.dance(), "hero.glb")))
    space.add((0, 0), space.model.rest)
    space.takes["t"] = mp.Take([(0, 0), (1, 0)], [0, 0.1])
    mp.save_project(space, "hero.json")
    if sys.platform == "linux":
        Path("link.glb").symlink_to("hero.glb")
    os.link("hero.glb", "twin.glb")
    Path("base.obj").write_text(TRIANGLE.format(1))
    Path("tall.obj").write_text(TRIANGLE.format(2))
    file = painted({"baseColorTexture": {"index": 0}})
    file.add("textures", source=file.add("images", uri="skin_0000.png"))
    file.animate("translation", [0, 0.1], [(0, 0, 0), (1, 0, 0)])
    Path("skin_0000.png").write_bytes(png())
    Path("buffer.npz").write_bytes(file.binary)
    Path("loose.gltf").write_text(file.text(uri="buffer.npz"))


@pytest.mark.parametrize(
    "words",
    [
        "export hero.json -o hero.glb --take t",
        pytest.param("export hero.json -o link.glb", marks=pytest.mark.linux),
        "export hero.json -o twin.glb",
        "export base.obj --target tall.obj -o tall.obj",
        "export loose.gltf -o buffer.npz",
        "record loose.gltf --size 16x16 -o skin.png",
        "check --junit hero.glb base.obj",
        "check --junit hero.json base.obj",
        "check --junit base.obj base.obj",
        "check --junit skin_0000.png loose.gltf",
    ],
)
def test_it_refuses_and_changes_nothing(words, tmp_path, capsys):
    before = contents(tmp_path)
    assert main(words.split()) == 2
    assert contents(tmp_path) == before
    error = capsys.readouterr().err
    assert any(
        words in error for words in ("command's inputs", "model's own files", "is a model or a project")
    )


def test_a_model_may_be_exported_over_itself():
    assert main(["export", "hero.glb", "--clip", "dance", "-o", "hero.glb"]) == 0
    assert list(mp.load("hero.glb").clips) == ["dance"]


def test_an_earlier_output_is_replaced():
    for _ in range(2):
        assert main(["export", "hero.json", "-o", "out.glb"]) == 0
        assert main(["check", "--junit", "report.xml", "base.obj"]) == 0


def test_a_moved_model_is_given_with_model(capsys):
    Path("hero.glb").rename("moved.glb")
    assert main(["export", "hero.json", "-o", "out.glb"]) == 2
    assert "--model" in capsys.readouterr().err
    assert main(["export", "hero.json", "--model", "moved.glb", "-o", "out.glb"]) == 0
    assert main(["export", "hero.json", "--model", "moved.glb", "-o", "moved.glb"]) == 2
