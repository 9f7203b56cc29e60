import json
import sys

import pytest

import morphpose as mp
from morphpose._cli.main import main
from morphpose.schemes._catalog import NAMES
from tests.analysis.shapes import sliding_space

MODULE = """
import numpy as np
def uniform(sites):
    print("fitting")
    return lambda points: np.full((len(points), len(sites)), 1 / len(sites))
def broken(sites):
    raise RuntimeError("not yet")
"""


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [str(tmp_path), *sys.path])
    (tmp_path / "own_schemes.py").write_text(MODULE)
    mp.save_project(sliding_space(scheme=lambda sites: None), "arm.json")


def run(words):
    return main(["compare", *words.split(), "--samples", "20"])


def test_every_built_in_is_the_default(capsys):
    assert run("arm.json") == 0
    assert [line.split()[0] for line in capsys.readouterr().out.splitlines()] == ["scheme", *NAMES]


def test_own_schemes_get_rows_and_a_failure_sets_the_status(capsys):
    assert (
        run("arm.json --json --scheme nearest --scheme own_schemes:uniform --scheme own_schemes:broken") == 1
    )
    nearest, uniform, broken = json.loads(capsys.readouterr().out)["rows"]
    assert (nearest["active_keys"], uniform["active_keys"]) == (1, 7)
    assert (broken["scheme"], broken["error"]) == ("own_schemes:broken", "RuntimeError: not yet")


@pytest.mark.parametrize(
    ("form", "start"), [("csv", "scheme,"), ("markdown", "| scheme"), ("latex", r"\begin")]
)
def test_table_formats(form, start, capsys):
    assert run(f"arm.json --scheme nearest --{form}") == 0
    assert capsys.readouterr().out.startswith(start)


@pytest.mark.parametrize(
    "words",
    [
        "absent.json",
        "model.obj",
        "arm.json --scheme nerest",
        "arm.json --scheme absent_module:x",
        "arm.json --scheme own_schemes:np",
        "arm.json --take absent",
        "arm.json --seed -1",
    ],
)
def test_unusable_input_is_one_line(words, capsys):
    assert run(words) == 2
    out, err = capsys.readouterr()
    assert (out, len(err.splitlines())) == ("", 1)
