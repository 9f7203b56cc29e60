import json
import pickle
import subprocess
import sys
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import morphpose as mp
from morphpose._analysis.checks.findings import CODES
from morphpose._formats.readers import MODEL_READERS
from morphpose._geometry.parts import Attribute, Shape
from tests.analysis.shapes import check_target, codes, grid, write_obj

VERTICES, FACES = grid(3)


def with_part(model, **changes):
    asset = model._asset
    return mp.Model(replace(asset, parts=(replace(asset.parts[0], **changes),)))


def skinned(weights):
    return mp.Model.from_arrays(VERTICES, FACES, rig=mp.Rig(["a", "b"], [-1, 0]), skin=weights)


def spoiled(values, row, bad):
    values = np.array(values, np.float32)
    values[row] = bad
    return values


@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf])
def test_non_finite_values_fail_wherever_they_are(bad):
    model = mp.Model.from_arrays(VERTICES, FACES, targets={"grow": 2 * VERTICES})
    bound = skinned(np.full((9, 2), 0.5))
    skin = bound._asset.parts[0].skin
    faces = FACES.astype(np.int32)
    for broken, where in [
        (with_part(model, positions=spoiled(VERTICES, 4, bad)), {"vertex": 4}),
        (
            with_part(model, shapes={0: Shape.from_deltas(spoiled(VERTICES, 5, bad))}),
            {"morph": "grow", "vertex": 5},
        ),
        (with_part(model, normals=Attribute(spoiled(np.ones((9, 3)), 8, bad), faces)), {"triangle": 3}),
        (with_part(model, colors=Attribute(spoiled(np.ones((9, 4)), 0, bad), faces)), {"triangle": 0}),
        (with_part(bound, skin=replace(skin, weights=spoiled(skin.weights, 7, bad))), {"vertex": 3}),
    ]:
        (finding,) = mp.check(broken).failures
        assert (finding.code, finding.where) == ("non-finite", {"part": "mesh", **where})


def test_skin_weights_must_sum_to_one_apart_from_rounding():
    weights = np.full((9, 2), 127 / 255)
    assert codes(mp.check(skinned(weights))) == []
    weights[2], weights[5], weights[7] = (0.3, 0.6), (0.1, 0.3), 0
    found = [(finding.code, finding.where["vertex"]) for finding in mp.check(skinned(weights)).failures]
    assert found == [("unweighted-vertex", 7), ("skin-weight-sum", 5)]


def test_a_path_is_loaded_and_its_warnings_become_findings(tmp_path):
    (tmp_path / "skin.mtl").write_text("newmtl fur\nmap_Kd lost.png\n")
    path = write_obj(tmp_path / "cat.obj", VERTICES, FACES, "mtllib skin.mtl\nusemtl fur\n")
    path.write_text(path.read_text("utf-8") + "vt 0 0\nf 1/1 2/1 3/1\nl 1 2\n")
    report = mp.check(path)
    assert codes(report) == ["missing-texture", "load-warning"]
    assert report.findings[0].where == {"material": "fur", "texture": "lost.png"}
    assert report.ok
    assert not mp.check(str(path), fail_on="warning")
    assert mp.check(path, fail_on="warning", ignore=["missing-texture", "load-warning"])
    with pytest.warns(mp.MorphposeWarning):
        assert mp.check(mp.load(path)).findings == report.findings


def test_a_lost_texture_fails_if_the_others_came_with_the_model(tmp_path):
    (tmp_path / "skin.mtl").write_text("newmtl fur\nmap_Kd lost.png\nnewmtl eye\nmap_Kd eye.ppm\n")
    (tmp_path / "eye.ppm").write_text("P3 1 1 255 0 0 0 ")
    path = write_obj(tmp_path / "cat.obj", VERTICES, FACES, "mtllib skin.mtl\nusemtl fur\n")
    path.write_text(path.read_text("utf-8") + "vt 0 0\nusemtl eye\nf 1/1 2/1 4/1\n")
    assert codes(mp.check(path).failures) == ["missing-texture"]


def test_the_report_prints_and_travels_with_names_as_text():
    name = "<b>\n\x1b[2J"
    report = mp.check(mp.Model.from_arrays(VERTICES, FACES, targets={name: VERTICES}))
    verdict, line = str(report).splitlines()
    assert verdict == "model: ok (1 warning)"
    assert line.startswith("  warning [dead-target] morph '<b>\\n\\x1b[2J': ")
    assert "<b>" not in report._repr_html_()
    assert json.loads(json.dumps(report.to_dict()))["findings"][0]["where"] == {"morph": name}
    assert pickle.loads(pickle.dumps(report)) == report


def test_wrong_arguments_are_refused(tmp_path):
    model = mp.Model.from_arrays(VERTICES, FACES)
    with pytest.raises(TypeError, match="a Model, a PoseSpace or a path"):
        mp.check(VERTICES)
    with pytest.raises(ValueError, match="fail_on"):
        mp.check(model, fail_on="fatal")
    with pytest.raises(ValueError, match="dead-target"):
        mp.check(model, ignore="dead")
    with pytest.raises(FileNotFoundError):
        mp.check(tmp_path / "absent.obj")


def test_models_with_little_or_nothing_in_them():
    assert codes(check_target((VERTICES, []), 2 * VERTICES)) == []
    assert codes(check_target((np.zeros((0, 3)), []), np.zeros((0, 3)))) == ["dead-target"]
    assert codes(check_target((0 * VERTICES, FACES), VERTICES)) == []
    assert codes(check_target((VERTICES, FACES), 0 * VERTICES)) == ["collapsed-triangle"]


@pytest.mark.parametrize("scale", [1e-20, 1e-4, 1e6, 1e30])
def test_findings_do_not_depend_on_the_unit(scale):
    target = VERTICES.copy()
    target[4] = (1.3, 0.5, 0)
    assert codes(check_target((scale * VERTICES, FACES), scale * target)) == ["flipped-triangle"]


@pytest.mark.parametrize("sample", ["character", "fish", "pyramid", "dance"])
def test_the_samples_pass_even_if_warnings_fail(sample):
    report = mp.check(getattr(mp.samples, sample)(), fail_on="warning")
    assert report.ok, report


def test_the_manual_lists_every_code():
    manual = (Path(__file__).parents[2] / "docs" / "pipelines.md").read_text("utf-8")
    assert [code for code in CODES if f"| `{code}` |" not in manual] == []


def test_only_one_real_file_fails_and_for_a_real_fault(corpus):
    paths = [path for path in sorted(corpus.glob("*/*")) if path.suffix.lower() in MODEL_READERS]
    failures = {(path.name, finding.code) for path in paths for finding in mp.check(path).failures}
    assert failures == {("RobotExpressive.glb", "skin-weight-sum")}  # its sums reach 1.76


def test_a_real_pair_passes_until_its_target_is_shuffled(corpus, rng):
    with warnings.catch_warnings(action="ignore"):
        pair = mp.load(corpus / "ase/fullbody.ase", targets=[corpus / "ase/fullbody2.ase"])
    assert mp.check(pair).ok
    target = rng.permutation(pair.vertices(pair.rest.morph(fullbody2=1)))
    assert codes(check_target((pair.vertices(), pair.faces), target)) == ["reordered-target"]


def test_checking_a_sound_model_does_not_import_scipy():
    script = (
        "import sys, morphpose as mp; assert mp.check(mp.samples.fish()).ok; print('scipy' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"
