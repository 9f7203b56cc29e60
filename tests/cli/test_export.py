from pathlib import Path

import numpy as np
import pytest

import morphpose as mp
from morphpose._cli.main import main

FISH, BEND = (str(mp.samples.path(name)) for name in ("fish.dae", "fish_bend.dae"))


@pytest.fixture(autouse=True)
def space(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    space = mp.samples.dance()
    space.takes["bow"] = mp.Take([(0, 0), (0, -1)], [0, 1])
    mp.save_project(space, "dance.json")
    return space


def exported(*words):
    assert main(["export", *words]) == 0
    return mp.load(words[-1])


def test_takes_become_clips(capsys):
    assert list(exported("dance.json", "-o", "all.glb").clips) == ["dance", "bow"]
    assert list(exported("dance.json", "--take=1", "-o", "one.glb").clips) == ["bow"]
    assert capsys.readouterr().out == "wrote all.glb\nwrote one.glb\n"


def test_files_become_named_targets():
    assert exported(FISH, "--target", f"bend={BEND}", "-o", "fish.glb").rig.morph_names == ("bend",)


def test_choosing_the_pose_of_an_obj(space):
    model, fish = space.model, mp.samples.fish()
    cases = [
        (["dance.json"], model.vertices()),
        (["dance.json", "--key=cheer"], model.vertices(space.poses[1])),
        (["dance.json", "--take=bow", "--time=0.5"], model.vertices(space((0, -0.5)))),
        (["dance.json", "--take=bow", "--time=0.2", "--scheme=nearest"], model.vertices()),
        ([FISH, "--target", BEND, "--morph=fish_bend=-0.5"], fish.vertices(fish.rest.morph(bend=-0.5))),
    ]
    for words, expected in cases:
        np.testing.assert_allclose(exported(*words, "-o", "pose.obj").vertices(), expected, atol=1e-5)


@pytest.mark.filterwarnings("default::morphpose.MorphposeWarning")
def test_a_time_outside_the_clip_is_pointed_out(capsys):
    exported("dance.json", "--take=bow", "--time=9", "-o", "late.obj")
    assert "--time 9 is outside 'bow', from 0 to 1.5 s" in capsys.readouterr().err


def test_a_page(tmp_path):
    assert main(["export", "dance.json", "-o", "page.html"]) == 0
    assert (tmp_path / "page.html").read_text("utf-8").lower().startswith("<!doctype html>")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([FISH, "-o", "a.stl"], "must end in one of"),
        ([FISH, "--key=a", "-o", "a.obj"], "need a project"),
        ([FISH, "--time=1", "-o", "a.obj"], "no clip or take"),
        ([FISH, "--target", BEND, "--morph=0=half", "-o", "a.obj"], "the amount must be a number"),
        (["dance.json", "--take=bow", "-o", "a.obj"], "--time chooses a moment"),
        (["dance.json", "--key=cheer", "-o", "a.glb"], "a pose is for"),
        (["dance.json", "--take=bough", "-o", "a.glb"], "no clip named 'bough'"),
    ],
)
def test_unusable_input_is_one_line(tmp_path, capsys, words, message):
    assert main(["export", *words]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert not list(tmp_path.glob("a.*"))


def test_a_page_takes_the_picture_options(space):
    flags = ["--ground", "--skeleton", "--shading", "cel", "--background", "navy", "--azimuth", "90"]
    assert main(["export", "dance.json", *flags, "-o", "page.html"]) == 0
    written = Path("page.html").read_bytes()
    options = {"ground": True, "skeleton": True, "shading": "cel", "background": "navy"}
    assert (
        mp.export(mp.load_project("dance.json"), "page.html", camera=mp.Camera(90), **options).read_bytes()
        == written
    )
    mp.export(space.model, "walk.glb", clips={"walk": mp.samples.walk()})
    pages = []
    for given in ([], flags, ["--fps", "5"]):
        assert main(["retarget", "walk.glb", "walk.glb", *given, "-o", "page.html"]) == 0
        pages.append(Path("page.html").read_bytes())
    assert len(set(pages)) == 3


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("export dance.json --ground -o x.glb", "--ground is for a picture or a page"),
        ("export dance.json --follow hips -o x.bvh", "--follow is for a picture or a page"),
        ("export dance.json --front=-y -o x.glb", "keeps its own --front"),
        ("export dance.json --clip 0 --clip 1 --time 1 -o x.obj", "one clip"),
        ("retarget walk.glb dance.json --no-ground -o x.glb", "--ground is for a picture or a page"),
        ("retarget walk.glb dance.json --size 9x9 -o x.html", "--size is for a video"),
        ("view --project dance.json --clips walk.glb", "keeps its own --clips"),
    ],
)
def test_no_option_is_dropped_silently(space, capsys, words, message):
    mp.export(space.model, "walk.glb", clips={"walk": mp.samples.walk()})
    assert main(words.split()) == 2
    assert message in capsys.readouterr().err
    assert not list(Path().glob("x.*"))


def test_only_a_page_takes_a_floor(space):
    with pytest.raises(ValueError, match=r"ground is for a page \(.html\), and 'x.glb' can't hold it"):
        mp.export(space, "x.glb", ground=True)
