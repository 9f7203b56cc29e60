from dataclasses import replace

import numpy as np
import pytest

import morphpose as mp
from morphpose._analysis.checks.flips import shortest_on_parabola
from tests.analysis.shapes import ball, check_target, codes, cube, grid, tube, turned

MESHES = {"grid": grid(12), "small ball": ball(42), "ball": ball(2000), "tube": tube()}


def sculpted(points):
    return points * (1.1, 0.9, 1.2) + 0.1 * np.sin(2 * points[:, [1, 2, 0]])


def spiky(points, rng):
    return points * np.where(rng.random(len(points)) < 0.15, 2.5, 1)[:, None]


def coiled(points):
    turn = 12 * points[:, 0]
    return np.column_stack([np.sin(turn) / 12, points[:, 1], (1 - np.cos(turn)) / 12 + points[:, 0] / 50])


@pytest.mark.parametrize("name", MESHES)
@pytest.mark.parametrize("reshape", [np.copy, sculpted, lambda points: 3 * sculpted(points) + 5])
@pytest.mark.parametrize("share", [1, 0.5])
def test_a_shuffled_target_is_the_only_finding(name, reshape, share, rng):
    target = reshape(MESHES[name][0])
    chosen = rng.choice(len(target), int(share * len(target)), replace=False)
    target[chosen] = target[rng.permutation(chosen)]
    report = check_target(MESHES[name], target)
    assert codes(report) == ["reordered-target"]
    assert not report.ok


@pytest.mark.parametrize("name", MESHES)
@pytest.mark.parametrize("reshape", [np.copy, sculpted])
def test_two_swapped_vertices_are_named(name, reshape):
    target = reshape(MESHES[name][0])
    pair = [14, len(target) - 3]
    target[pair] = target[pair[::-1]]
    finding = check_target(MESHES[name], target).findings[0]
    assert (finding.code, finding.where) == (
        "reordered-target",
        {"morph": "shape", "part": "mesh", "vertex": 14},
    )


@pytest.mark.parametrize("name", MESHES)
@pytest.mark.parametrize("reorder", [np.flipud, lambda points: np.roll(points, 1, axis=0)])
def test_a_reversed_or_shifted_order_is_found(name, reorder):
    assert codes(check_target(MESHES[name], reorder(MESHES[name][0])))[0] == "reordered-target"


@pytest.mark.parametrize("first", [0, 600])
@pytest.mark.parametrize("step", [1, -1])
def test_an_order_that_slips_by_one_place_is_found(first, step, rng):
    points, faces = grid(40)
    points = points + rng.uniform(-0.2, 0.2, points.shape) * np.linalg.norm(points[1] - points[0])
    target = sculpted(points)
    assert "reordered-target" not in codes(check_target((points, faces), target))
    target[first:] = np.roll(target[first:], step, axis=0)
    assert codes(check_target((points, faces), target)) == ["reordered-target"]


@pytest.mark.parametrize("stretch", [1, (1, 1.5, 1)])
def test_shuffles_of_a_cube_are_found(stretch, rng):
    for _ in range(20):
        assert codes(check_target(cube(), rng.permutation(cube()[0] * stretch)))[0] == "reordered-target"


def test_a_mirrored_symmetric_shape_gets_both_explanations():
    vertices, _ = mesh = grid(6)
    mirrored = vertices * (-1, 1, 1) + (1, 0, 0)
    assert codes(check_target(mesh, mirrored)) == ["reordered-target", "flipped-triangle"]


def test_a_sheet_that_rolls_up_flips_but_is_in_order():
    assert codes(check_target(grid(30), coiled(grid(30)[0]))) == ["flipped-triangle"]


@pytest.mark.parametrize(
    ("mesh", "reshape"),
    [
        (tube(), lambda p, _: turned(p, "z", 30 * p[:, 2])),
        (tube(radius=0.01), lambda p, _: p * (200, 200, 1)),
        (tube(), lambda p, _: p * (1, 1, 4)),
        (tube(), lambda p, _: turned(p, "z", 30)),
        (ball(500), spiky),
        (ball(500), lambda p, _: 10 * p + 100),
        (ball(500), lambda p, _: p / 20),
        (ball(500), lambda p, _: p * (1, 1, 0.01)),
        (ball(500), lambda p, rng: p + rng.normal(0, 0.01, p.shape)),
        (grid(30), lambda p, _: np.add(p, (1 / 29, 0, 0))),
        (grid(30), lambda p, rng: p + rng.normal(size=p.shape) * (0, 0, 0.2)),
    ],
)
def test_bold_but_sound_shapes_have_no_findings(mesh, reshape, rng):
    assert codes(check_target(mesh, reshape(mesh[0], rng))) == []


@pytest.mark.parametrize(
    ("mesh", "reshape"),
    [
        (tube(), lambda p: turned(p, "x", 120)),
        (tube(), lambda p: turned(p, "x", 120 * np.clip(p[:, 2] / 2 - 0.5, 0, 1), (0, -0.6, 2))),
        (cube(), lambda p: turned(p, "y", 90)),
    ],
)
def test_a_large_turn_is_sound_but_shrinks_on_the_way(mesh, reshape):
    (finding,) = report = check_target(mesh, reshape(mesh[0]))
    assert (finding.code, report.ok) == ("shrinking-target", True)
    assert "morphing='gradient'" in finding.message


@pytest.mark.parametrize("mesh", [tube(9, 8), tube(), tube(12, 16, 0.5), tube(24, 8, 0.5), tube(60, 32, 0.1)])
@pytest.mark.parametrize("width", [0.01, 1, 2])
@pytest.mark.parametrize("degrees", [80, 90, 100])
def test_a_bent_elbow_is_in_order(mesh, width, degrees):
    points = mesh[0]
    share = np.clip((points[:, 2] - 2) / width + 0.5, 0, 1)
    skinned = points + share[:, None] * (turned(points, "x", degrees, (0, 0, 2)) - points)
    for target in (skinned, turned(points, "x", degrees * share, (0, 0, 2))):
        assert "reordered-target" not in codes(check_target(mesh, target))


@pytest.mark.filterwarnings("ignore:.*don't sum to 1")
@pytest.mark.parametrize("name", ["Fox.glb", "RobotExpressive.glb"])
def test_a_real_character_may_bend_any_joint(corpus, name):
    model = mp.load(next(corpus.rglob(name)))
    mesh = model.vertices(), model.faces
    for joint in model.rig.names[:30]:
        for turn in ({"x": 80}, {"z": -100}):
            target = model.vertices(model.rest.rotate(joint, **turn))
            assert "reordered-target" not in codes(check_target(mesh, target)), (joint, turn)


@pytest.mark.parametrize("welded", [True, False])
def test_a_pyramid_may_open_into_a_cube_and_close_again(welded):
    box, faces = cube()
    if not welded:
        box, faces = box[faces.ravel()], np.arange(faces.size).reshape(-1, 3)
    pyramid = box * np.where(box[:, 1:2] > 0, (0, 1, 0), 1)
    assert codes(check_target((pyramid, faces), box)) == []
    closing = check_target((box, faces), pyramid)
    assert closing.ok
    assert codes(closing) == ["collapsed-triangle"]
    assert closing.findings[0].where["weight"] == 1


@pytest.mark.parametrize(("depth", "weight"), [(-1, 0.5), (-3, 0.25), (-0.01, 1 / 1.01), (-999, 0.001)])
def test_a_flip_is_placed_at_its_exact_weight(depth, weight):
    mesh = [(0, 0, 0), (1, 0, 0), (0, 1, 0)], [(0, 1, 2)]
    (finding,) = check_target(mesh, [(0, 0, 0), (1, 0, 0), (0, depth, 0)])
    assert (finding.code, finding.severity) == ("flipped-triangle", "warning")
    assert finding.where["weight"] == pytest.approx(weight, abs=1e-6)


def test_a_collapse_between_two_sound_ends_is_found():
    vertices = np.array([(0, 0, 0), (1, 0, 0), (0, 1, 0)])
    (finding,) = check_target((vertices, [(0, 1, 2)]), -2 * vertices)
    assert (finding.code, finding.severity) == ("collapsed-triangle", "warning")
    assert finding.where["weight"] == pytest.approx(1 / 3, abs=1e-4)


@pytest.mark.parametrize(("side", "severity"), [(10, "warning"), (100, "info")])
def test_a_flip_too_small_to_see_is_only_info(side, severity):
    vertices, faces = grid(side)
    target = vertices.copy()
    target[side + 1, 0] += 1.5 / (side - 1)
    (finding,) = check_target((vertices, faces), target)
    assert (finding.code, finding.severity) == ("flipped-triangle", severity)
    assert side + 1 in faces[finding.where["triangle"]]


def test_the_smallest_area_is_no_more_than_any_sample(rng):
    a, b, c = rng.normal(size=(3, 600, 3)) * [[[1]], [[4]], [[4]]]
    c[:100], b[100:150] = 0, 0
    w = np.linspace(0, 1, 2001)[:, None, None]
    sampled = np.linalg.norm(a + b * w + c * w * w, axis=-1).min(axis=0)
    exact = shortest_on_parabola(a, b, c)[1]
    assert (exact <= sampled + 1e-8).all()
    np.testing.assert_allclose(exact, sampled, atol=1e-3)


def two_sheets():
    """Two squares that meet at x = 1, each with vertices of its own there."""
    vertices, faces = grid(4)
    return np.concatenate([vertices, np.add(vertices, (1, 0, 0))]), np.concatenate([faces, faces + 16])


def test_a_seam_tears_only_if_its_sides_part():
    vertices, _ = mesh = two_sheets()
    assert codes(check_target(mesh, sculpted(vertices))) == []
    vertices = vertices.copy()
    vertices[20, 2] = 0.25
    (finding,) = check_target(mesh, vertices)
    assert (finding.code, finding.severity) == ("torn-seam", "error")
    assert finding.where["vertex"] in (7, 20)
    assert "4 edges, by up to 0.25" in finding.message


def test_a_seam_between_parts_on_different_nodes_tears():
    vertices, faces = grid(4)
    asset = mp.Model.from_arrays(vertices, faces, targets={"lift": np.add(vertices, (0, 0, 0.5))})._asset
    rest = mp.Pose(mp.Rig(["head", "neck"], [-1, -1], ["lift"])).translate("neck", x=1)
    head = replace(asset.parts[0], name="head")
    whole = replace(asset, rest=rest, parts=(head, replace(head, name="neck", node=1)))
    assert codes(mp.check(mp.Model(whole))) == []
    torn = replace(whole, parts=(head, replace(head, name="neck", node=1, shapes={})))
    assert codes(mp.check(mp.Model(torn))) == ["torn-seam"]


def test_closed_pieces_that_touch_may_part():
    box, faces = cube()
    corners = np.concatenate([box[faces.ravel()], np.add(box[faces.ravel()], (2, 0, 0))])
    apart = corners + np.repeat([(0, 0, 0), (1, 0, 0)], faces.size, axis=0)
    assert codes(check_target((corners, np.arange(len(corners)).reshape(-1, 3)), apart)) == []


def test_a_seam_whose_sides_have_different_skin_weights_tears():
    vertices, faces = two_sheets()
    rig = mp.Rig(["hip", "knee"], [-1, 0])
    for knee, expected in [(vertices[:, 0] / 2, []), (np.arange(32) // 16, ["torn-seam"])]:
        model = mp.Model.from_arrays(vertices, faces, rig=rig, skin=np.column_stack([1 - knee, knee]))
        assert codes(mp.check(model)) == expected


def test_dead_and_duplicate_targets_are_named(rng):
    vertices, faces = ball(100)
    smile = sculpted(vertices)
    targets = {
        "smile": smile,
        "still": vertices + rng.normal(0, 1e-8, vertices.shape),
        "half": (smile + vertices) / 2,
        "faint": vertices * 1.0005,
        "grin": smile + rng.normal(0, 1e-6, vertices.shape),
        "beam": smile,
    }
    report = mp.check(mp.Model.from_arrays(vertices, faces, targets=targets))
    assert [
        (finding.code, finding.where["morph"]) for finding in report if finding.severity == "warning"
    ] == [
        ("dead-target", "still"),
        ("duplicate-target", "grin"),
        ("duplicate-target", "beam"),
    ]
    assert "'smile'" in report.findings[2].message


def test_the_frames_of_a_vertex_animation_may_repeat():
    vertices, faces = grid(3)
    model = mp.Model.from_arrays(vertices, faces, targets=[vertices, 2 * vertices, 2 * vertices])
    clip = mp.Clip.from_keys(model.rest.replace(morphs=np.eye(3)), [0, 1, 2])
    report = mp.check(mp.Model(replace(model._asset, clips={"frames": clip})), fail_on="warning")
    assert report.ok
    assert codes(report) == ["dead-target", "duplicate-target"]
