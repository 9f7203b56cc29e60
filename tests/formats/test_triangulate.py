import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from morphpose import _core
from morphpose._base.arrays import starts_of


def triangulate(*rings, turn=None):
    """The corners of an outline and its holes, and the triangles between them."""
    flat = np.concatenate(rings).astype(np.float32)
    positions = np.column_stack([flat, np.zeros(len(flat))])
    positions = (positions if turn is None else turn.apply(positions)).astype(np.float32)
    starts, holes = starts_of([len(ring) for ring in rings]), np.arange(len(rings)) > 0
    triangles = _core.triangulate(positions, np.arange(len(flat), dtype=np.int32), starts, holes)
    assert triangles.shape == (len(flat) + 2 * len(rings) - 4, 3)
    assert 0 <= triangles.min() <= triangles.max() < len(flat)
    return flat.astype(float), triangles


def area(rings):
    x, y = np.moveaxis(np.asarray(rings, float), -1, 0)
    return (x * np.roll(y, -1, axis=-1) - y * np.roll(x, -1, axis=-1)).sum(axis=-1) / 2


def assert_covers(outline, *holes, turn=None):
    """Triangles that all wind one way and add up to the polygon's area can't overlap."""
    points, triangles = triangulate(outline, *holes, turn=turn)
    areas = area(points[triangles]) * np.sign(area(outline))
    expected = abs(area(outline)) - sum(abs(area(hole)) for hole in holes)
    assert areas.sum() == pytest.approx(expected, rel=1e-5)
    assert abs(areas).sum() == pytest.approx(expected, rel=1e-5)
    return areas


def star(radii):
    angles = np.linspace(0, 2 * np.pi, len(radii), endpoint=False)
    return np.column_stack([np.cos(angles), np.sin(angles)]) * np.asarray(radii)[:, None]


def square(x, y, side):
    return np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * side + (x, y)


def all_views(ring):
    """The ring mirrored, transposed, reversed and started at each of its corners."""
    for signs in ((1, 1), (1, -1), (-1, 1), (-1, -1)):
        for seen in (ring * np.array(signs), (ring * np.array(signs))[::-1, ::-1]):
            yield from (np.roll(seen, shift, axis=0) for shift in range(len(ring)))


@pytest.mark.parametrize("count", [3, 4, 5, 12])
def test_a_convex_polygon_is_a_fan(count):
    assert triangulate(star([1] * count))[1].tolist() == [[0, i - 1, i] for i in range(2, count)]


@pytest.mark.parametrize(
    "ring",
    [
        pytest.param([(0, 0), (2, 1), (4, 0), (2, 4)], id="dart"),
        pytest.param([(0, 0), (1, 0), (2, 0), (1, 1)], id="quad with a straight corner"),
        pytest.param([(0, 0), (1, 0), (2, 0), (2, 1), (2, 2), (1, 2), (0, 2), (0, 1)], id="straight corners"),
        pytest.param([(0, 0), (3, 0), (3, 3), (2, 3), (2, 1), (1, 1), (1, 3), (0, 3)], id="U"),
        pytest.param(
            [(0, 0), (4, 0), (4, 4), (0, 4), (0, 0), (1, 1), (1, 3), (3, 3), (3, 1), (1, 1)], id="keyhole"
        ),
    ],
)
def test_no_triangle_is_flat_or_folded(ring):
    for view in all_views(np.array(ring)):
        assert assert_covers(view).min() > 0


@pytest.mark.parametrize(
    "ring",
    [
        pytest.param([(0, 0), (0, 0), (2, 1), (2, 1), (2, 1), (4, 0), (2, 4), (0, 0)], id="repeated corners"),
        pytest.param([(0, 0), (4, 0), (4, 4), (2, 4), (2, 1), (2, 4), (0, 4)], id="slit"),
        pytest.param([(0, 0), (4, 0), (4, 4), (6, 6), (5, 5), (4, 4), (2, 1), (0, 4)], id="spike"),
        pytest.param([(0, 0), (2, 0), (2, 2), (4, 2), (4, 4), (2, 4), (2, 2), (0, 2)], id="touching squares"),
        pytest.param([(0, 0), (4, 0), (4, 4), (2, 0), (0, 4)], id="corner on an edge"),
    ],
)
def test_rings_that_touch_themselves(ring):
    for view in all_views(np.array(ring)):
        assert_covers(view)


def test_random_stars_in_any_plane(rng):
    for turn in Rotation.random(200, rng):
        assert_covers(star(rng.uniform(0.1, 1, rng.integers(4, 60))), turn=turn)


def test_holes_wind_either_way_and_may_touch(rng):
    cells = [(x, y) for x in range(1, 7) for y in range(1, 7) if (x + y) % 2]
    for _ in range(100):
        holes = [square(*cell, 1)[:: rng.choice([1, -1])] for cell in cells if rng.random() < 0.3]
        assert_covers(square(0, 0, 8), *[hole * 0.5 + hole.min(axis=0) * 0.5 for hole in holes])
    assert_covers(square(0, 0, 8), square(1, 1, 1), square(2, 2, 1))


def test_large_polygons(rng):
    assert_covers(star(rng.uniform(0.1, 1, 100_000)))
    angles = np.linspace(1, 500, 50_000)[:, None]
    spiral = np.hstack([np.cos(angles), np.sin(angles)])
    assert_covers(np.vstack([spiral * (angles + 3), (spiral * angles)[::-1]]))


def test_tangled_rings_still_give_their_triangles(rng):
    for _ in range(2000):
        rings = [rng.integers(0, 4, (rng.integers(3, 20), 2)) for _ in range(rng.integers(1, 4))]
        triangulate(*rings)
    triangulate(rng.random((50_000, 2)))
    triangulate(np.zeros((50_000, 2)))
    triangulate(star([1, 2, np.nan, 2, 1, 2]))


@pytest.mark.parametrize(
    ("vertices", "starts", "holes"),
    [([0, 1, 3], [0, 3], [0]), ([0, 1], [0, 2], [0]), ([0, 1, 2], [0, 3], [1]), ([0, 1, 2], [0, 4], [0])],
)
def test_wrong_rings_are_refused(vertices, starts, holes):
    with pytest.raises(ValueError, match=r"vertices|ring|hole|starts"):
        _core.triangulate(np.eye(3, dtype=np.float32), np.int32(vertices), np.int32(starts), np.bool_(holes))
