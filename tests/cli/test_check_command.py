import json
from xml.etree import ElementTree

import numpy as np
import pytest

import morphpose as mp
from morphpose._cli.main import main
from tests.analysis.shapes import grid, sliding_space, write_obj

VERTICES, FACES = grid(6)


@pytest.fixture(autouse=True)
def assets(tmp_path, monkeypatch, rng):
    monkeypatch.chdir(tmp_path)
    write_obj(tmp_path / "good.obj", VERTICES, FACES)
    write_obj(tmp_path / "shuffled.obj", rng.permutation(VERTICES), FACES)
    write_obj(tmp_path / "nan.obj", np.where(VERTICES == 1, np.nan, VERTICES), FACES)
    write_obj(tmp_path / "lines.obj", VERTICES, FACES, "v 0 0 0\nv 1 1 1\nl 1 2\n")
    (tmp_path / "broken.gltf").write_text("{")


@pytest.mark.parametrize(
    ("words", "status", "shown"),
    [
        ("good.obj", 0, "good.obj: ok"),
        ("good.obj nan.obj", 1, "error [non-finite]"),
        ("good.obj --target shuffled.obj", 1, "error [reordered-target] morph 'shuffled'"),
        ("good.obj --target shuffled.obj --ignore reordered-target", 0, "good.obj: ok"),
        ("lines.obj", 0, "warning [load-warning]"),
        ("lines.obj --fail-on warning", 1, "lines.obj: FAILED"),
    ],
)
def test_the_status_is_the_verdict(words, status, shown, capsys):
    assert main(["check", *words.split()]) == status
    out, err = capsys.readouterr()
    assert shown in out
    assert err == ""


def test_unreadable_files_are_a_line_each_and_stop_nothing(capsys):
    assert main(["check", "broken.gltf", "absent.obj", "notes.txt", "nan.obj", "good.obj", "--json"]) == 2
    out, err = capsys.readouterr()
    facts = json.loads(out)
    assert not facts["ok"]
    firsts = [file["findings"][0]["code"] if file["findings"] else None for file in facts["files"]]
    assert firsts == ["unreadable"] * 3 + ["non-finite", None]
    assert len(err.splitlines()) == 3
    assert "broken.gltf" in err


@pytest.mark.linux
def test_junit_is_valid_whatever_the_names_hold(tmp_path):
    odd = write_obj(tmp_path / 'a<&">\x01\n\ufffe]]>é.obj', VERTICES, FACES).name
    assert (
        main(["check", odd, "nan.obj", "lines.obj", "absent\udcff.obj", "--json", "--junit", "out.xml"]) == 2
    )
    suite = ElementTree.parse("out.xml").find("testsuite")
    assert [suite.get(total) for total in ("tests", "failures", "errors")] == ["4", "1", "1"]
    assert suite[0].get("name") == 'a<&">\\x01\\n\\ufffe]]>é.obj'
    assert suite[1].find("failure").get("type") == "non-finite"
    assert "load-warning" in suite[2].findtext("system-out")


def test_a_project_with_a_custom_scheme_needs_one_named(capsys):
    mp.save_project(sliding_space(scheme=lambda sites: None), "mine.json")
    assert main(["check", "mine.json"]) == 1
    assert "--scheme" in capsys.readouterr().out
    assert main(["check", "mine.json", "good.obj", "--scheme", "nearest"]) == 0
    assert main(["check", "mine.json", "--scheme", "tests.analysis.shapes:raises"]) == 1
    assert "scheme-failure" in capsys.readouterr().out


def test_an_unknown_code_is_a_usage_error():
    with pytest.raises(SystemExit, match="2"):
        main(["check", "good.obj", "--ignore", "everything"])
