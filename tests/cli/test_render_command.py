"""morphpose render, and the picture options that it shares with the commands that record."""

import numpy as np
import pytest

import morphpose as mp
from morphpose._cli.main import main
from tests.video.videos import decoded

SIZE = (64, 48)


@pytest.fixture(autouse=True)
def space(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    space = mp.samples.dance()
    mp.save_project(space, "dance.json")
    return space


@pytest.mark.parametrize("output", ["a.png", "a.WEBP"])
@pytest.mark.parametrize(
    ("words", "pose_of", "options"),
    [
        ([], lambda space: None, {}),
        (
            ["--key=cheer", "--ground", "--shading=clay"],
            lambda space: space.poses[1],
            {"ground": True, "shading": "clay"},
        ),
        (["--take=dance", "--skeleton"], lambda space: space.animate("dance")(0), {"skeleton": True}),
        (
            ["--time=1.5", "--follow=head"],
            lambda space: space.animate("dance")(1.5),
            {"camera": mp.Camera(follow="head")},
        ),
    ],
)
def test_it_draws_what_python_does(space, capsys, output, words, pose_of, options):
    assert main(["render", "dance.json", "-o", output, "--size=64x48", *words]) == 0
    np.testing.assert_array_equal(
        mp.load_image(output), mp.render(space.model, pose_of(space), size=SIZE, **options)
    )
    assert capsys.readouterr().out == f"wrote {output}: 64x48\n"


@pytest.mark.filterwarnings("default::morphpose.MorphposeWarning")
def test_a_jpeg_has_white_behind_it(capsys):
    assert main(["render", "dance.json", "-o", "a.jpg", "--size=64x48", "--background=transparent"]) == 0
    assert mp.load_image("a.jpg")[0, 0].min() > 250
    assert "no transparency" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["-o", "a.mp4"], "morphpose record writes videos"),
        (["-o", "a.png", "--follow=hed"], "did you mean 'head'"),
        (["-o", "a.png", "--key=cheer", "--take=dance"], "a picture shows one"),
    ],
)
def test_a_mistake_is_one_line_and_no_file(tmp_path, capsys, words, message):
    assert main(["render", "dance.json", *words]) == 2
    assert message in capsys.readouterr().err
    assert not list(tmp_path.glob("a.*"))


@pytest.mark.parametrize(("words", "ground"), [([], True), (["--no-ground"], False)])
def test_the_demo_is_on_the_ground_unless_told_not_to_be(tmp_path, space, words, ground):
    assert main(["demo", "--no-overlay", "--size=64x48", "--fps=1", "-o", "cli/a.png", *words]) == 0
    mp.record(space.model, space.animate("dance"), "python/a.png", size=SIZE, fps=1, ground=ground)
    np.testing.assert_array_equal(decoded(tmp_path / "cli/a.png"), decoded(tmp_path / "python/a.png"))
