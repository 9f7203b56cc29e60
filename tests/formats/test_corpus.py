"""Files that people exported, against values on which two independent readers agreed."""

import hashlib
import json
import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import morphpose as mp

pytestmark = pytest.mark.filterwarnings("ignore::morphpose.MorphposeWarning")


def cases(table, wanted=lambda name: True):
    """A table's entries as pytest parameters. With no corpus, one case, which the `corpus` fixture skips."""
    folder = os.environ.get("MORPHPOSE_CORPUS")
    entries = json.loads(Path(folder, table).read_text(encoding="utf-8")) if folder else {}
    return [pytest.param(*entry, id=entry[0]) for entry in entries.items() if wanted(entry[0])] or [("", {})]


def is_image(name):
    return name.lower().endswith(".tga")


def box_and_area(model, pose):
    corners = model.vertices(pose)[model.faces].astype(np.float64)
    area = np.linalg.norm(
        np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]), axis=1
    ).sum()
    return np.array([corners.min(axis=(0, 1)), corners.max(axis=(0, 1))]), area / 2


def assert_box(box, expected, tolerance):
    diagonal = np.linalg.norm(np.subtract(*expected))
    np.testing.assert_allclose(box, expected, rtol=0, atol=tolerance * diagonal)


@pytest.mark.parametrize(("name", "expected"), cases("expected.json", is_image))
def test_image(corpus, name, expected):
    pixels = mp.load_image(corpus / name)
    assert pixels.shape == (expected["height"], expected["width"], 4)
    assert hashlib.sha256(pixels[..., :3].tobytes()).hexdigest() == expected["rgb_sha256"]
    if expected.get("alpha_ambiguous"):
        assert (pixels[..., 3] == 255).all()
    else:
        assert hashlib.sha256(pixels.tobytes()).hexdigest() == expected["rgba_sha256"]


@pytest.mark.parametrize(("name", "expected"), cases("expected.json", lambda name: not is_image(name)))
def test_model(corpus, name, expected):
    model = mp.load(corpus / name, encoding="latin-1" if name.startswith("ase/") else None)
    asset, rig, declared = model._asset, model.rig, expected.get("declared", {})
    facts = {
        "triangles": len(model.faces),
        "nodes": len(rig.names),
        "parents": {
            name: rig.names[up] if up >= 0 else None for name, up in zip(rig.names, rig.parents, strict=True)
        },
        "animations": min(len(model.clips), 1) if name.startswith("dae/") else len(model.clips),
        "morph_targets": max(len(part.shapes) for part in asset.parts),
        "mesh_animation_frames": len(rig.morph_names),
        "skinned": any(part.skin for part in asset.parts),
    }
    shared = facts.keys() & expected.keys()
    assert {key: facts[key] for key in shared} == {key: expected[key] for key in shared}
    assert model.up == declared.get("up_axis", model.up)[0].lower()
    assert model.meters_per_unit == pytest.approx(declared.get("unit_meter", model.meters_per_unit))

    # The table has each mesh on its own node, with no skin or morph applied.
    rigid = mp.Model(replace(asset, parts=tuple(replace(part, skin=None) for part in asset.parts)))
    base = model.rest.replace(morphs=np.zeros(len(rig.morph_names)))
    box, area = box_and_area(rigid, base)
    assert_box(box, [expected["bbox_min"], expected["bbox_max"]], 1e-4)
    assert area == pytest.approx(
        expected["area"], 1e-2 if expected.get("area_depends_on_triangulation") else 1e-3
    )
    for target, expected_box in enumerate(expected.get("morph_target_bboxes", [])):
        morphs = {sorted(part.shapes)[target]: 1 for part in asset.parts if len(part.shapes) > target}
        assert_box(box_and_area(rigid, base.morph(morphs))[0], expected_box, 1e-4)


@pytest.mark.parametrize(("name", "samples"), cases("posed.json"))
def test_posed_model(corpus, name, samples):
    model = mp.load(corpus / name)
    clips = list(model.clips.values())
    for sample in samples:
        pose = model.rest if sample["clip"] is None else clips[sample["clip"]](sample["time"])
        box, area = box_and_area(model, pose)
        assert_box(box, [sample["bbox_min"], sample["bbox_max"]], 1e-3)
        assert area == pytest.approx(sample["area"], 1e-3)


def test_a_real_pair_of_shapes_morphs_from_one_to_the_other(corpus):
    base, target = corpus / "ase/fullbody.ase", corpus / "ase/fullbody2.ase"
    model = mp.load(base, targets=[target])
    assert not [message for message in model.warnings if "faces" in message]
    shapes = model.vertices(model.rest.morph(fullbody2=[0, 1]))
    np.testing.assert_allclose(shapes, [mp.load(base).vertices(), mp.load(target).vertices()], atol=1e-6)
    assert abs(shapes[0] - shapes[1]).max() > 0.01
