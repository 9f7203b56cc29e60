import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

import morphpose as mp
from tests.formats.ase.builder import TRIANGLE, block, load, matrix, mesh, node, numbers, rows
from tests.formats.facts import at_corners, drawn_normals

# Two faces at right angles, which meet along the edge from vertex 0 to vertex 1.
FOLD = [(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1)], [(0, 1, 2), (1, 0, 3)]
UVS = [(0, 0), (1, 0), (0, 0.25)]


def part_of(folder, text):
    return load(folder, node("box", text))._asset.parts[0]


def normals(*faces):
    """Each face is a list of vertices, each with its normal."""
    lines = []
    for index, corners in enumerate(faces):
        lines += [f"*MESH_FACENORMAL {index} 0 0 1"]
        lines += [f"*MESH_VERTEXNORMAL {numbers(corner)}" for corner in corners]
    return block("MESH_NORMALS", *lines)


@pytest.mark.parametrize(
    ("first", "second", "smooth"),
    [
        ("1", "1", True),
        ("1,3", "3,32", True),
        ("2, 32", "32", True),
        ("1", "2", False),
        ("1,2", "3", False),
        ("0", "0", False),
        ("", "", False),
        (None, None, False),
    ],
)
def test_faces_are_smooth_where_they_share_a_group(tmp_path, first, second, smooth):
    traits = [
        "" if groups is None else f"*MESH_SMOOTHING {groups}\t*MESH_MTLID 0" for groups in (first, second)
    ]
    drawn = drawn_normals(part_of(tmp_path, mesh(*FOLD, traits=traits)))
    middle_of_edge = drawn[:, :2].sum(axis=1)
    if smooth:
        assert_allclose(middle_of_edge[0], middle_of_edge[1], atol=1e-6)
        assert (middle_of_edge[0, 1:] > 1).all()
    else:
        assert_allclose(drawn, [[(0, 0, 1)] * 3, [(0, 1, 0)] * 3], atol=1e-6)


@pytest.mark.parametrize("scale", [(1, 1, 1), (1, 4, 0.5), (-2, 1, 1)])
def test_normals_are_local_and_go_to_the_world_by_the_inverse_transpose(tmp_path, scale):
    parent = matrix(scale=(3, 1, 1))
    world = matrix((1, 2, 3), Rotation.from_rotvec((0.3, -0.7, 0.2)), scale)
    local = np.array([(0.6, 0, 0.8), (0, 0.6, 0.8), (0.8, 0.6, 0)])
    shape = mesh(TRIANGLE, [(0, 1, 2)], normals([(vertex, local[vertex]) for vertex in (0, 2, 1)]))
    model = load(tmp_path, node("parent", world=parent), node("box", shape, parent="parent", world=world))
    expected = local @ np.linalg.inv(world[:3, :3])
    assert_allclose(model.normals(), expected / np.linalg.norm(expected, axis=1)[:, None], atol=1e-5)


def test_normals_may_be_listed_once_for_each_vertex(tmp_path):
    given = [(0, 0, 1), (0, 1, 0), (1, 0, 0), (0, 0.6, 0.8)]
    part = part_of(tmp_path, mesh(*FOLD, rows("MESH_NORMALS", "MESH_VERTEXNORMAL", given)))
    assert_allclose(drawn_normals(part), np.array(given)[FOLD[1]], atol=1e-6)


def test_normals_that_are_missing_or_not_finite_are_computed(tmp_path):
    unusable = normals([(0, 0, 0, 0), (1, np.nan, 0, 0), (2, np.inf, 0, 0)])
    assert_allclose(
        drawn_normals(part_of(tmp_path, mesh(TRIANGLE, [(0, 1, 2)], unusable))), [[(0, 0, 1)] * 3]
    )
    with pytest.warns(mp.MorphposeWarning, match="doesn't cover every face"):
        part = part_of(tmp_path, mesh(*FOLD, normals([(vertex, 1, 0, 0) for vertex in range(3)])))
    assert_allclose(drawn_normals(part)[:, 0], [(0, 0, 1), (0, 1, 0)])


def test_rows_may_come_in_any_order(tmp_path):
    lines = mesh(*FOLD, traits=["*MESH_SMOOTHING 1", "*MESH_SMOOTHING 2"]).splitlines()
    lines[4:8], lines[10:12] = lines[7:3:-1], lines[11:9:-1]
    part = part_of(tmp_path, "\n".join(lines))
    assert np.array_equal(part.positions, FOLD[0])
    assert np.array_equal(part.faces, FOLD[1])
    assert part.smoothing.groups.tolist() == [1, 2]


def test_uvs_come_from_the_first_channel_and_are_finite(tmp_path):
    second = block(
        "MESH_MAPPINGCHANNEL 2",
        rows("MESH_TVERTLIST", "MESH_TVERT", [(9, 9, 0)]),
        rows("MESH_TFACELIST", "MESH_TFACE", [(0, 0, 0)]),
    )
    text = mesh(TRIANGLE, [(0, 1, 2)], second, uvs=[(0.5, 777), (1, 0), (0, 0.25)]).replace("777", "-1.#IND")
    assert at_corners(part_of(tmp_path, text).uvs).tolist() == [[[0.5, 1], [1, 1], [0, 0.75]]]


def test_face_maps_give_each_face_its_own_uvs(tmp_path):
    uvs = np.arange(12).reshape(2, 3, 2) / 16
    maps = (block(f"MESH_FACEMAP {i}", *(f"*MESH_FACEMAPVERT {u} {v} 0" for u, v in uvs[i])) for i in (0, 1))
    part = part_of(tmp_path, mesh(*FOLD, block("MESH_FACEMAPLIST", *maps)))
    assert_allclose(at_corners(part.uvs), uvs * (1, -1) + (0, 1))


@pytest.mark.parametrize(
    ("wrong", "warning"),
    [("*MESH_TFACE 0\t0\t1\t3", "use index 3, but 3 texture vertices"), ("*MESH_TFACE 1 0 1 2", "left out")],
)
def test_uvs_that_do_not_fit_are_left_out_with_a_warning(tmp_path, wrong, warning):
    with pytest.warns(mp.MorphposeWarning, match=warning):
        assert part_of(tmp_path, mesh(uvs=UVS).replace("*MESH_TFACE 0\t0\t1\t2", wrong)).uvs is None


@pytest.mark.parametrize("lines", [["*WIREFRAME_COLOR 1 0 0"], ["*MATERIAL_REF 0"]])
@pytest.mark.parametrize(("painted", "drawn"), [((0, 1, 0.2), (0, 255, 51)), ((1, 1, 1), (255, 0, 0))])
def test_vertex_colours_are_drawn_unless_all_are_white(tmp_path, lines, painted, drawn):
    red = block("MATERIAL_LIST", block("MATERIAL 0", "*MATERIAL_DIFFUSE 1 0 0"))
    model = load(tmp_path, red, node("box", mesh(colors=[painted] * 3), *lines))
    frame = mp.render(model, size=(32, 32), shading="unlit", background=(0, 0, 0, 0), antialias=False)
    assert np.unique(frame[frame[..., 3] > 0, :3], axis=0).tolist() == [list(drawn)]


def test_a_vertex_at_nan_is_named(tmp_path):
    with pytest.warns(
        mp.MorphposeWarning, match="'box' has 1 vertex at NaN or infinity, starting with vertex 2"
    ):
        load(tmp_path, node("box", mesh([(0, 0, 0), (1, 0, 0), (np.nan, 1, 0)])))
