import pickle
import re
import warnings
from dataclasses import replace

import numpy as np
import pytest

import morphpose as mp
from morphpose._analysis.checks.assets import assets_in
from morphpose._analysis.diff.changes import CODES
from tests.analysis.damages import Glb


def arrays():
    """A textured tube on three joints, with two morphs. Its two halves meet at vertices that coincide."""
    heights, angles = np.meshgrid([0, 0.5, 1, 1, 1.5, 2], np.arange(8) * np.pi / 4, indexing="ij")
    vertices = np.column_stack([0.2 * np.cos(angles).ravel(), heights.ravel(), 0.3 * np.sin(angles).ravel()])
    quads = [(8 * row + i, 8 * row + (i + 1) % 8) for row in (0, 1, 3, 4) for i in range(8)]
    faces = [face for a, b in quads for face in ((a, a + 8, b), (b, a + 8, b + 8))]
    rows = np.arange(48) // 8
    upper = np.array([0, 0.3, 0.6, 0.2, 0.9, 1])[rows]
    rig = mp.Rig(["foot", "knee", "hand"], [-1, 0, 1])
    return {
        "vertices": vertices,
        "faces": np.array(faces),
        "uvs": np.column_stack([angles.ravel() / 7, heights.ravel() / 2]),
        "texture": np.random.default_rng(1).integers(0, 256, (8, 8, 3), np.uint8),
        "targets": {
            "open": vertices + np.outer(rows >= 3, (0, 0.1, 0)),
            "wide": vertices * np.where(rows[:, None] == 1, (1.5, 1, 1), 1),
        },
        "rest": mp.Pose(rig, [(0, 0, 0), (0, 1, 0), (0, 0.5, 0)]),
        "skin": (np.column_stack([rows // 3, rows // 3 + 1]), np.column_stack([1 - upper, upper])),
    }


def tube(**changes):
    return mp.Model.from_arrays(**arrays() | changes)


def codes(report):
    return [finding.code for finding in report]


@pytest.fixture
def original(tmp_path):
    model, times = tube(), np.linspace(0, 2, 21)
    clips = {
        "wave": mp.Clip.from_keys(model.rest.rotate("knee", z=40 * np.sin(3 * times)), times),
        "talk": mp.Clip.from_keys(model.rest.morph(open=[0, 1, 0]), [0, 0.3, 1]),
        "still": mp.Clip.from_keys([model.rest.rotate("hand", x=1)] * 2, [0, 0.03]),
    }
    return mp.export(model, tmp_path / "old.glb", clips=clips)


def swap_targets(glb):
    for primitive in glb.primitives():
        primitive["targets"].reverse()


def hand_to_foot(glb):
    for names, joints, _ in glb.influences():
        joints[joints == names.index("hand")] = names.index("foot")


def shift_weights(glb):
    for *_, weights in glb.influences():
        weights[8:16, :2] += (-0.05, 0.05)


def scale(glb):
    glb.json["nodes"].append(
        {"name": "scaled", "scale": [100] * 3, "children": glb.json["scenes"][0]["nodes"]}
    )
    glb.json["scenes"][0]["nodes"] = [len(glb.json["nodes"]) - 1]


def reparent(glb):
    glb.named("nodes", "foot")["children"] += glb.named("nodes", "knee").pop("children")
    glb.named("nodes", "hand")["translation"] = [0, 1.5, 0]


def attribute(glb, name):
    return glb.array(glb.primitives()[0]["attributes"][name])


def triangles(glb):
    return glb.array(glb.primitives()[0]["indices"]).reshape(-1, 3)


def surface(glb):
    return glb.json["materials"][0]["pbrMetallicRoughness"]


DAMAGES = {
    "targets swapped": (
        swap_targets,
        [r"target-shape\] morph 'open': .* 1\d\.?\d* cm .* 'wide' had", r"morph 'wide': .* 'open' had"],
    ),
    "joint renamed": (
        lambda glb: glb.named("nodes", "knee").update(name="elbow"),
        [r"renamed-node\] joint 'knee': it is now named 'elbow'"],
    ),
    "joint moved": (
        reparent,
        [r"hierarchy\] joint 'hand': it hung from 'knee', and now from 'foot'", "clip 'wave'"],
    ),
    "clip deleted": (lambda glb: glb.json["animations"].pop(0), [r"removed-clip\] clip 'wave': .* 2 s"]),
    "clip renamed": (
        lambda glb: glb.named("animations", "talk").update(name="chat"),
        [r"renamed-clip\] clip 'talk': .* 'chat'"],
    ),
    "clip late": (lambda glb: glb.retime("wave", lambda t: t + 1.2), [r"clip 'wave': it starts 1.2 s later"]),
    "clip slowed": (lambda glb: glb.retime("wave", lambda t: 1.1 * t), [r"clip 'wave': .* 2.2 s \(\+10%\)"]),
    "clip warped": (
        lambda glb: glb.retime("wave", lambda t: t + 0.02 * np.sin(np.pi * t)),
        [r"clip-motion\] clip 'wave', joint 'knee', time .* cm"],
    ),
    "morph's clip warped": (
        lambda glb: glb.retime("talk", lambda t: t**1.1),
        [r"clip-motion\] clip 'talk', morph 'open', .* off by up to 0.1"],
    ),
    "scale of 100": (scale, [r"size\] model: it is 100 times as large: 200 m, and was 2 m"]),
    "hand weighted to foot": (hand_to_foot, [r"skin-weights\] joint 'hand', part .* 100% .* to 'foot'"]),
    "weights shifted": (shift_weights, [r"joint 'foot', .* 8 vertices lost up to 5% .* to 'knee'"]),
    "default weight": (
        lambda glb: glb.json["meshes"][0].update(weights=[0, 0.4]),
        [r"default-weight\] morph 'wide': its weight at rest was 0, and is now 0.4"],
    ),
    "texture lost": (
        lambda glb: surface(glb).pop("baseColorTexture"),
        [r"lost-texture\] material .* is gone"],
    ),
    "colour changed": (lambda glb: surface(glb).update(baseColorFactor=[1, 0.8, 1, 1]), [r"\[material\]"]),
    "UVs shifted": (lambda glb: np.add.at(attribute(glb, "TEXCOORD_0"), np.s_[:8], 0.1), [r"\[material\]"]),
    "vertex moved": (
        lambda glb: np.add.at(attribute(glb, "POSITION"), (3, 0), 0.004),
        [r"rest-shape\] part .* 4 mm \(0.2% of the size\), at 1 vertex"],
    ),
    "vertex is NaN": (lambda glb: np.add.at(attribute(glb, "POSITION"), (3, 0), np.nan), [r"rest-shape\]"]),
    "hole": (lambda glb: np.put(triangles(glb), [30, 31, 32], 0), [r"1 triangle, .* are gone"]),
    "inside out": (
        lambda glb: np.copyto(triangles(glb), triangles(glb)[:, ::-1].copy()),
        ["face the other way"],
    ),
}


@pytest.mark.parametrize("name", DAMAGES)
def test_a_damage_is_named_with_its_size_and_nothing_else_is(original, tmp_path, name):
    glb, (damage, patterns) = Glb(original), DAMAGES[name]
    damage(glb)
    report = mp.diff(original, glb.save(tmp_path / "new.glb"))
    assert len(report.failures) == len(patterns), report
    for finding, pattern in zip(report.failures, patterns, strict=True):
        assert re.search(pattern, str(finding)), report
    assert set(codes(report)) <= set(CODES)
    assert pickle.loads(pickle.dumps(report)).to_html().count("<img") == 3 * len(report.findings)


def test_additions_and_a_dropped_still_clip_are_only_for_the_record(original, tmp_path):
    glb = Glb(original)
    glb.json["animations"].pop()
    glb.json["animations"].append(glb.json["animations"][0] | {"name": "again"})
    glb.json["meshes"].append(
        {"primitives": [{"attributes": {"POSITION": glb.primitives()[0]["attributes"]["POSITION"]}}]}
    )
    glb.json["nodes"].append({"name": "hat", "mesh": 1, "translation": [0, 3, 0]})
    glb.json["scenes"][0]["nodes"].append(len(glb.json["nodes"]) - 1)
    report = mp.diff(original, new := glb.save(tmp_path / "new.glb"))
    assert sorted(codes(report)) == ["added-clip", "added-node", "added-part", "removed-clip"]
    assert {finding.severity for finding in report} == {"info"}
    assert sorted(finding.code for finding in mp.diff(new, original).failures) == [
        "removed-clip",
        "removed-node",
        "removed-part",
    ]


@pytest.mark.parametrize("seed", range(4))
def test_units_axes_and_the_order_and_splitting_of_vertices_do_not_count(seed):
    given, rng = arrays(), np.random.default_rng(seed)
    corners = np.roll(rng.permutation(given["faces"]), seed, axis=1).ravel()
    turn = 100 * np.array([(1, 0, 0), (0, 0, 1), (0, -1, 0)])  # to Z up and centimetres
    soup = {
        "vertices": given["vertices"][corners] @ turn,
        "faces": np.arange(len(corners)).reshape(-1, 3),
        "uvs": given["uvs"][corners],
        "targets": {name: given["targets"][name][corners] @ turn for name in ("wide", "open")},
        "rest": given["rest"].replace(translation=given["rest"].translation @ turn),
        "skin": tuple(array[corners] for array in given["skin"]),
        "up": "z",
        "meters_per_unit": 0.01,
    }
    assert mp.diff(tube(), tube(**soup)).ok
    soup["targets"]["open"][rng.integers(len(corners))] += 3  # one copy of a split vertex
    assert [finding.where for finding in mp.diff(tube(), tube(**soup)).failures] == [{"morph": "open"}]


def test_the_tolerance_is_a_share_of_the_size():
    nudged = arrays()["vertices"]
    nudged[5, 0] += 0.01
    old, new = tube(targets=None), tube(vertices=nudged, targets=None)
    assert [mp.diff(old, new, tolerance=share).ok for share in (0.004, 0.006)] == [False, True]
    assert codes(mp.diff(old, old, tolerance=0)) == []
    with pytest.raises(ValueError, match="tolerance"):
        mp.diff(old, new, tolerance=-1)


def test_morphs_that_are_renamed_removed_or_small():
    given = arrays()
    first, second = given["targets"].values()
    report = mp.diff(tube(), tube(targets={"ajar": first}))
    assert [(each.code, each.place) for each in report] == [
        ("renamed-morph", "morph 'open'"),
        ("removed-morph", "morph 'wide'"),
    ]
    faint = [given["vertices"] + (shape - given["vertices"]) / 100 for shape in (first, second)]
    assert not mp.diff(
        *(tube(targets=dict(zip("ab", each, strict=True))) for each in (faint, faint[::-1]))
    ).ok


def test_a_normal_map_that_is_never_drawn_is_missed_all_the_same(original, tmp_path):
    glb = Glb(original)
    glb.json["materials"][0]["normalTexture"] = {"index": 0}
    (finding,) = mp.diff(glb.save(tmp_path / "bumpy.glb"), original)
    assert (finding.code, finding.message) == ("lost-texture", "its normal texture is gone")


def test_a_capture_that_is_scaled_turned_or_renamed(corpus, tmp_path):
    path = corpus / "characters/bvh/fair_dab.bvh"
    (tmp_path / "other.bvh").write_bytes(path.read_bytes())
    assert codes(mp.diff(path, tmp_path / "other.bvh")) == []
    model = mp.load(path)
    large = replace(model._asset, meters_per_unit=model.meters_per_unit / 100)
    large = replace(large, rest=model.rest.replace(translation=100 * model.rest.translation), clips={})
    assert "size" in codes(mp.diff(model, mp.Model(large)))
    knight = mp.load(corpus / "characters/gltf/kenney_soldier.glb")
    turned = replace(knight._asset, rest=knight.rest.rotate(0, y=180), clips={})
    assert not mp.diff(mp.Model(replace(knight._asset, clips={})), mp.Model(turned)).ok


EDITS = {
    "removed-key": lambda space: space.remove("cheer"),
    "renamed-key": lambda space: space.rename("cheer", "yay"),
    "key-site": lambda space: space.move("cheer", (0, 0.9)),
    "key-pose": lambda space: space.add((0, 1), space.poses[1].rotate("head", x=3), "cheer"),
    "added-key": lambda space: space.add((1, 1), mp.samples.walk()),
    "removed-take": lambda space: space.takes.clear(),
    "take": lambda space: space.takes.update(dance=space.takes["dance"].warp([0, 2, 4], [0, 2.1, 4])),
    "setting": lambda space: setattr(space, "scheme", "nearest"),
}


@pytest.mark.parametrize("code", EDITS)
def test_a_project(tmp_path, code):
    space = mp.samples.dance()
    mp.save_project(space, tmp_path / "old.json")
    assert codes(mp.diff(tmp_path / "old.json", space)) == []
    EDITS[code](space)
    report = mp.diff(tmp_path / "old.json", space)
    assert (codes(report), report.ok) == ([code], code == "added-key")
    assert report.to_html().count("<img") == 3


def test_a_project_passes_against_its_glb(tmp_path):
    space = mp.samples.dance()
    report = mp.diff(space, mp.export(space, tmp_path / "dance.glb"))
    assert (codes(report), report.ok) == (["removed-key"], True)


def test_names_stay_text_in_the_page():
    page = mp.diff(
        tube(targets={"<script>alert(1)</script>": arrays()["vertices"] * 2}), tube(targets=None)
    ).to_html()
    assert "&lt;script&gt;" in page
    assert "<script" not in page
    assert set(re.findall(r'(?:src|href)="(\w+)', page)) == {"data"}


@pytest.mark.parametrize("folder", ["ase", "dae", "gltf", "obj", "characters"])
def test_every_real_file_passes_against_its_own_glb(corpus, tmp_path, folder):
    for path in assets_in(corpus / folder):
        with warnings.catch_warnings(action="ignore"):
            model = mp.load(path)
            report = mp.diff(model, mp.export(model, tmp_path / "converted.glb"), fail_on="warning")
        assert report.ok, (path, report)


@pytest.mark.parametrize("name", ["targets swapped", "scale of 100"])
def test_a_real_face_is_damaged(corpus, tmp_path, name):
    glb = Glb(corpus / "characters/face/face.glb")
    if name == "scale of 100":
        scale(glb)
    else:
        names, targets = glb.json["meshes"][0]["extras"]["targetNames"], glb.primitives()[0]["targets"]
        left, right = (names.index(f"cheekSquint_{side}") for side in "LR")
        targets[left], targets[right] = targets[right], targets[left]
    report = mp.diff(corpus / "characters/face/face.glb", glb.save(tmp_path / "face.glb"))
    expected = ["model"] if name == "scale of 100" else ["morph 'cheekSquint_L'", "morph 'cheekSquint_R'"]
    assert [finding.place for finding in report.failures] == expected
