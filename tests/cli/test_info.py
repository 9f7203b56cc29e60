import json

import pytest

import morphpose as mp
from morphpose._cli.main import main
from tests.formats.facts import copy_of_data

CRANE = """\
crane.ase
  7 vertices and 3 triangles in 2 parts
  z is up, and a unit is 1 m
  it faces -y
  from (0, 0, 2) to (3.5, 1, 4)
4 nodes
  foot
    jib arm
  flag
  camera
1 morph
  flag.frame0
1 clip
  animation: 0 s to 1 s
3 materials
  red: #e61a1abf
  stripes: #ffffff, stripes.tga (2x1)
  (unnamed): #ffffff
"""


@pytest.fixture
def info(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(copy_of_data(tmp_path))

    def run(*words):
        return main(["info", *words]), *capsys.readouterr()

    return run


def facts(info, *words):
    status, output, errors = info(*words, "--json")
    assert (status, errors) == (0, "")
    return json.loads(output)


def test_a_model_for_people(info):
    assert info("crane.ase") == (0, CRANE, "")


def test_a_model_as_json(info):
    found = facts(info, "crane.ase")
    assert found.pop("materials")[1] == {
        "name": "stripes",
        "color": [1, 1, 1, 1],
        "texture": "stripes.tga",
        "texture_size": [2, 1],
        "missing_texture": None,
    }
    assert found.pop("nodes")[:2] == [{"name": "foot", "parent": None}, {"name": "jib arm", "parent": "foot"}]
    assert found.pop("parts")[0] == {"name": "jib arm", "node": "jib arm", "vertices": 4, "triangles": 2}
    assert found.pop("bounds") == [pytest.approx([0, 0, 2], abs=1e-6), pytest.approx([3.5, 1, 4])]
    assert found == {
        "file": "crane.ase",
        "vertices": 7,
        "triangles": 3,
        "up": "z",
        "front": "-y",
        "meters_per_unit": 1,
        "inferred": [],
        "skinned": False,
        "skinning": "linear",
        "morphing": "linear",
        "morphs": ["flag.frame0"],
        "morph_groups": {"flag.frame0": [0]},
        "clips": [{"name": "animation", "start": 0, "end": 1}],
        "warnings": [],
    }


def test_the_options_of_load(info, tmp_path):
    (tmp_path / "art").mkdir()
    (tmp_path / "stripes.tga").rename(tmp_path / "art/stripes.tga")
    (tmp_path / "house.obj").write_text(
        (tmp_path / "house.obj").read_text("utf-8").replace("roof", "дах"), "cp1251"
    )
    assert len(facts(info, "house.obj")["warnings"]) == 2
    assert r"maps\stripes.tga (missing)" in info("house.obj")[1]
    options = "--encoding", "cp1251", "--texture-dir", "art", "--target", "same=house.obj"
    found = facts(info, "house.obj", *options)
    assert (found["warnings"], found["nodes"][1]["name"], found["morphs"]) == ([], "дах", ["same"])


def test_a_project(info, tmp_path):
    model = mp.load("house.obj")
    space = mp.PoseSpace(model, scheme="nearest")
    space.add((0.5, -1), model.rest, name="idle")
    space.takes["walk"] = mp.Take([(0, 0), (1, 1)], times=[0, 2])
    mp.save_project(space, "project.json")
    with (tmp_path / "house.obj").open("a") as file:
        file.write("# edited\n")
    found = facts(info, "project.json")
    assert (found["model"], found["rotation"]) == (str(tmp_path / "house.obj"), "matrix")
    assert found["keys"] == [{"name": "idle", "point": [0.5, -1]}]
    assert found["takes"] == [{"name": "walk", "samples": 2, "duration": 2.5}]
    assert ["changed" in message for message in found["warnings"]] == [True]
    assert "1 key\n  idle at (0.5, -1)\n1 take\n  walk: 2.5 s\n" in info("project.json")[1]


def test_names_stay_text_and_long_lists_are_cut(info, tmp_path):
    (tmp_path / "a.obj").write_text("".join(f"o x\x1b[2J{i}\nv nan 0 0\nf -1 -1 -1\n" for i in range(203)))
    output = info("a.obj")[1]
    assert "\x1b" not in output
    assert "  x\\x1b[2J199\n  and 3 more; --json lists them all" in output
    found = facts(info, "a.obj")
    assert (len(found["nodes"]), found["bounds"]) == (203, None)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["gone.ase"], "gone.ase: "),
        pytest.param(["gone.ase"], "gone.ase: No such file or directory", marks=pytest.mark.linux),
        (["house.mtl", "--json"], "house.mtl: a model's name must end in"),
        (
            ["crane.ase", "--target", "house.obj"],
            "house.obj: target 'house' has 5 vertices in part 'jib arm'",
        ),
        (["crane.ase", "--encoding", "klingon"], "encoding must name a text encoding"),
    ],
)
def test_unusable_input_is_one_line_and_status_2(info, words, message):
    status, output, errors = info(*words)
    assert (status, output, errors.count("\n")) == (2, "", 1)
    assert errors.startswith(f"morphpose: error: {message}")
