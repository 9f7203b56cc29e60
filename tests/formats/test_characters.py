"""Real characters and motions, against values from other readers."""

import csv

import numpy as np
import pytest
from numpy.testing import assert_allclose

import morphpose as mp
from tests.formats.test_corpus import assert_box, box_and_area, cases

pytestmark = pytest.mark.filterwarnings("ignore::morphpose.MorphposeWarning")

TABLE = cases("characters/expected.json")
# A BVH declares neither, so the table has none. CMU's unit is 1/0.45 of an inch.
INFERRED = {
    "bvh/cmu_01_01.bvh": {"meters_per_unit": 0.0254 / 0.45},
    "bvh/freebvh.bvh": {"meters_per_unit": 0.01},
    "bvh/makehuman_walk.bvh": {"meters_per_unit": 0.1, "up": "z"},
    "bvh/mocapbank.bvh": {"meters_per_unit": 0.01},
}


def assert_samples(model, samples):
    for sample in samples:
        clips = dict(model.clips) | dict(enumerate(model.clips.values()))
        pose = model.rest if sample["clip"] is None else clips[sample["clip"]](sample["time"])
        if "joints" in sample:
            known = {
                name: place
                for name, place in sample["joints"].items()
                if not model.parts or name in model.rig.names
            }
            assert len(known) > 5
            assert_allclose(
                model.positions(pose)[list(map(model.rig.index, known))], list(known.values()), atol=1e-3
            )
        else:
            box, area = box_and_area(model, pose)
            assert_box(box, [sample["bbox_min"], sample["bbox_max"]], 1e-3)
            assert area == pytest.approx(sample["area"], 3e-3)


@pytest.mark.parametrize(("name", "expected"), TABLE)
def test_character(corpus, name, expected):
    model, expected = mp.load(corpus / "characters" / name), expected | INFERRED.get(name, {})
    assert (len(model.faces), model.up) == (expected.get("triangles", 0), expected.get("up", "y"))
    assert model.meters_per_unit == pytest.approx(expected.get("meters_per_unit", 1))
    assert_samples(model, expected["samples"])


def test_the_man_walks_with_a_file_of_its_own(corpus):
    folder = corpus / "characters/fbx"
    man = mp.load(folder / "pab_arnaud.fbx", clips={"walk": folder / "pab_walk.fbx"})
    assert (list(man.clips), man.warnings) == (["walk"], ())
    assert_samples(man, next(case.values[1] for case in TABLE if case.id == "fbx/pab_walk.fbx")["samples"])


def test_a_face_and_its_teeth_follow_a_phones_take(corpus):
    folder = corpus / "characters/face"
    face = mp.load(folder / "face.glb", clips=[folder / "take.csv"])
    last = list(csv.DictReader((folder / "take.csv").read_text("utf-8").splitlines()))[-1]
    morphs, groups = face.clips["take"](face.clips["take"].end).morphs, face.rig.morph_groups
    for name, column in [
        ("jawOpen", "JawOpen"),
        ("eyeBlink_L", "EyeBlinkLeft"),
        ("browInnerUp_R", "BrowInnerUp"),
    ]:
        assert morphs[list(groups[name])].tolist() == [float(last[column])] * 2
    assert np.isclose(face.clips["take"].duration, 599 / 30, atol=0.05)
    assert mp.check(face)
