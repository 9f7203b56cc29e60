"""Morphing and skinning in the vertex shader."""

import numpy as np
import pytest

import morphpose as mp
from morphpose import _gl
from morphpose._rendering import gl_painter
from morphpose._rendering.gpu import TABLE_WIDTH
from tests.gl.pictures import SIZE, agreement, decibels
from tests.rendering.scenes import FRONT, HALVES, SQUARE

pytestmark = pytest.mark.usefixtures("opengl")


def tiles(count):
    """Squares of 4 by 4 pixels in a picture of 400 by 400 from `FRONT`, and the middle of each."""
    pixels = 10 + np.column_stack(np.divmod(np.arange(count), 90))[:, ::-1] * (4, 16)
    centres = np.column_stack([pixels[:, 0] / 200 - 1, 1 - pixels[:, 1] / 200, np.zeros(count)])
    faces = HALVES + 4 * np.arange(count)[:, None, None]
    return (centres[:, None] + SQUARE / 100).reshape(-1, 3), faces.reshape(-1, 3), pixels


def assert_tiles_at(pixels, model, pose):
    options = {"size": (400, 400), "camera": FRONT, "background": "transparent", "backend": "gl"}
    expected = np.zeros((400, 400), np.uint8)
    for x, y in pixels:
        expected[y - 2 : y + 2, x - 2 : x + 2] = 255
    np.testing.assert_array_equal(mp.render(model, pose, **options)[..., 3], expected)


@pytest.mark.parametrize("count", [9, 600])
def test_every_target_counts_even_at_minus_one(count):
    vertices, faces, pixels = tiles(count)
    lifts = np.eye(count).repeat(4, axis=1)[..., None] * (0, 4 / 200, 0)
    model = mp.Model.from_arrays(vertices, faces, targets=vertices + lifts)
    morphs = np.where(np.arange(count) % 9 == 8, -1, 1)
    assert_tiles_at(pixels - np.outer(morphs, (0, 4)), model, model.rest.replace(morphs=morphs))


def test_every_joint_counts_when_the_matrices_fill_several_rows_of_their_table(rng):
    count = TABLE_WIDTH
    vertices, faces, pixels = tiles(count)
    rig = mp.Rig([f"joint{index}" for index in range(count)], [-1] * count)
    skin = np.arange(count).repeat(4)[:, None], np.ones((4 * count, 1))
    model = mp.Model.from_arrays(vertices, faces, rig=rig, skin=skin)
    lifts = rng.integers(-5, 6, count)
    pose = model.rest.replace(translation=np.outer(lifts, (0, 1 / 200, 0)))
    assert_tiles_at(pixels - np.outer(lifts, (0, 1)), model, pose)


@pytest.mark.parametrize(("targets", "joints"), [(300, 1), (0, 70), (30, 9)])
def test_many_targets_and_influences_on_every_vertex(targets, joints, rng):
    fish = mp.samples.fish()
    vertices = fish.vertices() / np.ptp(fish.vertices())

    def waves(count, width):
        return np.sin(vertices @ rng.normal(0, 4, (count, 3, width)) + rng.uniform(0, 6, (count, 1, width)))

    rig = mp.Rig([f"joint{index}" for index in range(joints)], np.arange(-1, joints - 1) // 2)
    shapes, skin = (
        vertices + 0.1 * waves(targets, 3) / max(targets, 1) ** 0.5,
        np.exp(3 * waves(1, joints)[0]),
    )
    model = mp.Model.from_arrays(vertices, fish.faces, targets=shapes, rig=rig, skin=skin, up=fish.up)
    pose = model.rest.replace(
        rotation=model.rest.rotation + rng.normal(0, 0.15, (joints, 4)),
        scale=rng.uniform(0.8, 1.2, (joints, 3)),
        morphs=rng.uniform(-1, 1, targets),
    )
    assert agreement(model, pose) > 45
    options = {"size": SIZE, "shading": "flat", "camera": mp.Camera(20, 10, 3, (0, 0, 0)), "backend": "gl"}
    baked = mp.render(mp.Model.from_arrays(model.vertices(pose), fish.faces, up=fish.up), **options)
    assert decibels(mp.render(model, pose, **options), baked) > 50
    assert decibels(mp.render(model, **options), baked) < 35


def test_shapes_are_uploaded_once_and_a_frame_sends_only_matrices_and_weights(monkeypatch, tmp_path):
    calls = []

    class Spy:
        def __getattr__(self, name):
            def call(*arguments):
                calls.append((name, sum(getattr(argument, "nbytes", 0) for argument in arguments)))
                return getattr(_gl, name)(*arguments)

            return call

    monkeypatch.setattr(gl_painter, "_gl", Spy())
    fish = mp.samples.fish()
    mp.record(fish, mp.samples.swim(), tmp_path / "swim.mp4", fps=3, size=(64, 64), backend="gl")
    names, sizes = zip(*calls, strict=True)
    assert names == ("new_painter", "set_painter_image", *["paint"] * 12, "close_painter")
    assert max(sizes[2:]) < 400 < fish.vertices().nbytes / 10
