import pickle
from dataclasses import replace

import numpy as np
import pytest

import morphpose as mp
from morphpose._geometry.parts import Attribute, Smoothing
from morphpose._geometry.surface import split_part
from tests import twins

# Three faces round vertex 0, facing +z, +x and +y.
CORNER = [(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1)], [(0, 1, 2), (0, 2, 3), (0, 3, 1)]


def with_part(model, **changes):
    return mp.Model(replace(model._asset, parts=(replace(model._asset.parts[0], **changes),)))


def corner_normals(model, pose):
    surface = model._surface
    normals = surface.normals(pose)[0][surface.triangles]
    return normals / np.linalg.norm(normals, axis=-1, keepdims=True)


@pytest.mark.parametrize(
    ("groups", "masks", "expected"),
    [
        ([0, 0, 0], True, [(0, 0, 1), (1, 0, 0), (0, 1, 0)]),
        ([1, 1, 2], True, [(1, 0, 1), (1, 0, 1), (0, 1, 0)]),
        ([1, 2, 3], True, [(1, 1, 1)] * 3),
        ([1, 2, 3], False, [(0, 0, 1), (1, 0, 0), (0, 1, 0)]),
        ([0, 77, 77], False, [(0, 0, 1), (1, 1, 0), (1, 1, 0)]),
    ],
)
def test_smoothing_groups(groups, masks, expected):
    model = with_part(mp.Model.from_arrays(*CORNER), smoothing=Smoothing(np.uint32(groups), masks))
    expected = expected / np.linalg.norm(expected, axis=1, keepdims=True)
    np.testing.assert_allclose(corner_normals(model, model.rest)[:, 0], expected, atol=1e-6)


def test_a_files_normals_are_kept_and_unusable_ones_computed():
    values = np.float32([(0, 3, 4), (0, 0, 0), (np.nan, 0, 0)])
    normals = Attribute(values, np.int32([[0] * 3, [1] * 3, [0, 2, 2]]))
    model = with_part(mp.Model.from_arrays(*CORNER), normals=normals)
    found = corner_normals(model, model.rest)
    np.testing.assert_allclose(found[0], [(0, 0.6, 0.8)] * 3, atol=1e-6)
    np.testing.assert_allclose([found[1, 1], found[2, 2]], [(1, 0, 0), (0, 1, 0)], atol=1e-6)


def test_split_vertices_draw_the_same_mesh(rng):
    points, faces = twins.ball(rng)
    target = points * np.where(points[:, :1] > 0.3, 1.5, 1)
    uvs = rng.integers(3, size=(len(faces), 3, 2)) / 2
    model = mp.Model.from_arrays(points, faces, targets={"bump": target}, uvs=uvs)
    pose, surface = model.rest.morph(bump=1), model._surface
    assert len(points) < len(surface.sources) < faces.size
    assert np.array_equal(surface.points(pose)[0][surface.triangles], model.vertices(pose)[faces])
    assert np.array_equal(surface.uvs[surface.triangles], uvs * (1, -1) + (0, 1))
    np.testing.assert_allclose(
        corner_normals(model, pose), twins.vertex_normals(target, faces)[faces], atol=1e-4
    )


def test_a_face_that_opens_from_nothing_gets_its_targets_normal():
    model = mp.Model.from_arrays(np.zeros((3, 3)), [(0, 1, 2)], targets={"open": CORNER[0][:3]})
    np.testing.assert_allclose(corner_normals(model, model.rest.morph(open=0.1))[0], [(0, 0, 1)] * 3)


def test_a_parts_split_is_cached_but_not_copied_or_pickled():
    (part,) = mp.Model.from_arrays(*CORNER)._asset.parts
    pickled = pickle.dumps(part)
    assert split_part(part) is split_part(part)
    assert pickle.dumps(part) == pickled
    for copy in (part.changed(faces=part.faces[:1]), replace(part, faces=part.faces[:1])):
        assert len(split_part(copy).triangles) == 1
