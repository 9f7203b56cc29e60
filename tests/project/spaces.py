"""Spaces that use everything a project can hold."""

import numpy as np

import morphpose as mp
from tests import twins

TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 {} 0\nf 1 2 3\n"


def filled(model, rng, **options):
    space = mp.PoseSpace(model, **options)
    space.add((0, 0), model.rest, "rest")
    for name in ["wävé 走", 'say "hi"\n']:
        pose = twins.random_pose(rng, model.rig)
        space.add(rng.normal(size=2), pose.replace(rotation=model.rest.rotation + 0.2 * pose.rotation), name)
    space.takes["loop"] = mp.Take(rng.normal(size=(4, 2)))
    space.takes["once"] = mp.Take(rng.normal(size=(2, 2)), times=[0.1, 1 / 3], loop=None)
    space.camera = mp.Camera(azimuth=10 / 3, target=(1, 2, 3), follow=0)
    return space


def model_from_files(folder):
    (folder / "shapes é").mkdir(parents=True)
    (folder / "base.obj").write_text(TRIANGLE.format(1))
    (folder / "shapes é/tall.obj").write_text(TRIANGLE.format(3))
    return mp.load(folder / "base.obj", targets={"up": folder / "shapes é/tall.obj"}, encoding="cp1251")


def model_from_arrays(rng):
    points, faces = twins.ball(rng, 8)
    rest = twins.random_pose(rng, twins.random_rig(rng, 3))
    return mp.Model.from_arrays(
        points,
        faces,
        targets={"big": 2 * points},
        uvs=rng.random((8, 2)),
        texture=rng.integers(256, size=(2, 3, 4)),
        colors=rng.random((len(faces), 3, 3)),
        rest=rest,
        skin=rng.random((8, 3)),
        up="z",
        meters_per_unit=0.01,
    )


def assert_same(found, expected):
    assert found.names == expected.names
    assert np.array_equal(found.sites, expected.sites)
    assert found.poses == expected.poses
    assert list(found.takes.items()) == list(expected.takes.items())
    assert (found.scheme, found.rotation, found.camera) == (
        expected.scheme,
        expected.rotation,
        expected.camera,
    )
    assert (found.model.up, found.model.meters_per_unit) == (
        expected.model.up,
        expected.model.meters_per_unit,
    )
    assert np.array_equal(found.model.faces, expected.model.faces)
    assert np.array_equal(found.model.vertices(found.poses), expected.model.vertices(expected.poses))
