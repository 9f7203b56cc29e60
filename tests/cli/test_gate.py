"""`check` and `diff` as a pipeline's gate: folders, accepted findings, --strict, and the manual's recipe."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

import morphpose as mp
from morphpose._cli.main import main
from tests.analysis.damages import Glb
from tests.analysis.test_diff import arrays, tube

MANUAL = (Path(__file__).parents[2] / "docs/pipelines.md").read_text("utf-8")


@pytest.fixture(autouse=True)
def _in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in ("old/deep", "new/deep"):
        Path(folder).mkdir(parents=True)


def with_dead(*names):
    return tube(targets=dict.fromkeys(names, arrays()["vertices"]))


def printed_files(capsys):
    return {
        each["name"]: [found["code"] for found in each["findings"]]
        for each in json.loads(capsys.readouterr().out)["files"]
    }


def test_check_finds_every_format_in_a_folder(capsys):
    cases = Path(__file__).parents[1] / "formats"
    for file in ("data/arm.bvh", "cases/avatar.vrm", "data/tile.ply"):
        shutil.copy(cases / file, Path("new/deep", Path(file).name.upper()))
    mp.save_project(mp.samples.dance(), "new/dance.json")
    Path("new/package.json").write_text("{}")
    Path("new/broken.fbx").write_text("nothing")
    assert main(["check", "new", "--json"]) == 2
    names = {Path(name).name for name in printed_files(capsys)}
    assert names == {"ARM.BVH", "AVATAR.VRM", "TILE.PLY", "dance.json", "broken.fbx"}
    assert [each.where for each in mp.check("new").failures] == [{"file": str(Path("new/broken.fbx"))}]
    assert main(["check", "old"]) == 2


def test_findings_are_accepted_one_by_one_and_from_any_folder(capsys, monkeypatch):
    for name in ("a", "b"):
        mp.export(with_dead("sil"), f"new/{name}.glb")
    words = ["check", "--fail-on", "warning", "--accept"]
    assert main([*words, "known.json", "new"]) == 2
    assert main([*words, "known.json", "new", "--write-accept"]) == 0
    known = json.loads(Path("known.json").read_text())
    known["accepted"][0]["reason"] = "silence"
    Path("known.json").write_text(json.dumps(known))
    assert main([*words, "known.json", "new/a.glb", "--write-accept"]) == 0
    assert json.loads(Path("known.json").read_text()) == known

    mp.export(with_dead("blink", "sil"), "new/b.glb")
    monkeypatch.chdir("new")
    capsys.readouterr()
    assert main([*words, "../known.json", "."]) == 1
    assert re.search(
        r"a.glb: ok \(2 accepted\)\n.*\(1 warning, 2 accepted\)\n.*'blink'", capsys.readouterr().out
    )
    assert [each.place for each in mp.check("b.glb", accept="../known.json")] == ["morph 'blink'"]
    before = Path("a.glb").read_bytes()
    assert main([*words, "a.glb", "b.glb", "--write-accept"]) == 2
    assert Path("a.glb").read_bytes() == before


def test_diff_of_folders(capsys):
    for path, model in {
        "old/same.glb": tube(),
        "new/same.glb": tube(),
        "old/deep/hero.glb": tube(),
        "new/deep/hero.glb": tube(targets=None),
        "old/gone.glb": tube(),
        "new/fresh.glb": tube(),
        "old/converted.npz": tube(texture=None),
        "new/converted.glb": tube(texture=None),
    }.items():
        mp.export(model, path)
    assert main(["diff", "old", "new", "--json", "--junit", "r.xml", "--html", "r.html"]) == 1
    assert printed_files(capsys) == {
        "same.glb": [],
        "converted.glb": [],
        "deep/hero.glb": ["removed-morph"] * 2,
        "gone.glb": ["removed-file"],
        "fresh.glb": ["added-file"],
    }
    assert ElementTree.parse("r.xml").getroot().attrib == {"tests": "5", "failures": "2", "errors": "0"}
    assert Path("r.html").read_text("utf-8").count("<img") == 6
    assert mp.diff("old", "new").failures[0].where == {"file": "deep/hero.glb", "morph": "open"}
    assert main(["diff", "old", "new", "--accept", "meant.json", "--write-accept"]) == 0
    assert mp.diff("old", "new", accept="meant.json").accepted == 4
    assert main(["diff", "old", "new/same.glb"]) == main(["diff", "old/same.glb", "nothing.glb"]) == 2
    assert main(["diff", "old", "new", "--html", "old/gone.glb"]) == 2


@pytest.mark.filterwarnings("default")
def test_strict_fails_on_a_clip_that_lost_a_joint_and_writes_nothing(capsys):
    model = tube()
    mp.export(model, "hero.glb")
    glb = Glb(
        mp.export(
            model, "wave.glb", clips={"wave": mp.Clip.from_keys(model.rest.rotate("hand", x=[0, 9]), [0, 1])}
        )
    )
    glb.named("nodes", "hand")["name"] = "paw"
    glb.save(Path("wave.glb"))
    for words in ("export -o x.glb", "record -o x.png --size 8x8", "render -o x.jpg", "info", "check"):
        command, *rest = words.split()
        assert main([command, "hero.glb", "--clips", "wave.glb", *rest, "--strict"]) == 1
        assert "'paw'" in "".join(capsys.readouterr())
        assert not list(Path().glob("*x*"))
    assert main(["export", "hero.glb", "--clips", "wave.glb", "-o", "x.glb"]) == 0
    assert main(["export", "hero.glb", "-o", "x.glb", "--strict"]) == 0


def shell(marker):
    (script,) = (block for block in re.findall(r"```sh\n(.*?)```", MANUAL, re.DOTALL) if marker in block)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = {**os.environ, "PATH": path, "BASE": "main"}
    return subprocess.run(["sh", "-c", script], env=environment, capture_output=True, text=True)


@pytest.mark.unsanitized
def test_the_manuals_recipe_on_a_pull_request_of_real_files(corpus):
    def git(*words):
        subprocess.run(
            ["git", "-c", "user.name=test", "-c", "user.email=test@example.com", *words], check=True
        )

    Path("assets/Textures").mkdir(parents=True)
    for file in (
        "gltf/kenney_soldier.glb",
        "fbx/pab_walk.fbx",
        "bvh/fair_dab.bvh",
        "gltf/Textures/colormap.png",
    ):
        shutil.copy(corpus / "characters" / file, Path("assets", file.partition("/")[2]))
    git("init", "-b", "main")
    git("add", "assets")
    git("commit", "-m", "Add the assets")
    git("switch", "-c", "change")
    assert shell("--write-accept").returncode == 0
    assert shell("git worktree").returncode == 0

    Path("assets/kenney_soldier.glb").chmod(0o644)
    glb = Glb(Path("assets/kenney_soldier.glb"))
    glb.retime("walk", lambda t: 1.1 * t)
    glb.save(Path("assets/kenney_soldier.glb"))
    shutil.copy(corpus / "characters/fbx/pab_run.fbx", "assets")
    git("add", "assets")
    git("commit", "-m", "Slow the walk, and add a run")
    job, review = shell("git worktree"), shell("git difftool")
    assert job.returncode == 1, job.stderr
    for output in (job.stdout, review.stdout):
        assert re.search(r"clip 'walk': it lasted .* \(\+10%\)", output)
        assert "added-file" in output
        assert "texture" not in output
    assert "heat map" in Path("diff.html").read_text("utf-8")
    assert [ElementTree.parse(f"{name}.xml").getroot().get("tests") for name in ("check", "diff")] == [
        "4",
        "4",
    ]
