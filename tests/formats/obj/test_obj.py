import numpy as np
import pytest
from numpy.testing import assert_allclose

import morphpose as mp
from tests.formats.facts import area_vectors, at_corners, drawn_normals, face_materials

SQUARE = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n"
FOLD = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\n"


@pytest.fixture
def load(tmp_path):
    def loaded(text):
        (tmp_path / "model.obj").write_bytes(text.encode())
        return mp.load(tmp_path / "model.obj")

    return loaded


def rows(keyword, values):
    return "".join(f"{keyword} {' '.join(map(str, row))}\n" for row in np.asarray(values).tolist())


def test_a_cube_with_separate_uv_indices_has_8_vertices_in_file_order(load, rng):
    corners = rng.permutation(np.indices((2, 2, 2)).reshape(3, -1).T)
    sides = [np.flatnonzero(corners[:, axis] == end) + 1 for axis in range(3) for end in (0, 1)]
    faces = [
        [f"{vertex}/{4 * side + i + 1}" for i, vertex in enumerate(corners)]
        for side, corners in enumerate(sides)
    ]
    model = load(rows("v", corners) + rows("vt", rng.random((24, 2))) + rows("f", faces))
    assert np.array_equal(model.vertices(), corners)
    assert (model.faces.shape, model.up, model.meters_per_unit) == ((12, 3), "y", 1)


def test_every_corner_keeps_its_own_uv_and_normal(load, rng):
    points, uvs, normals = rng.normal(size=(20, 3)), rng.normal(size=(9, 2)), rng.normal(size=(7, 3))
    indices = rng.integers(0, (20, 9, 7), (50, 3, 3))
    written = np.where(rng.random(indices.shape) < 0.5, indices + 1, indices - (20, 9, 7))
    faces = [["/".join(map(str, corner)) for corner in face] for face in written]
    model = load(rows("v", points) + rows("vt", uvs) + rows("vn", normals) + rows("f", faces))
    (part,) = model._asset.parts
    assert np.array_equal(model.vertices(), points.astype(np.float32))
    assert np.array_equal(model.faces, indices[..., 0])
    assert_allclose(at_corners(part.uvs), uvs[indices[..., 1]] * (1, -1) + (0, 1), atol=1e-6)
    assert np.array_equal(at_corners(part.normals), normals[indices[..., 2]].astype(np.float32))


@pytest.mark.parametrize(
    "text",
    [
        SQUARE + "f 1 2 3 4",
        SQUARE + "f 1// 2// 3// 4//\n",
        SQUARE + "f 1/0/0 2/ +3 04 # the face\n",
        SQUARE + "f 1 2\\\r\n  3 \\ \n4\n",
        SQUARE + "# a path, C:\\\nf -4 -3 -2 -1\n",
        "f 1 2 3 4\n" + SQUARE,
        "\tv\t0. .0 -0 1\n v 1e0 0 0 1\nv +1 10E-1 0 1\nv 0,0 1,0 0,0\n\n\nusemap x\nf 1 2 3 4\n",
    ],
)
def test_ways_to_write_a_square(load, text):
    model = load(text)
    assert model.vertices().tolist() == [[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]]
    assert model.faces.tolist() == [[0, 1, 2], [0, 2, 3]]


def test_a_negative_index_counts_back_from_its_own_line(load):
    assert load((FOLD + "f -4 -3 -1\n") * 2).faces.tolist() == [[0, 1, 3], [4, 5, 7]]


@pytest.mark.parametrize("count", [4, 5, 12, 200])
def test_a_concave_polygon_is_covered_once_and_its_uvs_follow(load, count):
    angles = np.linspace(0, 2 * np.pi, count, endpoint=False)
    outline = np.column_stack([np.cos(angles), np.sin(angles)]) * np.resize([1, 0.3], count)[:, None]
    outline[1] *= -0.5 if count == 4 else 1
    corners = [f"{index + 1}/{count - index}" for index in range(count)]
    model = load(
        rows("v", np.pad(outline, ((0, 0), (0, 1)))) + rows("vt", outline[::-1]) + rows("f", [corners])
    )
    areas, (x, y) = area_vectors(model.vertices(), model.faces)[:, 2], outline.T
    assert len(areas) == count - 2
    assert areas.min() > -1e-7
    assert areas.sum() == pytest.approx((x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2)
    assert_allclose(at_corners(model._asset.parts[0].uvs), outline[model.faces] * (1, -1) + (0, 1), atol=1e-6)


def test_faces_may_differ_in_what_they_have(load):
    (part,) = load(FOLD + "vt 0.5\nvn 1 0 0\nf 1 2 3\nf 2/1/1 1/1/1 4/1/1\nf 1 2 3\n")._asset.parts
    assert at_corners(part.uvs)[:, 0].tolist() == [[0, 1], [0.5, 1], [0, 1]]
    assert_allclose(drawn_normals(part)[:, 0], [(0, 0, 1), (1, 0, 0), (0, 0, 1)])


@pytest.mark.parametrize(
    ("first", "second", "smooth"),
    [
        ("", "", True),
        ("s 1", "", True),
        ("s on", "s ON", True),
        ("s 1", "s 3", False),
        ("s off", "s 0", False),
    ],
)
def test_smoothing_groups(load, first, second, smooth):
    drawn = drawn_normals(load(f"{FOLD}{first}\nf 1 2 3\n{second}\nf 1 4 2\n")._asset.parts[0])
    assert np.allclose(drawn[0, 0], drawn[1, 0]) == smooth


@pytest.mark.parametrize("color", ["1 0.2 0", "255 51 0", "1 0.2 0 1"])
def test_vertex_colours(load, color):
    model = load(f"v 0 0 0\nv 1 0 0 {color}\nv 0 1 0\nf 1 2 3\n")
    assert_allclose(at_corners(model._asset.parts[0].colors), [[(1, 1, 1, 1), (1, 0.2, 0, 1), (1, 1, 1, 1)]])
    assert model._asset.materials[0].color == (1, 1, 1, 1)


@pytest.mark.parametrize(
    ("first", "second"),
    [("o left arm", "o Box #2"), ("g left arm", "g default\ng Box #2"), ("o left arm\ng a", "o Box #2\ng a")],
)
def test_objects_or_else_groups_become_nodes(load, first, second):
    model = load(f"{first}\n{SQUARE}vt 0 0\nf 1/1 2/1 3/1\n{second}\n{FOLD}vt 1 0\nf 5/2 7/2 8/2\n")
    assert model.rig.names == ("left arm", "Box #2")
    assert model.faces.tolist() == [[0, 1, 2], [4, 6, 7]]
    moves = model.vertices(model.rest.translate("Box #2", x=1)) - model.vertices()
    assert moves[:, 0].tolist() == [0] * 4 + [1] * 4
    assert [at_corners(part.uvs)[0, 0, 0] for part in model._asset.parts] == [0, 1]


def test_many_names_that_come_and_go_keep_their_faces(load, rng):
    numbers = rng.integers(0, 1500, 4000).tolist()
    with pytest.warns(mp.MorphposeWarning, match="no material library defines"):
        model = load(SQUARE + "".join(f"usemtl m{number}\nf 1 2 3\n" for number in numbers))
    assert [material.name for material in face_materials(model)] == [f"m{number}" for number in numbers]


def test_more_objects_than_a_rig_holds_stay_one_part(load):
    with pytest.warns(mp.MorphposeWarning, match="65,537 objects are more than a rig holds"):
        model = load("".join(f"o {index}\nv 0 0 0\nf -1 -1 -1\n" for index in range(65_537)))
    assert (model.rig.names, len(model.faces)) == (("mesh",), 65_537)


def test_groups_that_share_vertices_stay_one_part(load):
    model = load(SQUARE + "g top\nf 1 2 3\ng bottom\nf 1 3 4\n")
    assert (model.rig.names, len(model.vertices())) == (("mesh",), 4)


@pytest.mark.parametrize(
    ("line", "warning"),
    [
        ("l 1 2", "lines and points"),
        ("curv 0 1 1 2", "free-form"),
        ("f 1 2", "fewer than three corners"),
        ("vx 1 2", "unknown statement 'vx'"),
        ("f 1//1 2//1 3//2", "index 2, but the file has 0 normals"),
    ],
)
def test_what_is_left_out_is_named_with_its_line(load, line, warning):
    with pytest.warns(mp.MorphposeWarning, match=f"model.obj: line 5: .*{warning}"):
        assert len(load(f"{SQUARE}{line}\nf 1 2 3\n").vertices()) == 4


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("v 1 2", "v needs another number, but the line ends"),
        ("v 1, 2, 3", "v needs a number, not '1,'"),
        ("vn 1 −2 3", "vn needs a number, not '−2'"),
        ("f 1 2 5", "vertex index 5, but the file has 4 vertices"),
        ("f 1 2 4294967297", "vertex index 4294967297"),
        ("f 0 1 2", "indices start at 1"),
        ("f 1 2 -5", "index -5, but only 4 vertices come before it"),
        ("f 1 2 3.0", "needs indices such as .* not '3.0'"),
    ],
)
def test_an_error_has_its_line_and_cause(load, line, cause, line_end):
    with pytest.raises(mp.FormatError, match=rf"model\.obj, line 6: .*{cause}"):
        load(f"{SQUARE}\n{line}\nf 1 2 3\n".replace("\n", line_end))


def test_a_file_without_faces_says_what_it_has(load):
    with pytest.raises(
        mp.FormatError, match=r"no triangles \(it holds 4 vertices.*lines and points are left out"
    ):
        load(SQUARE + "l 1 2 3\n")


def test_detail_that_single_precision_loses_is_warned_of(load):
    corners = np.array([(0, 0, 0), (0.1, 0, 0), (0, 0.1, 0)])
    assert not load(rows("v", np.add(corners, (50, 54, 0))) + "f 1 2 3\n").warnings
    with pytest.warns(mp.MorphposeWarning, match="coordinates are rounded to"):
        load(rows("v", np.add(corners, (500_000, 5_400_000, 0))) + "f 1 2 3\n")
