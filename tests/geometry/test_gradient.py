import pickle
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.linalg import polar
from scipy.spatial import Delaunay
from scipy.spatial.transform import Rotation

import morphpose as mp
from tests.geometry.tubes import arm, bending, coiled, curling_fish, tube
from tests.twins import ball, vertex_normals

BEND = np.array([0, 0, 270.0])


def halfway(points, faces, target, weight=0.5):
    model = mp.Model.from_arrays(points, faces, targets={"a": target}).replace(morphing="gradient")
    return model.vertices(model.rest.morph(a=weight))


def twin(base, faces, targets, weights):
    """A plain, dense gradient morph. It needs rotations under 180°, and some fixed vertices."""

    def frame(points, face):
        first, second = points[face[1:]] - points[face[0]]
        return np.column_stack(
            [first, second, np.cross(first, second) / np.linalg.norm(np.cross(first, second))]
        )

    rows, sides = [], []
    for face in faces:
        rotvec, stretch = np.zeros(3), np.eye(3)
        for target, weight in zip(targets, weights, strict=True):
            rotation, symmetric = polar(frame(target, face) @ np.linalg.inv(frame(base, face)))
            rotvec += weight * Rotation.from_matrix(rotation).as_rotvec()
            stretch += weight * (symmetric - np.eye(3))
        for apex, start, end in (np.roll(face, shift) for shift in range(3)):
            a, b = base[[start, end]] - base[apex]
            root = np.sqrt(np.clip(a @ b / np.linalg.norm(np.cross(a, b)), 0.01, 1))
            rows.append(root * (np.eye(len(base))[end] - np.eye(len(base))[start]))
            sides.append(root * Rotation.from_rotvec(rotvec).apply(stretch @ (b - a)))
    rows, free, result = np.array(rows), (targets != base).any(axis=(0, 2)), base.copy()
    result[free] = np.linalg.lstsq(rows[:, free], sides - rows[:, ~free] @ base[~free], rcond=None)[0]
    return result


@pytest.mark.parametrize("seed", range(3))
def test_against_a_plain_twin(seed, simd):
    rng = np.random.default_rng(seed)
    base, faces = ball(rng)
    targets = np.array(
        [base + 0.2 * np.sin(base @ rng.normal(size=(3, 3))) * (base[:, :1] > -0.5) for _ in range(3)]
    )
    model = mp.Model.from_arrays(base, faces, targets=targets).replace(morphing="gradient")
    for weights in [*rng.uniform(-1, 1.5, (2, 3)), (1, 1, 0)]:
        expected = twin(base, faces, targets, weights)
        assert_allclose(model.vertices(model.rest.replace(morphs=weights)), expected, atol=2e-5)


@pytest.mark.parametrize(
    ("degrees", "tolerance"),
    [
        ((0, 0, 180), 1e-4),
        (BEND, 2e-4),
        ((0, 360, 0), 1e-3),
        ((0, 0, 720), 1e-3),
        ((270, 0, 0), 0.005),
        ((200, 0, 300), 0.01),
        ((400, 100, 500), 0.015),
    ],
)
def test_arcs_twists_and_helices(degrees, tolerance):
    points, faces = tube(101, 16)
    model = bending(points, faces, curl=degrees)
    for weight in (0.25, 0.5, 0.75, 1.2, -0.1):
        expected = coiled(points, np.multiply(degrees, weight))
        assert_allclose(model.vertices(model.rest.morph(curl=weight)), expected, atol=tolerance)


def test_targets_are_exact_and_combine_and_still_vertices_stay():
    points, faces = tube()
    points[:, 0] -= 0.25
    model = bending(points, faces, up=(0, 0, 200), aside=(0, 100, 0))
    ends = model.rest.replace(morphs=[(0, 0), (1, 0), (0, 1)])
    assert_array_equal(model.vertices(ends), model.replace(morphing="linear").vertices(ends))
    mixed = model.vertices(model.rest.morph(up=-0.5, aside=0.7))
    assert_allclose(mixed, coiled(points, (0, 70, -100)), atol=5e-4)
    assert_array_equal(mixed[points[:, 0] <= 0], model.vertices()[points[:, 0] <= 0])


def test_a_frame_is_the_same_in_any_batch_and_setting(simd, plainest, rng):
    model = curling_fish()
    poses = model.rest.replace(morphs=rng.uniform(-1, 1, (2, 3, 2)))
    with plainest():
        expected = [[model.vertices(pose), model.normals(pose)] for row in poses for pose in row]
    found = np.stack([model.vertices(poses), model.normals(poses)], axis=2)
    assert_array_equal(found.reshape(np.shape(expected)), expected)
    with ThreadPoolExecutor(3) as pool:
        assert_array_equal(list(pool.map(curling_fish().vertices, poses[0])), found[0, :, 0])
    assert_array_equal(pickle.loads(pickle.dumps(model)).vertices(poses), found[:, :, 0])
    assert model.vertices(poses[:0]).shape == (0, 3, *found.shape[3:])


def test_seams_stay_closed_but_lips_part():
    points, faces = tube()
    soup, soup_faces = points[faces].reshape(-1, 3), np.arange(faces.size).reshape(-1, 3)
    whole = halfway(points, faces, coiled(points, BEND))
    assert_allclose(halfway(soup, soup_faces, coiled(soup, BEND)), whole[faces.ravel()], atol=1e-6)
    both = np.vstack([points, points]), np.vstack([faces, faces + len(points)])
    parted = halfway(*both, np.vstack([coiled(points, BEND), coiled(points, -BEND)]))
    assert_allclose(parted, np.vstack([whole, coiled(points, -BEND / 2)]), atol=1e-3)


def test_a_seam_between_meshes_with_separate_nodes_and_morphs():
    points, faces = tube()
    rig = mp.Rig(["near", "far"], [-1, -1], ["curl", "curl"])
    rest = mp.Pose(rig, [(0, 0, 0), (3, 1, 2)], [(0, 0, 0, 1), (1, 2, 3, 4)], [(1, 1, 1), (0.1, 0.2, 0.3)])
    to_local, parts, used = (
        np.linalg.inv(
            mp.Model.from_arrays(points, faces, rig=rig, rest=rest, targets=[points] * 2).transforms()
        ),
        [],
        [],
    )
    for index, half in enumerate(
        (faces[points[faces, 0].mean(axis=1) < 0.5], faces[points[faces, 0].mean(axis=1) > 0.5])
    ):
        vertices, corners = np.unique(half, return_inverse=True)
        base, target = (
            shape[vertices] @ to_local[index, :3, :3].T + to_local[index, :3, 3]
            for shape in (points, coiled(points, BEND))
        )
        asset = mp.Model.from_arrays(base, corners.reshape(-1, 3), targets=[target])._asset
        parts.append(replace(asset.parts[0], node=index, shapes={index: asset.parts[0].shapes[0]}))
        used += vertices.tolist()
    model = mp.Model(replace(asset, rest=rest, parts=tuple(parts))).replace(morphing="gradient")
    found = model.vertices(rest.morph(curl=0.5))
    assert_allclose(found, coiled(points, BEND / 2)[used], atol=1e-3)
    closed = np.empty_like(points)
    closed[used] = found
    assert_allclose(found, closed[used], atol=2e-6)


def test_floating_components_follow_their_nearest_neighbors(rng):
    points, faces = tube()
    bead, bead_faces = ball(rng, 12)
    centers = [(x, 0, 0.06) for x in np.linspace(0.1, 1, 8)] + [(x, 0, 0) for x in (1.02, 1.05, 1.08)]
    for center in centers:
        points, faces = (
            np.vstack([points, 0.01 * bead + center]),
            np.vstack([faces, bead_faces + len(points)]),
        )
    assert_allclose(halfway(points, faces, coiled(points, BEND)), coiled(points, BEND / 2), atol=0.004)


@pytest.mark.parametrize("pivot", [(0, 0, 0), (1.2, 0, 0)])
def test_a_component_that_rotates_by_itself_keeps_its_pivot(rng, pivot):
    (eye, eye_faces), (points, faces) = ball(rng), tube()

    def shape(fraction):
        turned = Rotation.from_euler("z", 160 * fraction, degrees=True).apply(eye - pivot) + pivot
        return np.vstack([coiled(points, fraction * BEND), turned + np.array([0, 0, 2])])

    assert_allclose(
        halfway(shape(0), np.vstack([faces, eye_faces + len(points)]), shape(1)), shape(0.5), atol=1e-3
    )


def test_a_thrown_piece_spins_about_its_middle(rng):
    points, faces = ball(rng)
    points -= points.mean(axis=0)

    def shape(fraction):
        return Rotation.from_euler("x", 120 * fraction, degrees=True).apply(points) + np.array(
            [0, 30 * fraction, 0]
        )

    assert_allclose(halfway(points, faces, shape(1)), shape(0.5), atol=1e-4)


def test_two_flaps_on_one_hinge_rotate_independently():
    points = np.array([(0, 0, 0), (0, 0, 1), (1, 0, 0), (-1, 0, 0.0)])

    def shape(degrees):
        x, y = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
        return np.vstack([points[:2], (x, y, 0), (-x, y, 0)])

    assert_allclose(halfway(points, [(0, 1, 2), (1, 0, 3)], shape(110)), shape(55), atol=1e-6)


def test_degenerate_faces_and_stray_vertices(rng):
    points, faces = tube()
    count = len(points)
    points = np.vstack([points, points[200], (points[300] + points[301]) / 2, (0.5, 1, 1)])
    faces = np.vstack(
        [faces, (5, 5, 5), (200, count, 201), (300, count + 1, 301), faces[77], faces[99, ::-1]]
    )
    target = coiled(points, BEND)
    found = halfway(points, faces, target)
    assert_allclose(found[:-1], coiled(points, BEND / 2)[:-1], atol=2e-3)
    assert_allclose(found[-1], (points[-1] + target[-1]) / 2, atol=1e-6)
    for collapsed in (target * 0, target * (1, 0, 0), points * (-1, 1, 1)):
        assert abs(halfway(points, faces, collapsed)).max() < 2


@pytest.mark.parametrize("seed", range(20))
def test_any_mesh_stays_finite_and_near_its_ends(seed):
    rng = np.random.default_rng(seed)
    count = rng.integers(3, 40)
    points = rng.integers(0, 4, (count, 3)) * 10.0 ** rng.integers(-6, 6)
    deltas = rng.integers(-1, 2, (2, count, 3)) * (rng.random((2, count, 1)) < rng.random()) * points.max()
    faces = rng.integers(count, size=(rng.integers(30), 3))
    model = mp.Model.from_arrays(points, faces, targets=points + deltas).replace(morphing="gradient")
    assert np.isfinite(model.vertices(model.rest.replace(morphs=rng.normal(size=(4, 2))))).all()
    near = model.vertices(model.rest.replace(morphs=[(1e-5, 0), (0, 1 - 1e-5)]))
    assert_allclose(near, [points, points + deltas[1]], atol=2e-3 * points.max())


def test_an_irregular_open_sheet_rolls_up(rng):
    flat = np.vstack([rng.random((1500, 2)), *(np.c_[np.full(30, x), np.linspace(0, 1, 30)] for x in (0, 1))])
    faces = Delaunay(flat).simplices
    faces = faces[np.ptp(flat[faces, 0], axis=1) < 0.15]
    points = np.insert(flat, 1, 0, axis=1)
    used = np.unique(faces)
    assert_allclose(
        halfway(points, faces, coiled(points, BEND))[used], coiled(points, BEND / 2)[used], atol=0.03
    )


def test_normals_follow_and_the_skin_comes_after():
    model, (points, faces) = arm({"curl": BEND}).replace(morphing="gradient"), tube()
    pose = model.rest.morph(curl=0.5).rotate("shoulder", y=90)
    assert_allclose(model.vertices(pose), coiled(points, BEND / 2)[:, ::-1] * (1, 1, -1), atol=1e-3)
    assert_allclose(model.normals(pose), vertex_normals(model.vertices(pose), faces), atol=1e-4)


def test_a_real_face_keeps_its_seams_and_stays_near_its_linear_blend(corpus):
    linear = mp.load(corpus / "characters/face/face.glb")
    model, pose = linear.replace(morphing="gradient"), linear.rest.morph(jawOpen=0.5, eyeBlink_L=0.5)
    gaps = np.linalg.norm(model.vertices(pose) - linear.vertices(pose), axis=1)
    assert 1e-4 < gaps.max() < 0.005
    assert "torn-seam" not in {finding.code for finding in mp.check(model).findings}


def in_polar_coordinates(base, faces, targets):
    start, ends = (shape[..., 0] + 1j * shape[..., 1] for shape in (base, targets))

    def blend(weights):
        turned = start * np.exp(weights @ np.log(ends / start))
        return np.stack([turned.real, turned.imag, base[:, 2] + weights @ (targets - base)[..., 2]], axis=-1)

    return blend


def turning_ring():
    points, faces = tube()
    points += (1, 0, 0)
    target = Rotation.from_euler("z", 150, degrees=True).apply(points)
    return mp.Model.from_arrays(points, faces, targets={"turn": target}).replace(
        morphing=in_polar_coordinates
    )


def test_a_custom_morphing_method():
    model = turning_ring()
    expected = Rotation.from_euler("z", 75, degrees=True).apply(model.vertices())
    assert_allclose(model.vertices(model.rest.morph(turn=0.5)), expected, atol=1e-6)
    assert mp.edit.set_material(model, 0, color="red").morphing is in_polar_coordinates


@pytest.mark.parametrize(
    ("morphing", "error", "message"),
    [
        ("gradiant", ValueError, "morphing must be one of 'linear', 'gradient'"),
        (lambda *_: None, TypeError, "must return a function"),
        (lambda base, *_: lambda _: base, ValueError, r"must have shape \(1, 492, 3\)"),
        (lambda base, *_: lambda _: base[None] * np.nan, ValueError, "NaN"),
    ],
)
def test_a_wrong_method_is_named(morphing, error, message):
    with pytest.raises(error, match=message):
        turning_ring().replace(morphing=morphing).vertices()
